"""What a check of a GPU is given, what it reports, and how it compares and times."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """`scratch` is an empty folder. `small` shrinks the models and the data, so that a CPU can stand in for a GPU."""

    device: str
    scratch: Path
    small: bool = False


@dataclass(frozen=True)
class Speed:
    """Crosscut's rate beside that of a baseline from the same run. `unit` is what is counted each second."""

    ours: float
    theirs: float
    unit: str
    baseline: str

    def __str__(self) -> str:
        rate = f"{self.ours:,.0f}" if self.ours >= 100 else f"{self.ours:.3g}"
        return f"{rate} {self.unit}/s, {self.ours / self.theirs:.1f}x {self.baseline}"


@dataclass(frozen=True)
class Measurement:
    """`error` is how far the device's result is from the reference's, as a share of it. `limit` is what passes."""

    error: float
    limit: float
    speeds: tuple[Speed, ...] = ()

    @property
    def passed(self) -> bool:
        return self.error <= self.limit  # false for NaN


def relative_error(ours: NDArray[Any], reference: NDArray[Any]) -> float:
    """The worst row's error, over the usual distance of a row from the rows' mean.

    A network with random weights gives nearly one vector for every input, so a cosine would pass whatever went wrong.
    """
    spread = np.linalg.norm(reference - reference.mean(axis=0), axis=1).mean()
    return float(np.linalg.norm(ours - reference, axis=1).max() / spread)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result and the median seconds. `work` must bring its result to the host, and so wait for the device."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return result, statistics.median(seconds)
