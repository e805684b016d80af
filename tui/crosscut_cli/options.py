"""Options that several commands share, and the collection that they name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crosscut.base.errors import CrosscutError

if TYPE_CHECKING:
    from crosscut import Collection, Progress

DATA = Path("crosscut-data")
KEEP_MODELS = "CROSSCUT_KEEP_MODELS"  # for how many seconds the query encoders stay loaded after a command

Folder = Annotated[
    Path,
    typer.Option("-c", "--collection", envvar="CROSSCUT_COLLECTION", metavar="DIR", help="The collection."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="PATH", help="Write here, not to stdout.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
ScanDevice = Annotated[Literal["cpu", "cuda"], typer.Option("--device", help="Where exact scans run.")]
Seed = Annotated[int | None, typer.Option(help="Seeds training; 0 at first.")]
ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help="Which of the collection's models.")]
Sources = Annotated[
    list[str],
    typer.Argument(metavar="SOURCE...", help="Recipes, imported runs or run files.", show_default=False),
]
AssessorName = Annotated[
    str | None,
    typer.Option("--assessor", envvar="CROSSCUT_ASSESSOR", metavar="NAME", help="The login name by default."),
]
Seconds = Annotated[bool, typer.Option("--seconds", help="The file's times are seconds, not minutes.seconds.")]
Shared = Annotated[bool, typer.Option("--shared", help="Open the collection to its folder's Unix group.")]
Restore = Annotated[bool, typer.Option("--restore", help="Bring back videos that were removed.")]
TextEncoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="minilm, multilingual, word2vec, pv-dm, pv-dbow, vectors:FILE, or a model's name or folder.",
    ),
]
VisualEncoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="siglip2, a torchvision network such as vgg19 or resnet50:WEIGHTS, or concepts/word2vec/resnet50.",
    ),
]


def assessor_at_keyboard() -> str | None:
    """In a comparison, this name chooses the feedback marks. Unlike `--assessor`, it never narrows the grades."""
    return os.environ.get("CROSSCUT_ASSESSOR") or None


def open_with_progress(folder: Path, device: str = "auto") -> "Collection":
    """Opens a collection with a progress bar, for a command that does long work or has notes to show."""
    from crosscut_cli.progress import ProgressBar

    return _opened(folder, device, ProgressBar())


def reading(folder: Path, device: str = "auto") -> "Collection":
    """Opens a collection without a progress bar, which starts faster."""
    return _opened(folder, device, None)


def _opened(folder: Path, device: str, progress: "Progress | None") -> "Collection":
    from crosscut import Collection

    collection = Collection(folder, device=device, progress=progress)
    if seconds := _seconds_to_keep_models():
        from crosscut.models.encoders.query_process import QueryEncoderProcess

        collection.models.encoders = QueryEncoderProcess(collection.progress, seconds)
    return collection


def _seconds_to_keep_models() -> int:
    typed = os.environ.get(KEEP_MODELS, "").strip() or "0"
    if not typed.isdecimal():
        raise CrosscutError(f"{KEEP_MODELS} must be a whole number of seconds, not {typed!r}")
    return int(typed)
