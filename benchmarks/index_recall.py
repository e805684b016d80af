"""How many of the exact top 100 the vector index finds, with and without speech in the pictures' space.

The segments are synthetic, with the clusters and the spectrum of a real features file. A tenth lack speech.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import synthetic
from crosscut import Collection, Recipe


def measure(arrays: dict[str, np.ndarray], folder: Path, anchors: int, epochs: int | None = None) -> str:
    np.savez(file := folder.with_suffix(".npz"), **arrays)
    with Collection(folder) as collection:
        began = time.process_time()
        collection.import_features(file, epochs=epochs)
        seconds = time.process_time() - began
        model, ranker = collection.models.get(), collection.models.ranker()
        cells = [f"{seconds:.0f}"]
        for rows in (np.flatnonzero(model.has_speech), np.flatnonzero(~model.has_speech)):
            found = []
            for span in map(model.span, rows[:: len(rows) // anchors].tolist()):
                quick, exact = (ranker.rank(span, Recipe(), 100, exact=exact) for exact in (False, True))
                assert quick.indexed
                found.append(len({hit.span for hit in quick.hits} & {hit.span for hit in exact.hits}) / 100)
            cells.append(f"{statistics.fmean(found):.3f}")
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a features file with a `label` array")
    parser.add_argument("--shared", type=Path, required=True, help="the file's `speech_shared`, under its name")
    parser.add_argument("--segments", type=int, default=30_000)
    parser.add_argument("--anchors", type=int, default=50)
    parser.add_argument("--epochs", type=int, help="limits the paper's network, which is slow")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        np.savez(work / "real.npz", **np.load(options.file), speech_shared=np.load(options.shared)[options.file.stem])
        arrays = synthetic.features(work / "real.npz", options.segments)
        arrays["speech"][::10], arrays["text"][::10] = 0, ""
        print("| model | import (CPU s) | recall, anchor with both | recall, silent anchor |\n|---|---|---|---|")
        print(f"| with `speech_shared` | {measure(arrays, work / 'aligned', options.anchors)} |", flush=True)
        del arrays["speech_shared"]
        print(f"| without | {measure(arrays, work / 'plain', options.anchors, epochs=options.epochs)} |")


if __name__ == "__main__":
    main()
