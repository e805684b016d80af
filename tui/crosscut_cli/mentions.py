"""The command `mentions`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import clock
from crosscut_cli import options
from crosscut_cli.cataloguing import Where, conditions, print_titled_table
from crosscut_cli.output import print_json_list, print_table, say, write_text

if TYPE_CHECKING:
    from crosscut.domain.mentions import Mention

app = typer.Typer()
_FIELDS = ("video", "start", "end", "text", "source")


@app.command()
def mentions(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="A word, a prefix* or words in a row.")],
    videos: Annotated[str, typer.Option(metavar="PATTERNS", help="Only these, such as 'news_* !news_1999'.")] = "",
    under: Annotated[str, typer.Option("--folder", metavar="DIR", help="Only videos under this folder.")] = "",
    where: Where = None,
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
    found = collection.mentions(" ".join(words), videos=videos, folder=under, where=conditions(where), model=model)
    fields = (*_FIELDS, "corrected") if not count and found.has_corrected else _FIELDS
    header = ("video", "mentions") if count else fields
    rows = iter(found.counts.items()) if count else ([getattr(one, name) for name in fields] for one in found)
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
    say(f"{counted(len(found), 'mention')} in {counted(len(found.counts), 'video')}")


def _table_row(mention: "Mention") -> list[str]:
    from crosscut.domain.mentions import CATALOGUE

    times = "whole video" if mention.source == CATALOGUE else f"{clock(mention.start)}-{clock(mention.end)}"
    return [mention.video, times, mention.label, mention.text, mention.before + mention.text + mention.after]
