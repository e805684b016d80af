"""Scores recipes and runs by the collection's judgments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from crosscut.api.systems import Source, Systems
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.domain.judging import Anchor, Question, Topic, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.evaluation import comparison
from crosscut.evaluation.grades import QueryGrades
from crosscut.evaluation.measures import DEPTH, Measures, measure
from crosscut.ranking.filters import FILTER_NAMES_NOTHING
from crosscut.ranking.fitting import Fitted, fit_recipe
from crosscut.ranking.ranker import LEFT_OUT_OF_POOL, Ranker

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


@dataclass(frozen=True, slots=True)
class Comparer:
    collection: "Collection"

    def judged(self) -> dict[Question, QueryGrades]:
        """Each anchor or topic that can be ranked and has grades, with all assessors' grades merged."""
        grades = self.collection.grading.merged()
        return {question: grades[question.id] for question in self.collection.queries.all() if question.id in grades}

    def measures(
        self,
        source: Source,
        judged: Mapping[Question, QueryGrades],
        pool_only: bool = False,
        assessor: str | None = None,
        ranker: Ranker | None = None,
    ) -> dict[str, Measures]:
        lists = self._lists(source, judged, pool_only, assessor, ranker)
        return {question.id: measure(lists[question.id], grades) for question, grades in judged.items()}

    def compare(
        self,
        names: Sequence[str],
        by: str = "p10",
        seeds: int = 1,
        pool_only: bool = False,
        assessor: str | None = None,
        topics: bool = False,
    ) -> comparison.Comparison:
        """With several `seeds`, each recipe's model is trained that many times, and none of those is kept."""
        if by not in (known := [field.name for field in fields(Measures)]):
            raise CrosscutError(f"there is no measure {by!r}: use {', '.join(known)}")
        sources, judged = (
            {name: Systems(self.collection).source(name) for name in names},
            self._judged_or_refuse(topics),
        )
        kind = type(next(iter(judged))).__name__.lower()
        notes = [f"{counted(len(judged), f'judged {kind}')}; an unjudged target counts as not relevant"]
        notes += self._left_out_notes(judged)
        results: dict[str, list[dict[str, Measures]]] = {name: [] for name in sources}
        recipes = {name: source for name, source in sources.items() if isinstance(source, Recipe)}
        for name, source in sources.items():
            lists = self._lists(source, judged, pool_only, assessor)
            if not any(lists.values()):
                raise Systems(self.collection).ranked_nothing(name, source, list(judged))
            if lacks := [id for id, targets in lists.items() if not targets]:
                notes.append(f"{name} has no targets for {counted(len(lacks), kind)}, scored 0: {' '.join(lacks)}")
            if isinstance(source, Recipe):
                notes += (f"{name}: {note}" for note in self._recipe_notes(source, judged, lists, pool_only))
                if source.feedback:
                    notes.append(f"{name} uses feedback marks, so it has been told part of the answer")
            if seeds == 1 or name not in recipes:
                results[name].append({one.id: measure(lists[one.id], grades) for one, grades in judged.items()})
        for model in sorted({recipe.model for recipe in recipes.values()}) if seeds > 1 else ():
            for ranker in self.collection.models.reseeded(model, seeds):
                for name in (name for name, recipe in recipes.items() if recipe.model == model):
                    results[name].append(self.measures(recipes[name], judged, pool_only, assessor, ranker))
        return comparison.compare(results, by, notes)

    def ranks_in_pool(self, name: str, recipe: Recipe, depth: int, topics: bool = False) -> dict[str, list[int]]:
        """For each anchor or topic, the ranks that `recipe` gives the source's targets among all the judged ones."""
        source, ranker, ranks = Systems(self.collection).source(name), self.collection.models.ranker(recipe.model), {}
        for question, grades in self._judged_or_refuse(topics).items():
            own = set(Systems(self.collection).targets(source, question, depth, None))
            pool = own | grades.keys()
            hits = ranker.rank(asked_by(question), recipe, len(pool), pool=pool).hits
            ranks[question.id] = [hit.rank for hit in hits if hit.span in own]
        if not any(ranks.values()):
            raise CrosscutError(f"{name} has no target in this collection for anything that was judged")
        return ranks

    def fit(self, recipe: Recipe, topics: bool = False) -> Fitted:
        """Fits the weights to the judged anchors, or to the judged topics."""
        return fit_recipe(self.collection.models.ranker(recipe.model), recipe, self._judged_of_one_kind(topics))

    def _judged_of_one_kind(self, topics: bool) -> dict[Question, QueryGrades]:
        """Linking and search are never averaged together. Where only topics are judged, those are taken."""
        everything = self.judged()
        topics = topics or all(isinstance(question, Topic) for question in everything)
        return {one: grades for one, grades in everything.items() if isinstance(one, Topic) == topics}

    def _judged_or_refuse(self, topics: bool) -> dict[Question, QueryGrades]:
        if not (judged := self._judged_of_one_kind(topics)):
            raise CrosscutError(
                "nothing of that kind has grades yet: judge some, or import anchors or topics, and qrels"
            )
        return judged

    def _left_out_notes(self, judged: Mapping[Question, QueryGrades]) -> Iterator[str]:
        """Judgments about videos that the collection lacks change the figures, so the reader is told of them."""
        queries, model = self.collection.queries, self.collection.models.get()
        if isinstance(next(iter(judged)), Anchor):
            others = (anchor.id for anchor in queries.anchors() if anchor not in judged)
            if absent := [id for id in others if self.collection.grading.merged(query=id)]:
                yield f"left out {counted(len(absent), 'judged anchor')} outside the collection: {listed(absent)}"
        relevant = [span for grades in judged.values() for span, grade in grades.items() if grade > 0]
        if unknown := [span.video for span in relevant if span.video not in model]:
            targets, videos = counted(len(unknown), "relevant target"), listed(sorted(set(unknown)))
            yield f"no recipe can find {targets} outside the collection, in {videos}"

    def _recipe_notes(
        self, recipe: Recipe, judged: Mapping[Question, QueryGrades], lists: Mapping[str, list[Span]], pool_only: bool
    ) -> Iterator[str]:
        if pool_only:
            if any(len(lists[question.id]) < min(len(grades), DEPTH) for question, grades in judged.items()):
                yield LEFT_OUT_OF_POOL
        elif recipe.videos or recipe.folder:
            notes = self.collection.link(next(iter(judged)), 1, recipe).notes
            yield from (note for note in notes if note.startswith(FILTER_NAMES_NOTHING))

    def _lists(
        self,
        source: Source,
        judged: Mapping[Question, QueryGrades],
        pool_only: bool,
        assessor: str | None,
        ranker: Ranker | None = None,
    ) -> dict[str, list[Span]]:
        return {
            question.id: Systems(self.collection).targets(
                source, question, DEPTH, assessor, grades if pool_only else None, ranker
            )
            for question, grades in judged.items()
        }
