"""A SQLite file that threads may share, with ordered migrations."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from crosscut.base.errors import REPAIR, CrosscutError, DamagedError
from crosscut.base.strings import printable

Migration = Sequence[str]
NEWER = "was written by a newer Crosscut: upgrade to open it"
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL)
_MOST_VALUES = 999  # in one statement, which every build of SQLite allows
_EVENTS = ("DELETE", "UPDATE", "INSERT")


class Database:
    """One connection, behind a lock. It uses the rollback journal, because WAL does not work on NFS or Lustre."""

    def __init__(self, path: Path, migrations: Sequence[Migration] = (), remedy: str = REPAIR) -> None:
        """Opens and migrates the file. With no migrations, it is taken to be immutable, and is read without locks.

        `remedy` is what the user is told to do if the file is damaged.
        """
        self._path, self._remedy = path, remedy
        self._lock = threading.RLock()
        self.is_copy = False  # see `_read_from_a_copy`
        with self._guarded():
            address = f"{path.absolute().as_uri()}?{'mode=rw' if migrations else 'immutable=1&mode=ro'}"
            self._connection = sqlite3.connect(
                address, uri=True, timeout=60, isolation_level=None, check_same_thread=False
            )
            # EXTRA also syncs the journal's removal, without which a power cut undoes the last commit.
            pragmas = ["synchronous = EXTRA", "secure_delete = ON", "trusted_schema = OFF"]
            if migrations:  # a large import then changes its indexes in memory, up to 64 MB, and makes no scratch files
                pragmas += ["cache_size = -65536", "temp_store = MEMORY"]
            for pragma in pragmas:
                self._connection.execute(f"PRAGMA {pragma}")
        try:
            if migrations:
                self._migrate(migrations)
        except CrosscutError as error:
            if error_code(error.__cause__) not in _UNWRITABLE:
                raise
            self._read_from_a_copy(migrations)

    def rows(self, query: str, *values: object) -> list[Any]:
        """Runs any statement, and returns its rows."""
        with self._guarded():
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """Returns the first column of the first row, or None."""
        found = self.rows(query, *values)
        return found[0][0] if found else None

    def for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guarded():
            self._connection.executemany(statement, rows)

    def replace_rows(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Adds whole rows, in place of any with the same key. Many go in each statement, which is a third quicker."""
        if not rows:
            return
        one_row, at_once = f"({', '.join('?' * len(rows[0]))})", _MOST_VALUES // len(rows[0])
        for first in range(0, len(rows), at_once):
            some = rows[first : first + at_once]
            self.rows(f"REPLACE INTO {table} VALUES {', '.join([one_row] * len(some))}", *chain.from_iterable(some))

    @property
    def version(self) -> object:
        """A value that differs after any connection has written to the file."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    @contextmanager
    def watching(self, tables: Sequence[str]) -> Iterator[list[tuple[str, bool, tuple[Any, ...]]]]:
        """Yields a list that gains `(table, added, row)` for each row that the block adds or removes.

        An update is a removal and an addition. The triggers last only for the block, so other writes pay nothing.
        """
        writes: list[tuple[str, bool, tuple[Any, ...]]] = []
        with self.transaction():
            self._connection.create_function(
                "written", -1, lambda table, added, *row: writes.append((table, added, row))
            )
            self.rows("PRAGMA recursive_triggers = ON")  # without it, REPLACE does not report the row that it removes
            for table in tables:
                self._watch(table)
            try:
                yield writes
            finally:
                for table in tables:
                    self._stop_watching(table)

    @contextmanager
    def not_watching(self, table: str) -> Iterator[None]:
        """Inside `watching`, leaves this block's writes to one table out of the list."""
        self._stop_watching(table)
        yield
        self._watch(table)

    def _watch(self, table: str) -> None:
        columns = [column[1] for column in self.rows(f"PRAGMA table_info({table})")]
        old = f"SELECT written('{table}', 0, {', '.join(f'old.{column}' for column in columns)});"
        new = f"SELECT written('{table}', 1, {', '.join(f'new.{column}' for column in columns)});"
        for event, body in zip(_EVENTS, (old, old + new, new), strict=True):
            self.rows(f"CREATE TEMP TRIGGER watch_{table}_{event} AFTER {event} ON main.{table} BEGIN {body} END")

    def _stop_watching(self, table: str) -> None:
        for event in _EVENTS:
            self.rows(f"DROP TRIGGER IF EXISTS watch_{table}_{event}")

    def transaction(self) -> AbstractContextManager[None]:
        """Groups writes. They are on disk when the outermost block ends, and are all undone if it raises."""
        return self._begin("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes all reads inside the block see one state. It works on a file that cannot be written."""
        return self._begin("BEGIN")

    @contextmanager
    def _begin(self, statement: str) -> Iterator[None]:
        """Begins a transaction with this statement, or joins the one that is open."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute(statement)
            with self._connection:
                yield

    def check(self) -> None:
        if (verdict := self.value("PRAGMA integrity_check")) != "ok":
            raise self._damage(verdict)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _migrate(self, migrations: Sequence[Migration]) -> None:
        if self.value("PRAGMA user_version") == len(migrations):
            return
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > len(migrations):
                raise CrosscutError(f"{printable(self._path)} {NEWER}")
            for migration in migrations[version:]:
                for statement in migration:
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {len(migrations)}")

    def _read_from_a_copy(self, migrations: Sequence[Migration]) -> None:
        """Switches to a migrated, read-only copy in memory.

        This is for a file of an older version that cannot be written.
        """
        with self._guarded():
            copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            self._connection.backup(copy)
            self._connection.close()
            self._connection, self.is_copy = copy, True
        self._migrate(migrations)
        self.rows("PRAGMA query_only = ON")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Holds the lock, and turns SQLite's errors into Crosscut's."""
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            if error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or not self._path.exists():
                raise self._damage(error) from error
            raise CrosscutError(f"cannot use {printable(self._path)}: {error}") from error

    def _damage(self, cause: object) -> DamagedError:
        what = f"damaged ({printable(str(cause))})" if self._path.exists() else "missing"
        return DamagedError(f"{printable(self._path)} is {what}", self._remedy)


def error_code(error: BaseException | None) -> int:
    """Returns SQLite's primary result code, or 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
