"""Finds the systems that are pooled or compared, which are recipes and runs, and gives their ranked lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Question, Topic, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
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
        return [hit.span for hit in ranker.rank(asked_by(anchor), source, depth, marks, pool=among).hits]
