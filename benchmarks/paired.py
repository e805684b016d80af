"""Link quality on data sets of paired vectors with labels, measured through `Collection`.

Every row is an anchor, targets from its own video are left out, and a target is relevant when it has the
anchor's label. Models train without labels on the rows that they rank. Prints P@10 (%) as Markdown.
The BiDNN paper's own table is studies/bidnn.toml.
"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crosscut import Collection, Span
from crosscut.base.vectors import unit

Data = dict[str, Any]
Scores = Iterator[tuple[str, float]]
ARRAYS = ("video", "start", "end", "speech", "visual", "text", "speech_shared")


class Trial:
    def __init__(self, collection: Collection, data: Data) -> None:
        self.collection = collection
        self._labels = dict(zip(map(Span, data["video"], data["start"], data["end"]), data["label"], strict=True))

    def precision(self, recipe: str, every: int = 1, **controls: Any) -> float:
        """With `every` above 1, only one row in that many is an anchor."""
        chosen = replace(self.collection.recipes.get(recipe), **controls)
        anchors = list(self._labels)[::every]
        rankings = self.collection.links(anchors, 10, chosen)
        right = sum(
            self._labels[hit.span] == self._labels[anchor]
            for anchor, ranking in zip(anchors, rankings, strict=True)
            for hit in ranking.hits
        )
        return 10 * right / len(anchors)


@contextmanager
def trial(data: Data, seed: int, **settings: Any) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory() as folder, Collection(Path(folder, "collection")) as collection:
        features = Path(folder, "features.npz")
        np.savez(features, **{name: data[name] for name in ARRAYS if name in data})
        collection.import_features(features, seed=seed, **settings)
        yield Trial(collection, data)


def default(data: Data, seed: int) -> Scores:
    with trial(without_shared(data), seed) as run:
        if seed == 0:
            yield "speech alone (MiniLM)", run.precision("speech")
            yield "pictures alone (SigLIP 2)", run.precision("visual")
            yield "concatenation", run.precision("concat")
            yield "untrained SigLIP 2, words against pictures, centred", untrained(data)
        yield "the paper's network", run.precision("bidnn")
        trained = run.collection.models.get().learnt.weights
        yield "speech, pictures and the paper's network, smoothed", run.precision("default", weights=trained)
    with trial(data, seed) as run:
        weights = run.collection.registry.usual_weights("anchor", run.collection.models.get())
        yield "`crossmodal`", run.precision("crossmodal")
        yield "BiDNN", run.precision("bidnn")
        yield "... smoothed", run.precision("bidnn", smooth=True)
        yield "default recipe, without `crossmodal`", run.precision("default", weights=weights | {"crossmodal": 0})
        yield "default recipe, without `keywords`", run.precision("default", weights=weights | {"keywords": 0})
        yield "default recipe", run.precision("default")


def without_shared(data: Data) -> Data:
    return {name: values for name, values in data.items() if name != "speech_shared"}


def untrained(data: Data) -> float:
    said, shown = (unit(data[name].astype(np.float32)) for name in ("speech_shared", "visual"))
    scores = unit(said - said.mean(axis=0)) @ unit(shown - shown.mean(axis=0)).T
    scores = np.where(data["video"][:, None] == data["video"], -np.inf, scores + scores.T)
    best = np.argpartition(-scores, 10, axis=1)[:, :10]
    return 100 * float((data["label"][best] == data["label"][:, None]).mean())


def robustness(data: Data, seed: int) -> Scores:
    """Each seed is another draw. Subsets take whole labels' rows at random, 6 labels of 10 or 15 of 20."""
    random = np.random.default_rng(seed)
    for labels, each in ((6, 10), (15, 20)):
        names, counts = np.unique(data["label"], return_counts=True)
        chosen = random.choice(names[counts >= each], labels, replace=False)
        rows = np.concatenate([random.choice(np.flatnonzero(data["label"] == one), each, False) for one in chosen])
        with trial({name: values[rows] for name, values in data.items()}, seed) as run:
            yield f"{len(rows)} rows: concatenation", run.precision("concat")
            yield f"{len(rows)} rows: default recipe", run.precision("default")
    lot = random.random(len(data["label"]))[:, None]
    gaps = {"speech": data["speech"] * (lot >= 0.3), "visual": data["visual"] * (lot < 0.9)}
    gaps["text"] = np.where(lot[:, 0] >= 0.3, data["text"], "")
    with trial(data | gaps, seed) as run:
        yield "gaps: concatenation", run.precision("concat")
        yield "gaps: BiDNN", run.precision("bidnn")
        yield "gaps: default recipe", run.precision("default")
        run.collection.train(fusion="tied")
        yield "gaps: the paper's network, query expansion", run.precision("expansion")
        yield "gaps: the paper's network, central layer doubled", run.precision("bidnn", missing="double")
        yield "gaps: the paper's network, translated", run.precision("bidnn")


PARTS = {"default": default, "robustness": robustness}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="features files with a `label` array")
    parser.add_argument("--shared", type=Path, required=True, help="the `speech_shared` of each file, under its name")
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    for part in options.part or PARTS:
        scores: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
        for seed in range(options.seeds):
            for file in options.files:
                data = {**np.load(file), "speech_shared": np.load(options.shared)[file.stem]}
                for method, score in PARTS[part](data, seed):
                    scores[method][file].append(score)
                    print(f"{file.stem}, seed {seed}, {method}: {score:.2f}", file=sys.stderr, flush=True)
        print(f"| {part} | {' | '.join(file.stem for file in options.files)} |\n|---|{'---|' * len(options.files)}")
        for method, by_file in scores.items():
            print(f"| {method} | {' | '.join(summary(by_file[file]) for file in options.files)} |")
        print(flush=True)


def summary(scores: list[float]) -> str:
    return f"{statistics.fmean(scores):.1f}" + (f" ± {statistics.stdev(scores):.1f}" if len(scores) > 1 else "")


if __name__ == "__main__":
    main()
