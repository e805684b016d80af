"""The command `reuse`."""

from dataclasses import asdict, astuple
from typing import Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import clock
from crosscut_cli import options
from crosscut_cli.output import print_json_list, print_table, say, write_text

app = typer.Typer()
_CSV_HEADER = ("a_video", "a_start", "a_end", "b_video", "b_start", "b_end", "score")


@app.command()
def reuse(
    video: Annotated[str | None, typer.Argument(help="List every other place of this video's footage.")] = None,
    stored: Annotated[bool, typer.Option("--stored", help="Compare no new videos, and list what is known.")] = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find the same footage in two places, even if it was cropped, scaled, encoded again or given captions."""
    from crosscut.formats.table_writing import formatted

    if as_json and as_csv:
        raise CrosscutError("give --json or --csv, not both")
    footage = options.open_with_progress(folder).reuse
    pairs = footage.pairs(video) if stored else footage.find(video)
    if as_json:
        print_json_list(map(asdict, pairs))
    elif as_csv:
        rows = [[*astuple(pair.a), *astuple(pair.b), pair.score] for pair in pairs]
        write_text(formatted(_CSV_HEADER, rows, "csv"), None)
    elif pairs:
        print_table(
            ["video", "time", "also in", "time", "length", "score"],
            (
                [one.a.video, one.a.times, one.b.video, one.b.times, clock(one.a.length), f"{one.score:.2f}"]
                for one in pairs
            ),
        )
    if stored and (waiting := footage.uncompared()):
        say(f"{counted(len(waiting), 'video')} not compared yet: run `crosscut reuse` without --stored")
    say(f"{counted(len(pairs), 'pair')} of places with the same footage" if pairs else "no reused footage was found")
