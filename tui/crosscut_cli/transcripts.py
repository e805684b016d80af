"""The command `export transcript`."""

from typing import Annotated

import typer

from crosscut_cli import options
from crosscut_cli.output import write_text


def export_transcript(
    video: Annotated[str, typer.Argument(metavar="VIDEO")],
    output: options.Output = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="srt, vtt, txt or json. By default the file's, or txt on stdout.")
    ] = None,
    folder: options.Folder = options.DATA,
) -> None:
    """A video's words with their corrections, as .srt, .vtt, .txt or .json."""
    transcripts = options.open_with_progress(folder).transcripts
    if output is None or str(output) == "-":
        write_text(transcripts.text(video, format or "txt"), None)
    else:
        transcripts.export(video, output, format)
