"""Some of an array's positions, numbered again from 0."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Mask, Rows

Values = TypeVar("Values", bound=NDArray[Any])


class Subset:
    """The positions at which `mask` is true. If that is all of them, as it usually is, nothing is copied."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self._is_whole = bool(mask.all())

    @cached_property
    def positions(self) -> Rows:
        return np.flatnonzero(self.mask)

    @cached_property
    def _kept_before(self) -> Rows:
        return np.concatenate([[0], np.cumsum(self.mask)])

    def of(self, values: Values) -> Values:
        """The subset's values, from one value for each original position."""
        return values if self._is_whole else values.compress(self.mask, axis=0)  # type: ignore[return-value]

    def original(self, numbers: Rows) -> Rows:
        """The original positions of these members."""
        return numbers if self._is_whole else self.positions[numbers]

    def renumbered(self, positions: Rows) -> Rows:
        """The numbers within the subset of these original positions. The end of a range is converted too."""
        return positions if self._is_whole else self._kept_before[positions]
