"""The command `mentions`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import clock
from crosscut_cli import options
from crosscut_cli.cataloguing import Where, conditions, print_titled_table
from crosscut_cli.output import print_json_list, print_table, say, write_text

if TYPE_CHECKING:
    from crosscut.domain.mentions import Mention
    from crosscut.ranking.mentions import Mentions

app = typer.Typer()
_FIELDS = ("video", "start", "end", "text", "source")
_Table = tuple[Sequence[str], Iterable[Sequence[object]]]


@app.command()
def mentions(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="A word, a prefix* or words in a row.")],
    videos: Annotated[str, typer.Option(metavar="PATTERNS", help="Only these, such as 'news_* !news_1999'.")] = "",
    under: Annotated[str, typer.Option("--folder", metavar="DIR", help="Only videos under this folder.")] = "",
    where: Where = None,
    source: Annotated[
        Literal["said", "screen", "catalogue"] | None, typer.Option(help="Only what is said, on screen or in a field.")
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Give only the number in each video.")] = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write CSV here, or JSON to a .json file.")
    ] = None,
    model: options.ModelName = "default",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List and count every time that some words occur. With inner quotes, as in '"ice melts"', only those forms."""
    from crosscut.formats.table_writing import formatted

    if as_json and as_csv:
        raise CrosscutError("give --json or --csv, not both")
    collection = options.open_with_progress(folder)
    found = collection.mentions(
        " ".join(words), videos=videos, folder=under, where=conditions(where), source=source or "", model=model
    )
    header, rows = _counts(found) if count else _occurrences(found)
    records = (dict(zip(header, row, strict=True)) for row in rows)
    if output and not as_csv and (as_json or output.suffix.lower() == ".json"):
        write_text(json.dumps(list(records), indent=1) + "\n", output)
    elif output or as_csv:
        write_text(formatted(header, list(rows), "csv"), output)
    elif as_json:
        print_json_list(records)
    elif found and count:
        print_titled_table(header, rows, list(found.counts), collection.fields.titles())
    elif found:
        print_table(["video", "time", "source", "words", "in context"], map(_table_row, found))
    for note in found.notes:
        say(note)
    say(_total(found))


def _counts(found: "Mentions") -> _Table:
    """If several sources were searched, each has a column of its own after the total."""
    apart = found.counts_by_source if len(found.counts_by_source) > 1 else {}
    rows = ([video, total, *(own.get(video, 0) for own in apart.values())] for video, total in found.counts.items())
    return ("video", "mentions", *apart), rows


def _occurrences(found: "Mentions") -> _Table:
    """Words in the catalogue occur at no moment of the video, so they have a field and no times."""
    from crosscut.domain.mentions import CATALOGUE

    header = list(_FIELDS)
    if CATALOGUE in found.counts_by_source:
        header.append("field")
    if found.has_corrected:
        header.append("corrected")

    def row(mention: "Mention") -> list[object]:
        lacking = ("start", "end") if mention.source == CATALOGUE else ("field",)
        return [None if name in lacking else getattr(mention, name) for name in header]

    return header, map(row, found)


def _total(found: "Mentions") -> str:
    from crosscut.domain.mentions import CATALOGUE, SAID, source_label

    total = f"{counted(len(found), 'mention')} in {counted(len(found.counts), 'video')}"
    sums = {source: sum(own.values()) for source, own in found.counts_by_source.items()}
    if sums.get(SAID, 0) == len(found):
        return total
    labels = {source: "in the catalogue" if source == CATALOGUE else source_label(source) for source in sums}
    return f"{total}: " + ", ".join(f"{count:,} {labels[source]}" for source, count in sums.items())


def _table_row(mention: "Mention") -> list[str]:
    from crosscut.domain.mentions import CATALOGUE

    times = "whole video" if mention.source == CATALOGUE else f"{clock(mention.start)}-{clock(mention.end)}"
    return [mention.video, times, mention.label, mention.text, mention.before + mention.text + mention.after]
