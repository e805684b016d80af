"""Lists what `--set` takes, for a command's help."""

from contextlib import suppress
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.ranking.registry import Registry
from crosscut.store.folder import Folder
from crosscut.store.vector_store import vector_files


def registry_for_help(path: Path) -> tuple[Registry, dict[str, str]]:
    """Returns a registry with everything loaded, and a message for each name that cannot be used.

    Help must work anywhere, so the collection is opened only if it has imported vectors, and need not be sound.
    """
    with suppress(CrosscutError, OSError):
        if vector_files(Folder(path)):
            from crosscut.api.collection import Collection

            with Collection(path) as collection:
                return collection.registry, collection.registry.added.load_all()
    registry = Registry()
    return registry, registry.added.load_all()
