"""What judgments are for: pooling, measuring and comparing rankings, and fitting weights."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crosscut.api.comparing import Comparer
from crosscut.api.provenance import provenance
from crosscut.api.systems import Source, Systems
from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Ranking
from crosscut.domain.judging import Anchor, Question, asked_by
from crosscut.domain.recipe import Recipe, require_name
from crosscut.domain.spans import Span
from crosscut.formats.backup import Pool, SavedPool, SavedRun


@dataclass(frozen=True, slots=True)
class Study(Comparer):
    """Makes pools. The calls that score rankings are inherited from `Comparer`."""

    def source(self, name: str) -> Source:
        """A recipe, an imported run or a run file, looked for in that order."""
        return Systems(self.collection).source(name)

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
            lists = {anchor.id: Systems(self.collection).targets(source, anchor, depth, assessor) for anchor in anchors}
            if not any(lists.values()):
                raise Systems(self.collection).ranked_nothing(source_name, source, anchors)
            for id, spans in lists.items():
                if found := {span for span in spans if span.video in model}:
                    targets[id] = sorted(found.union(targets.get(id, ())))
        if not targets:
            raise CrosscutError("nothing to pool: no source has a target in this collection for any anchor")
        pool = Pool(targets, tuple(dict.fromkeys([*before.sources, *names])), max(depth, before.depth))
        with collection.storage.user_data.changes.recording(f"make the pool {name}", "pool"):
            for anchor in anchors:
                collection.storage.user_data.questions.keep(anchor)
            collection.storage.user_data.pools.put(name, serial.load(SavedPool, serial.dump(pool)).to_json())
        return pool

    def pool(self, name: str) -> Pool:
        if (saved := self.collection.storage.user_data.pools.all().get(name)) is None:
            raise CrosscutError(f"there is no pool {name!r}: `crosscut pool` makes one")
        return serial.load(Pool, saved)

    def provenance(self, recipe: Recipe, kind: Kind = "anchor") -> str:
        """JSON that says how a run was made."""
        return provenance(self.collection, recipe, kind)


def shuffled(spans: Iterable[Span], anchor: str, assessor: str) -> list[Span]:
    """An order that says nothing of any ranking, and is the same each time for one assessor."""
    return sorted(spans, key=lambda span: hashlib.sha256(serial.dump([assessor, anchor, span])).digest())
