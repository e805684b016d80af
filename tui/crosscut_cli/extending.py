"""The commands `import vectors` and `import labels`, and what `--labels` needs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crosscut.base.strings import counted
from crosscut_cli import options
from crosscut_cli.output import say, writing_to

if TYPE_CHECKING:
    from crosscut import Collection

app = typer.Typer()
Replace = Annotated[bool, typer.Option("--replace", help="Take the place of what has that name.")]
LabelsName = Annotated[
    str | None, typer.Option("--labels", metavar="NAME", help="Take the queries and grades from imported labels.")
]


@app.command()
def vectors(
    file: Path,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The channel's name, as in --set NAME=1.")],
    space: Annotated[
        Literal["speech", "visual"] | None,
        typer.Option(help="The collection's encoder whose space they are in. It then encodes searches."),
    ] = None,
    replace: Replace = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Make a channel of the arrays video, start, end and vectors of an .npz.

    For searches, add the arrays query (topic ids or texts) and query_vectors, or give --space.
    """
    channels = options.open_with_progress(folder).vectors
    before = channels.all().get(name)
    if channels.import_file(file, name, space=space, replace=replace) != before and before:
        say(f"replaced the vectors of {name}; `crosscut undo` takes that back")
    say(str(channels.status(name)))


@app.command()
def labels(
    file: Path,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The file's name by default.")] = None,
    column: Annotated[str, typer.Option(metavar="NAME", help="The column or the array that has the labels.")] = "label",
    sample: Annotated[int | None, typer.Option(metavar="N", help="Take only this many spans as anchors.")] = None,
    seed: Annotated[int, typer.Option(help="Draws the sample.")] = 0,
    same_video: Annotated[bool, typer.Option("--same-video", help="Grade targets in an anchor's own video.")] = False,
    replace: Replace = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Take labels of spans or videos, from a table or an .npz, for `compare --labels`.

    Each labelled span is an anchor, and a target with the same label is relevant.
    """
    sets = options.open_with_progress(folder).labels
    name = sets.import_file(file, name, column=column, sample=sample, seed=seed, same_video=same_video, replace=replace)
    rows, anchors = sets.get(name).labels, counted(len(sets.judged(name)), "anchor")
    kinds = counted(len({row.label for row in rows}), "label")
    say(f"imported {kinds} in {counted(len(rows), 'row')}, which give {anchors}: use them with `--labels {name}`")


def write_label_qrels(
    collection: "Collection", name: str, topics: bool, trec: bool, rerank: bool, path: Path | None
) -> None:
    with writing_to(path) as file:
        for part in collection.labels.qrels_text(name, topics, trec, rerank):
            file.write(part.encode())
    say(collection.labels.describe(name))
