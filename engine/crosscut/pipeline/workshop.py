"""What a writer works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from crosscut.analysis.results import Entry
from crosscut.devices import resolve_devices
from crosscut.errors import CrosscutError
from crosscut.progress import Progress
from crosscut.settings import ModelSettings
from crosscut.store.catalog import Catalog
from crosscut.store.folder import Folder
from crosscut.store.manifest import Manifest, write_manifest
from crosscut.store.people import People


@dataclass
class Workshop:
    folder: Folder
    people: People
    catalog: Catalog
    manifest: Manifest
    progress: Progress
    wanted_device: str

    @cached_property
    def devices(self) -> list[str]:
        """Asking torch takes seconds, which a run with nothing to do should not spend."""
        return resolve_devices(self.wanted_device, self.progress)

    @property
    def device(self) -> str:
        return self.devices[0]

    def entries(self) -> list[Entry]:
        removed = self.people.identities.removed()
        return [listing.entry for name, listing in self.catalog.listings().items() if name not in removed]

    @contextmanager
    def wanting(self, wanted: dict[str, ModelSettings]) -> Iterator[None]:
        """Settings that turn out not to work are taken back, or every later run would trip over them."""
        before = self.manifest.wanted
        self.publish(wanted=wanted)
        try:
            yield
        except (CrosscutError, MemoryError):
            self.publish(wanted=before or wanted)
            raise

    def publish(self, **changes: Any) -> None:
        manifest = replace(self.manifest, **changes)
        if manifest != self.manifest or not self.folder.manifest.exists():
            write_manifest(self.folder, manifest)
            self.manifest = manifest
