"""The commands `explore` and `demo`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from crosscut.base.errors import CrosscutError
from crosscut_cli import options
from crosscut_cli.ingesting import summarise
from crosscut_cli.output import say

app = typer.Typer()
Pictures = Annotated[
    Literal["auto", "sharp", "kitty", "sixel", "blocks", "half-blocks", "none"],
    typer.Option(envvar="CROSSCUT_PICTURES", help="By default, the best that the terminal says it has."),
]


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Option("-c", "--collection", metavar="DIR", help="Where to keep the demo's collection.")
    ] = Path("crosscut-demo"),
    pictures: Pictures = "auto",
    device: options.Device = "auto",
) -> None:
    """Ingest the sample videos, once, and open the explorer on them."""
    collection = options.open_with_progress(folder, device)
    if not (collection.folder.is_collection() and collection.models.manifest().models):
        say("ingesting the sample videos, whose narration is synthetic; the first run downloads about 1.9 GB of models")
        summarise(collection, collection.ingest([sample_videos(), sample_videos("photographs")]))
    if _on_terminal():
        explore(folder, pictures=pictures)
    else:
        say(f"this is not a terminal; in one, run `crosscut explore -c {folder}`")


@app.command()
def explore(
    folder: options.Folder = options.DATA,
    recipe: Annotated[str | None, typer.Option(metavar="NAME", help="Start with this recipe.")] = None,
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="Judge this pool, blind.")] = None,
    assessor: options.AssessorName = None,
    pictures: Pictures = "auto",
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the player page; any free one by default.")] = 0,
) -> None:
    """Browse, judge and rerank in the terminal. `?` lists the keys."""
    from crosscut_tui.launch import Start, prepare

    explorer = prepare(options.reading(folder), Start(recipe, pool, assessor, pictures, port))
    if not _on_terminal():
        if sys.stdin.isatty():
            raise CrosscutError("the explorer needs a terminal on standard error, where it draws: do not redirect that")
        raise CrosscutError("the explorer needs a terminal; over SSH, use ssh -t")
    explorer.run()
    raise typer.Exit(explorer.return_code or 0)


def _on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()  # Textual draws on stderr


def sample_videos(name: str = "videos") -> Path:
    """Returns a folder of sample videos. It is inside this package in a wheel, and at the top of a checkout."""
    here = Path(__file__).parent
    in_wheel = here / ("samples" if name == "videos" else name)
    return in_wheel if in_wheel.is_dir() else here.parents[1] / "sample_data" / name
