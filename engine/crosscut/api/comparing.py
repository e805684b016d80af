"""Scores recipes and runs by the collection's judgments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from crosscut.api.systems import Source, Systems
from crosscut.api.trec import TrecFiles
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.domain.controls import Kind
from crosscut.domain.judging import Anchor, Question, Topic, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.evaluation import comparison
from crosscut.evaluation.grades import QueryGrades, grade_of
from crosscut.evaluation.measures import (
    DEPTH,
    RULE,
    USUAL_MEASURES,
    Measures,
    Rules,
    depth_for,
    main_measure,
    measure,
    measure_named,
)
from crosscut.formats.recipes import control_name
from crosscut.ranking.filters import FILTER_NAMES_NOTHING
from crosscut.ranking.fitting import Fitted, fit_recipe
from crosscut.ranking.ranker import LEFT_OUT_OF_POOL, Ranker

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

Judged = Mapping[Question, QueryGrades]
Lists = Mapping[str, Sequence[Span]]  # each query's targets, by its id


@dataclass(frozen=True, slots=True)
class Place:
    """Where one of a system's targets ranks among all the judged ones."""

    rank: int
    is_relevant: bool


@dataclass(frozen=True, slots=True)
class Swept:
    """A comparison of one recipe with itself, with one ranking for each of a control's `values`."""

    control: str
    values: list[Any]
    comparison: comparison.Comparison


@dataclass(frozen=True, slots=True)
class Comparer:
    """In these calls, `pool_only` ranks only each query's judged spans, and `topics` takes topics and not anchors.

    `labels` names a set of labels, which then give the queries and the grades in place of the assessors.
    """

    collection: "Collection"

    def judged(self, assessor: str | None = None) -> dict[Question, QueryGrades]:
        """Each anchor or topic that can be ranked and has grades: one assessor's, or everybody's merged."""
        grades = self.collection.grading.merged(assessor)
        return {question: grades[question.id] for question in self.collection.queries.all() if question.id in grades}

    def judged_of_kind(
        self, topics: bool = False, assessor: str | None = None, labels: str | None = None
    ) -> dict[Question, QueryGrades]:
        """Linking and search are never averaged together. Where only topics are judged, those are taken."""
        if labels and assessor:
            raise CrosscutError("the grades come from labels or from an assessor: name only one")
        if labels:
            return dict(self.collection.labels.judged(labels, topics))
        everything = self.judged(assessor)
        topics = topics or all(isinstance(question, Topic) for question in everything)
        return {one: grades for one, grades in everything.items() if isinstance(one, Topic) == topics}

    def required_grades(
        self, topics: bool = False, assessor: str | None = None, labels: str | None = None
    ) -> dict[Question, QueryGrades]:
        """Like `judged_of_kind`, but raises if nothing is judged."""
        if not (judged := self.judged_of_kind(topics, assessor, labels)):
            if names := self.collection.labels.names():
                raise CrosscutError(f"no assessor has graded anything of that kind: give --labels {' or '.join(names)}")
            raise CrosscutError(
                "nothing of that kind has grades yet: judge some, or import anchors or topics, and qrels"
            )
        return judged

    def lists(
        self,
        source: Source,
        judged: Judged,
        pool_only: bool = False,
        assessor: str | None = None,
        ranker: Ranker | None = None,
        depth: int = DEPTH,
    ) -> dict[str, list[Span]]:
        """Returns the lists to measure, by query id. `assessor` is whose feedback marks a recipe uses."""
        systems = Systems(self.collection)
        return {
            question.id: systems.fair_targets(source, question, depth, assessor, grades if pool_only else None, ranker)
            for question, grades in judged.items()
        }

    def measures(
        self, source: Source, judged: Judged, pool_only: bool = False, assessor: str | None = None
    ) -> dict[str, Measures]:
        return measured(self.lists(source, judged, pool_only, assessor), judged, pool_only)

    def compare(
        self,
        names: Sequence[str | Recipe] | Mapping[str, Source],
        by: str | None = None,
        seeds: int = 1,
        pool_only: bool = False,
        assessor: str | None = None,
        topics: bool = False,
        *,
        measures: Sequence[str] = USUAL_MEASURES,
        marks_of: str | None = None,
        trec: bool = False,
        labels: str | None = None,
    ) -> comparison.Comparison:
        """Scores recipes and runs on `measures`, each against the first. Wins are counted `by` one measure.

        With an `assessor`, only that person's grades and feedback marks count. Otherwise the marks are those of
        `marks_of`, or of the login name. With `trec`, the scores are those that a TREC scorer gives the TREC files.
        With several `seeds`, each recipe's model is trained that many times, and none of those is kept.
        """
        keys = [measure_named(one) for one in measures]
        main = main_measure(by, keys)
        sources, judged = self._sources(names), self.required_grades(topics, assessor, labels)
        marks_of, depth, kind = assessor or marks_of, depth_for([*keys, main]), kind_of(judged)
        score = self._scorer(judged, pool_only, trec)
        rule = f"{RULE}; scored as the TREC files are" if trec else RULE
        notes = [f"{counted(len(judged), f'judged {kind}')}{f' of {assessor}' if assessor else ''}; {rule}"]
        notes += [self.collection.labels.describe(labels)] if labels else self.left_out_notes(judged, assessor)
        results: dict[str, list[dict[str, Measures]]] = {name: [] for name in sources}
        recipes = {name: source for name, source in sources.items() if isinstance(source, Recipe)}
        for name, source in sources.items():
            lists = self.lists(source, judged, pool_only, marks_of, depth=depth)
            notes += self.list_notes(name, source, judged, lists, pool_only, marks_of)
            if seeds == 1 or name not in recipes:
                results[name].append(score(lists))
        for model in sorted({recipe.model for recipe in recipes.values()}) if seeds > 1 else ():
            for ranker in self.collection.models.reseeded(model, seeds):
                for name in (name for name, recipe in recipes.items() if recipe.model == model):
                    results[name].append(score(self.lists(recipes[name], judged, pool_only, marks_of, ranker, depth)))
        compared = comparison.compare(results, main, notes, keys, comparison.query_names(judged), kind, rule)
        return replace(compared, caveats=tuple(self.caveats(recipes, judged, pool_only, assessor, marks_of, labels)))

    def caveats(
        self,
        recipes: Mapping[str, Recipe],
        judged: Judged,
        pool_only: bool = False,
        assessor: str | None = None,
        marks_of: str | None = None,
        labels: str | None = None,
    ) -> Iterator[str]:
        """Yields the sentences that a table's caption needs, for a reader who did not see the command."""
        if assessor:
            yield f"The grades are those of {assessor} alone."
        if labels:
            yield f"The grades are derived from the labels {labels}, and are not assessors' judgments."
        if pool_only:
            yield "Only each query's judged spans were ranked."
        fitted = [name for name, one in recipes.items() if any(one.held_out(query.id) != one for query in judged)]
        if fitted:
            yield f"Scored on held-out folds of the queries that the weights were fitted to: {listed(fitted)}."
        for name, recipe in recipes.items():
            yield from (f"In {name}, {note}." for note in self.collection.vectors.unserved_notes(recipe, list(judged)))
        if hopeless := sum(not Rules.of(one, pool_only).relevant(grades) for one, grades in judged.items()):
            yield f"Nothing is relevant to {hopeless:,} of the {kind_of(judged)}s, which score 0 for every ranking."
        marks = self.collection.rankings.marks
        if told := [name for name, one in recipes.items() if any(marks(query, one, marks_of) for query in judged)]:
            yield f"Scored with the ranks of the targets that were marked for feedback frozen: {listed(told)}."

    def sweep(
        self, recipe: Recipe, control: str, values: Sequence[object] = (), topics: bool = False, **options: Any
    ) -> Swept:
        """Scores a recipe at each value of a weight or a control. The values are the what-if pane's by default.

        The `options` are those of `compare`.
        """
        registry, name = self.collection.registry, control_name(control)
        registry.added.load([name])
        known = {one.name: one for one in registry.weight_controls()} | registry.controls
        if name not in known:
            raise CrosscutError(f"there is no weight or control {control!r}: `crosscut link --help` lists them")
        if not (typed := [str(value).strip() for value in values] or [str(step) for step in known[name].steps]):
            raise CrosscutError(f"{name} has no steps of its own: give the values to try")
        is_search = kind_of(self.required_grades(topics, options.get("assessor"), options.get("labels"))) == "topic"
        kind: Kind = "search" if is_search else "anchor"
        if kind not in known[name].kinds:
            raise CrosscutError(f"{name} does not apply to {'a search' if is_search else 'an anchor'}")
        recipes = {f"{name}={one}": self.collection.recipes.adjusted(recipe, [f"{name}={one}"], kind) for one in typed}
        if name in registry.channels:
            # A recipe whose only weight is 0 ranks nothing, and so has no score.
            recipes = {label: one for label, one in recipes.items() if any((one.weights or {}).values())}
            swept = [(one.weights or {})[name] for one in recipes.values()]
        else:
            swept = [one.value(known[name]) for one in recipes.values()]
        compared = self.compare(recipes, topics=topics, **options)
        caution = "the best of these scores flatters its value: test that on other queries"
        return Swept(name, swept, replace(compared, notes=[*compared.notes, caution]))

    def places_in_pool(
        self, name: str, recipe: Recipe, depth: int, topics: bool = False, labels: str | None = None
    ) -> dict[str, list[Place]]:
        """For each anchor or topic, the ranks that `recipe` gives the source's targets among all the judged ones."""
        systems, ranker, places = Systems(self.collection), self.collection.models.ranker(recipe.model), {}
        source = systems.source(name)
        for question, grades in self.required_grades(topics, labels=labels).items():
            own = set(systems.fair_targets(source, question, depth, None))
            relevant = {span for span in own if (grade := grade_of(span, grades)) and grade.value > 0}
            pool = own | grades.keys()
            hits = ranker.rank(asked_by(question), recipe.held_out(question.id), len(pool), pool=pool).hits
            places[question.id] = [Place(hit.rank, hit.span in relevant) for hit in hits if hit.span in own]
        if not any(places.values()):
            raise CrosscutError(f"{name} has no target in this collection for anything that was judged")
        return places

    def fit(self, recipe: Recipe, topics: bool = False, labels: str | None = None) -> Fitted:
        """Fits the weights to the judged anchors, or to the judged topics."""
        judged = self.collection.labels.for_fitting(labels, topics) if labels else self.judged_of_kind(topics)
        return fit_recipe(self.collection.models.ranker(recipe.model), recipe, judged)

    def left_out_notes(self, judged: Judged, assessor: str | None = None) -> Iterator[str]:
        """Judgments about videos that the collection lacks change the figures, so the reader is told of them."""
        queries, model = self.collection.queries, self.collection.models.get()
        if kind_of(judged) == "anchor" and (others := [one.id for one in queries.anchors() if one not in judged]):
            graded = self.collection.grading.merged(assessor)
            if absent := [id for id in others if id in graded]:
                yield f"left out {counted(len(absent), 'judged anchor')} outside the collection: {listed(absent)}"
        relevant = [span for grades in judged.values() for span in Rules().relevant(grades)]
        if unknown := [span.video for span in relevant if span.video not in model]:
            targets, videos = counted(len(unknown), "relevant target"), listed(sorted(set(unknown)))
            yield f"no recipe can find {targets} outside the collection, in {videos}"

    def list_notes(
        self, name: str, source: Source, judged: Judged, lists: Lists, pool_only: bool, assessor: str | None = None
    ) -> list[str]:
        """Returns what a reader must know of one system's lists. It raises if they are all empty."""
        systems, notes = Systems(self.collection), []
        if not any(lists.values()):
            raise systems.ranked_nothing(name, source, list(judged))
        if lacks := [id for id, targets in lists.items() if not targets]:
            notes.append(f"{name} has no targets for {counted(len(lacks), kind_of(judged))}, scored 0: {listed(lacks)}")
        if isinstance(source, Recipe):
            own = [*self._filter_notes(source, judged, lists, pool_only)]
            own += self.collection.vectors.unserved_notes(source, list(judged))
            notes += (f"{name}: {note}" for note in [*own, *systems.fairness_notes(source, list(judged), assessor)])
        return notes

    def _filter_notes(self, recipe: Recipe, judged: Judged, lists: Lists, pool_only: bool) -> Iterator[str]:
        if pool_only:
            if any(len(lists[question.id]) < min(len(grades), DEPTH) for question, grades in judged.items()):
                yield LEFT_OUT_OF_POOL
        elif recipe.videos or recipe.folder:
            notes = self.collection.link(next(iter(judged)), 1, recipe).notes
            yield from (note for note in notes if note.startswith(FILTER_NAMES_NOTHING))

    def _sources(self, names: Sequence[str | Recipe] | Mapping[str, Source]) -> dict[str, Source]:
        if not names:
            raise CrosscutError("there is nothing to compare: name a recipe or a run")
        if isinstance(names, Mapping):
            return dict(names)
        sources: dict[str, Source] = {}
        for one in names:
            name, source = (one, Systems(self.collection).source(one)) if isinstance(one, str) else (one.name, one)
            if sources.setdefault(name, source) != source:
                raise CrosscutError(f"two different recipes are named {name}: give each a name of its own")
        return sources

    def _scorer(self, judged: Judged, pool_only: bool, trec: bool) -> Callable[[Lists], dict[str, Measures]]:
        if not trec:
            return lambda lists: measured(lists, judged, pool_only)
        documents = TrecFiles(self.collection).documents(judged, pool_only)
        return lambda lists: {id: own.measure(lists[id]) for id, own in documents.items()}


def measured(lists: Lists, judged: Judged, pool_only: bool = False) -> dict[str, Measures]:
    """Returns the measures of each judged query's list, by its id."""
    return {one.id: measure(lists[one.id], grades, Rules.of(one, pool_only)) for one, grades in judged.items()}


def kind_of(judged: Judged) -> str:
    return "anchor" if isinstance(next(iter(judged)), Anchor) else "topic"
