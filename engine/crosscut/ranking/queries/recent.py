"""Keeps the latest queries, and with them their cached similarities."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

from crosscut.ranking.queries.base import Query

_KEPT = 6  # by each thread


class RecentQueries:
    """Threads share queries, so that one can work ahead for another.

    Each thread keeps its own latest ones alive, so that work in the background does not push out the user's.
    """

    def __init__(self) -> None:
        self._shared: WeakValueDictionary[Hashable, Query] = WeakValueDictionary()
        self._own = threading.local()

    def get(self, key: Hashable, make: Callable[[], Query]) -> Query:
        query = self._shared.get(key) or self._shared.setdefault(key, make())
        kept: OrderedDict[Hashable, Query] = self._own.__dict__.setdefault("kept", OrderedDict())
        kept[key] = query
        kept.move_to_end(key)
        if len(kept) > _KEPT:
            kept.popitem(last=False)
        return query
