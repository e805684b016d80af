"""Finds the systems that are pooled or compared, which are recipes and runs, and gives their ranked lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.judging import Question, Topic, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.evaluation.freezing import with_frozen_ranks
from crosscut.evaluation.grades import QueryGrades, grade_of
from crosscut.formats.backup import SavedRun
from crosscut.ranking.ranker import Ranker

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

Source = Recipe | SavedRun


@dataclass(frozen=True, slots=True)
class Systems:
    collection: "Collection"

    def source(self, name: str) -> Source:
        """A recipe, an imported run or a run file, looked for in that order."""
        if name not in self.collection.recipes.names():
            if saved := self.collection.storage.user_data.runs.all().get(name):
                return serial.load(SavedRun, saved)
            if Path(name).is_file():
                return self.collection.exchange.read_run(name)
        return self.collection.recipes.get(name)

    def ranked_nothing(self, name: str, source: Source, questions: Sequence[Question]) -> CrosscutError:
        """Scores of 0 would read as a bad ranking, when there was no ranking at all."""
        kind = "topic" if isinstance(questions[0], Topic) else "anchor"
        if isinstance(source, SavedRun):
            cause = f"it has lists for {', '.join(list(source.results)[:3])}, and the first here is {questions[0].id}"
        else:
            cause = next(iter(self.collection.link(questions[0], 1, source).notes), "its filters leave no target")
        return CrosscutError(f"{name} ranked nothing for any {kind} ({cause}): leave it out")

    def targets(
        self,
        source: Source,
        anchor: Question,
        depth: int,
        assessor: str | None,
        among: QueryGrades | None = None,
        ranker: Ranker | None = None,
    ) -> list[Span]:
        if isinstance(source, SavedRun):
            ranked = source.results.get(anchor.id, [])
            return [span for span in ranked if among is None or grade_of(span, among)][:depth]
        ranker, marks = (
            ranker or self.collection.models.ranker(source.model),
            self.collection.rankings.marks(anchor, source, assessor),
        )
        ranking = ranker.rank(asked_by(anchor), source, depth, marks, pool=among, spans_only=True)
        return [hit.span for hit in ranking.hits]

    def fair_targets(
        self,
        source: Source,
        question: Question,
        depth: int,
        assessor: str | None,
        among: QueryGrades | None = None,
        ranker: Ranker | None = None,
    ) -> list[Span]:
        """Returns the list to measure, which owes nothing to having been told this query's answers.

        A fitted recipe uses the weights that were fitted without this query. Feedback moves only the targets that were
        not marked.
        """
        if isinstance(source, SavedRun):
            return self.targets(source, question, depth, assessor, among)
        recipe = source.held_out(question.id)
        if not (marks := self.collection.rankings.marks(question, recipe, assessor)):
            return self.targets(recipe, question, depth, assessor, among, ranker)
        before = self.targets(replace(recipe, feedback=0), question, depth, assessor, among, ranker)
        deeper = depth
        while True:  # until enough targets are left after the marked ones are taken out
            deeper *= 4
            after = self.targets(recipe, question, deeper, assessor, among, ranker)
            frozen = with_frozen_ranks(before, after, marks, may_overlap=among is not None)
            if len(frozen) == len(before) or len(after) < deeper:
                return frozen

    def fairness_notes(self, recipe: Recipe, questions: Sequence[Question], assessor: str | None) -> Iterator[str]:
        """Says where `fair_targets` differs from the recipe's own ranking."""
        if recipe.fit and (fitted := sum(bool(recipe.fit.fold_of(one.id)) for one in questions)):
            yield (
                f"it was fitted to {fitted} of these queries, so each of those is ranked with weights fitted "
                f"without it, in {len(recipe.fit.folds)} folds"
            )
        if marks := sum(len(self.collection.rankings.marks(one, recipe, assessor) or ()) for one in questions):
            yield f"it uses {counted(marks, 'feedback mark')}, so marked targets keep the ranks they have without them"
        elif recipe.feedback:
            yield "it has no feedback marks to use: those of another person are chosen by CROSSCUT_ASSESSOR"
