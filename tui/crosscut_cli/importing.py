"""The subcommands of `import`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from crosscut.base.strings import counted, printable
from crosscut_cli import extending, options
from crosscut_cli.cataloguing import import_catalogue
from crosscut_cli.ingesting import summarise
from crosscut_cli.output import say
from crosscut_cli.recipes import import_recipe
from crosscut_cli.training import Epochs, describe_model

app = typer.Typer()
_MOST_NAMED = 5
Replace = Annotated[bool, typer.Option("--replace", help="The file is a corrected version of what is stored.")]


@app.command()
def features(
    file: Path,
    folder: options.Folder = options.DATA,
    text_encoder: Annotated[str | None, typer.Option(metavar="NAME", help="What made `speech`, for search.")] = None,
    visual_encoder: Annotated[str | None, typer.Option(metavar="NAME", help="What made `visual`, for search.")] = None,
    epochs: Epochs = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    shared: options.Shared = False,
    restore: options.Restore = False,
) -> None:
    """Take the rows of an .npz as segments, then train and index."""
    collection = options.open_with_progress(folder, device)
    encoders = {"text_encoder": text_encoder, "visual_encoder": visual_encoder}
    if collection.import_features(file, shared=shared, restore=restore, seed=seed, epochs=epochs, **encoders):
        say(describe_model(collection))


@app.command()
def transcripts(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Transcript files, or folders of them.")],
    folder: options.Folder = options.DATA,
    text_encoder: options.TextEncoder = None,
    device: options.Device = "auto",
    shared: options.Shared = False,
    restore: options.Restore = False,
) -> int:
    """Take transcripts that have no media as videos, then cut, encode and index."""
    collection = options.open_with_progress(folder, device)
    report = collection.import_transcripts(paths, shared=shared, restore=restore, text_encoder=text_encoder)
    for path in report.other[:_MOST_NAMED]:
        say(f"passed over {printable(path)}")
    if more := len(report.other[_MOST_NAMED:]):
        say(f"passed over {counted(more, 'more file')}")
    return summarise(collection, dataclasses.replace(report, other=[]))


@app.command()
def anchors(
    file: Path, seconds: options.Seconds = False, replace: Replace = False, folder: options.Folder = options.DATA
) -> None:
    """Take the anchors of a benchmark's XML file."""
    imported = options.open_with_progress(folder).exchange.import_anchors(file, seconds=seconds, replace=replace)
    say(f"imported {counted(len(imported), 'anchor')}")


@app.command()
def topics(file: Path, replace: Replace = False, folder: options.Folder = options.DATA) -> None:
    """Keep a file of numbered topics with the collection."""
    imported = options.open_with_progress(folder).exchange.import_topics(file, replace=replace)
    say(f"imported {counted(len(imported), 'topic')}")


@app.command()
def shots(path: Path, folder: options.Folder = options.DATA) -> None:
    """Take a master shot reference: one video's table, or a folder of them."""
    collection = options.open_with_progress(folder)
    counts = collection.exchange.import_shots(path)
    say(f"imported {counted(sum(counts.values()), 'shot')} of {counted(len(counts), 'video')}")


@app.command()
def captions(
    file: Path, replace: Replace = False, folder: options.Folder = options.DATA, device: options.Device = "auto"
) -> None:
    """Take sentences that describe the videos or spans of them."""
    count = options.open_with_progress(folder, device).import_captions(file, replace=replace)
    say(f"imported {counted(count, 'caption')}")


@app.command()
def qrels(
    file: Path,
    assessor: Annotated[str | None, typer.Option(metavar="NAME", help="The file's name by default.")] = None,
    seconds: options.Seconds = False,
    replace: Replace = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Take qrels as one assessor's judgments."""
    stored = options.open_with_progress(folder).exchange.store_qrels(file, assessor, seconds=seconds, replace=replace)
    if stored.changed:
        say(f"imported {counted(stored.count, 'judgment')} as the assessor {stored.assessor}")
    else:
        say(f"nothing changed: {stored.assessor} has these grades already")


@app.command()
def run(
    file: Path,
    name: Annotated[str | None, typer.Option(help="In place of the name in the file.")] = None,
    seconds: options.Seconds = False,
    replace: Replace = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Keep a run, to pool and compare."""
    name = options.open_with_progress(folder).exchange.import_run(file, name, seconds=seconds, replace=replace)
    say(f"imported the run {name}")


@app.command()
def judgments(file: Path, folder: options.Folder = options.DATA) -> None:
    """Merge what `export judgments` wrote, or restore a lost people.sqlite from it."""
    options.open_with_progress(folder).exchange.import_judgments(file)


app.command("catalogue")(import_catalogue)
app.command("recipe")(import_recipe)
app.add_typer(extending.app)
