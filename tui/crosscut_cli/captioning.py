"""The commands `caption`, `train-captioner` and `train-search`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.domain.adhoc_settings import CaptionTraining, Optimiser, SearchTraining
from crosscut_cli import options
from crosscut_cli.output import say

app = typer.Typer()
_SEARCH, _CAPTION = SearchTraining(), CaptionTraining()
Epochs = Annotated[int, typer.Option(help="At most this many.")]
Rate = Annotated[float, typer.Option(help="The learning rate.")]
MinCount = Annotated[int, typer.Option(help="Rarer words are unknown.")]
Patience = Annotated[int, typer.Option(help="Epochs without a gain on held-out data that end the training.")]


@app.command()
def caption(
    videos: Annotated[list[str] | None, typer.Argument(metavar="[VIDEO]...", help="All of them by default.")] = None,
    captioner: Annotated[
        str | None, typer.Option(metavar="NAME", help="A pretrained model, or a file from train-captioner.")
    ] = None,
    every: Annotated[float, typer.Option(metavar="SECONDS", help="Between the frames that are described.")] = 5.0,
    beam: Annotated[int, typer.Option(help="The attention captioner's beam width.")] = 3,
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete this captioner's captions at other intervals.")
    ] = False,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
) -> int:
    """Describe frames in generated sentences. It can be stopped, and goes on where it was."""
    collection = options.open_with_progress(folder, device)
    report = collection.caption(
        list(map(collection.videos.name_of, videos or ())), captioner=captioner, every=every, beam=beam, replace=replace
    )
    for video, reason in report.failed:
        say(f"failed: {video}: {reason}")
    say(f"made {counted(report.made, 'caption')}, and kept {report.kept:,}")
    return 1 if report.failed else 0


@app.command("train-captioner")
def train_captioner(
    captions: Annotated[Path, typer.Argument(help="A captions file that names pictures.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save the model.")],
    pictures: Annotated[Path | None, typer.Option(metavar="DIR", help="The captions' own folder by default.")] = None,
    backbone: Annotated[str, typer.Option(help="A torchvision ResNet, or resnet50:WEIGHTS.")] = _CAPTION.backbone,
    hidden: Annotated[int, typer.Option(help="The size of the LSTM.")] = _CAPTION.hidden,
    epochs: Epochs = _CAPTION.epochs,
    patience: Patience = _CAPTION.patience,
    batch: Annotated[int, typer.Option(help="Pictures in each step.")] = _CAPTION.batch,
    rate: Rate = _CAPTION.rate,
    dropout: float = _CAPTION.dropout,
    min_count: MinCount = _CAPTION.min_count,
    seed: int = 0,
    device: options.Device = "auto",
) -> None:
    """Train the attention captioner on pictures with captions. It needs no collection."""
    from crosscut.base.devices import resolve_device
    from crosscut.formats.caption_files import read_captions
    from crosscut.models.captioning.training import train_captioner as train
    from crosscut.outputs.saving import saving
    from crosscut_cli.progress import ProgressBar

    settings = CaptionTraining(backbone, rate, patience, epochs, batch, dropout, hidden, min_count, seed)
    captions_by_picture, progress = defaultdict(list), ProgressBar()
    for line in read_captions(captions):
        path = (pictures or captions.parent) / line.name
        if not path.is_file():
            raise CrosscutError(f"{printable(captions)}: line {line.line}: there is no picture {printable(path)}")
        captions_by_picture[path].append(line.text)
    try:
        with saving(output) as file:
            model, curve = train(captions_by_picture, settings, resolve_device(device, progress), progress)
            file.write(model)
    finally:
        progress.end()
    say(f"held-out loss {min(curve):.3f} after epoch {curve.index(min(curve)) + 1}")


@app.command("train-search")
def train_search(
    context: typer.Context,
    captions: Annotated[Path | None, typer.Argument(help="A captions file; the collection's own by default.")] = None,
    name: Annotated[str, typer.Option(help="A recipe's `searcher` chooses among several.")] = "w2vv",
    features: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Whose visual features to join. Repeatable.")
    ] = None,
    optimiser: Annotated[Optimiser, typer.Option("--optimiser", "--optimizer")] = _SEARCH.optimiser,
    rate: Rate = _SEARCH.rate,
    decay: Annotated[float, typer.Option(help="Of the rate, each epoch.")] = _SEARCH.decay,
    step_down: Annotated[int, typer.Option(help="Epochs without a gain that halve the rate.")] = _SEARCH.step_down,
    patience: Patience = _SEARCH.patience,
    epochs: Epochs = _SEARCH.epochs,
    batch: int = _SEARCH.batch,
    margin: float = _SEARCH.margin,
    dropout: float = _SEARCH.dropout,
    feature_dropout: Annotated[float, typer.Option(help="On the visual features.")] = _SEARCH.feature_dropout,
    averaging: Annotated[
        float, typer.Option(help="Keep a running mean of the weights, such as 0.99.")
    ] = _SEARCH.averaging,
    common: Annotated[int, typer.Option(help="The size of the common space.")] = _SEARCH.common,
    gru: Annotated[int, typer.Option(help="The size of the GRU.")] = _SEARCH.gru,
    word_size: Annotated[int, typer.Option(help="The size of the word vectors.")] = _SEARCH.word_size,
    min_count: MinCount = _SEARCH.min_count,
    seed: int = 0,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
) -> None:
    """Train W2VV++ on captions, as a search channel."""
    # The options that are named after fields of `SearchTraining` are passed on by name, if they were typed.
    sources = {key: context.get_parameter_source(key) for key in context.params if hasattr(_SEARCH, key)}
    settings: dict[str, Any] = {
        key: context.params[key] for key, source in sources.items() if source and source.name != "DEFAULT"
    }
    fit = options.open_with_progress(folder, device).train_search(
        captions, name=name, features=features or (), **settings
    )
    best = max(fit.held_out_mrr)
    epoch = fit.held_out_mrr.index(best) + 1
    say(f"learnt from {counted(fit.captions, 'caption')}; held-out MRR {best:.3f} after epoch {epoch}")
