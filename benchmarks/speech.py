"""Search and links on real speech, and search of silent clips, through the product and beside plain baselines.

The data folder holds `speech/tutorials`, `speech/interviews` and `speech/meetings`, which are transcripts with their
queries or topics, and `clips`. docs/results.md gives the protocols.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer

from crosscut import Collection, Recipe, Span
from crosscut.index.query_encoders import query_encoder

Query = dict[str, Any]
SEARCH_SETS = ("tutorials", "interviews")
SEARCHES = {
    "Crosscut, `keywords`": Recipe(weights={"keywords": 1}),
    "Crosscut, `speech`": Recipe(weights={"speech": 1}),
    "... both, standardised for the query": Recipe(cross_encoder="off"),
    "... and the cross-encoder: **the default**": Recipe(),
}
ANCHOR_SECONDS = 45
TEAM = 6  # the characters of a meeting's name that name its team


def lines_of(path: Path) -> list[Query]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def table(heading: Sequence[str], rows: dict[str, list[float]]) -> None:
    print(f"\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
    for name, shares in rows.items():
        print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |", flush=True)


def is_right(query: Query, video: str, jump_in: float) -> bool:
    return video == query["video"] and query.get("start", 0) - 5 <= jump_in < query.get("end", np.inf)


def first_hits(collection: Collection, queries: Iterable[Query], recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """Whether each query's first hit is right, and whether it is called strong."""
    found = []
    for query in queries:
        ranking = collection.search(query["query"], 1, recipe)
        hit = next(iter(ranking.hits), None)
        right = hit and is_right(query, hit.span.video, collection.match(query["query"], ranking, hit).jump_in)
        found.append((bool(right), bool(hit and hit.strength == "strong")))
    right, strong = np.array(found).T
    return right, strong


def bm25_scores(texts: Sequence[str], queries: Sequence[str], stemmed: bool) -> Iterator[np.ndarray]:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english") if stemmed else None, "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(list(texts), **options), show_progress=False)
    for words in bm25s.tokenize(list(queries), return_ids=False, **options):
        yield index.get_scores(words) if words else np.zeros(len(texts))


def search_baselines(collection: Collection, queries: Sequence[Query]) -> dict[str, float]:
    """Each ranks Crosscut's own segments, and jumps in at the middle of the best."""
    model, segments = collection.models.get(), list(collection.segments())
    texts, asked = [one.text for one in segments], [query["query"] for query in queries]
    vectors = np.stack([collection.models.encoders.vector(query_encoder(model, "text"), text) for text in asked])

    def cosines(keys: Any) -> np.ndarray:
        own = ((name, list(spans)) for name, spans in groupby((one.span for one in segments), attrgetter("video")))
        return vectors @ np.concatenate([model.video(name).pool(spans, keys)[0] for name, spans in own]).T

    def success(scores: Iterable[np.ndarray]) -> float:
        best = (segments[one.argmax()].span for one in scores)
        pairs = zip(queries, best, strict=True)
        return float(np.mean([is_right(query, span.video, (span.start + span.end) / 2) for query, span in pairs]))

    return {
        "bm25s": success(bm25_scores(texts, asked, stemmed=False)),
        "bm25s, stemmed": success(bm25_scores(texts, asked, stemmed=True)),
        "MiniLM, sentences pooled": success(cosines(replace(model.keys, passages=""))),
        "MiniLM, segments whole": success(cosines(model.keys)),
    }


def weak_share(collection: Collection, queries: Sequence[Query]) -> float:
    return 1 - float(first_hits(collection, queries, Recipe())[1].mean())


def search(data: Path, open_set: Callable[..., Collection], every: int) -> None:
    queries = {name: lines_of(data / "speech" / name / "queries.jsonl") for name in SEARCH_SETS}
    success: dict[str, list[float]] = {}
    strength: dict[str, list[float]] = {}
    for name, other in zip(SEARCH_SETS, reversed(SEARCH_SETS), strict=True):
        collection = open_set(name)
        found = search_baselines(collection, queries[name])
        for label, recipe in SEARCHES.items():
            right, strong = first_hits(collection, queries[name], recipe)
            found[label] = right.mean()
        for label, share in found.items():
            success.setdefault(label, []).append(share)
        strength[name] = [strong[right].mean(), weak_share(collection, queries[other][::every])]
    table(["S@1 (%)", *SEARCH_SETS], success)
    table(["%", "right first hits called strong", "the other set's queries called weak"], strength)


def pictures(data: Path, open_set: Callable[..., Collection], every: int) -> None:
    """The clips alone, and in one collection with the tutorials, where neither modality must drown the other."""
    shown, said = lines_of(data / "clips/queries.jsonl"), lines_of(data / "speech/tutorials/queries.jsonl")[::every]
    alone, mixed = open_set("clips"), open_set("clips", "tutorials")
    right, strong = first_hits(alone, shown, Recipe())
    rows = {
        "clips, SigLIP 2's mean over the frames": [first_hits(alone, shown, Recipe(frames="mean"))[0].mean()],
        "clips, its best frame": [first_hits(alone, shown, Recipe(frames="best"))[0].mean()],
        "clips, the default": [right.mean()],
        "clips among the tutorials": [first_hits(mixed, shown, Recipe())[0].mean()],
        "tutorials alone": [first_hits(open_set("tutorials"), said, Recipe())[0].mean()],
        "tutorials among the clips": [first_hits(mixed, said, Recipe())[0].mean()],
    }
    table(["first hit right", "%"], rows)
    strength = {"clips": [strong[right].mean(), weak_share(alone, said)]}
    table(["%", "right first hits called strong", "the tutorials' queries called weak"], strength)


def links(data: Path, open_set: Callable[..., Collection], every: int) -> None:
    collection, topics = open_set("meetings"), lines_of(data / "speech/meetings/topics.jsonl")
    long_enough = [topic for topic in topics if topic["end"] - topic["start"] >= ANCHOR_SECONDS]
    starts = ((topic["start"] + topic["end"] - ANCHOR_SECONDS) / 2 for topic in long_enough)
    anchors = [Span(one["video"], at, at + ANCHOR_SECONDS) for one, at in zip(long_enough, starts, strict=True)]
    segments = list(collection.segments())

    def label(span: Span) -> str | None:
        own = (topic for topic in topics if topic["video"] == span.video)
        return next((one["label"] for one in own if one["start"] <= (span.start + span.end) / 2 < one["end"]), None)

    def precision(rankings: Iterable[Iterable[Span]]) -> list[float]:
        relevant = []
        for topic, anchor, ranking in zip(long_enough, anchors, rankings, strict=True):
            kept: list[Span] = []
            for span in (span for span in ranking if span.video[:TEAM] != anchor.video[:TEAM]):
                if not any(span.overlap(earlier) > 0 for earlier in kept):
                    kept.append(span)
                if len(kept) == 10:
                    break
            relevant += [label(span) == topic["label"] for span in kept]
        return [sum(relevant) / (10 * len(anchors))]

    def by_scores(scores: Iterable[np.ndarray]) -> list[float]:
        return precision((segments[row].span for row in np.argsort(-one)) for one in scores)

    def by_recipe(*channels: str) -> list[float]:
        recipe = Recipe(weights=dict.fromkeys(channels, 1.0) or None)
        return precision((hit.span for hit in one.hits) for one in collection.links(anchors, 100, recipe))

    texts, asked = [one.text for one in segments], [collection.describe(anchor).text for anchor in anchors]
    random = np.random.default_rng(0)
    rows = {
        "random": [np.mean([by_scores(random.random((len(anchors), len(segments)))) for _ in range(20)])],
        "bm25s, stemmed": by_scores(bm25_scores(texts, asked, stemmed=True)),
        "Crosscut, `keywords`": by_recipe("keywords"),
        "Crosscut, `speech`": by_recipe("speech"),
        "... both": by_recipe("speech", "keywords"),
        "... and `subject`: **the default**": by_recipe(),
    }
    table([f"P@10 (%), {len(anchors)} anchors", "meetings"], rows)


def main() -> None:
    parts = {"search": search, "links": links, "pictures": pictures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append", help="all the parts by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the collections for the next run")
    parser.add_argument("--every", type=int, default=4, help="of another set's queries, take one in this many")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        opened: dict[str, Collection] = {}

        def open_set(*names: str) -> Collection:
            if (key := "+".join(names)) not in opened:
                collection = Collection((options.keep or Path(temporary)) / key)
                if opened:  # so that a query is encoded only once
                    collection.models.encoders = next(iter(opened.values())).models.encoders
                for name in names:
                    if name == "clips":
                        collection.ingest(options.data / name)
                    else:
                        collection.import_transcripts(options.data / "speech" / name)
                opened[key] = collection
            return opened[key]

        for name in options.only or parts:
            parts[name](options.data, open_set, options.every)


if __name__ == "__main__":
    main()
