"""What judgments are for: pooling, measuring and comparing rankings, and fitting weights."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.base import serial
from crosscut.base.downloads import revisions_at_hand
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Ranking
from crosscut.domain.judging import Anchor, Question, Topic, asked_by
from crosscut.domain.recipe import Recipe, require_name
from crosscut.domain.spans import Span
from crosscut.domain.versions import MadeBy
from crosscut.evaluation import comparison
from crosscut.evaluation.grades import QueryGrades, grade_of, merged_grades
from crosscut.evaluation.measures import DEPTH, Measures, measure
from crosscut.formats.backup import Pool, SavedRun
from crosscut.formats.recipes import recipe_values
from crosscut.pipeline.freshness import caption_encoder
from crosscut.ranking.filters import FILTER_NAMES_NOTHING
from crosscut.ranking.fitting import Fitted, fit_recipe
from crosscut.ranking.ranker import LEFT_OUT_OF_POOL, Ranker
from crosscut.ranking.rerankers.cross_encoder import CrossEncoder, encoder_of

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

Source = Recipe | SavedRun


@dataclass(frozen=True, slots=True)
class Study:
    collection: "Collection"

    def judged(self) -> dict[Question, QueryGrades]:
        """Each anchor or topic that can be ranked and has grades, with all assessors' grades merged."""
        grades = merged_grades(self.collection.judgments())
        return {question: grades[question.id] for question in self.collection.queries.all() if question.id in grades}

    def source(self, name: str) -> Source:
        """A recipe, an imported run or a run file, looked for in that order."""
        if name not in self.collection.recipes.names():
            if saved := self.collection.storage.user_data.runs.all().get(name):
                return serial.load(SavedRun, saved)
            if Path(name).is_file():
                return self.collection.exchange.read_run(name)
        return self.collection.recipes.get(name)

    def reranked(
        self, questions: Iterable[Question], recipe: Recipe, k: int, assessor: str | None = None
    ) -> Iterator[Ranking]:
        """Ranks only the spans that were judged for each anchor or topic."""
        ranker = self.collection.models.ranker(recipe.model)
        for question in questions:
            spans = {judgment.target for judgment in self.collection.judgments(question.id)}
            yield ranker.rank(
                asked_by(question), recipe, k, self.collection.rankings.marks(question, recipe, assessor), pool=spans
            )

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
        sources, judged = {name: self.source(name) for name in names}, self._judged_or_refuse(topics)
        kind = type(next(iter(judged))).__name__.lower()
        notes = [f"{counted(len(judged), f'judged {kind}')}; an unjudged target counts as not relevant"]
        notes += self._left_out_notes(judged)
        results: dict[str, list[dict[str, Measures]]] = {name: [] for name in sources}
        recipes = {name: source for name, source in sources.items() if isinstance(source, Recipe)}
        for name, source in sources.items():
            lists = self._lists(source, judged, pool_only, assessor)
            if not any(lists.values()):
                raise self._ranked_nothing(name, source, list(judged))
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
        source, ranker, ranks = self.source(name), self.collection.models.ranker(recipe.model), {}
        for question, grades in self._judged_or_refuse(topics).items():
            own = set(self._targets(source, question, depth, None))
            pool = own | grades.keys()
            hits = ranker.rank(asked_by(question), recipe, len(pool), pool=pool).hits
            ranks[question.id] = [hit.rank for hit in hits if hit.span in own]
        if not any(ranks.values()):
            raise CrosscutError(f"{name} has no target in this collection for anything that was judged")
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
        known = {anchor.id: anchor for anchor in [*filter(None, in_runs), *collection.queries.anchors()]}
        anchors = (
            anchors
            or [*collection.queries.usable(known.values()), *collection.queries.topics()]
            or collection.queries.segment_anchors()
        )
        before = self.pool(name) if name in collection.storage.user_data.pools.names() else Pool({}, (), 0)
        targets = dict(before.targets)
        model = collection.models.get()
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
        with collection.storage.user_data.changes.recording(f"make the pool {name}", "pool"):
            for anchor in anchors:
                collection.storage.user_data.questions.keep(anchor)
            collection.storage.user_data.pools.put(name, serial.dump(pool).decode())
        return pool

    def pool(self, name: str) -> Pool:
        if (saved := self.collection.storage.user_data.pools.all().get(name)) is None:
            raise CrosscutError(f"there is no pool {name!r}: `crosscut pool` makes one")
        return serial.load(Pool, saved)

    def fit(self, recipe: Recipe, topics: bool = False) -> Fitted:
        """Fits the weights to the judged anchors, or to the judged topics."""
        return fit_recipe(self.collection.models.ranker(recipe.model), recipe, self._judged_of_one_kind(topics))

    def provenance(self, recipe: Recipe, kind: Kind = "anchor") -> str:
        """JSON that says how a run was made."""
        from importlib import metadata

        manifest, model = self.collection.models.manifest(), self.collection.models.get(recipe.model)
        learnt, recognised = model.learnt, defaultdict(list)
        for video, made_by in self.collection.videos.recognisers(recipe.model).items():
            recognised[made_by].append(video)
        recognisers = {made_by.name for made_by in recognised}
        record = {
            "crosscut": metadata.version("crosscut"),
            "recipe": recipe_values(replace(recipe, weights=self.collection.registry.weights(recipe, kind, model))),
            "seed": learnt.settings.training.seed,
            "recogniser": None if len(recognisers) > 1 else next(iter(recognisers), manifest.recogniser),
            "recognisers": [asdict(made_by) | {"videos": sorted(videos)} for made_by, videos in recognised.items()],
            "caption_encoder": caption_encoder(self.collection.folder),
            "cross_encoder": _cross_encoder(self.collection, recipe, kind),
            "model": learnt,
            "searcher": manifest.searchers.get(recipe.searcher) if "w2vv" in (recipe.weights or ()) else None,
        }
        return serial.dump(record, indent=1).decode() + "\n"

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
            if absent := [id for id in others if merged_grades(self.collection.judgments(id))]:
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
            question.id: self._targets(source, question, DEPTH, assessor, grades if pool_only else None, ranker)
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

    def _targets(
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


def shuffled(spans: Iterable[Span], anchor: str, assessor: str) -> list[Span]:
    """An order that says nothing of any ranking, and is the same each time for one assessor."""
    return sorted(spans, key=lambda span: hashlib.sha256(serial.dump([assessor, anchor, span])).digest())


def _cross_encoder(collection: "Collection", recipe: Recipe, kind: Kind) -> MadeBy | None:
    """The cross-encoder that a recipe would use. Nothing is stored of its scores, so its revision is the cached one."""
    if not any(isinstance(one, CrossEncoder) for one in collection.registry.rerankers_of(recipe, kind)):
        return None
    name = encoder_of(collection.models.get(recipe.model)).name
    return MadeBy(name, next(iter(revisions_at_hand(name)), None))
