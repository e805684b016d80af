"""Checks a collection's SQLite files for damage, and copies them, without changing them."""

import sqlite3
from contextlib import closing
from pathlib import Path

from crosscut.base.errors import REPAIR, CrosscutError, DamagedError
from crosscut.base.strings import printable
from crosscut.store.database import error_code

RESTORE_USER_DATA = "run `crosscut import judgments BACKUP`, or put back a copy"
_SMALLEST_PAGE = 512  # bytes; every page size of SQLite is a multiple of this


def require_whole_pages(path: Path, remedy: str = REPAIR) -> None:
    """Raises DamagedError if the file is missing, empty or cut short. It looks only at the size.

    SQLite itself takes an empty file for a new database, and fills a last page that is cut short with zeros.
    """
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise DamagedError(f"{printable(path)} is missing", remedy) from None
    if not size:
        raise DamagedError(f"{printable(path)} is empty", remedy)
    if size % _SMALLEST_PAGE and not journal_of(path).exists():  # a journal undoes a write that was stopped
        raise DamagedError(f"{printable(path)} is damaged (cut short)", remedy)


def check_database(path: Path, remedy: str = REPAIR) -> None:
    """Reads the whole file, and raises DamagedError unless it is intact."""
    require_whole_pages(path, remedy)
    try:
        with closing(_connect(path)) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check").fetchone()
    except sqlite3.DatabaseError as error:
        raise _user_error(error, path, remedy) from error
    if verdict != "ok":
        raise DamagedError(f"{printable(path)} is damaged ({printable(verdict)})", remedy)


def copy_database(path: Path, target: Path, remedy: str = REPAIR) -> None:
    """Copies a database as it is at one moment, even if somebody is writing to it."""
    try:
        with closing(_connect(path)) as source, closing(sqlite3.connect(target)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            copy.execute("PRAGMA synchronous = OFF")
            source.backup(copy)
    except sqlite3.DatabaseError as error:
        raise _user_error(error, path, remedy) from error


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=60)


def _user_error(error: sqlite3.DatabaseError, path: Path, remedy: str) -> CrosscutError:
    if error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedError(f"{printable(path)} is damaged ({printable(str(error))})", remedy)
    return CrosscutError(f"cannot use {printable(path)}: {error}")
