"""Writes data to stdout or a file, and messages to stderr. Users' text is never interpreted as markup."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable

_PIPED_WIDTH = 120  # columns, where there is no terminal to ask
_SHORTEST_QUOTE = 40  # columns that `says` keeps in a pipe, however wide the other columns are


def say(message: str) -> None:
    """Prints a message for the user on stderr."""
    print(printable(message), file=sys.stderr)


def say_wrapped(paragraph: str) -> None:
    """Prints a longer message on stderr, in lines that fit."""
    import textwrap

    sys.stdout.flush()
    for line in textwrap.wrap(printable(paragraph), min(_width(), _PIPED_WIDTH)):
        say(line)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, default=str))


def print_json_list(items: Iterable[object]) -> None:
    """Prints a JSON array, one item on each line as it comes. Nothing is printed if the first item fails."""
    opening = "["
    for item in items:
        print(opening + "\n " + json.dumps(item, default=str), end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints aligned columns. A last column headed `says` is cut to fit, and any other is printed whole."""
    from rich.cells import cell_len, set_cell_size

    table = [
        list(header),
        *([unicodedata.normalize("NFC", printable(str(cell))) for cell in row] for row in rows),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    room = max(_width() - sum(widths[:-1]) - 2 * len(widths[:-1]), 10 if sys.stdout.isatty() else _SHORTEST_QUOTE)
    for *cells, last in table:
        if header[-1] == "says" and room < cell_len(last):
            last = set_cell_size(last, room - 1) + "…"
        print("  ".join([*map(set_cell_size, cells, widths), last]).rstrip())


@contextmanager
def writing_to(path: Path | None) -> Iterator[IO[bytes]]:
    """Yields a file that replaces `path` once it is complete, or stdout if `path` is None or `-`."""
    from crosscut.outputs.saving import saving

    if path is None or str(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        with saving(path) as file:
            yield file


def write_text(text: str, path: Path | None) -> None:
    with writing_to(path) as file:
        file.write(text.encode())


def _width() -> int:
    """The terminal's width. A pipe has a fixed one, which COLUMNS can raise."""
    import shutil

    columns = shutil.get_terminal_size((_PIPED_WIDTH, 24)).columns
    return columns if sys.stdout.isatty() else max(columns, _PIPED_WIDTH)


def provenance_file(run: Path) -> Path:
    """Returns the path of the file beside a run that records how the run was made."""
    return run.with_name(f"{run.name}.json")


def require_run_writable(run: Path | None) -> None:
    """Refuses a run that cannot be saved, before any ranking is done and before it or its provenance is written."""
    from crosscut.outputs.saving import require_replaceable

    if run:
        require_replaceable(run)
        require_replaceable(record := provenance_file(run))
        if record.is_file() and record.stat().st_size and not _is_provenance(record):
            raise CrosscutError(f"the run's record would replace {record}, which is not one: give the run another name")


def _is_provenance(path: Path) -> bool:
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        return False
    return isinstance(record, dict) and {"crosscut", "recipe"} <= record.keys()
