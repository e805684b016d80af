"""How many judgments a deciding pool needs, simulated on a features file with labels.

A trial draws some anchors and pools the top ten of two recipes. A target is relevant when it has the anchor's label.
The targets are graded in the pool's order, and the standing is read after each block. The trial notes when it first
names a leader, when it is settled, and whether that first leader is the one that the full pool gives. Naming a leader
where the full pool gives a tie counts as wrong. Prints Markdown.
"""

import argparse
import random
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from crosscut import Collection, Span
from crosscut.evaluation.deciding import Contest
from crosscut.evaluation.measures import DEPTH, measure
from crosscut.evaluation.twins import without_twins

RECIPES = ("default", "bidnn", "crossmodal", "concat", "speech", "visual", "keywords")
ARRAYS = ("video", "start", "end", "speech", "visual", "text", "speech_shared")
Labels = Mapping[Span, str]
Rankings = Mapping[str, Mapping[Span, list[Span]]]  # each recipe's top ten for each anchor


@dataclass(frozen=True)
class Outcome:
    """`named` and `settled` are the shares of the full pool that had been judged by then."""

    named: float
    settled: float
    is_right: bool


def trial(rankings: Rankings, pair: tuple[str, str], anchors: Sequence[Span], labels: Labels) -> Outcome:
    tops = {str(number): (rankings[pair[0]][one], rankings[pair[1]][one]) for number, one in enumerate(anchors)}
    truth = {
        id: {target: int(labels[target] == labels[anchor]) for top in lists for target in top}
        for anchor, (id, lists) in zip(anchors, tops.items(), strict=True)
    }
    lead = round(sum(measure(a, truth[id]).p10 - measure(b, truth[id]).p10 for id, (a, b) in tops.items()), 9)
    leader = None if lead == 0 else pair[0 if lead > 0 else 1]

    contest = Contest(pair, DEPTH, tops, {id: without_twins(pooled, ()) for id, pooled in truth.items()}, {})
    grades: dict[str, dict[Span, int]] = {id: {} for id in tops}
    judged, standings = 0, [(0, contest.standing())]
    for id, block in contest.blocks():
        if standings[-1][1].state == "settled":
            break
        grades[id] |= {target: truth[id][target] for target in block}
        contest.record(id, grades[id])
        judged += len(block)
        standings.append((judged, contest.standing()))
    if standings[-1][1].leader != leader:
        raise AssertionError(f"a settled standing contradicts the full pool: {standings[-1][1]}")
    named_after, named = next((count, one) for count, one in standings if one.state != "open")
    full = sum(map(len, truth.values()))
    return Outcome(named_after / full, judged / full, named.leader == leader)


def simulate(rankings: Rankings, labels: Labels, anchors: int, trials: int) -> dict[tuple[str, str], list[Outcome]]:
    """Runs the trials for every pair of recipes. Each trial has its own draw of anchors."""
    dice, candidates = random.Random(0), list(next(iter(rankings.values())))
    return {
        pair: [trial(rankings, pair, dice.sample(candidates, anchors), labels) for _ in range(trials)]
        for pair in combinations(rankings, 2)
    }


@contextmanager
def labelled_collection(file: Path, shared: Path) -> Iterator[tuple[Collection, Labels]]:
    data = {**np.load(file), "speech_shared": np.load(shared)[file.stem]}
    with tempfile.TemporaryDirectory() as folder, Collection(Path(folder, "collection")) as collection:
        features = Path(folder, "features.npz")
        np.savez(features, **{name: data[name] for name in ARRAYS})
        collection.import_features(features)
        yield collection, dict(zip(map(Span, data["video"], data["start"], data["end"]), data["label"], strict=True))


def rank(collection: Collection, recipes: Sequence[str], anchors: Sequence[Span]) -> Rankings:
    rankings = {}
    for recipe in recipes:
        tops = ([hit.span for hit in ranking.hits] for ranking in collection.links(anchors, DEPTH, recipe))
        rankings[recipe] = dict(zip(anchors, tops, strict=True))
    return rankings


def summary(outcomes: Sequence[Outcome]) -> str:
    columns = zip(*((one.named, one.is_right, one.settled) for one in outcomes), strict=True)
    return " | ".join(f"{100 * statistics.fmean(column):.1f}" for column in columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a features file with a `label` array")
    parser.add_argument("--shared", type=Path, required=True, help="the file's `speech_shared`, under its name")
    parser.add_argument("--anchors", type=int, nargs="+", default=[50, 25, 10], help="how many a trial draws")
    parser.add_argument("--trials", type=int, default=200, help="for each pair of recipes")
    options = parser.parse_args()
    with labelled_collection(options.file, options.shared) as (collection, labels):
        rankings = rank(collection, RECIPES, list(labels))
    precision = {
        recipe: 10 * sum(labels[one] == labels[anchor] for anchor, top in tops.items() for one in top) / len(tops)
        for recipe, tops in rankings.items()
    }
    for anchors in options.anchors:
        outcomes = simulate(rankings, labels, anchors, options.trials)
        print(f"| {anchors} anchors | P@10 | judged until a leader is named | same leader | judged until settled |")
        print("|---|---|---|---|---|")
        for (a, b), of_pair in outcomes.items():
            print(f"| `{a}`, `{b}` | {precision[a]:.1f}, {precision[b]:.1f} | {summary(of_pair)} |")
        print(f"| all pairs | | {summary([one for of_pair in outcomes.values() for one in of_pair])} |\n", flush=True)


if __name__ == "__main__":
    main()
