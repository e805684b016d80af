"""Makes a pool from the top targets of recipes and runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from crosscut.api.systems import Source, Systems
from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import require_name
from crosscut.domain.spans import Span
from crosscut.evaluation.measures import DEPTH
from crosscut.evaluation.twins import rivals_for_credit
from crosscut.formats.backup import PooledTarget, SavedPool, SavedRun

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

Lists = Mapping[str, Sequence[Span]]  # one source's targets by each query's id, best first


def saved_pool(collection: "Collection", name: str) -> SavedPool:
    if (saved := collection.storage.user_data.pools.get(name)) is None:
        raise CrosscutError(f"there is no pool {name!r}: `crosscut pool` makes one")
    return serial.load(SavedPool, saved)


def add_to_pool(
    collection: "Collection",
    name: str,
    names: Sequence[str],
    depth: int,
    questions: Sequence[Question] | None,
    assessor: str | None,
    decide: bool,
) -> None:
    """Does the work of `Study.make_pool`."""
    require_name("pool", name)
    if decide and (len(names) != 2 or names[0] == names[1]):
        raise CrosscutError("a pool decides between two different recipes or runs: name exactly two")
    systems, user_data = Systems(collection), collection.storage.user_data
    sources = {one: systems.source(one) for one in names}
    questions = questions or _usual_questions(collection, list(sources.values()), one_kind=decide)
    if decide and len({type(question) for question in questions}) > 1:
        raise CrosscutError("links and searches are never averaged together: decide by anchors or by topics")
    lists = {}
    for source_name, source in sources.items():
        lists[source_name] = {one.id: systems.fair_targets(source, one, depth, assessor) for one in questions}
        if not any(lists[source_name].values()):
            raise systems.ranked_nothing(source_name, source, questions)

    with user_data.changes.recording(f"make the pool {name}", "pool"):
        pool = saved_pool(collection, name) if name in user_data.pools.names() else SavedPool({}, (), 0)
        pool = _with_targets(collection, pool, lists, depth)
        if not pool.targets:
            raise CrosscutError("nothing to pool: no source has a target in this collection for any anchor")
        if decide:
            pool = _deciding_between(pool, lists, min(depth, DEPTH))
        for question in questions:
            user_data.questions.keep(question)
        user_data.pools.put(name, pool.to_json())


def _usual_questions(collection: "Collection", sources: Sequence[Source], one_kind: bool) -> Sequence[Question]:
    """Returns the stored anchors and topics and the runs' own anchors, or else every segment.

    With `one_kind`, topics are taken only if there are no anchors, as in `compare`.
    """
    in_runs = (Anchor.from_id(id) for run in sources if isinstance(run, SavedRun) for id in run.results)
    known = {anchor.id: anchor for anchor in [*filter(None, in_runs), *collection.queries.anchors()]}
    anchors = collection.queries.usable(known.values())
    topics: list[Topic] = [] if one_kind and anchors else collection.queries.topics()
    return [*anchors, *topics] or collection.queries.segment_anchors()


def _with_targets(collection: "Collection", pool: SavedPool, lists: Mapping[str, Lists], depth: int) -> SavedPool:
    """Adds the sources' targets, except those in videos that the collection lacks."""
    model = collection.models.get()
    by_span = {id: {target.span: target for target in targets} for id, targets in pool.targets.items()}
    for source_lists in lists.values():
        for id, ranking in source_lists.items():
            apart = rivals_for_credit(ranking)
            for span in (span for span in ranking if span.video in model):
                targets = by_span.setdefault(id, {})
                target = targets.get(span) or PooledTarget(span.video, span.start, span.end)
                targets[span] = replace(target, apart=True) if span in apart else target
    return replace(
        pool,
        targets={id: [targets[span] for span in sorted(targets)] for id, targets in by_span.items()},
        sources=tuple(dict.fromkeys([*pool.sources, *lists])),
        depth=max(depth, pool.depth),
    )


def _deciding_between(pool: SavedPool, lists: Mapping[str, Lists], cutoff: int) -> SavedPool:
    """Gives each target its ranks in the two sources, in place of any ranks that it had."""

    def rank(source: str, id: str, target: PooledTarget) -> int:
        top = list(lists[source].get(id, ())[:cutoff])
        return top.index(target.span) + 1 if target.span in top else 0

    first, second = lists
    targets = {
        id: [replace(target, ranks=(rank(first, id, target), rank(second, id, target))) for target in pooled]
        for id, pooled in pool.targets.items()
    }
    return replace(pool, targets=targets, deciding=(first, second), cutoff=cutoff)
