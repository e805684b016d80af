"""What channels, filters and rerankers work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.recipe import Recipe
from crosscut.index.caption_index import CaptionIndex
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.store.catalog import Catalog
from crosscut.store.folder import Folder
from crosscut.store.manifest import Manifest
from crosscut.store.user_data import UserData

Value = TypeVar("Value", bound=np.generic)
_QUICK_ROWS = 20_000


@dataclass(frozen=True)
class Sources:
    """The parts of a collection that ranking reads, besides the model. Each is opened only when it is asked for."""

    folder: Folder
    manifest: Callable[[], Manifest]
    model: Callable[[str], IndexedModel]
    catalog: Callable[[], Catalog]
    user_data: Callable[[], UserData]
    captions: Callable[[], CaptionIndex]
    encoders: Callable[[], QueryEncoders]


@dataclass(frozen=True)
class Scope:
    """What is being ranked, and by which recipe.

    `table` is the `model` itself, or its shots. For a pool, the model's rows are the pool's spans.
    `rows` is None, for every row, unless the index has proposed some. Only an `indexed` channel is ever given those.
    `phrase_finders` has the `phrase_rows` of each channel with a weight. They find phrases in text that is not speech.
    """

    model: IndexedModel
    table: Table
    recipe: Recipe
    sources: Sources
    rows: Rows | None = None
    phrase_finders: Sequence[Callable[["Scope", str], Mask | None]] = ()

    def __len__(self) -> int:
        return len(self.table if self.rows is None else self.rows)

    @property
    def is_small(self) -> bool:
        """Whether a keypress can wait while all of these rows are read."""
        return len(self) <= _QUICK_ROWS

    def of(self, values: NDArray[Value]) -> NDArray[Value]:
        """The values of the rows in scope, from one value for each row of the table."""
        return values if self.rows is None else values[self.rows]

    def in_table(self, positions: Rows) -> Rows:
        """The table's rows at these positions of the scope."""
        return positions if self.rows is None else self.rows[positions]

    def only(self, rows: Rows | None) -> "Scope":
        """The same scope with other rows of the table, or with all of them."""
        return Scope(self.model, self.table, self.recipe, self.sources, rows, self.phrase_finders)


@dataclass(frozen=True)
class Similarities:
    """One channel's similarity between a query and each row in scope.

    `applicable` has the rows that the channel can compare with the query, and `values` is 0 for the others.
    `found` has the rows that can be targets on this channel's evidence alone, which is usually all of those.
    Later, a found row is `eligible` if the query and the filters allow it.
    """

    values: Vectors
    applicable: Mask
    found: Mask

    def at(self, rows: Rows) -> "Similarities":
        return Similarities(self.values[rows], self.applicable[rows], self.found[rows])

    @classmethod
    def where(cls, applicable: Mask, values: Vectors) -> "Similarities":
        return cls(values * applicable, applicable, applicable)

    @classmethod
    def of(cls, values: Vectors) -> "Similarities":
        """From one value for each row, with NaN for a row that cannot be compared."""
        applicable = ~np.isnan(values)
        return cls(np.where(applicable, values, 0).astype(np.float32, copy=False), applicable, applicable)
