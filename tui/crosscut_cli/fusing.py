"""The command `fuse`, which runs a BiDNN on a file of vectors."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut_cli import options, training
from crosscut_cli.output import say

app = typer.Typer()


@app.command()
def fuse(
    source: Annotated[Path, typer.Argument(metavar="IN", help="LibSVM text, or .npz with speech and visual.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="LibSVM text, or .npz if it ends so.")],
    split: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="LibSVM: the first N columns are the first modality."),
    ] = None,
    expand: Annotated[bool, typer.Option("--expand", help="Write both modalities, filling in missing ones.")] = False,
    missing: Annotated[
        Literal["translate", "double", "zero"] | None,
        typer.Option(help="How to embed a row with one modality."),
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the trained model.")] = None,
    load: Annotated[Path | None, typer.Option(metavar="FILE", help="Use a saved model, and do not train.")] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Start from the paper's settings.")] = False,
    fusion: training.Fusion = None,
    optimiser: training.Optimiser = None,
    epochs: training.Epochs = None,
    hidden: training.Hidden = None,
    central: training.Central = None,
    batch: training.Batch = None,
    rate: training.Rate = None,
    dropout: training.Dropout = None,
    stop_early: training.StopEarly = None,
    centre: training.Centre = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
) -> None:
    """Embed pairs of vectors with a BiDNN, without a collection. Zeros mean a missing modality."""
    from crosscut import BiDNN
    from crosscut.domain.settings import PAPER_TRAINING
    from crosscut.formats.vector_files import read_vector_file, write_vector_file
    from crosscut.outputs.saving import require_replaceable, saving
    from crosscut_cli.progress import ProgressBar

    given = {
        "fusion": fusion,
        "optimiser": optimiser,
        "epochs": epochs,
        "hidden": hidden,
        "central": central,
        "batch": batch,
        "rate": rate,
        "dropout": dropout,
        "stop_early": stop_early,
        "centre": centre,
        "seed": seed,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    if load and settings:
        raise CrosscutError("a loaded model is not trained again: leave out --load or the training settings")
    if source.resolve() == target.resolve():
        raise CrosscutError("OUT must not be the same file as IN")
    for output in filter(None, (target, save)):
        require_replaceable(output)
    network = BiDNN.load(load) if load else BiDNN(**(PAPER_TRAINING if paper else {}) | settings)
    data = read_vector_file(source, split, network.sizes if load else None)
    if not load:
        network.fit(data.speech, data.visual, data.videos, device=device, progress=ProgressBar())
    if save:
        network.save(save)
    if expand:
        arrays = dict(zip(("speech", "visual"), network.expand(data.speech, data.visual), strict=True))
    else:
        arrays = {"embedding": network.embed(data.speech, data.visual, missing or ("double" if paper else "translate"))}
    with saving(target) as file:
        write_vector_file(file, arrays, data, as_npz=target.suffix.lower() == ".npz")
    say(f"wrote {counted(len(data.speech), 'row')} of {sum(array.shape[1] for array in arrays.values()):,} columns")
