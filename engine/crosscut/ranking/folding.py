"""The control `fold_reuse`, which leaves out targets whose footage is in the anchor or in a better target."""

from collections.abc import Iterable

from crosscut.base.strings import counted
from crosscut.domain.hits import Hit
from crosscut.index.reuse.repeats import SeenFootage
from crosscut.ranking.scoring import Scorer
from crosscut.ranking.selection import Batch, select
from crosscut.store.reuse_store import ReuseStore, reuse_database

# The words that a search found may be said outside a hit's reused part. Such a hit is folded only from this share.
_NEARLY_ALL = 0.9


def select_folded(scorer: Scorer, batches: Iterable[Batch], k: int, notes: list[str]) -> list[Hit]:
    """Selects as usual, but passes over each target that repeats the anchor or a target that was kept before it."""
    scope, anchor = scorer.scope, scorer.query.anchor.span if scorer.query.anchor else None
    by_keywords = [scorer.of_every_row(one) for one in scorer.channels if one.name == "keywords" and not anchor]
    if not reuse_database(scope.sources.folder).exists():
        notes.insert(0, "run `crosscut reuse` to find the footage to fold")
        return select(scope.table, scope.recipe, batches, k)
    with ReuseStore(scope.sources.folder) as store:
        seen, folded = SeenFootage(store, anchor), []

        def stays(row: int) -> bool:
            span = scope.table.span(row)
            repeated = sum(repeat.part.length for repeat in seen.repeats(span))
            says_keywords = any(similarities and similarities.found[row] for similarities in by_keywords)
            if repeated > (_NEARLY_ALL * span.length if says_keywords else 0):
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
