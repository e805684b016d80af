"""Allows one writer at a time. Assessors need no lock, since they write only to people.sqlite."""

import fcntl
import getpass
import os
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.store.folder import Folder


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # containers often run under a number that has no account
        return f"user{os.getuid()}"


@contextmanager
def writer_lock(folder: Folder, task: str) -> Iterator[None]:
    """Takes the lock, or raises with the name of its holder. It also clears what a killed writer left in scratch.

    The system releases the lock when its holder dies, so it is never left stale.
    """
    path = folder.root / "writer.lock"
    folder.touch(path)
    with path.open("r+b", buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = printable(file.read().decode(errors="replace")) or "another process"
            raise CrosscutError(f"the collection is being changed by {holder}") from None
        shutil.rmtree(folder.scratch, ignore_errors=True)
        since = time.strftime("%Y-%m-%d %H:%M")
        with suppress(OSError):  # a full disk must not stop the writer that would free some of it
            file.truncate()
            file.write(f"{login_name()}@{socket.gethostname()} ({task}, process {os.getpid()}, since {since})".encode())
        yield
