"""What small changes and filters cost in a collection of the paper's size, against a full rebuild.

The collection is the synthetic one of scale.py, and `--work` can be shared with that script. Each figure is for the
whole command, from the start of its process. The rebuild is held to one epoch, which makes the comparison strict.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from crosscut import Collection
from measuring import crosscut
from synthetic import PAPER_SEGMENTS, features

_REPEATS = 3
PARTS = ("corrections",)


def timed(*arguments: object) -> tuple[float, float]:
    """Runs a command, and returns its seconds on the clock and on the processor."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(crosscut(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Bench:
    """`rebuild` is measured once for each collection, and kept beside it."""

    def __init__(self, real: Path, segments: int, work: Path) -> None:
        self.folder, self.work = work / str(segments), work
        if not self.folder.exists():
            np.savez(file := work / "features.npz", **features(real, segments))
            timed("import", "features", file, "--epochs", 1, "-c", self.folder)
            file.unlink()
        if not (kept := work / f"{segments}-rebuild.json").exists():
            kept.write_text(json.dumps(timed("train", "-c", self.folder)))
        self.rebuild: tuple[float, float] = tuple(json.loads(kept.read_text()))
        print(f"{segments:,} segments\n\n| command | clock | of a rebuild | processor | of a rebuild |\n{'|---' * 5}|")
        self.row("`train`, the rebuild", [self.rebuild])

    def row(self, measure: str, costs: list[tuple[float, float]]) -> None:
        """Prints the median of some results of `timed`."""
        medians = map(statistics.median, zip(*costs, strict=True))
        cells = [f"{own:.2f} s | {own / whole:.1%}" for own, whole in zip(medians, self.rebuild, strict=True)]
        print(f"| {measure} | {' | '.join(cells)} |", flush=True)

    def report(self, measure: str, *arguments: object) -> None:
        """Times a command that changes nothing."""
        self.row(measure, [timed(*arguments, "-c", self.folder) for _ in range(_REPEATS)])

    def corrections(self) -> None:
        """The synthetic texts repeat, so a rare word is first planted in ten videos. All of it is undone afterwards."""
        with Collection(self.folder) as collection:
            model, planted = collection.models.get(), []
            collection.storage.finishes_corrections = False
            for name in model.names[:: max(len(model.names) // 10, 1)][:10]:
                segment = model.segment(model.rows_of(name).start)
                plan = collection.corrections.plan(
                    segment.text, f"Andy {segment.text}", video=name, at=segment.span.start
                )
                planted.append(collection.corrections.apply(plan).id)
            collection.corrections.finish()
            cases = {"in one place": ("--video", model.names[0], "--at", 0), "in 10 videos": ()}
            for case, where in cases.items():
                made, undone = [], []
                for _ in range(_REPEATS):
                    made.append(timed("correct", "Andy", "ANDI", *where, "-c", self.folder))
                    assert not collection.corrections.unfinished() and collection.mentions("ANDI")
                    undone.append(timed("undo", "-c", self.folder))
                self.row(f"`correct`, {case}", made)
                self.row("`undo` of that", undone)
            for id in planted:
                collection.history.undo(id)
            collection.corrections.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="a features file with labels, which the synthetic segments resemble")
    parser.add_argument("--segments", type=int, default=PAPER_SEGMENTS)
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    parser.add_argument("--work", type=Path, help="a folder that keeps the collection for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.real, options.segments, work)
        for part in options.part or PARTS:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
