"""Describes a collection's folder: where its files are, who may read them, and how to replace one atomically."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable

# Modes of directories. The setgid bit makes new files inherit the group. A file's mode is the same, masked by 0o666.
_PRIVATE, _SHARED = 0o700, 0o2770


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass(frozen=True, slots=True)
class Folder:
    root: Path

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.json"

    @property
    def user_data(self) -> Path:
        return self.root / "people.sqlite"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog.sqlite"

    @property
    def catalog_copy(self) -> Path:
        return self.root / "spare" / "catalog.sqlite"

    @property
    def captions(self) -> Path:
        return self.root / "captions.sqlite"

    @property
    def field_text(self) -> Path:
        """The folder of the index of the catalogue fields' words, which is made again whenever it is missing."""
        return self.root / "field-text"

    @property
    def searchers(self) -> Path:
        """The folder of the trained W2VV++ models."""
        return self.root / "searchers"

    @property
    def analysis(self) -> Path:
        return self.root / "analysis"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    def is_collection(self) -> bool:
        """Tells whether this is a collection.

        If the manifest and people.sqlite are both lost, the catalog still shows it.
        """
        has_catalog = (self.catalog.exists() or self.catalog_copy.exists()) and self.has_results()
        return self.user_data.exists() or self.manifest.exists() or has_catalog

    def has_results(self) -> bool:
        """Tells whether any analysis or model is stored.

        The manifest and the catalog are written before those, so if either is then missing, it was lost.
        """
        return _has_entries(self.analysis) or _has_entries(self.models)

    def nearest_existing(self) -> Path:
        """Returns the root or, until that is made, the nearest folder above it."""
        root = self.root.absolute()
        return next(folder for folder in (root, *root.parents) if folder.is_dir())

    def create(self) -> None:
        self.root.mkdir(_PRIVATE, parents=True, exist_ok=True)
        if any(self.root.iterdir()) and not self.is_collection():
            raise CrosscutError(f"{printable(self.root)} holds other files: a collection needs a new or empty folder")
        self.root.chmod(_PRIVATE | self.root.stat().st_mode & stat.S_ISGID)
        self.touch(self.user_data)

    def share(self) -> None:
        """Opens the collection to the group that owns its folder."""
        for path in (self.root, *self.root.rglob("*")):
            if path.stat().st_gid != (group := self.root.stat().st_gid):
                os.chown(path, -1, group)
            mode = _SHARED if path.is_dir() else _SHARED & 0o666
            if path.stat().st_mode & 0o7777 != mode:
                path.chmod(mode)

    def touch(self, path: Path) -> None:
        if not path.exists():
            path.touch(0o600)
            path.chmod(self._mode & 0o666)

    def make_directory(self, path: Path) -> Path:
        if not path.is_dir():
            self.make_directory(path.parent)
            path.mkdir(_PRIVATE, exist_ok=True)
            path.chmod(self._mode)  # mkdir's own mode passes through the umask
            _sync(path.parent)
        return path

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """Yields a temporary folder inside the collection. If the process is killed, the next writer clears it."""
        path = self.make_directory(self.scratch / new_id())
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def publishing(self, target: Path) -> Iterator[Path]:
        """Yields a path at which to write a file, which then takes the place of `target` in one step."""
        draft = self.make_directory(self.scratch) / new_id()
        try:
            yield draft
            draft.chmod(self._mode & 0o666)
            _sync(draft)
            draft.replace(self.make_directory(target.parent) / target.name)
            _sync(target.parent)
        finally:
            draft.unlink(missing_ok=True)

    @property
    def _mode(self) -> int:
        """The root's permissions, which everything that is made inside it gets too."""
        return self.root.stat().st_mode & _SHARED


def _has_entries(path: Path) -> bool:
    try:
        with os.scandir(path) as entries:
            return any(entries)
    except (FileNotFoundError, NotADirectoryError):
        return False


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
