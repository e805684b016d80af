"""What the ranker needs from every kind of query."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar
from weakref import WeakKeyDictionary

from crosscut.base.cache import Cache
from crosscut.base.vectors import Mask
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Hit
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table
from crosscut.ranking.scope import Scope

Marks = Mapping[Span, bool]  # feedback: True for a target that was liked, and False for one that was disliked


class Query(ABC):
    """A query that has been put to one model. `text` is what was typed, or what is said in the anchor."""

    kind: ClassVar[Kind]
    first_batch: ClassVar[int]  # how many of the best rows are sorted at first
    most_from_index: ClassVar[int]  # targets; further down a list the index misses too many, so a scan takes over
    anchor: Segment | None = None
    is_sequence = False  # A sequence scores a row by the rows that follow it, so no row can be scored alone.

    def __init__(self, model: IndexedModel, text: str, marks: Marks) -> None:
        self.model, self.text, self.marks = model, text, marks
        self._scans: WeakKeyDictionary[Table, Cache] = WeakKeyDictionary()

    def scans(self, table: Table) -> Cache:
        """Each channel's similarities with a table, kept so that a change of weights is only a weighted sum."""
        return self._scans.setdefault(table, Cache())

    @abstractmethod
    def eligible(self, scope: Scope, found: Mask, notes: list[str]) -> Mask:
        """Of the rows that some channel found, those that the query allows as targets."""

    @abstractmethod
    def with_own_notes(self, scope: Scope, notes: list[str], hits: Sequence[Hit]) -> list[str]:
        """The ranker's notes and the query's own, the most useful first."""
