"""Text-to-video search on the test rows of a features file: zero-shot, W2VV++ with each optimiser, and both joined.

The first caption of each test row is its query. Training, early stopping and the choice of the joined weight
see only training rows. The file's `speech` and `text` are left out, since they were made from the captions.
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from crosscut import Collection, Recipe, Span
from crosscut.models.w2vv.training import OPTIMISERS, held_out

FEATURES = {"SigLIP 2": "visual", "ResNet-50": "visual_resnet50"}
SMALL = {"common": 1024, "gru": 64, "word_size": 100, "batch": 256, "epochs": 4}
SETTINGS = {"small": SMALL | {"rate": 0.002, "feature_dropout": 0.5, "averaging": 0.99}, "paper": {}}
WEIGHTS = (0.1, 0.25, 0.5, 0.75, 1.0)


def measures(
    collection: Collection, rows: list[dict[str, Any]], weights: dict[str, float], searcher: str, each: int = 1
) -> np.ndarray:
    """R@1, R@10 and MRR, with each row's first captions as queries and these rows alone as targets."""
    recipe, ranks = Recipe(weights=weights, searcher=searcher), []
    spans = [Span(row["video"], row["start"], row["end"]) for row in rows]
    allowed = set(spans)
    for row, span in zip(rows, spans, strict=True):
        for caption in row["captions"][:each]:
            found = [hit.span for hit in collection.search(caption, 10**6, recipe).hits if hit.span in allowed]
            ranks.append(found.index(span) + 1)
    return np.array(
        [100 * np.mean(np.array(ranks) <= 1), 100 * np.mean(np.array(ranks) <= 10), np.mean(1 / np.array(ranks))]
    )


def report(method: str, values: np.ndarray, epochs: object = "") -> None:
    print(f"| {method} | {values[0]:.1f} | {values[1]:.1f} | {values[2]:.3f} | {epochs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="with the arrays `visual` (SigLIP 2) and `visual_resnet50`")
    parser.add_argument("captions", type=Path, help="gzipped JSON Lines with `row`, `split` and `captions`")
    parser.add_argument("--settings", choices=SETTINGS, default="small", help="the paper's sizes need a GPU")
    parser.add_argument("--optimiser", choices=OPTIMISERS, action="append", help="all of them by default")
    options = parser.parse_args()
    data = np.load(options.features)
    with gzip.open(options.captions) as lines:
        rows = [json.loads(line) for line in lines]
    columns = {name: data[name] for name in ("video", "start", "end")}
    rows = [row | {name: values[row["row"]].item() for name, values in columns.items()} for row in rows]
    train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
    owners = np.unique([row["video"] for row in train], return_inverse=True)[1]
    validation = [row for row, out in zip(train, held_out(owners, 0), strict=True) if out]

    print("| method | R@1 | R@10 | MRR | best epoch |\n|---|---|---|---|---|")
    for label, array in FEATURES.items():
        with tempfile.TemporaryDirectory() as folder, Collection(Path(folder, "collection")) as collection:
            np.savez(file := Path(folder, "f.npz"), **columns, visual=data[array], speech=np.zeros((len(rows), 1)))
            collection.import_features(file, visual_encoder="siglip2" if array == "visual" else None)
            (captions := Path(folder, "captions.jsonl")).write_text("".join(json.dumps(row) + "\n" for row in train))
            validated = {}
            for name in options.optimiser or OPTIMISERS:
                curve = collection.train_search(
                    captions, name=name, optimiser=name, **SETTINGS[options.settings]
                ).held_out_mrr
                print(label, name, curve, file=sys.stderr)
                validated[name] = max(curve)
                report(
                    f"W2VV++ on {label}, {name}", measures(collection, test, {"w2vv": 1}, name), np.argmax(curve) + 1
                )
            if array == "visual":
                best = max(validated, key=validated.__getitem__)
                report("zero-shot SigLIP 2", measures(collection, test, {"visual": 1}, best))
                tried = {w: measures(collection, validation, {"visual": 1, "w2vv": w}, best, 2)[2] for w in WEIGHTS}
                print("held-out MRR by weight", tried, file=sys.stderr)
                weight = max(tried, key=tried.__getitem__)
                joined = measures(collection, test, {"visual": 1, "w2vv": weight}, best)
                report(f"zero-shot joined with W2VV++ ({best}, weight {weight:g})", joined)


if __name__ == "__main__":
    main()
