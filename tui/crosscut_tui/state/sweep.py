"""Measures a recipe at every setting of one control."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from crosscut import Collection, CrosscutError, Recipe, Span, Topic
from crosscut.api.systems import Systems
from crosscut.domain.judging import Question
from crosscut.evaluation.measures import DEPTH, Measures, Rules, mean_of, measure
from crosscut_tui.state.scores import judged_of_kind


@dataclass(frozen=True, slots=True)
class Point:
    """One setting. `targets` are the top ones for the anchor on screen, and `mean` is over all the judged anchors."""

    value: Any
    targets: list[Span]
    mean: Measures | None


@dataclass(frozen=True, slots=True)
class Sweep:
    points: list[Point]
    judged: int  # how many anchors or topics the means are over
    problem: str  # why some setting could not rank

    @property
    def best(self) -> list[Point]:
        """The settings with the highest P@10, and of those the highest nDCG. There is none if all settings tie."""
        scores = [(round(one.mean.p10, 6), round(one.mean.ndcg, 6)) if one.mean else (-1, -1) for one in self.points]
        if len({score for score in scores if score[0] >= 0}) < 2:
            return []
        return [point for point, score in zip(self.points, scores, strict=True) if score == max(scores)]


def sweep(
    collection: Collection,
    recipes: Mapping[Any, Recipe],
    anchor: Question,
    assessor: str,
    still_needed: Callable[[], bool],
) -> Sweep:
    """`recipes` has the recipe for each setting. Once the result is not needed, a partial one is returned."""
    judged, problem = judged_of_kind(collection, isinstance(anchor, Topic)), ""
    systems = Systems(collection)
    lists: dict[Any, dict[Question, list[Span]]] = {value: {} for value in recipes}
    # All settings are tried on one anchor before the next, since the ranker keeps only the latest anchors' scores.
    for question in dict.fromkeys([anchor, *judged]):
        for value, recipe in recipes.items():
            if not still_needed():
                return Sweep([], 0, "")
            try:
                lists[value][question] = systems.fair_targets(recipe, question, DEPTH, assessor)
            except CrosscutError as error:
                lists[value][question], problem = [], str(error)
    points = []
    for value, targets in lists.items():
        mean = None
        if any(targets[question] for question in judged):
            mean = mean_of(measure(targets[one], grades, Rules.of(one)) for one, grades in judged.items())
        points.append(Point(value, targets[anchor], mean))
    return Sweep(points, len(judged), problem)
