"""Tells whether any file in some folders has changed, from the files' sizes and times and without reading them."""

import hashlib
import os
import stat
import time

_COARSE_TICK = 10**7  # nanoseconds; a time that is a multiple of this comes from a file system with a coarse clock
_COARSEST_TICK = 2 * 10**9


class Stamps:
    """A digest of the files that have been added to it.

    It is not `reliable` if a folder could not be listed, or if a file could change again and keep its times.
    """

    def __init__(self) -> None:
        self._digest, self.reliable = hashlib.sha256(), True
        self._walked: set[tuple[int, int]] = set()

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def add_folder(self, folder: str | os.PathLike[str]) -> list[str]:
        """Adds a folder's own files, following links, and returns its subfolders."""
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            self.reliable &= isinstance(error, FileNotFoundError | NotADirectoryError)
            return []
        lines, subfolders = [os.fspath(folder)], []
        for entry in entries:
            try:
                status = entry.stat()
            except OSError as error:
                lines.append(f"{entry.name}/error {error.errno}")
                continue
            if not stat.S_ISDIR(status.st_mode):
                lines.append(f"{entry.name}/{self._stamp(status)}")
                continue
            lines.append(f"{entry.name}/")
            subfolders.append(entry.path)
        self._digest.update(os.fsencode("\0".join([*lines, "\0"])))
        return subfolders

    def add_tree(self, folder: str | os.PathLike[str]) -> None:
        """Adds every file under a folder. A folder that links lead to twice is added once."""
        try:
            status = os.stat(folder)  # noqa: PTH116 (making a Path of each folder would take as long as the rest)
        except OSError:
            self.add_folder(folder)  # which tells a missing folder from one that is closed to this user
            return
        if (status.st_dev, status.st_ino) not in self._walked:
            self._walked.add((status.st_dev, status.st_ino))
            for subfolder in self.add_folder(folder):
                self.add_tree(subfolder)

    def _stamp(self, status: os.stat_result) -> str:
        """A program can put back a file's modification time, but not its change time."""
        changed = status.st_ctime_ns
        if changed % _COARSE_TICK == status.st_mtime_ns % _COARSE_TICK == 0:
            self.reliable &= time.time_ns() - changed > _COARSEST_TICK
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{changed}"
