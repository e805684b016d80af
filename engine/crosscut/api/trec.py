"""Writes runs and qrels as plain TREC files, in which any TREC scorer finds the figures of `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from crosscut.api.systems import Systems
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.domain.judging import Question, Topic
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.evaluation.documents import Documents
from crosscut.evaluation.grades import QueryGrades
from crosscut.evaluation.measures import Rules, measure
from crosscut.formats.qrels import Qrel, qrels_lines
from crosscut.formats.runs import Result, run_lines
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

_IDS_FOLLOW_GRADES = "document ids follow the grades, so write the qrels and the runs again after any more judging"


@dataclass(frozen=True, slots=True)
class TrecFile:
    """A file's text, and what its reader should be told."""

    text: str
    notes: list[str]


@dataclass(frozen=True, slots=True)
class TrecFiles:
    """The qrels and a run fit together if both come from the same grades, with the same `pool_only`."""

    collection: "Collection"

    def documents(self, judged: Mapping[Question, QueryGrades], pool_only: bool = False) -> dict[str, Documents]:
        """Returns each query's documents, by its id."""
        models = self.collection.models
        tables: list[tuple[IndexedModel, Table]] = [
            (model, model) for model in map(models.get, models.manifest().models)
        ]
        if any(isinstance(question, Topic) for question in judged):
            tables.append((models.get(), models.ranker().shots()))

        @cache
        def candidates(video: str) -> list[Span]:
            numbered = [(table, model.number_of(video)) for model, table in tables if video in model]
            return [table.span(row) for table, number in numbered for row in table.rows_of_number(number)]

        return {one.id: Documents(grades, Rules.of(one, pool_only), candidates) for one, grades in judged.items()}

    def qrels(self, judged: Mapping[Question, QueryGrades], pool_only: bool = False) -> TrecFile:
        documents = self.documents(judged, pool_only)
        qrels = [Qrel(query, id, grade) for query, own in documents.items() for id, grade in own.grades.items()]
        notes = [_IDS_FOLLOW_GRADES]
        ideals = {one.id: Rules.of(one, pool_only).ideal(grades) for one, grades in judged.items()}
        if differing := [id for id, ideal in ideals.items() if ideal != documents[id].ideal]:
            notes.append(_ndcg_differs(differing))
        return TrecFile("".join(f"{line}\n" for line in qrels_lines(qrels)), notes)

    def run(
        self,
        name: str,
        lists: Mapping[Question, Sequence[Span]],
        judged: Mapping[Question, QueryGrades],
        pool_only: bool = False,
    ) -> TrecFile:
        """Writes ranked lists. A target's score is its number of places from the end, so no scorer sees a tie."""
        documents = self.documents({question: judged.get(question, {}) for question in lists}, pool_only)
        lines, differing = [], []
        for question, targets in lists.items():
            own = documents[question.id]
            results = [Result(id, len(targets) - place) for place, id in enumerate(own.ids(targets))]
            lines += run_lines(question.id, results, name)
            ours = measure(targets, judged.get(question, {}), Rules.of(question, pool_only))
            if abs(own.measure(targets).ndcg - ours.ndcg) > 1e-9:
                differing.append(question.id)
        notes = [_IDS_FOLLOW_GRADES, *([_ndcg_differs(differing)] if differing else [])]
        if empty := sum(not targets for targets in lists.values()):
            notes.append(f"{counted(empty, 'list')} had no target; trec_eval counts those as 0 only with -c")
        return TrecFile("".join(f"{line}\n" for line in lines), notes)

    def recipe_run(
        self,
        recipe: Recipe,
        questions: Sequence[Question],
        depth: int,
        judged: Mapping[Question, QueryGrades],
        pool_only: bool = False,
        assessor: str | None = None,
    ) -> TrecFile:
        """Writes the lists that `compare` measures for a recipe. `assessor` is whose feedback marks it uses."""
        systems = Systems(self.collection)
        lists = {
            one: systems.fair_targets(recipe, one, depth, assessor, judged.get(one, {}) if pool_only else None)
            for one in questions
        }
        file = self.run(f"crosscut-{recipe.name}", lists, judged, pool_only)
        fairness = (f"{recipe.name}: {note}" for note in systems.fairness_notes(recipe, questions, assessor))
        return TrecFile(file.text, [*fairness, *file.notes])


def _ndcg_differs(ids: Sequence[str]) -> str:
    return (
        f"a TREC scorer's nDCG can be lower for {listed(ids, 2)}, since its ideal holds relevant spans that overlap; "
        "`compare --trec` gives its figures"
    )
