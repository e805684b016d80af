"""Finds the media files under the paths that the user names."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.media import extensions

# Wastebaskets, snapshots and metadata that operating systems, file servers and tools leave among users' files.
_SYSTEM_NAMES = frozenset(
    {
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        ".appledouble",
        ".documentrevisions-v100",
        ".ds_store",
        ".fseventsd",
        ".git",
        ".snapshot",
        ".snapshots",
        ".spotlight-v100",
        ".temporaryitems",
        ".trash",
        ".trashes",
        ".zfs",
        "@eadir",
        "@recycle",
        "__macosx",
        "lost+found",
        "recycler",
        "system volume information",
    }
)
_SYSTEM_PREFIXES = ("._", ".trash-")


@dataclass(frozen=True, slots=True)
class FoundFiles:
    """The files that `walk` found, as sorted absolute paths.

    Each path in `unreadable` comes with the reason. Files in `unknown` have an unfamiliar extension, so only probing
    can tell whether they are media.
    """

    media: tuple[Path, ...]
    ignored: tuple[Path, ...]
    unreadable: tuple[tuple[Path, str], ...]
    unknown: tuple[Path, ...]


def walk(paths: Iterable[Path], exclude: Path | None = None) -> FoundFiles:
    """Classify the files under `paths`, leaving out the folder `exclude`.

    A folder that can be reached by several paths is listed once, under a path without symbolic links if it has one.
    """
    walker = _Walker(exclude)
    for path in sorted({_absolute(path) for path in paths}):
        walker.add_named(path)
    return walker.finish()


def _absolute(path: Path) -> Path:
    """Make a path absolute, and resolve symbolic links only as far as its last "..".

    A link must keep its own name, because its transcripts lie beside it. But ".." after a link means the parent of
    the link's target, so that part cannot be simplified as text.
    """
    path = path.absolute()
    if ".." not in path.parts:
        return path
    split = len(path.parts) - path.parts[::-1].index("..")
    return Path(os.path.realpath(Path(*path.parts[:split])), *path.parts[split:])


def _is_system(path: Path) -> bool:
    name = path.name.lower()
    return name in _SYSTEM_NAMES or name.startswith(_SYSTEM_PREFIXES)


class _Walker:
    def __init__(self, exclude: Path | None) -> None:
        self._exclude = Path(os.path.realpath(exclude)) if exclude else None
        self._folders: deque[Path] = deque()
        self._listed: set[Path] = set()
        self._media: set[Path] = set()
        self._ignored: set[Path] = set()
        self._unknown: set[Path] = set()
        self._unreadable: dict[Path, str] = {}

    def add_named(self, path: Path) -> None:
        """Add a path that the user named. Such a file is taken for media unless it has a transcript's extension."""
        try:
            mode = path.stat().st_mode
        except OSError as error:
            if isinstance(error, FileNotFoundError | NotADirectoryError) and not path.is_symlink():
                raise CrosscutError(f"{path} does not exist") from error
            self._note_unreadable(path, error)
            return
        if stat.S_ISDIR(mode):
            self._add_folder(path)
        elif not stat.S_ISREG(mode):
            self._unreadable[path] = "not a regular file"
        elif path.suffix.lower() in extensions.TRANSCRIPT:
            self._ignored.add(path)
        else:
            self._media.add(path)

    def finish(self) -> FoundFiles:
        while self._folders:
            self._list(self._folders.popleft())
        return FoundFiles(
            media=tuple(sorted(self._media)),
            ignored=tuple(sorted(self._ignored - self._media)),
            unreadable=tuple(sorted(self._unreadable.items())),
            unknown=tuple(sorted(self._unknown - self._media)),
        )

    def _add_folder(self, folder: Path) -> None:
        # Links go to the back of the queue, so that a folder is first reached by its real path.
        if folder.is_symlink():
            self._folders.append(folder)
        else:
            self._folders.appendleft(folder)

    def _list(self, folder: Path) -> None:
        real = folder.resolve()
        if real in self._listed or (self._exclude and real.is_relative_to(self._exclude)):
            return
        self._listed.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            self._note_unreadable(folder, error)
            return
        for entry in entries:
            if not _is_system(entry):
                self._add_entry(entry)

    def _add_entry(self, path: Path) -> None:
        suffix = path.suffix.lower()
        try:
            mode = path.stat().st_mode
        except OSError as error:
            is_broken_link = error.errno in (errno.ENOENT, errno.ELOOP)
            if suffix in extensions.MEDIA or not (is_broken_link or suffix in extensions.NOT_MEDIA):
                self._note_unreadable(path, error)
            return
        if stat.S_ISDIR(mode):
            self._add_folder(path)
        elif not stat.S_ISREG(mode):
            return
        elif suffix in extensions.MEDIA:
            self._media.add(path)
        elif suffix in extensions.NOT_MEDIA:
            self._ignored.add(path)
        else:
            self._unknown.add(path)

    def _note_unreadable(self, path: Path, error: OSError) -> None:
        dangling = isinstance(error, FileNotFoundError) and path.is_symlink()
        self._unreadable[path] = "a link to something that is not there" if dangling else str(error.strerror)
