"""Crosscut at the size of the paper's collection, on synthetic vectors. Each figure stands beside its baseline.

Training is held to one epoch, so that sizes are compared on equal work. That also makes a full rebuild cheap,
and so the comparison of adding videos with it strict.
"""

import argparse
import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import hnswlib
import numpy as np

from crosscut import Collection, Progress, Recipe
from crosscut.base.vectors import best_first
from crosscut.index.ann import AnnBuilder, AnnSearcher
from measuring import Cost, cost_of, crosscut, heading, row, seconds_of
from synthetic import PAPER_SEGMENTS, features
from terminal import explorer, keypresses
from tiny_videos import LIGHT_MODELS, write_videos

SMALL = 3000
_ANCHORS = 200
_FILES = 2000


class Bench:
    def __init__(self, real: Path, segments: int, work: Path) -> None:
        self.real, self.segments, self.work = real, segments, work
        self.imports: dict[int, Cost] = {}

    def collection(self, segments: int) -> Path:
        if not (folder := self.work / str(segments)).exists():
            np.savez(file := self.work / "features.npz", **features(self.real, segments))
            self.imports[segments] = cost_of(crosscut("import", "features", file, "--epochs", 1, "-c", folder))
            file.unlink()
        return folder

    def growth(self) -> None:
        """`import features`, `train` and adding videos."""
        sizes = (self.segments, self.segments // 10)
        for size in sizes:
            shutil.rmtree(self.work / str(size), ignore_errors=True)
            self.collection(size)
        trainings = [cost_of(crosscut("train", "-c", self.collection(size))) for size in sizes]
        for name, (large, small) in {"import features": map(self.imports.get, sizes), "train": trainings}.items():
            row(f"`{name}`, time", large.seconds, small.seconds, "s", "the same on a tenth")
            row(f"`{name}`, peak memory", large.megabytes, small.megabytes, "MB", "the same on a tenth")
        np.savez(file := self.work / "more.npz", **features(self.real, 207, seed=1, prefix="more"))
        adding = cost_of(crosscut("import", "features", file, "-c", self.collection(self.segments)))
        row("adding 10 videos", adding.seconds, trainings[0].seconds, "s", "a full rebuild")

    def unchanged(self) -> None:
        """An ingest with nothing new. With an empty cache it knows nothing of the last one, and plans every file."""
        videos, folder = self.work / "tiny-videos", self.work / "tiny"
        if not videos.exists():
            write_videos(videos, _FILES)
        with Collection(folder) as collection:
            collection.ingest(videos, **LIGHT_MODELS)
        command = crosscut("ingest", videos, "-c", folder)
        ours = statistics.median(cost_of(command).processor_seconds for _ in range(3))
        with tempfile.TemporaryDirectory() as empty:
            in_full = cost_of(["env", f"HF_ASSETS_CACHE={empty}", *command]).processor_seconds
        row(f"`ingest` with nothing new, {_FILES:,} files, CPU time", ours, in_full, "s", "planning every file")

    def everything(self) -> None:
        """`link --all`, stopped after its first anchors and scaled to all of them."""
        costs = []
        for size in (self.segments, self.segments // 10):
            command, began = crosscut("link", "--all", "--json", "-c", self.collection(size)), time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                times = [time.perf_counter() - began for _ in islice(process.stdout, 1, 3002)]
                status = Path(f"/proc/{process.pid}/status").read_text()
                process.kill()
            memory = int(status.split("RssAnon:")[1].split()[0]) / 1024
            costs.append(Cost(times[0] + (times[-1] - times[0]) * size / (len(times) - 1), memory))
        row("`link --all`, time, from its first 3,000 anchors", *(c.seconds for c in costs), "s", "the same on a tenth")
        row("`link --all`, memory, mapped files aside", *(c.megabytes for c in costs), "MB", "the same on a tenth")

    def query(self) -> None:
        ranker = Collection(self.collection(self.segments)).models.ranker()
        model = ranker.model
        rows = np.random.default_rng(0).choice(len(model), _ANCHORS, replace=False)
        spans, found = list(map(model.span, rows)), []
        for span in spans[:100]:
            quick, exact = ({hit.span for hit in ranker.rank(span, Recipe(), 100, exact=e).hits} for e in (False, True))
            found.append(len(quick & exact) / len(exact))
        fused = model.take("fused", np.arange(len(model)))
        scan = statistics.median(seconds_of(lambda row=row: best_first(fused @ fused[row], 100)) for row in rows[:30])
        ours = statistics.median(seconds_of(lambda span=span: ranker.rank(span, Recipe(), 100)) for span in spans[100:])
        measure = f"top 100 for an anchor, at recall {statistics.fmean(found):.3f}"
        row(measure, 1000 * ours, 1000 * scan, "ms", "a NumPy scan of the 1,000-d embeddings")
        whole = statistics.median(seconds_of(lambda s=s: ranker.rank(s, Recipe(), 100, exact=True)) for s in spans[:30])
        row(measure, 1000 * ours, 1000 * whole, "ms", "a NumPy scan for the same score")

    def index(self) -> None:
        model = Collection(self.collection(self.segments)).models.get()
        fused, plain = model.take("fused", np.arange(len(model))), hnswlib.Index("ip", 1000)
        plain.init_index(len(fused), 16, 100)
        theirs = seconds_of(lambda: plain.add_items(fused))
        plain.save_index(str(file := self.work / "plain.hnsw"))
        queries = fused[:: len(fused) // 100]
        exact = [set(best_first(fused @ query, 100)) for query in queries]
        for breadth in (100, 150, 200, 300, 500, 1000):
            plain.set_ef(breadth)
            found = [
                len(best & set(labels)) for best, labels in zip(exact, plain.knn_query(queries, 100)[0], strict=True)
            ]
            if statistics.fmean(found) >= 98:
                break
        baseline = f"hnswlib on the 1,000-d embeddings (recall {statistics.fmean(found) / 100:.3f} at ef {breadth})"
        row("index, build", seconds_of(lambda: AnnBuilder.empty(model).extend(Progress())), theirs, "s", baseline)
        size = sum(
            checksum.size for name, checksum in model.record.checksums.items() if name.startswith(model.record.index)
        )
        row("index, size", size / 1e6, file.stat().st_size / 1e6, "MB", "the same")
        loading = seconds_of(lambda: hnswlib.Index("ip", 1000).load_index(str(file)), 3)
        row("index, load", 1000 * seconds_of(lambda: AnnSearcher(model), 3), 1000 * loading, "ms", "the same")
        file.unlink()

    def start(self) -> None:
        for package in ("crosscut", "crosscut_cli", "crosscut_tui"):  # as installing does, and has done for NumPy
            compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)

        def median(command: list[str]) -> float:
            return seconds_of(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), 9)

        def first_screen(folder: Path) -> float:
            with explorer(folder) as terminal:
                return terminal.first_screen

        folders, numpy = map(self.collection, (self.segments, SMALL)), median([sys.executable, "-c", "import numpy"])
        large, small = (
            (median(crosscut("link", "v00007", 0, 37.5, "-c", one)), statistics.median(map(first_screen, [one] * 5)))
            for one in folders
        )
        for name, ours, theirs in zip(
            ("whole `crosscut link`", "explorer's first ranked screen"), large, small, strict=True
        ):
            row(name, ours, theirs, "s", f"the same on {SMALL:,} segments")
            row(name, ours, numpy, "s", '`python -c "import numpy"`')

    def keys(self) -> None:
        results = []
        for folder in map(self.collection, (self.segments, SMALL)):
            with explorer(folder) as terminal:
                results.append((keypresses(terminal), terminal.megabytes()))
        (large, memory), (small, small_memory) = results
        baseline = f"the same on {SMALL:,} segments"
        for key in large:
            row(f"keypress to paint, p95: {key}", large[key].paint, small[key].paint, "ms", baseline)
        row("explorer's memory, mapped files aside", memory, small_memory, "MB", baseline)


PARTS = ("growth", "unchanged", "everything", "query", "index", "start", "keys")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="a features file with labels, which the synthetic segments resemble")
    parser.add_argument("--segments", type=int, default=PAPER_SEGMENTS)
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    parser.add_argument("--work", type=Path, help="a folder that keeps the collections for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.real, options.segments, options.work or Path(scratch))
        bench.work.mkdir(exist_ok=True)
        heading()
        for part in options.part or PARTS:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
