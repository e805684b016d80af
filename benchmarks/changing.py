"""What small changes and filters cost in a collection of the paper's size, against a full rebuild.

The collection is the synthetic one of scale.py, and `--work` can be shared with that script. Each figure is for the
whole command, from the start of its process. The rebuild is held to one epoch, which makes the comparison strict.
"""

import argparse
import csv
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
_CATALOGUE_ROWS = 15_000
PARTS = (
    "corrections",
    "catalogue",
)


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

    def catalogue(self) -> None:
        """Each row has six fields and about 50 words. Rows beyond the collection's videos match none."""
        with Collection(self.folder) as collection:
            anchor = collection.models.get().span(0)
            write_catalogue(sheet := self.work / "catalogue.csv", collection.models.get().names)
        link, where = ("link", anchor.video, anchor.start, anchor.end), ("--where", "series=series7 date>=2010")
        self.report("`link`, with no catalogue", *link)
        self.row(
            f"`import catalogue`, {_CATALOGUE_ROWS:,} rows", [timed("import", "catalogue", sheet, "-c", self.folder)]
        )
        self.report("`link --where`", *link, *where)
        self.report("`mentions --where`", "mentions", "word77", *where)
        self.report("`search --where`, by keywords", "search", "word77", "--recipe", "keywords", *where)
        self.row("`undo` of the import", [timed("undo", "-c", self.folder)])


def write_catalogue(path: Path, videos: list[str]) -> None:
    random = np.random.default_rng(0)

    def words(count: int) -> str:
        return " ".join(f"word{number}" for number in random.zipf(1.3, count) % 30_000)

    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["File", "Title", "Series", "Date", "Views", "Subjects", "Description"])
        for row in range(_CATALOGUE_ROWS):
            name = videos[row] if row < len(videos) else f"absent{row}"
            day = f"{random.integers(1, 29)}/{random.integers(1, 13)}/{random.integers(1990, 2025)}"
            views, subjects = f"{random.integers(10**6):,}", words(3).replace(" ", "; ")
            writer.writerow([f"{name}.mp4", words(5), f"series{row % 40}", day, views, subjects, words(40)])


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
