"""`train`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crosscut.base.strings import counted
from crosscut.domain.recipe import DEFAULT_RECIPE
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut_cli import options
from crosscut_cli.output import say

if TYPE_CHECKING:
    from crosscut import Collection

app = typer.Typer()

CutAt = Annotated[
    Literal["sentence", "pause"] | None,
    typer.Option(help="End segments where a sentence ends, or at any pause as in the paper; sentence at first."),
]
Fusion = Annotated[
    Literal["bidnn", "tied", "untied", "autoencoder"] | None,
    typer.Option(help="The network; bidnn at first. `tied`, or any other setting of a network, trains the paper's."),
]
Optimiser = Annotated[
    Literal["adamw", "sgd"] | None, typer.Option("--optimiser", "--optimizer", help="adamw at first.")
]
Epochs = Annotated[
    int | None, typer.Option(help="At most this many; 0 at first, which lets the collection's size decide.")
]
Hidden = Annotated[int | None, typer.Option(help="The size of the outer layers; 1000 at first.")]
Central = Annotated[int | None, typer.Option(help="Half the embedding's size; 500 at first.")]
Batch = Annotated[int | None, typer.Option(help="100 at first.")]
Rate = Annotated[float | None, typer.Option(help="The learning rate; 0.0003 at first.")]
Dropout = Annotated[float | None, typer.Option(help="After the central layer; 0.2 at first.")]
StopEarly = Annotated[
    bool | None, typer.Option("--stop-early/--no-stop-early", help="Stop on held-out videos; on at first.")
]
Centre = Annotated[bool | None, typer.Option("--centre/--no-centre", help="Subtract mean vectors; on at first.")]


@app.command()
def train(
    folder: options.Folder = options.DATA,
    model: Annotated[
        str,
        typer.Option(metavar="NAME", help="Train a model beside the default one; `paper` has its own settings."),
    ] = "default",
    text_encoder: options.TextEncoder = None,
    visual_encoder: options.VisualEncoder = None,
    seconds: Annotated[
        float | None,
        typer.Option("--segment-seconds", help="Speech before a pause ends a segment; 30 at first."),
    ] = None,
    pause: Annotated[float | None, typer.Option(help="The shortest pause, in seconds; 0.3 at first.")] = None,
    cut_at: CutAt = None,
    fusion: Fusion = None,
    optimiser: Optimiser = None,
    epochs: Epochs = None,
    hidden: Hidden = None,
    central: Central = None,
    batch: Batch = None,
    rate: Rate = None,
    dropout: Dropout = None,
    stop_early: StopEarly = None,
    centre: Centre = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    drop: Annotated[bool, typer.Option("--drop", help="Delete the model instead.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each stage and loss as a line of JSON.")] = False,
) -> None:
    """Cut, train and index again. A setting that is not given stays as it was."""
    from crosscut import Collection
    from crosscut_cli.progress import JsonLines

    collection = (
        Collection(folder, device=device, progress=JsonLines())
        if as_json
        else options.open_with_progress(folder, device)
    )
    if drop:
        collection.writer.drop_model(model)
        return
    collection.train(
        model,
        text_encoder=text_encoder,
        visual_encoder=visual_encoder,
        seconds=seconds,
        pause=pause,
        cut_at=cut_at,
        fusion=fusion,
        optimiser=optimiser,
        epochs=epochs,
        hidden=hidden,
        central=central,
        batch=batch,
        rate=rate,
        dropout=dropout,
        stop_early=stop_early,
        centre=centre,
        seed=seed,
    )
    say(describe_model(collection, model))
    if as_json:
        print('{"done": true}')


def describe_model(collection: "Collection", name: str = DEFAULT_MODEL) -> str:
    model = collection.models.get(name)
    learnt, usual = model.learnt, collection.registry.weights(DEFAULT_RECIPE, "anchor", model)
    weights = " + ".join(f"{channel} {weight:g}" for channel, weight in usual.items()) or "nothing"
    size = f"{counted(len(model.names), 'video')}, {counted(len(model), 'segment')}, ranked by {weights}"
    if not learnt.fit:
        return f"{size}; no BiDNN, because {learnt.untrained_because}"
    if learnt.fit.gain == 0:
        return f"{size}; the BiDNN is the pretrained alignment, since held-out videos showed no gain from more"
    if learnt.fit.gain:
        return f"{size}; the BiDNN adds to the pretrained alignment, trained on {counted(learnt.pairs, 'pair')}"
    trained = f"{counted(learnt.fit.epochs, 'epoch')} on {counted(learnt.pairs, 'pair')} ({learnt.fit.device})"
    return f"{size}; trained for {trained}"
