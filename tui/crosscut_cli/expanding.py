"""The command `expand`."""

from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.spans import Span, clock
from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from crosscut.ranking.expansion import Expansion, Neighbour

app = typer.Typer()


@app.command()
def expand(
    video: Annotated[str, typer.Argument(metavar="VIDEO")],
    start: Annotated[str, typer.Argument(metavar="START")],
    end: Annotated[str, typer.Argument(metavar="END")],
    model: Annotated[str, typer.Option(metavar="NAME", help="The model that translates.")] = "default",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Find sentences that fit a span's pictures, and frames that show its words, in other videos."""
    collection = options.reading(folder)
    span = collection.queries.span(video, start, end)
    expansion = collection.expand(span, model)
    if expansion.unavailable:
        raise CrosscutError(f"nothing can be translated: {expansion.unavailable}")
    for note in expansion.notes:
        say(note)
    if as_json:
        print_json(_record(span, expansion))
    else:
        _print_expansion(span, expansion)


def _record(span: Span, expansion: "Expansion") -> dict[str, object]:
    from dataclasses import asdict

    def preview(one: "Neighbour") -> dict[str, object]:
        found = {"sentence": one.sentence, "frame": one.frame}
        parts = {name: asdict(part) for name, part in found.items() if part}
        return asdict(one.span) | {"score": one.similarity} | parts

    return {
        "anchor": asdict(span),
        "words": expansion.words,
        "sentences": list(map(preview, expansion.transcripts)),
        "frames": list(map(preview, expansion.frames)),
        "accuracy": asdict(expansion.trust) if expansion.trust else None,
        "notes": expansion.notes,
    }


def _print_expansion(span: Span, expansion: "Expansion") -> None:
    print(printable(f"{span}, translated; all of this is from other videos"))
    if expansion.transcripts:
        print(printable(f"\nits pictures may show: {', '.join(expansion.words) or '(no word stands out)'}"))
        rows = [
            (*_to_follow(one), *((one.sentence.times, one.sentence.text) if one.sentence else ("", "(no text)")))
            for one in expansion.transcripts
        ]
        print_table(["score", "video", "start", "end", "sentence", "says"], rows)
    if expansion.frames:
        print("\nits words may look like:")
        frames = [(*_to_follow(one), one.frame.times) for one in expansion.frames if one.frame]
        print_table(["score", "video", "start", "end", "frame"], frames)
    if expansion.transcripts or expansion.frames:
        print(f"\n{expansion.accuracy}")
        say("to follow a row, give its video, start and end to `crosscut link`")
    else:
        say("no other video has speech to match its pictures, or pictures to match its speech")


def _to_follow(one: "Neighbour") -> tuple[str, str, str, str]:
    return f"{one.similarity:.3f}", one.span.video, clock(one.span.start), clock(one.span.end)
