"""What a plug-in is given: a query and its targets, as spans, texts and arrays. Each is read when it is first used."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Rows, Vectors
from crosscut.domain.spans import Span
from crosscut.index.table import Table
from crosscut.ranking.channels.imported import ImportedChannel
from crosscut.ranking.queries import base
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope

Array = TypeVar("Array", bound=NDArray[Any])
FindImported = Callable[[str], ImportedChannel]


class Query:
    """An anchor or a search. `text` is what is said in the anchor, or what was typed. `anchor` is None in a search.

    Each vector is zeros if the query has none of that kind.
    """

    def __init__(self, query: base.Query, scope: Scope, imported: FindImported) -> None:
        self._query, self._scope, self._imported = query, scope, imported
        self.text: str = query.text
        self.anchor: Span | None = query.anchor.span if query.anchor else None

    @cached_property
    def speech(self) -> Vectors:
        """The vector to compare with the targets' `speech`."""
        query = self._query
        if isinstance(query, SearchQuery):
            return _or_zeros(query.speech_vector(query.steps[0]), len(query.model.space.centres[0]))
        assert isinstance(query, AnchorQuery)
        return _or_zeros(query.vectors.speech[0] * query.vectors.has_speech[0], 0)

    @cached_property
    def visual(self) -> Vectors:
        """The vector to compare with the targets' `visual`."""
        query = self._query
        if isinstance(query, SearchQuery):
            return _or_zeros(query.visual_vector(query.steps[0]), len(query.model.space.centres[1]))
        assert isinstance(query, AnchorQuery)
        return _or_zeros(query.vectors.visual[0] * query.vectors.has_visual[0], 0)

    def vector(self, channel: str) -> Vectors:
        """Returns its vector in a channel that `import vectors` made."""
        imported = self._imported(channel)
        return _or_zeros(imported.query_vector(self._query, self._scope), imported.record.width)


class Targets:
    """The spans to score. Each attribute has one entry for each of them, and cannot be changed.

    Vectors have unit length, or are zeros where a target has none of that kind.
    """

    def __init__(self, table: Table, rows: Rows, imported: FindImported) -> None:
        self._table, self._rows, self._imported = table, rows, imported
        self._vectors: dict[str, Vectors] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        return tuple(map(Span, self.videos, self.starts.tolist(), self.ends.tolist()))

    @cached_property
    def videos(self) -> tuple[str, ...]:
        return tuple(self._table.names[number] for number in self._table.videos[self._rows].tolist())

    @cached_property
    def starts(self) -> NDArray[np.float64]:
        return _read_only(self._table.table["start"][self._rows])

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        return _read_only(self._table.table["end"][self._rows])

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """What is said in each."""
        return tuple(segment.text for segment in self._table.segments(self._rows.tolist()))

    @cached_property
    def speech(self) -> Vectors:
        return _read_only(self._table.take("speech", self._rows) * self._table.has_speech[self._rows, None])

    @cached_property
    def visual(self) -> Vectors:
        return _read_only(self._table.take("visual", self._rows) * self._table.has_visual[self._rows, None])

    def vectors(self, channel: str) -> Vectors:
        """Returns their vectors in a channel that `import vectors` made."""
        if channel not in self._vectors:
            self._vectors[channel] = _read_only(self._imported(channel).pooled(self._table).vectors(self._rows))
        return self._vectors[channel]


def _or_zeros(vector: Vectors | None, width: int) -> Vectors:
    return _read_only(np.zeros(width, np.float32) if vector is None else vector.copy())


def _read_only(values: Array) -> Array:
    """Later queries are given the same array, so one call of a plug-in must not be able to change it."""
    values.flags.writeable = False
    return values
