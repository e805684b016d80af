"""What judgments are for: pooling, measuring and comparing rankings, and fitting weights."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crosscut.api.comparing import Comparer
from crosscut.api.pool_queue import PoolQueue
from crosscut.api.pooling import add_to_pool, saved_pool
from crosscut.api.provenance import provenance
from crosscut.api.systems import Source, Systems
from crosscut.base.errors import CrosscutError
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Ranking
from crosscut.domain.judging import Question, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.evaluation.deciding import Standing
from crosscut.formats.backup import Pool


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
            spans.update(verdict.target for verdict in self.collection.grading.verdicts(question.id))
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
        *,
        decide: bool = False,
    ) -> Pool:
        """Adds to the pool of that name, for the stored anchors and topics and the runs' own, or else all segments.

        With `decide`, there must be two sources. The pool then offers first the targets that decide between them.
        """
        add_to_pool(self.collection, name, names, depth, anchors, assessor, decide)
        return self.pool(name)

    def pool(self, name: str) -> Pool:
        saved = saved_pool(self.collection, name)
        targets = {id: [target.span for target in pooled] for id, pooled in saved.targets.items()}
        return Pool(targets, saved.sources, saved.depth)

    def pool_queue(self, name: str, assessor: str | None = None) -> PoolQueue:
        """Returns the targets of a pool that need judging, in the order in which to offer them to an assessor."""
        return PoolQueue(self.collection, saved_pool(self.collection, name), self.collection.assessor(assessor).name)

    def standing(self, name: str) -> Standing:
        """Tells which of a pool's two sources is ahead, and whether the targets that are left could change that."""
        if (standing := self.pool_queue(name).standing()) is None:
            raise CrosscutError(
                f"the pool {name} does not decide between two sources: `crosscut pool A B --decide --name {name}` "
                "makes it do so, and keeps its grades"
            )
        return standing

    def provenance(self, recipe: Recipe, kind: Kind = "anchor") -> str:
        """JSON that says how a run was made."""
        return provenance(self.collection, recipe, kind)
