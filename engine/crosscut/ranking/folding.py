"""The control `fold_reuse`, which leaves out targets whose footage is in the anchor or in a better target."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from crosscut.base.strings import counted
from crosscut.domain.spans import Span
from crosscut.index.reuse.repeats import SeenFootage
from crosscut.ranking.scope import Scope
from crosscut.store.reuse_store import ReuseStore, reuse_database

HOW_TO_FIND_REUSE = "run `crosscut reuse`"


@contextmanager
def folding(scope: Scope, anchor: Span | None, notes: list[str]) -> Iterator[Callable[[int], bool] | None]:
    """Yields a function that is given each target's row in turn and says whether it stays, or None if all do."""
    if not scope.recipe.fold_reuse:
        yield None
    elif not reuse_database(scope.sources.folder).exists():
        notes.append(f"{HOW_TO_FIND_REUSE} to find the footage to fold")
        yield None
    else:
        with ReuseStore(scope.sources.folder) as store:
            seen, folded = SeenFootage(store, anchor), []

            def stays(row: int) -> bool:
                if seen.repeats(span := scope.table.span(row)):
                    folded.append(span)
                    return False
                seen.add(span, None)
                return True

            yield stays
            if (missing := len(scope.model.names) - store.video_count()) > 0:
                notes.append(f"{HOW_TO_FIND_REUSE}: it has not looked at {counted(missing, 'video')}")
            if folded:
                notes.append(f"folded {counted(len(folded), 'target')} of reused footage")
