"""What default training costs on a large collection, and whether its limit on the epochs loses precision.

The segments are synthetic. The part `cost` builds the collection twice, and twice more with `--shared`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from measuring import Cost, cost_of, crosscut, heading, row
from paired import Data, trial
from synthetic import PAPER_SEGMENTS, features

_MEMORY_TARGET = 3000  # MB
_PRECISION_SEGMENTS = PAPER_SEGMENTS // 10
_ANCHORS = 1000
_NARROW = {"hidden": 250, "central": 125}  # a quarter of the default widths, so that long training takes minutes


def build_costs(real: Path, segments: int, *train_options: object) -> tuple[Cost, Cost]:
    """Returns the cost of `import features` by default, and of `train` on the collection that it made."""
    with tempfile.TemporaryDirectory() as work:
        file, folder = Path(work, "features.npz"), Path(work, "collection")
        np.savez(file, **features(real, segments))
        importing = cost_of(crosscut("import", "features", file, "-c", folder))
        return importing, cost_of(crosscut("train", *train_options, "-c", folder))


def print_memory(model: str, importing: Cost, training: Cost) -> None:
    for command, cost in (("import features", importing), ("train", training)):
        row(f"`{command}`, peak memory, {model}", cost.megabytes, _MEMORY_TARGET, "MB", "the target")


def papers_network(real: Path, segments: int) -> None:
    """The one-epoch build is `train`, which need not store the rows. That makes the comparison strict."""
    default, one_epoch = build_costs(real, segments, "--epochs", 1)
    measure, baseline = "`import features` with default training", "`train --epochs 1`"
    row(f"{measure}, time", default.seconds, one_epoch.seconds, "s", baseline)
    row(f"{measure}, CPU time", default.processor_seconds, one_epoch.processor_seconds, "s", baseline)
    print_memory("the paper's network", default, one_epoch)


def default_bidnn(real: Path, shared: Path, segments: int) -> None:
    with tempfile.TemporaryDirectory() as work:
        np.savez(joined := Path(work, "real.npz"), **np.load(real), speech_shared=np.load(shared)[real.stem])
        importing, training = build_costs(joined, segments)
    row("`import features` with `speech_shared`, time", importing.seconds, training.seconds, "s", "`train`")
    print_memory("the default BiDNN", importing, training)


def with_pictures_shuffled(data: Data) -> Data:
    """Deals the pictures of each label anew, so that a row's speech and pictures share nothing but the label.

    A synthetic row mixes the deviations of a few real rows, the same ones in both modalities. Those recur all over
    the collection, so a network learns them, though they say nothing about the label, and its P@10 falls.
    """
    random = np.random.default_rng(0)
    visual = np.empty_like(data["visual"])
    for label in np.unique(data["label"]):
        rows = np.flatnonzero(data["label"] == label)
        visual[rows] = data["visual"][random.permutation(rows)]
    return data | {"visual": visual}


def precision(real: Path) -> None:
    data, every = with_pictures_shuffled(features(real, _PRECISION_SEGMENTS)), _PRECISION_SEGMENTS // _ANCHORS
    with trial(data, 0, **_NARROW) as run:
        models = run.collection.models
        default, epochs = run.precision("default", every), models.get().learnt.fit.epochs
        inputs = run.precision("concat", every)
        run.collection.train(epochs=100)
        unbounded, more_epochs = run.precision("default", every), models.get().learnt.fit.epochs
    measure = f"P@10 on {_PRECISION_SEGMENTS:,} segments, after {epochs} epochs"
    row(measure, default, unbounded, "%", f"training until held-out videos stop it, at {more_epochs} epochs")
    row(measure, default, inputs, "%", "concatenation")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a features file with a `label` array")
    parser.add_argument("--shared", type=Path, help="the file's `speech_shared`, under its name")
    parser.add_argument("--segments", type=int, default=PAPER_SEGMENTS, help="for the part `cost`")
    parser.add_argument("--part", choices=("cost", "precision"), help="both by default")
    options = parser.parse_args()
    heading()
    if options.part != "precision":
        papers_network(options.file, options.segments)
        if options.shared:
            default_bidnn(options.file, options.shared, options.segments)
    if options.part != "cost":
        precision(options.file)


if __name__ == "__main__":
    main()
