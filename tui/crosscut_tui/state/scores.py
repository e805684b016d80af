"""How a recipe does on every judged anchor, or on every judged topic."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from crosscut import Collection, Recipe, Span, Topic
from crosscut.domain.judging import Question
from crosscut.evaluation.grades import QueryGrades, grade_of
from crosscut.evaluation.measures import DEPTH, Measures, Rules, mean_of, measure


@dataclass
class RecipeScores:
    """By anchor's id: its measures, and in `counts` how many of its top targets are judged, out of how many.

    `fair_lists` has the lists that are measured in place of those on screen. They are for the anchors that the recipe
    was fitted to or has feedback marks on, and owe nothing to that.
    """

    recipe: Recipe
    measures: dict[str, Measures] = field(default_factory=dict)
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    fair_lists: dict[str, list[Span]] = field(default_factory=dict)

    def put(self, anchor: Question, targets: list[Span], judged: QueryGrades) -> None:
        self.measures.pop(anchor.id, None)
        self.counts.pop(anchor.id, None)
        if judged:
            self.measures[anchor.id] = measure(self.fair_lists.get(anchor.id, targets), judged, Rules.of(anchor))
            top = targets[:DEPTH]
            self.counts[anchor.id] = sum(grade_of(target, judged) is not None for target in top), len(top)

    @property
    def mean(self) -> Measures | None:
        """None if the recipe ranked nothing, since a score of 0 would read as a bad ranking."""
        has_targets = any(targets for _, targets in self.counts.values())
        return mean_of(self.measures.values()) if has_targets else None


def judged_of_kind(collection: Collection, topics: bool) -> dict[Question, QueryGrades]:
    return {one: grades for one, grades in collection.study.judged().items() if isinstance(one, Topic) == topics}


def is_flattered(recipe: Recipe, anchor: Question, marks: Mapping[Span, bool]) -> bool:
    """Tells whether a recipe has been told some of this anchor's answers, by a fit or by feedback marks."""
    return bool(recipe.feedback and marks) or recipe.held_out(anchor.id) != recipe


def score_recipe(
    collection: Collection, recipe: Recipe, assessor: str, shown: Question, still_needed: Callable[[], bool]
) -> RecipeScores:
    """Measures the judged queries of the same kind as `shown`. Once it is not needed, it returns a partial result."""
    scores, person = RecipeScores(recipe), collection.assessor(assessor)
    judged: dict[Question, QueryGrades] = {shown: {}}
    judged |= judged_of_kind(collection, isinstance(shown, Topic))
    for anchor, grades in judged.items():
        if not still_needed():
            break
        if is_flattered(recipe, anchor, person.marks(anchor) if recipe.feedback else {}):
            scores.fair_lists |= collection.study.lists(recipe, {anchor: grades}, assessor=assessor)
        if grades:
            scores.put(anchor, [hit.span for hit in collection.link(anchor, DEPTH, recipe, assessor).hits], grades)
    return scores


def graded_counts(collection: Collection, queue: Mapping[str, list[Span]], assessor: str) -> dict[str, tuple[int, int]]:
    """For each anchor of a queue, how many targets the assessor has graded, and how many there are."""
    done = {(j.query, j.target) for j in collection.judgments() if j.assessor == assessor and j.grade is not None}
    return {id: (sum((id, span) in done for span in spans), len(spans)) for id, spans in queue.items()}
