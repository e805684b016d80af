"""What a writer works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from crosscut.base.devices import resolve_devices
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.settings import ModelSettings
from crosscut.domain.versions import MadeBy
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.store.catalog import Catalog
from crosscut.store.decisions import Decisions
from crosscut.store.folder import Folder
from crosscut.store.manifest import Manifest, write_manifest
from crosscut.store.user_data import UserData


@dataclass
class WriteSession:
    """`new_encoders` has, by model and stage, what the next training uses in place of the recorded encoder.

    `query_encoders` are those that searches use, if this task may use them too. They may be loaded already.
    """

    folder: Folder
    user_data: UserData
    catalog: Catalog
    manifest: Manifest
    progress: Progress
    wanted_device: str
    new_encoders: dict[tuple[str, str], MadeBy] = field(default_factory=dict)
    query_encoders: QueryEncoders | None = None

    @cached_property
    def devices(self) -> list[str]:
        """Asking torch takes seconds, which a run with nothing to do should not spend."""
        return resolve_devices(self.wanted_device, self.progress)

    @property
    def device(self) -> str:
        return self.devices[0]

    def entries(self) -> list[VideoEntry]:
        """Returns the videos that are not removed, each with its corrections."""
        removed, corrected = self.user_data.identities.removed(), self.user_data.corrections.digests()
        entries = (listing.entry for name, listing in self.catalog.listings().items() if name not in removed)
        return [self.with_corrections(entry) if entry.name in corrected else entry for entry in entries]

    def with_corrections(self, entry: VideoEntry) -> VideoEntry:
        return replace(entry, corrections=self.user_data.corrections.of(entry.name))

    @property
    def has_imported_videos(self) -> bool:
        return any(entry.imported for entry in self.entries())

    @property
    def decisions(self) -> Decisions:
        return Decisions(self.user_data)

    @contextmanager
    def trying(self, model: str, settings: ModelSettings, resumable: bool = False) -> Iterator[None]:
        """New settings last only if a model is published with them, however the work ends.

        `resumable` ones, which are those of a first ingest, also outlast a kill or Ctrl-C.
        """
        before = self.manifest.wanted.get(model)
        if resumable:
            self.decisions.set_settings(model, settings)
            self.publish(wanted=self.manifest.wanted | {model: settings})
        elif settings != before:
            self.publish(wanted=self.manifest.wanted | {model: settings}, fallback={model: before})
        try:
            yield
        except (CrosscutError, MemoryError):
            if resumable and before:  # or every later run would trip over settings that do not work
                self.publish(fallback={model: before})
            self._settle_training()
            raise
        self._settle_training()

    def drop_stopped_training(self) -> None:
        confirmed = self.manifest.confirmed
        for model in self.manifest.fallback:
            if confirmed.get(model) != self.manifest.wanted[model]:
                self.progress.note(f"a training of the model {model} was stopped, so its new settings are not used")
        self._settle_training()
        self.decisions.adopt_settings(confirmed)

    def _settle_training(self) -> None:
        if not self.manifest.fallback:
            return
        confirmed = self.manifest.confirmed
        for model in self.manifest.fallback.keys() & confirmed.keys():
            self.decisions.set_settings(model, confirmed[model])
        self.publish(wanted=confirmed, fallback={})

    def publish(self, **changes: Any) -> None:
        manifest = replace(self.manifest, **changes)
        if manifest != self.manifest or not manifest.revision:
            self.manifest = write_manifest(self.folder, manifest)
