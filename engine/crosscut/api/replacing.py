"""Replaces a run or an import with a corrected file, after showing what that would change."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crosscut.api.caption_import import captions_added_by, imports_from, read_for_collection, replace_captions
from crosscut.api.collection import Collection
from crosscut.api.history import Change
from crosscut.api.inventory import active_imports
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.store.user_data.undoing import edits_with_current_names


@dataclass(frozen=True, slots=True)
class FileReplacement:
    """A request to replace a run or an import with the file at `path`.

     `kind` is `run` or `import`, and `name` is the run's name or the import's number.

    Each method opens the collection for itself, so it may be called from any thread.
    """

    root: Path
    kind: str
    name: str
    path: Path

    @property
    def summary(self) -> str:
        return printable(f"replace the {self.kind} {self.name} with {self.path}")

    def preview(self) -> str:
        """Says what the replacement would affect, by making it in a transaction that is then rolled back."""
        notes = _Notes()
        collection = Collection(self.root, progress=notes)
        with collection, suppress(_RollBackError), collection.storage.user_data.database.transaction():
            effect = self._replace(collection, notes)
            raise _RollBackError
        return effect

    def apply(self, previewed: str) -> int:
        """Makes the replacement, and returns its id. It refuses if the effect is not the one that `preview` gave."""
        notes = _Notes()
        with Collection(self.root, progress=notes) as collection:
            with collection.storage.user_data.database.transaction():
                if (effect := self._replace(collection, notes)) != previewed:
                    raise CrosscutError(f"nothing was changed, since the file or the collection differs now: {effect}")
                id = collection.history.version
            if collection.storage.user_data.changes.edits(id, ["captions"]):
                collection.models.captions.required().vectors()  # Encodes them now, and not at the next ranking.
        return id

    def _replace(self, collection: Collection, notes: "_Notes") -> str:
        """Imports the file, and returns a description of the effect."""
        version = collection.history.version
        if self.kind == "import":
            self._import_again(collection, _active_import(collection, int(self.name)))
        elif collection.storage.user_data.runs.get(self.name) is None:
            raise CrosscutError(f"there is no run {self.name}")
        else:
            collection.exchange.import_run(self.path, self.name, replace=True)
        steps = [change for change in collection.history.changes() if change.id > version]
        if not steps:
            raise CrosscutError(f"{printable(self.path)} holds nothing that differs from what is stored")
        # Notes on how the file was read come last, since what changes matters most.
        prefix = f"{printable(self.path)}: "
        on_changes = [note for note in notes.messages if not note.startswith(prefix)]
        on_reading = [f"the file: {note.removeprefix(prefix)}" for note in notes.messages if note.startswith(prefix)]
        return "; ".join([*(step.effect for step in steps), *on_changes, *on_reading])

    def _import_again(self, collection: Collection, earlier: Change) -> None:
        exchange, user_data = collection.exchange, collection.storage.user_data
        match earlier.summary.split()[:2]:
            case ["import", "anchors"]:
                exchange.import_anchors(self.path, replace=True)
            case ["import", "topics"]:
                exchange.import_topics(self.path, replace=True)
            case ["import", "shots"]:
                exchange.import_shots(self.path)
            case ["import", "qrels"]:
                assessor = next(iter(assessors_of_import(collection, earlier.id)), None)
                exchange.import_qrels(self.path, assessor, replace=True)
            case ["import", "run"]:
                names = (edit.after[0] for edit in edits_with_current_names(user_data, earlier, ["run"]) if edit.after)
                exchange.import_run(self.path, next(names, None), replace=True)
            case ["import", "captions"]:
                captions = read_for_collection(collection, self.path, collection.progress)
                versions = {earlier, *imports_from(user_data, earlier.source)}
                replace_captions(collection, self.path, captions, captions_added_by(user_data, versions))
            case _:
                raise CrosscutError("this import cannot be replaced: withdraw it, then import the corrected file")


def assessors_of_import(collection: Collection, id: int) -> list[str]:
    """Returns the assessors who now hold the grades that an import brought. The one with the most comes first."""
    user_data = collection.storage.user_data
    edits = user_data.changes.edits(_active_import(collection, id).id, ["judgments"])
    imported = {edit.after[0] for edit in edits if edit.after}
    counts = Counter(step.assessor for step in user_data.judgments.history() if step.id in imported)
    return [name for name, _ in counts.most_common()]


def _active_import(collection: Collection, id: int) -> Change:
    for change in active_imports(collection.storage.user_data):
        if change.id == id:
            return change
    raise CrosscutError(f"there is no import {id}: it may have been withdrawn")


class _Notes(Progress):
    """Collects notes for a preview, without their advice on undoing."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def note(self, message: str) -> None:
        self.messages.append(message.removesuffix("; `crosscut undo` takes that back"))


class _RollBackError(Exception):
    """Ends a transaction without committing it."""
