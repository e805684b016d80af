"""How a recipe does on every judged anchor, or on every judged topic."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from crosscut import Collection, Recipe, Span, Topic
from crosscut.domain.judging import Question
from crosscut.evaluation.grades import QueryGrades
from crosscut.evaluation.measures import DEPTH, Measures, mean_of, measure


@dataclass
class RecipeScores:
    """By anchor's id: its measures, and in `counts` how many of its top targets are judged, out of how many."""

    recipe: Recipe
    measures: dict[str, Measures] = field(default_factory=dict)
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)

    def put(self, anchor: str, targets: list[Span], judged: QueryGrades) -> None:
        self.measures.pop(anchor, None)
        self.counts.pop(anchor, None)
        if judged:
            self.measures[anchor] = measures = measure(targets, judged)
            self.counts[anchor] = round(measures.judged * len(targets[:DEPTH])), len(targets[:DEPTH])

    @property
    def mean(self) -> Measures | None:
        """None if the recipe ranked nothing, since a score of 0 would read as a bad ranking."""
        has_targets = any(targets for _, targets in self.counts.values())
        return mean_of(self.measures.values()) if has_targets else None


def judged_of_kind(collection: Collection, topics: bool) -> dict[Question, QueryGrades]:
    return {one: grades for one, grades in collection.study.judged().items() if isinstance(one, Topic) == topics}


def score_recipe(
    collection: Collection, recipe: Recipe, assessor: str, topics: bool, still_needed: Callable[[], bool]
) -> RecipeScores:
    """Measures the judged topics, or else the judged anchors. Once it is not needed, it returns a partial result."""
    scores = RecipeScores(recipe)
    judged = judged_of_kind(collection, topics)
    for (anchor, grades), ranking in zip(
        judged.items(), collection.links(judged, DEPTH, recipe, assessor), strict=True
    ):
        if not still_needed():
            break
        scores.put(anchor.id, [hit.span for hit in ranking.hits], grades)
    return scores


def graded_counts(collection: Collection, queue: Mapping[str, list[Span]], assessor: str) -> dict[str, tuple[int, int]]:
    """For each anchor of a queue, how many targets the assessor has graded, and how many there are."""
    done = {(j.query, j.target) for j in collection.judgments() if j.assessor == assessor and j.grade is not None}
    return {id: (sum((id, span) in done for span in spans), len(spans)) for id, spans in queue.items()}
