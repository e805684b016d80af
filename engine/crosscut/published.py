"""The models that the manifest names, opened once and opened again when a writer publishes others."""

import threading
from collections.abc import Callable

from crosscut.errors import CrosscutError, DamagedError
from crosscut.ranking.filters import Paths
from crosscut.ranking.linker import Linker
from crosscut.settings import DEFAULT_MODEL
from crosscut.store.folder import Folder
from crosscut.store.manifest import Manifest, read_manifest
from crosscut.store.model import Model
from crosscut.text import printable


class Published:
    def __init__(self, folder: Folder, paths: Paths, removed: Callable[[], set[str]], gpu: str | None) -> None:
        """Videos that are `removed` are hidden even while a model still has them. With a `gpu`, scans run there."""
        self._folder, self._paths, self._removed, self._gpu = folder, paths, removed, gpu
        self._lock = threading.RLock()
        self._manifest = Manifest()
        self._version: tuple[int, ...] | None = ()  # of the manifest's file; None while there is none
        self._linkers: dict[str, Linker] = {}

    def manifest(self) -> Manifest:
        with self._lock:
            try:
                status = self._folder.manifest.stat()
                version = (status.st_ino, status.st_mtime_ns, status.st_size)
            except FileNotFoundError:
                version = None
            if version != self._version:
                self._manifest, self._version = read_manifest(self._folder), version
            return self._manifest

    def linker(self, name: str) -> Linker:
        with self._lock:
            while True:
                manifest = self.manifest()
                if name not in manifest.models:
                    raise CrosscutError(_absence(name, manifest))
                record, known = manifest.models[name], self._linkers.get(name)
                removed = self._removed()
                unchanged = known and (known.model.record is record or known.model.record == record)
                if known and unchanged and known.model.hidden == removed:
                    return known
                try:
                    self._linkers[name] = Linker(model := Model(self._folder, record, removed), self._paths)
                    if self._gpu:
                        from crosscut.scanning import DeviceScan

                        model.scan = DeviceScan(self._gpu)
                except (DamagedError, FileNotFoundError):
                    if self.manifest() is manifest:  # otherwise a writer replaced the files meanwhile
                        raise


def _absence(name: str, manifest: Manifest) -> str:
    if name == DEFAULT_MODEL or not manifest.models:
        return "the collection has no segments yet: run `crosscut ingest FOLDER`, or let it finish"
    return f"there is no model named {printable(name)}: `crosscut train --model {printable(name)}` makes it"
