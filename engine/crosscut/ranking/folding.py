"""The control `fold_reuse`, which leaves out targets whose footage is in the anchor or in a better target."""

from collections.abc import Iterable

from crosscut.base.strings import counted
from crosscut.domain.hits import Hit
from crosscut.domain.spans import Span
from crosscut.index.reuse.repeats import SeenFootage
from crosscut.ranking.scope import Scope
from crosscut.ranking.selection import Batch, select
from crosscut.store.reuse_store import ReuseStore, reuse_database


def select_folded(scope: Scope, anchor: Span | None, batches: Iterable[Batch], k: int, notes: list[str]) -> list[Hit]:
    """Selects as usual, but passes over each target that repeats the anchor or a target that was kept before it."""
    if not reuse_database(scope.sources.folder).exists():
        notes.insert(0, "run `crosscut reuse` to find the footage to fold")
        return select(scope.table, scope.recipe, batches, k)
    with ReuseStore(scope.sources.folder) as store:
        seen, folded = SeenFootage(store, anchor), []

        def stays(row: int) -> bool:
            if seen.repeats(span := scope.table.span(row)):
                folded.append(span)
                return False
            seen.add(span, None)
            return True

        hits = select(scope.table, scope.recipe, batches, k, stays)
        if (missing := len(scope.model.names) - store.video_count()) > 0:
            notes.insert(0, f"run `crosscut reuse`, which has not looked at {counted(missing, 'video')}")
    if folded:
        notes.insert(0, f"folded {counted(len(folded), 'target')} of reused footage")
    return hits
