"""Ranking at the size of the paper's collection, with its frames. Each figure stands beside its baseline.

The collection is synthetic, as archive.py describes. Its frames take 10 GB of memory in the part `search`, whose
baseline holds them as float32.
"""

import argparse
import compileall
import copy
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from archive import SMALL, Archives, Frames, parsed, real_rows
from crosscut import Collection, Recipe
from crosscut.base.packed import PackedMatrix
from crosscut.base.vectors import best_first, chunks
from crosscut.domain.hits import Ranking
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.smoothing import video_hashes
from crosscut.ranking.ranker import Ranker
from measuring import cost_of, crosscut, heading, row, seconds_of
from terminal import explorer, keypresses, other_keys
from tiny_videos import LIGHT_MODELS, write_videos

_QUERIES = 40
_ANCHORS = 100
_LINKED = 4000  # anchors of `link --all` that are timed
_SMOOTHED = 2000
_FILES = 2000
_RECIPES = {
    "the default": Recipe(cross_encoder="off"),
    "speech alone": Recipe(weights={"speech": 1}),
    "pictures alone": Recipe(weights={"visual": 1}),
}


def recall(rankings: Iterable[Ranking], exact: Iterable[Ranking]) -> float:
    pairs = ([{hit.span for hit in one.hits} for one in pair] for pair in zip(rankings, exact, strict=True))
    return statistics.fmean(len(found & wanted) / len(wanted) for found, wanted in pairs)


def timed(rank: Callable[[object], Ranking], queries: Sequence[object]) -> tuple[float, list[Ranking]]:
    """Returns the median time in milliseconds, and the rankings."""
    rankings = list[Ranking]()
    times = [seconds_of(lambda query=query: rankings.append(rank(query))) for query in queries]
    return 1000 * statistics.median(times), rankings


def in_float32(collection: Collection, frames: Frames | None = None) -> Ranker:
    """The collection's ranker over float32 vectors in memory, which NumPy scans with one product, on every core.

    With `frames`, it has a search's vectors as they were before they were packed. Otherwise it has an anchor's.
    """
    model = IndexedModel(collection.folder, collection.models.get().record)
    shard = model.shards[0] = copy.copy(model.shards[0])
    plain = {}
    for name, matrix in shard.matrices.items():
        if (name in ("speech", "visual", "frames")) if frames else name != "frames":
            plain[name] = np.empty(matrix.shape, np.float32)
            for part in () if frames else chunks(len(matrix)):
                plain[name][part] = matrix[part]
    for name in model.names if frames else ():
        video, rows = model.video(name), model.rows_of(name)
        plain["speech"][rows], plain["visual"][rows] = model.space.centre(*video.pool(video.cut(None), None))
        first = model.frame_ranges[0][rows.start]
        own = model.space.centre_visual(frames.of(video))
        plain["frames"][first : first + len(own)] = own
    shard.matrices = shard.matrices | {name: PackedMatrix(values) for name, values in plain.items()}
    arrays = {shard.matrices[name]: values for name, values in plain.items()}
    model.scan = lambda matrix, vectors: np.array([arrays[matrix] @ vector for vector in vectors]).T
    return Ranker(model, collection.models.sources, collection.registry)


class Bench:
    def __init__(self, archives: Archives, segments: int) -> None:
        self.archives, self.segments = archives, segments

    @property
    def folder(self) -> Path:
        return self.archives.of_size(self.segments)

    def search(self) -> None:
        """Each text is encoded beforehand, since that costs the same at any size.

        The scans come first, so that the index finds the vectors in memory, as the baseline does.
        """
        with Collection(self.folder) as collection:
            ranker, texts = collection.models.ranker(), self.archives.texts(2 * _QUERIES)
            for text in texts[_QUERIES:]:
                ranker.rank(text, _RECIPES["the default"], 100)
            texts = texts[:_QUERIES]
            encoding = timed(lambda text: ranker.rank(text, Recipe(videos="v00000", cross_encoder="off"), 1), texts)[0]
            quick, scanned = {}, {}
            for name, recipe in _RECIPES.items():
                scanned[name] = timed(lambda text, recipe=recipe: ranker.rank(text, recipe, 100, exact=True), texts)
                quick[name] = timed(lambda text, recipe=recipe: ranker.rank(text, recipe, 100), texts)
            plain = in_float32(collection, Frames(real_rows(self.archives.real_file)))
            for name, recipe in _RECIPES.items():
                theirs, exact = timed(lambda text, recipe=recipe: plain.rank(text, recipe, 100, exact=True), texts)
                for way, (ours, rankings) in {"top 100": quick[name], "exact top 100": scanned[name]}.items():
                    measure = f"{way} for a text, {name}, at recall {recall(rankings, exact):.3f}"
                    row(measure, ours, theirs, "ms", "a scan in float32")
            row("encoding a new text", encoding, quick["the default"][0], "ms", "its top 100")

    def anchors(self) -> None:
        with Collection(self.folder) as collection:
            ranker, plain = collection.models.ranker(), in_float32(collection)
            rows = np.random.default_rng(1).choice(len(ranker.model), 3 * _ANCHORS, replace=False)
            spans = list(map(ranker.model.span, rows))
            theirs, exact = timed(lambda span: plain.rank(span, Recipe(), 100, exact=True), spans[:_ANCHORS])
            timed(lambda span: ranker.rank(span, Recipe(), 100), spans[_ANCHORS:])
            ours, rankings = timed(lambda span: ranker.rank(span, Recipe(), 100), spans[:_ANCHORS])
            measure = f"top 100 for an anchor, at recall {recall(rankings, exact):.3f}"
            row(measure, ours, theirs, "ms", "a scan in float32")
            longer = [replace(span, end=span.end + 20) for span in spans[:_ANCHORS]]
            unstored = timed(lambda span: ranker.rank(span, Recipe(), 100), longer)[0]
            row("top 100 for an anchor that is not a segment", unstored, ours, "ms", "one that is")
            wide = np.random.default_rng(0).random((len(ranker.model), 1000), np.float32)
            bare = seconds_of(lambda: best_first(wide @ wide[0], 100), 21)
            row(measure, ours, 1000 * bare, "ms", "one NumPy product with 1,000 numbers a segment")
            ours, rankings = timed(lambda span: ranker.rank(span, Recipe(), 100, exact=True), spans[:30])
            measure = f"exact top 100 for an anchor, at recall {recall(rankings, exact[:30]):.3f}"
            row(measure, ours, theirs, "ms", "a scan in float32")

    def smoothing(self) -> None:
        """The graph that finds each embedding's neighbours, beside a scan for them."""
        model = Collection(self.folder).models.get()
        rows, smoother = np.random.default_rng(1).choice(len(model), _SMOOTHED, replace=False), model.space.smoother
        fused, owners = model.take("fused", rows), video_hashes(model.names[video] for video in model.videos[rows])
        exact, each = smoother.smooth(fused, owners), list(zip(fused[:, None], owners[:, None], strict=True))
        anchors = np.vstack([smoother.smooth_anchor(*one) for one in each])
        for name, ours in {"segments": model.take("smoothed", rows), "anchors": anchors}.items():
            share = 100 * np.mean(np.vecdot(ours, exact) > 0.9)
            row(f"{name} smoothed to within a cosine of 0.9", share, 100, "%", "a scan for their neighbours")
        times = (
            1000 * statistics.median(seconds_of(partial(smooth, *one)) for one in each[:_ANCHORS])
            for smooth in (smoother.smooth_anchor, smoother.smooth)
        )
        row("smoothing an anchor", *times, "ms", "a scan for its neighbours")

    def size(self) -> None:
        """The baseline is worked out from the matrices' shapes. It needs no graph of the frames."""
        model = Collection(self.folder).models.get()
        sizes = {Path(name).stem: checksum.size for name, checksum in model.record.checksums.items()}
        plain = {name: 4 * int(np.prod(matrix.shape)) for name, matrix in model.shards[0].matrices.items()}
        ours, theirs = sum(one.size for one in model.record.checksums.values()), sum(plain.values())
        theirs += ours - sum(sizes.get(name, 0) for name in (*plain, "frame_links"))
        row("a model on disk, with frames", ours / 1e6, theirs / 1e6, "MB", "the same in float32")

    def everything(self) -> None:
        """`link --all` is stopped after its first anchors, and its time is scaled to all of them."""

        def seconds(**environment: str) -> float:
            command, began = crosscut("link", "--all", "--json", "-c", self.folder), time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
                times = [time.perf_counter() - began for _ in islice(process.stdout, 1, _LINKED + 2)]
                process.kill()
            return times[0] + (times[-1] - times[0]) * self.segments / (len(times) - 1)

        measure = f"`link --all`, from its first {_LINKED:,} anchors"
        row(measure, seconds(), seconds(OMP_NUM_THREADS="1"), "s", "one anchor at a time")

    def start(self) -> None:
        for package in ("crosscut", "crosscut_cli", "crosscut_tui"):  # as installing does, and has done for NumPy
            compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)

        def median(commands: list[list[str]]) -> float:
            """The first is not counted, since it may have to load the encoders."""
            runs = [seconds_of(partial(subprocess.run, one, capture_output=True, check=True)) for one in commands]
            return statistics.median(runs[1:])

        def first_screen(folder: Path) -> float:
            with explorer(folder) as terminal:
                return terminal.first_screen

        numpy = median([[sys.executable, "-c", "import numpy"]] * 8)
        link = median([crosscut("link", "v00007", 0, 37.5, "-c", self.folder)] * 8)
        row("whole `crosscut link`", link, numpy, "s", '`python -c "import numpy"`')
        search = median([crosscut("search", text, "-c", self.folder) for text in self.archives.texts(8, seed=2)])
        row("whole `crosscut search`, after the first", search, link, "s", "`crosscut link`")
        screens = []
        for size in (self.segments, SMALL):
            with self.archives.copy(size) as folder:
                screens.append(statistics.median(map(first_screen, [folder] * 5)))
        row("explorer's first ranked screen", *screens, "s", f"the same on {SMALL:,} segments")

    def keys(self) -> None:
        results = []
        for size in (self.segments, SMALL):
            with self.archives.copy(size) as folder, explorer(folder) as terminal:
                timings = keypresses(terminal) | other_keys(terminal, self.archives.texts(3, seed=3))
                results.append((timings, terminal.megabytes()))
        (large, memory), (small, small_memory) = results
        baseline = f"the same on {SMALL:,} segments"
        for key in large:
            row(f"key to paint, p95: {key}", large[key].paint, small[key].paint, "ms", baseline)
        row("explorer's memory, mapped files aside", memory, small_memory, "MB", baseline)

    def unchanged(self) -> None:
        """An ingest with nothing new. With an empty cache it knows nothing of the last one, and plans every file."""
        videos, folder = self.archives.work / "tiny-videos", self.archives.work / "tiny"
        if not videos.exists():
            write_videos(videos, _FILES)
        with Collection(folder) as collection:
            collection.ingest(videos, **LIGHT_MODELS)
        command = crosscut("ingest", videos, "-c", folder)
        ours = statistics.median(cost_of(command).seconds for _ in range(3))
        with tempfile.TemporaryDirectory() as empty:
            in_full = cost_of(["env", f"HF_ASSETS_CACHE={empty}", *command]).seconds
        row(f"`ingest` with nothing new, {_FILES:,} files", ours, in_full, "s", "planning every file")


PARTS = ("search", "anchors", "smoothing", "size", "everything", "start", "keys", "unchanged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    with parsed(parser) as (options, archives):
        heading()
        for part in options.part or PARTS:
            getattr(Bench(archives, options.segments), part)()


if __name__ == "__main__":
    main()
