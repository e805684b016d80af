"""Keyword search, phrases and the building of their index on synthetic text, beside bm25s. All times are CPU time.

The text has the words of a folder of real transcripts, and a tail of invented ones, drawn by Zipf's law.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer

from crosscut import Collection, Recipe
from crosscut.base.vectors import best_first
from crosscut.index.bm25 import Bm25
from crosscut.speech.transcripts import read_transcript
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.files import open_text_index
from crosscut.store.text_index.tracks import Track
from crosscut.text.words import is_stop_word
from measuring import THIS_CHECKOUT, cost_of, crosscut_of, heading, row

WORDS_PER_SEGMENT, SEGMENTS_PER_VIDEO, SECONDS = 83, 20, 30
INVENTED_WORDS = 200_000
SHOTS_PER_SEGMENT = 3
QUERIES = 40
RUN_SEGMENTS = 30_000  # in the collection for a run of topics
KEYWORDS, SHOTS = Recipe(weights={"keywords": 1}), Recipe(weights={"keywords": 1}, unit="shots")


def cpu(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def median_ms(work: Callable[[str], object], queries: Iterable[str]) -> float:
    return 1000 * statistics.median(cpu(work, query)[0] for query in queries)


class Corpus:
    def __init__(self, transcripts: Path, segments: int) -> None:
        self.random = np.random.default_rng(0)
        real = Counter(word for path in transcripts.glob("*.vtt") for word in read_transcript(path).text.split())
        letters = self.random.integers(ord("a"), ord("z") + 1, (INVENTED_WORDS, 8), np.uint8)
        self.words = np.array(
            [*(word for word, _ in real.most_common()), *letters.view("S8")[:, 0].astype(str)], object
        )
        chances = np.cumsum(1 / (np.arange(len(self.words)) + 2.7) ** 1.1)
        self._chances = chances / chances[-1]
        self.texts = [" ".join(self.draw(WORDS_PER_SEGMENT)) for _ in range(segments)]
        self.videos, places = np.divmod(np.arange(segments), SEGMENTS_PER_VIDEO)
        self.starts = places * float(SECONDS)

    def draw(self, count: int) -> list[str]:
        return self.words[np.searchsorted(self._chances, self.random.random(count))].tolist()

    def queries(self, length: int) -> list[str]:
        """Queries of words that are not stop words, each as likely as it is in the text."""
        words = [one for one in self.draw(20 * QUERIES * length) if one.isalpha() and not is_stop_word(one.lower())]
        return [" ".join(words[number * length : (number + 1) * length]) for number in range(QUERIES)]

    def index(self, segments: int) -> None:
        times = [(SECONDS * place, SECONDS * (place + 1)) for place in range(SEGMENTS_PER_VIDEO)]
        texts = (self.texts[first : first + SEGMENTS_PER_VIDEO] for first in range(0, segments, SEGMENTS_PER_VIDEO))
        build_text_index([VideoText([Track.of_rows("said", "en", times, own)], times) for own in texts])

    def store(self, folder: Path, work: Path, checkout: Path = THIS_CHECKOUT) -> None:
        """The vectors are placeholders, since only keywords are searched."""
        names, count = np.char.add("v", self.videos.astype(str)), len(self.texts)
        vectors = {"speech": np.random.default_rng(1).normal(size=(count, 2)), "visual": np.zeros((count, 1))}
        np.savez(work / "f.npz", video=names, start=self.starts, end=self.starts + SECONDS, text=self.texts, **vectors)
        length = SECONDS // SHOTS_PER_SEGMENT
        starts = range(0, SECONDS * SEGMENTS_PER_VIDEO, length)
        table = "starttime,endtime\n" + "".join(f"{start},{start + length}\n" for start in starts)
        (work / "shots").mkdir()
        for name in np.unique(names):
            (work / "shots" / f"{name}.csv").write_text(table)
        for kind, file in (("features", "f.npz"), ("shots", "shots")):
            cost_of([*crosscut_of(checkout), "import", kind, str(work / file), "-c", str(folder)])


class Baseline:
    def __init__(self, texts: list[str]) -> None:
        self._stemmer, self._index = Stemmer.Stemmer("en"), bm25s.BM25(k1=1.2)
        self._index.index(bm25s.tokenize(texts, stemmer=self._stemmer, show_progress=False), show_progress=False)

    def search(self, query: str) -> None:
        words = bm25s.tokenize(query, stemmer=self._stemmer, show_progress=False)
        self._index.retrieve(words, k=10, show_progress=False)


def measure_queries(collection: Collection, corpus: Corpus, baseline: Baseline) -> None:
    model = collection.models.get()
    path = model.path / model.record.shards[0]
    size = sum(file.stat().st_size for file in path.glob("text-*.safetensors")) / 2**20
    row("index, size", size, sum(map(len, corpus.texts)) / 2**20, "MB", "the text")
    row("index, open", 1000 * cpu(open_text_index, path)[0], median_ms(baseline.search, ["warm"] * 5), "ms", "a query")

    def best_rows(query: str) -> None:
        scores = Bm25(model.text, model.text.keywords(query)).of_rows()
        best_first(scores[np.flatnonzero(scores > 0)], 10)

    def search(query: str) -> None:
        collection.search(query, 10, KEYWORDS)

    search("warm")
    for length in (3, 40):
        queries = corpus.queries(length)
        theirs = median_ms(baseline.search, queries)
        row(f"best 10 rows for {length} keywords", median_ms(best_rows, queries), theirs, "ms", "bm25s")
    queries = corpus.queries(3)
    theirs = median_ms(baseline.search, queries)
    row("whole search for 3 keywords, with the hits' texts", median_ms(search, queries), theirs, "ms", "bm25s")
    common = corpus.words[:12].tolist()
    phrases = ['"' + " ".join(corpus.random.choice(common, 7)) + '"' for _ in range(QUERIES)]
    absent = [phrase for phrase in phrases if not collection.mentions(phrase)]
    one_word = median_ms(search, common)
    row("phrase of 7 common words that is not said", median_ms(search, absent), one_word, "ms", "one of those words")
    collection.search("warm", 1, SHOTS)
    shots = median_ms(lambda query: collection.search(query, 1000, SHOTS), corpus.queries(3)[:5])
    segments = median_ms(lambda query: collection.search(query, 1000, KEYWORDS), corpus.queries(3)[:5])
    row("1,000 shots for 3 keywords", shots, segments, "ms", "1,000 segments")


def measure_run(corpus: Corpus, released: Path | None) -> None:
    """Times whole commands. A topic's time is what it adds to a run of one, so it leaves out the command's start."""
    queries = corpus.queries(3)

    def a_topic(checkout: Path, *options: str) -> float:
        with tempfile.TemporaryDirectory() as work:
            corpus.store(folder := Path(work, "collection"), Path(work), checkout)
            seconds = []
            for count in (1, len(queries)):
                topics = Path(work, f"{count}.txt")
                topics.write_text("".join(f"{id} {text}\n" for id, text in enumerate(queries[:count], 1)))
                files = ["--topics", topics, "--run", topics.with_suffix(".run"), "-c", folder]
                command = [*crosscut_of(checkout), "search", "--recipe", "keywords", *options, *map(str, files)]
                seconds.append(cost_of(command).processor_seconds)
        return 1000 * (seconds[1] - seconds[0]) / (len(queries) - 1)

    baseline = "the released code" if released else "10 shots a topic"
    theirs = a_topic(released, "--shots") if released else a_topic(THIS_CHECKOUT, "--shots", "-k", "10")
    measure = f"a topic in a run of 1,000 shots each, {len(corpus.texts):,} segments"
    row(measure, a_topic(THIS_CHECKOUT, "--shots"), theirs, "ms", baseline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, help="a folder of .vtt files, whose words are used")
    parser.add_argument("released", type=Path, nargs="?", help="a checkout of the released code")
    parser.add_argument("--segments", type=int, default=300_000, help="a multiple of 200")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the collection there for the next run")
    options = parser.parse_args()
    corpus = Corpus(options.transcripts, options.segments)
    heading()
    ours, (theirs, baseline) = cpu(corpus.index, options.segments)[0], cpu(Baseline, corpus.texts)
    row("index, build", ours, theirs, "s", "bm25s with a stemmer, which keeps no positions or times")
    row("index, build", ours, cpu(corpus.index, options.segments // 10)[0], "s", "the same on a tenth")
    with tempfile.TemporaryDirectory() as work, Collection(options.keep or Path(work, "collection")) as collection:
        if not collection.folder.is_collection():
            corpus.store(collection.folder.root, Path(work))
        measure_queries(collection, corpus, baseline)
    measure_run(Corpus(options.transcripts, min(options.segments, RUN_SEGMENTS)), options.released)


if __name__ == "__main__":
    main()
