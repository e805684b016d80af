"""Opens a collection's trained models, each with its ranker."""

import threading
from collections.abc import Iterator, Set
from functools import cached_property

from crosscut.api.storage import Storage
from crosscut.base.cache import Cache
from crosscut.base.devices import resolve_device
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.strings import printable
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.index.caption_index import CaptionIndex
from crosscut.index.corrected_rows import add_corrected_rows, unindexed_videos
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.ranking.ranker import Ranker
from crosscut.ranking.registry import Registry
from crosscut.ranking.scope import Sources
from crosscut.store.manifest import Manifest, ModelRecord, read_manifest

__all__ = ["IndexedModel", "Models"]


class Models:
    """Caches the open models. Each is opened again when a writer replaces it, or a video is removed or corrected.

    A front end that must never wait for torch can set `encoders` to a `QueryEncoderProcess` before its first search.
    One that must never wait for corrected videos to be read can clear `waits_for_corrections`, and call `reopen`.
    """

    def __init__(self, storage: Storage, registry: Registry) -> None:
        self._storage, self._registry = storage, registry
        self._lock = threading.RLock()
        self._manifest, self._rankers = Cache(), dict[str, Ranker]()
        self._corrections, self._opened_digests = Cache(), dict[str, dict[str, str]]()
        self.waits_for_corrections = True
        self.encoders = QueryEncoders(storage.progress)
        self.sources = Sources(
            storage.folder,
            manifest=self.manifest,
            model=self.get,
            catalog=lambda: storage.catalog,
            user_data=lambda: storage.user_data,
            captions=lambda: self.captions,
            encoders=lambda: self.encoders,
        )
        registry.sources = self.sources

    def manifest(self) -> Manifest:
        """Returns the current manifest. The file is read again only if it has changed."""

        def read() -> Manifest:
            self._storage.require_collection()
            return read_manifest(self._storage.folder)

        try:
            status = self._storage.folder.manifest.stat()
        except OSError:
            return read()
        with self._lock:
            return self._manifest.get("manifest", (status.st_ino, status.st_mtime_ns, status.st_size), read)

    def get(self, name: str = DEFAULT_MODEL) -> IndexedModel:
        return self.ranker(name).model

    def ranker(self, name: str = DEFAULT_MODEL) -> Ranker:
        """Returns the ranker for a model's current version. It retries if a writer replaces the model meanwhile."""
        with self._lock:
            while True:
                manifest = self.manifest()
                if name not in manifest.models:
                    raise CrosscutError(_why_absent(name, manifest))
                record, removed = manifest.models[name], self._storage.user_data.identities.removed()
                opened = self._rankers.get(name)
                is_current = opened and (opened.model.record, opened.model.hidden) == (record, removed)
                if opened and is_current and not (self.waits_for_corrections and self.lacks_corrections(name)):
                    return opened
                try:
                    self._rankers[name], self._opened_digests[name] = self._open(record, removed)
                except (DamagedError, FileNotFoundError):
                    if self.manifest() is manifest:  # otherwise a writer replaced the files meanwhile
                        raise

    def correction_digests(self) -> dict[str, str]:
        """Returns a digest of each video's corrections. They are read again only after a step of the history."""
        user_data = self._storage.user_data
        version = user_data, user_data.changes.latest_id()
        return self._corrections.get("digests", version, user_data.corrections.digests)

    def lacks_corrections(self, name: str) -> bool:
        """Tells whether words have been corrected since a model was opened."""
        return name in self._rankers and self._opened_digests.get(name) != self.correction_digests()

    def reopen(self, name: str) -> None:
        """Opens a model again with the present corrections. Other threads go on using the earlier one meanwhile."""
        earlier = self.ranker(name)
        try:
            reopened = self._open(earlier.model.record, earlier.model.hidden)
        except (DamagedError, FileNotFoundError):
            if self.ranker(name) is earlier:  # otherwise a writer replaced the files meanwhile
                raise
            return
        with self._lock:
            if self._rankers.get(name) is earlier:
                self._rankers[name], self._opened_digests[name] = reopened

    def _open(self, record: ModelRecord, removed: Set[str]) -> tuple[Ranker, dict[str, str]]:
        """Returns a ranker that has the present corrections, and their digests."""
        folder, digests = self._storage.folder, self.correction_digests()
        model = IndexedModel(folder, record, removed)
        add_corrected_rows(folder, model, unindexed_videos(model, digests), self._storage.user_data.corrections.of)
        return self.ranker_of(model), digests

    def reseeded(self, name: str, seeds: int) -> Iterator[Ranker]:
        """Yields `seeds` rankers: the model as it is, and then retrained with each following seed.

        The retrained models are deleted after use.
        """
        from crosscut.pipeline.building import build, unpublished

        settings = self.get(name).learnt.settings
        with self._storage.writing("comparison") as session:
            build(session)
            yield self.ranker(name)
            for seed in range(settings.training.seed + 1, settings.training.seed + seeds):
                yield self.ranker_of(unpublished(session, settings.changed(seed=seed)))
                build(session)

    @cached_property
    def captions(self) -> CaptionIndex:
        """The collection's captions, which all its models share."""
        return CaptionIndex(self._storage.folder, self._storage.user_data, lambda: self.encoders)

    def close(self) -> None:
        with self._lock:
            self._rankers.clear()
            self.__dict__.pop("captions", None)
        self.encoders.close()

    def ranker_of(self, model: IndexedModel) -> Ranker:
        """Returns a ranker for a model that need not be published."""
        model.progress = self._storage.progress
        if self._storage.scans_on_gpu:
            from crosscut.index.device_scan import DeviceScan

            model.scan = DeviceScan(resolve_device(self._storage.device))
        return Ranker(model, self.sources, self._registry)


def _why_absent(name: str, manifest: Manifest) -> str:
    if name == DEFAULT_MODEL or not manifest.models:
        return "the collection has no segments yet: run `crosscut ingest FOLDER`, or let it finish"
    return f"there is no model named {printable(name)}: `crosscut train --model {printable(name)}` makes it"
