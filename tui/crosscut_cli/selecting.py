"""The subcommands of `select`, and `export selects`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.domain.selects import ROUGH_CUTS
from crosscut.domain.spans import Span
from crosscut_cli import options
from crosscut_cli.output import print_json_list, print_table, say

if TYPE_CHECKING:
    from crosscut import Collection
    from crosscut.api.selects import LogEntry
    from crosscut.domain.selects import Select

app = typer.Typer()
Bin = Annotated[str | None, typer.Option("--bin", metavar="NAME", help="Only this bin.")]
Which = Annotated[str, typer.Argument(metavar="SELECT", help="Its number in `select list`, or its name.")]
Handles = Annotated[str, typer.Option(metavar="LENGTH", help="Spare frames or seconds on both sides: 12f or 2s.")]
_EDGE_HELP = "A time, a timecode, or a move by words, frames or seconds: +2w, -3f, +0.5s."


@app.command()
def add(
    video: Annotated[str, typer.Argument(metavar="VIDEO")],
    start: Annotated[str, typer.Argument(metavar="START", help="Seconds, a clock or a source timecode.")],
    end: Annotated[str | None, typer.Argument(metavar="END", help="As a timecode, the frame after the last.")] = None,
    bin: Annotated[str, typer.Option("--bin", metavar="NAME", help="The bin to keep it in.")] = "selects",
    name: Annotated[str, typer.Option(metavar="TEXT", help="Its clip gets this name too.")] = "",
    note: Annotated[str, typer.Option(metavar="TEXT", help="A note for the log.")] = "",
    sentence: Annotated[bool, typer.Option("--sentence", help="Keep the whole sentences said there.")] = False,
    shot: Annotated[bool, typer.Option("--shot", help="Keep the whole shot that is shown at START.")] = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Keep a span, a sentence or a shot at the end of a bin."""
    if (end is None and not (sentence or shot)) or (shot and (sentence or end is not None)):
        raise CrosscutError("give START END, or START with either --sentence or --shot")
    collection = options.reading(folder)
    if end is None:
        video = collection.videos.name_of(video)
        time = collection.queries.seconds(video, start)
        span = collection.selects.shot(video, time) if shot else Span(video, time, time + 0.001)
    else:
        span = collection.queries.span(video, start, end)
    span = collection.selects.sentence(span) if sentence else span
    select = collection.selects.add(span, bin, name, note)
    _show_one(collection, select, as_json)
    if select.has_rough_cuts:
        say(ROUGH_CUTS)


@app.command("list")
def list_selects(bin: Bin = None, folder: options.Folder = options.DATA, as_json: options.Json = False) -> None:
    """List the selects, with their timecodes and words."""
    entries = options.reading(folder).selects.log(bin)
    _show(entries, as_json)
    if not entries and not as_json:
        say("there are no selects")


@app.command()
def trim(
    which: Which,
    start: Annotated[str | None, typer.Option(metavar="TIME", help=_EDGE_HELP)] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help=_EDGE_HELP)] = None,
    bin: Bin = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Move a select's start or its end."""
    if start is None and end is None:
        raise CrosscutError("give --start, --end or both")
    collection = options.reading(folder)
    _show_one(collection, collection.selects.trim(collection.selects.find(which, bin), start, end), as_json)


@app.command("name")
def name_select(
    which: Which,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    bin: Bin = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Name a select. Its clip gets that name too."""
    collection = options.reading(folder)
    _show_one(collection, collection.selects.rename(collection.selects.find(which, bin), name), as_json)


@app.command("note")
def note_select(
    which: Which,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    bin: Bin = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Write a select's note."""
    collection = options.reading(folder)
    _show_one(collection, collection.selects.note(collection.selects.find(which, bin), text), as_json)


@app.command()
def move(
    which: Which,
    to: Annotated[int | None, typer.Option(metavar="NUMBER", help="Its new number.")] = None,
    to_bin: Annotated[str | None, typer.Option(metavar="NAME", help="Its new bin.")] = None,
    bin: Bin = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Give a select another place in its bin, or put it in another bin."""
    if to is None and to_bin is None:
        raise CrosscutError("give --to, --to-bin or both")
    collection = options.reading(folder)
    _show_one(collection, collection.selects.move(collection.selects.find(which, bin), to, to_bin), as_json)


@app.command()
def remove(
    which: Annotated[
        list[str] | None, typer.Argument(metavar="SELECT...", help="Numbers or names, or VIDEO START END.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every select of the bin that --bin names.")] = False,
    bin: Bin = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Remove selects. `crosscut undo` brings them back."""
    if everything == bool(which) or (everything and bin is None):
        raise CrosscutError("name the selects to remove, or give --bin NAME --all")
    collection = options.reading(folder)
    chosen = _named(collection, which, bin) if which else collection.selects.all(bin)
    entries = collection.selects.log(only=chosen)
    collection.selects.remove(*(entry.select for entry in entries))
    _show(entries, as_json)
    say(f"removed {counted(len(entries), 'select')}; `crosscut undo` takes that back")


@app.command("rename-bin")
def rename_bin(
    old: Annotated[str, typer.Argument(metavar="BIN")],
    new: Annotated[str, typer.Argument(metavar="NAME")],
    folder: options.Folder = options.DATA,
) -> None:
    """Give a bin another name."""
    options.reading(folder).selects.rename_bin(old, new)
    say(f"the bin {old} is now {new}")


def export_selects(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A log (.csv) or an edit list (.edl, .otio, .xml).")
    ],
    bin: Bin = None,
    handles: Handles = "",
    folder: options.Folder = options.DATA,
) -> None:
    """The selects, as a paper log or an edit list that points at the original files."""
    for note in options.reading(folder).selects.export(output, bin, handles):
        say(note)


def export_select_clips(
    collection: "Collection", output: Path, bin: str | None, handles: str, numbered: bool
) -> tuple[int, list[str]]:
    """Prints the path of each select's clip. Returns the number of selects, and why each that failed did."""
    count, failures = 0, []
    for entry, outcome in collection.selects.export_clips(output, bin, handles, numbered):
        count += 1
        if isinstance(outcome, CrosscutError):
            failures.append(f"{entry.label}: {outcome}")
        else:
            print(printable(outcome))
    return count, failures


def _named(collection: "Collection", words: Sequence[str], bin: str | None) -> list["Select"]:
    """Three words are a span if the first is the video of some select."""
    selects = collection.selects
    if len(words) == 3 and collection.videos.name_of(words[0]) in {one.span.video for one in selects.all(bin)}:
        return [selects.find(collection.queries.span(*words), bin)]
    return [selects.find(word, bin) for word in words]


def _show_one(collection: "Collection", select: "Select", as_json: bool) -> None:
    _show(collection.selects.log(only=[select]), as_json)


def _show(entries: Sequence["LogEntry"], as_json: bool) -> None:
    if as_json:
        print_json_list(map(_record, entries))
    elif entries:
        rows = [_table_row(entry) for entry in entries]
        columns = [column for column in rows[0] if column == "says" or any(row[column] for row in rows)]
        print_table(columns, ([row[column] for column in columns] for row in rows))


def _table_row(entry: "LogEntry") -> dict[str, object]:
    select, span = entry.select, entry.span
    row = {"bin": select.bin, "number": entry.number, "name": select.name, "video": span.video, "time": span.times}
    words = entry.words if entry.footage else f"({entry.problem})"
    return {**row, "in": entry.source_in, "out": entry.source_out, "note": select.note, "says": words}


def _record(entry: "LogEntry") -> dict[str, object]:
    select, span = entry.select, entry.span
    return {
        "video": span.video,
        "start": span.start,
        "end": span.end,
        "bin": select.bin,
        "note": select.note,
        "text": entry.text,
        "number": entry.number,
        "name": select.name,
        "origin": entry.origin,
        "in": entry.source_in or None,
        "out": entry.source_out or None,
    }
