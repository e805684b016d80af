"""Data goes to stdout or a file, and messages to stderr. Users' text is never interpreted."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crosscut.base.strings import printable


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, default=str))


def print_json_list(items: Iterable[object]) -> None:
    """One item a line, printed as it comes. Nothing is printed if the first item fails."""
    opening = "["
    for item in items:
        print(opening + "\n " + json.dumps(item, default=str), end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. On a terminal the last is cut to fit, unless it is a reason."""
    from rich.cells import cell_len, set_cell_size

    table = [
        list(header),
        *([unicodedata.normalize("NFC", printable(str(cell))) for cell in row] for row in rows),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    room = _columns() - sum(widths[:-1]) - 2 * len(widths[:-1]) if header[-1] == "says" else 0
    for *cells, last in table:
        if 10 < room < cell_len(last):
            last = set_cell_size(last, room - 1) + "…"
        print("  ".join([*map(set_cell_size, cells, widths), last]).rstrip())


@contextmanager
def writing_to(path: Path | None) -> Iterator[IO[bytes]]:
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


def _columns() -> int:
    import shutil

    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 0


def provenance_file(run: Path) -> Path:
    return run.with_name(f"{run.name}.json")


def require_run_writable(run: Path | None) -> None:
    """Refuses before the ranking is done, and before either the run or the file beside it is written."""
    from crosscut.outputs.saving import require_replaceable

    if run:
        require_replaceable(run)
        require_replaceable(provenance_file(run))
