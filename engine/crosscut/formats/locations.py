"""Adds the file's name and the line's number to errors and notes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable


class LineError(CrosscutError):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"line {line}: {cause}")


@contextmanager
def in_file(path: Path, progress: Progress | None = None) -> Iterator[list[str]]:
    """Put the file's name before any error raised in the block.

    Yields a list for notes, which are sent to `progress` if there is no error.
    """
    notes: list[str] = []
    try:
        yield notes
    except CrosscutError as error:
        raise CrosscutError(printable(f"{path}: {error}")) from error
    if progress:
        for note in notes:
            progress.note(printable(f"{path}: {note}"))


class DeferredNotes(Progress):
    """Holds notes back until its `with` block ends.

    If that ends in an error they are dropped, so that only the error is shown.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._notes: list[str] = []

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            for note in self._notes:
                self._progress.note(note)

    def note(self, message: str) -> None:
        self._notes.append(message)
