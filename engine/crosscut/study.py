"""What judgments are for: pooling, measuring and comparing rankings, and fitting weights."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crosscut import serial
from crosscut.errors import CrosscutError
from crosscut.evaluation import comparison, fitting
from crosscut.evaluation.grades import Judged, grade_of, merged_grades
from crosscut.evaluation.measures import DEPTH, Measures, measure
from crosscut.formats.judgments import Pool, SavedRun
from crosscut.judging import Anchor, Question, Topic
from crosscut.ranking.hits import Ranking
from crosscut.ranking.linker import Linker
from crosscut.ranking.recipe import Recipe, require_name
from crosscut.ranking.reranking import rerank, scorer_over
from crosscut.ranking.scoring import USUAL_SPREAD, weights_of
from crosscut.spans import Span
from crosscut.text import counted

if TYPE_CHECKING:
    from crosscut.collection import Collection

Source = Recipe | SavedRun
_FITTED = ("speech", "visual", "bidnn", "keywords")


@dataclass(frozen=True, slots=True)
class Fitted:
    """`before` and `after` are nDCG@10 among the judged targets, on anchors that were left out of the fit."""

    recipe: Recipe
    anchors: int
    before: float
    after: float

    @property
    def summary(self) -> str:
        weights = ", ".join(f"{channel} {weight:g}" for channel, weight in (self.recipe.weights or {}).items())
        return (
            f"fitted {weights}. On {counted(self.anchors, 'anchor')} left out in turn, nDCG@10 of the judged "
            f"targets goes from {self.before:.3f} to {self.after:.3f} ({self.after - self.before:+.3f})"
        )


@dataclass(frozen=True, slots=True)
class Study:
    collection: "Collection"

    def judged(self) -> dict[Question, Judged]:
        """Each anchor or topic that can be ranked and has grades, with all assessors' grades merged."""
        grades = merged_grades(self.collection.judgments())
        return {question: grades[question.id] for question in self.collection.questions() if question.id in grades}

    def source(self, name: str) -> Source:
        """A recipe, an imported run or a run file, looked for in that order."""
        if name not in self.collection.recipes.names():
            if saved := self.collection.people.runs.all().get(name):
                return serial.load(SavedRun, saved)
            if Path(name).is_file():
                return self.collection.exchange.read_run(name)
        return self.collection.recipes.get(name)

    def reranked(
        self, anchors: Iterable[Anchor], recipe: Recipe, k: int, assessor: str | None = None
    ) -> Iterator[Ranking]:
        linker = self.collection.linker(recipe.model)
        for anchor in anchors:
            spans = {judgment.target for judgment in self.collection.judgments(anchor.id)}
            ranking = rerank(linker.query(anchor.span, recipe, self._marks(anchor, recipe, assessor)), recipe, spans)
            yield replace(ranking, hits=ranking.hits[:k])

    def measures(
        self,
        source: Source,
        judged: Mapping[Question, Judged],
        pool_only: bool = False,
        assessor: str | None = None,
        linker: Linker | None = None,
    ) -> dict[str, Measures]:
        lists = self._lists(source, judged, pool_only, assessor, linker)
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
        sources, judged = {name: self.source(name) for name in names}, self._judged_or_refuse(topics)
        kind = type(next(iter(judged))).__name__.lower()
        notes = [f"{counted(len(judged), f'judged {kind}')}; an unjudged target counts as not relevant"]
        results: dict[str, list[dict[str, Measures]]] = {name: [] for name in sources}
        recipes = {name: source for name, source in sources.items() if isinstance(source, Recipe)}
        for name, source in sources.items():
            lists = self._lists(source, judged, pool_only, assessor)
            if not any(lists.values()):
                raise self._ranked_nothing(name, source, list(judged))
            if lacks := [id for id, targets in lists.items() if not targets]:
                notes.append(f"{name} has no targets for {counted(len(lacks), kind)}, scored 0: {' '.join(lacks)}")
            if isinstance(source, Recipe) and source.feedback:
                notes.append(f"{name} uses feedback marks, so it has been told part of the answer")
            if seeds == 1 or name not in recipes:
                results[name].append({one.id: measure(lists[one.id], grades) for one, grades in judged.items()})
        for model in sorted({recipe.model for recipe in recipes.values()}) if seeds > 1 else ():
            for linker in self.collection.reseeded(model, seeds):
                for name in (name for name, recipe in recipes.items() if recipe.model == model):
                    results[name].append(self.measures(recipes[name], judged, pool_only, assessor, linker))
        return comparison.compare(results, by, notes)

    def ranks_in_pool(self, name: str, recipe: Recipe, depth: int) -> dict[str, list[int]]:
        """For each anchor, the ranks that `recipe` gives the source's targets among those and all judged ones."""
        source, linker, ranks = self.source(name), self.collection.linker(recipe.model), {}
        for anchor, grades in self._judged_or_refuse().items():
            own = set(self._targets(source, anchor, depth, None))
            hits = rerank(linker.query(_anchored(anchor), recipe), recipe, own | grades.keys()).hits
            ranks[anchor.id] = [hit.rank for hit in hits if hit.span in own]
        if not any(ranks.values()):
            raise CrosscutError(f"{name} has no target in this collection for any judged anchor")
        return ranks

    def make_pool(
        self,
        name: str,
        names: Sequence[str],
        depth: int,
        anchors: Sequence[Question] | None = None,
        assessor: str | None = None,
    ) -> Pool:
        """Adds to the pool of that name, for the stored anchors and topics and the runs' own, or else all segments."""
        require_name("pool", name)
        collection, sources = self.collection, [self.source(one) for one in names]
        in_runs = (Anchor.from_id(id) for run in sources if isinstance(run, SavedRun) for id in run.results)
        known = {anchor.id: anchor for anchor in [*filter(None, in_runs), *collection.anchors()]}
        anchors = anchors or [*collection.usable(known.values()), *collection.topics()] or collection.segment_anchors()
        before = self.pool(name) if name in collection.people.pools.names() else Pool({}, (), 0)
        targets = dict(before.targets)
        model = collection.model()
        for source_name, source in zip(names, sources, strict=True):
            lists = {anchor.id: self._targets(source, anchor, depth, assessor) for anchor in anchors}
            if not any(lists.values()):
                raise self._ranked_nothing(source_name, source, anchors)
            for id, spans in lists.items():
                if found := {span for span in spans if span.video in model}:
                    targets[id] = sorted(found.union(targets.get(id, ())))
        if not targets:
            raise CrosscutError("nothing to pool: no source has a target in this collection for any anchor")
        pool = Pool(targets, tuple(dict.fromkeys([*before.sources, *names])), max(depth, before.depth))
        with collection.people.changes.recording(f"make the pool {name}", "pool"):
            for anchor in anchors:
                collection.people.questions.keep(anchor)
            collection.people.pools.put(name, serial.dump(pool).decode())
        return pool

    def pool(self, name: str) -> Pool:
        if (saved := self.collection.people.pools.all().get(name)) is None:
            raise CrosscutError(f"there is no pool {name!r}: `crosscut pool` makes one")
        return serial.load(Pool, saved)

    def fit(self, recipe: Recipe) -> Fitted:
        """Fits the usual channels, and any other that the recipe uses."""
        linker = self.collection.linker(recipe.model)
        learnt = linker.model.learnt
        start = dict.fromkeys(_FITTED, 0.0) | (weights_of(recipe, learnt.weights) or learnt.weights)
        everything = replace(recipe, weights=dict.fromkeys(start, 1), context=0, feedback=0)
        examples, videos = [], []
        for anchor, grades in self.judged().items():
            if isinstance(anchor, Topic) or not (
                scorer := scorer_over(linker.query(anchor.span, everything), everything, grades)
            ):
                continue
            pool = scorer.query.model
            given = np.array([max(grades[pool.span(row)], 0) for row in range(len(pool))])
            similarities = np.zeros((len(pool), len(start)))
            for column, channel in enumerate(start):
                if channel in scorer.weights:
                    similarities[:, column] = scorer.similarities(channel) / learnt.spreads.get(channel, USUAL_SPREAD)
            if given.min() < given.max():
                examples.append(fitting.Example(similarities, given))
                videos.append(anchor.span.video)
        if len(examples) < fitting.FEWEST_ANCHORS:
            raise CrosscutError(
                f"fitting needs {fitting.FEWEST_ANCHORS} anchors whose judged targets differ in grade, "
                f"and there are {len(examples)}"
            )
        weights = np.array(list(start.values()))
        fitted = dict(zip(start, fitting.fit_weights(examples, weights).tolist(), strict=True))
        return Fitted(replace(recipe, weights=fitted), len(examples), *fitting.held_out_ndcg(examples, videos, weights))

    def provenance(self, recipe: Recipe, usual: Mapping[str, float] | None = None) -> str:
        """JSON that says how a run was made."""
        from importlib import metadata

        manifest, learnt = self.collection.manifest(), self.collection.model(recipe.model).learnt
        record = {
            "crosscut": metadata.version("crosscut"),
            "recipe": replace(recipe, weights=weights_of(recipe, usual or learnt.weights)),
            "seed": learnt.settings.training.seed,
            "recogniser": manifest.recogniser,
            "model": learnt,
            "searcher": manifest.searchers.get(recipe.searcher) if "w2vv" in (recipe.weights or ()) else None,
        }
        return serial.dump(record, indent=1).decode() + "\n"

    def _judged_or_refuse(self, topics: bool = False) -> dict[Question, Judged]:
        """Linking and search are never averaged together. Where only topics are judged, those are taken."""
        everything = self.judged()
        topics = topics or all(isinstance(question, Topic) for question in everything)
        if not (judged := {one: grades for one, grades in everything.items() if isinstance(one, Topic) == topics}):
            raise CrosscutError(
                "nothing of that kind has grades yet: judge some, or import anchors or topics, and qrels"
            )
        return judged

    def _lists(
        self,
        source: Source,
        judged: Mapping[Question, Judged],
        pool_only: bool,
        assessor: str | None,
        linker: Linker | None = None,
    ) -> dict[str, list[Span]]:
        return {
            question.id: self._targets(source, question, DEPTH, assessor, grades if pool_only else None, linker)
            for question, grades in judged.items()
        }

    def _ranked_nothing(self, name: str, source: Source, questions: Sequence[Question]) -> CrosscutError:
        """Scores of 0 would read as a bad ranking, when there was no ranking at all."""
        kind = "topic" if isinstance(questions[0], Topic) else "anchor"
        if isinstance(source, SavedRun):
            cause = f"it has lists for {', '.join(list(source.results)[:3])}, and the first here is {questions[0].id}"
        else:
            cause = next(iter(self.collection.link(questions[0], 1, source).notes), "its filters leave no target")
        return CrosscutError(f"{name} ranked nothing for any {kind} ({cause}): leave it out")

    def _marks(self, anchor: Question, recipe: Recipe, assessor: str | None) -> dict[Span, bool] | None:
        return self.collection.assessor(assessor).marks(anchor) if recipe.feedback else None

    def _targets(
        self,
        source: Source,
        anchor: Question,
        depth: int,
        assessor: str | None,
        among: Judged | None = None,
        linker: Linker | None = None,
    ) -> list[Span]:
        if isinstance(source, SavedRun):
            ranked = source.results.get(anchor.id, [])
            return [span for span in ranked if among is None or grade_of(span, among)][:depth]
        linker, marks = linker or self.collection.linker(source.model), self._marks(anchor, source, assessor)
        if among is not None:
            ranking = rerank(linker.query(_anchored(anchor), source, marks), source, among)
        elif isinstance(anchor, Topic):
            ranking = self.collection.searcher(linker.model).search(anchor.text, source, depth, marks)
        else:
            ranking = linker.link(anchor.span, source, depth, marks)
        return [hit.span for hit in ranking.hits[:depth]]


def _anchored(question: Question) -> Span:
    if isinstance(question, Topic):
        raise CrosscutError("only an anchor's judged spans can be reranked, not a topic's")
    return question.span


def shuffled(spans: Iterable[Span], anchor: str, assessor: str) -> list[Span]:
    """An order that says nothing of any ranking, and is the same each time for one assessor."""
    return sorted(spans, key=lambda span: hashlib.sha256(serial.dump([assessor, anchor, span])).digest())
