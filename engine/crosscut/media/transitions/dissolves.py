"""Finds dissolves and fades.

Halfway through a dissolve, a frame is the mean of the frames at its two ends. So its colours lie between theirs, and
its edges are weaker than theirs by a known amount. Movement can give the first of these signs, and blur the second,
but seldom both.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.media.transitions.cuts import Step, is_shifted
from crosscut.media.transitions.samples import Levels, Sample, edges_between_bars, energy, picture_change
from crosscut.media.transitions.slides import is_new_slide

MAX_SECONDS = 4.0  # the longest stretch that is examined

_HALF_LENGTHS = (2, 3, 5, 7, 10, 14)  # of the stretches that are examined, in samples
_MIN_EDGE_CHANGE = 0.05  # between a stretch's ends, as a share of the energy of their edges
_MIN_WEAKENING, _MAX_WEAKENING = 0.55, 1.5  # of the middle frame's edges; it is 1 in a dissolve and 0 in a pan
_MIN_DISTANCE = 0.1  # the mean square difference between the ends, below which it is noise
# These three are energies, as shares of the energy of the difference between the ends.
_MAX_RESIDUE = 0.2  # what the mean of the ends leaves unexplained in the middle frame
_STILL_RESIDUE = 0.02  # the same, between pictures in which nothing moves
_MAX_STEP = 0.45  # from one frame to the next; more is a cut
_MIN_CHANGE = 1.5  # of `picture_change`
_MAX_LIKENESS = 0.45  # of the ends' edges; it is 1 for one picture, and 0 for two, or for one that has faded out
_MAX_SURVIVING = 0.75  # of a still picture's edges; if more survive, something was only added to it
_MIN_STILL_SECONDS = 0.25  # shorter blends are left by converting the frame rate


@dataclass(frozen=True, slots=True)
class Dissolve:
    """A time in which frames are blended. It does not change the shot if, say, one more line fades in on a slide."""

    start: float
    end: float
    changes_shot: bool = True
    strength: float = 0.0  # of the evidence for it

    def is_same_as(self, other: "Dissolve") -> bool:
        return any(a.start <= (b.start + b.end) / 2 <= a.end for a, b in ((self, other), (other, self)))


class DissolveFinder:
    def __init__(self) -> None:
        self._recent: deque[Sample] = deque(maxlen=2 * max(_HALF_LENGTHS) + 1)

    def add(self, sample: Sample) -> list[Dissolve]:
        """Return the dissolves in the stretches that end with this sample. One dissolve is found many times."""
        self._recent.append(sample)
        recent, found = list(self._recent), []
        for half in _HALF_LENGTHS:
            stretch = recent[-2 * half - 1 :]
            if len(stretch) <= 2 * half or sample.start - stretch[0].end > MAX_SECONDS:
                break
            if dissolve := _dissolve_in(stretch):
                found.append(dissolve)
        return found


def _are_weakened(first: Levels, middle: Levels, last: Levels) -> bool:
    """Return whether the edges `middle` are as weak as those of an even mix of the other two would be."""
    at_ends = energy(first) + energy(last)
    difference = at_ends - 2 * float(np.vdot(first, last))
    if difference <= _MIN_EDGE_CHANGE * at_ends:
        return False
    return _MIN_WEAKENING <= (at_ends / 2 - energy(middle)) / (difference / 4) <= _MAX_WEAKENING


def _dissolve_in(stretch: Sequence[Sample]) -> Dissolve | None:
    """The cheapest tests come first, since nearly all stretches fail them."""
    first, middle, last = stretch[0], stretch[len(stretch) // 2], stretch[-1]
    if middle.is_disturbed or any(end.is_disturbed and not end.is_blank for end in (first, last)):
        return None
    if not _are_weakened(first.edges, middle.edges, last.edges):
        return None
    distance = energy(last.coarse - first.coarse)
    if distance < _MIN_DISTANCE * first.coarse.size:
        return None
    residue = energy(middle.coarse - (first.coarse + last.coarse) / 2) / distance
    if residue > _MAX_RESIDUE:
        return None
    old, between, new = edges_between_bars(first, middle, last)
    if not _are_weakened(old, between, new):  # the edges of bars follow the picture's brightness, and can mislead
        return None
    first_energy, last_energy, shared = energy(old), energy(new), float(np.vdot(old, new))
    are_unlike = 2 * shared < _MAX_LIKENESS * (first_energy + last_energy) and picture_change(first, last) > _MIN_CHANGE
    if not (are_unlike or residue < _STILL_RESIDUE) or not (extent := _extent(stretch)):
        return None
    if is_shifted(Step(first, middle)) or is_shifted(Step(middle, last)):  # a pan over plain areas gives both signs
        return None
    start, end = extent
    # Slides have much in common, so it is enough that part of the first is gone, unless it has only become dimmer.
    is_replaced = shared < _MAX_SURVIVING * min(first_energy, np.sqrt(first_energy * last_energy))
    is_replaced = is_replaced or is_new_slide((), Step(first, last), ())
    changes_shot = are_unlike or (is_replaced and end - start >= _MIN_STILL_SECONDS)
    return Dissolve(start, end, changes_shot, distance / (residue + _STILL_RESIDUE))


def _extent(stretch: Sequence[Sample]) -> tuple[float, float] | None:
    """Return when the first picture gives way to the last, or None if that is not gradual."""
    moved = np.stack([sample.coarse.ravel() for sample in stretch]) - stretch[0].coarse.ravel()
    distance, middle = energy(moved[-1]), len(stretch) // 2
    shares = moved @ moved[-1] / distance  # of the last picture, in each frame
    if np.square(np.diff(moved, axis=0)).sum(axis=1).max() > _MAX_STEP * distance or not 0.3 < shares[middle] < 0.7:
        return None
    # Movement blurs the two ends, so the length is taken as twice that of the middle half.
    times = np.array([sample.start for sample in stretch])
    early = int(np.flatnonzero(shares[:middle] <= 0.25)[-1])
    late = middle + int(np.flatnonzero(shares[middle:] >= 0.75)[0])
    quarter = float(np.interp(0.25, shares[early : early + 2], times[early : early + 2]))
    three_quarters = float(np.interp(0.75, shares[late - 1 : late + 1], times[late - 1 : late + 1]))
    rest = (three_quarters - quarter) / 2
    return max(quarter - rest, stretch[0].start), min(three_quarters + rest, stretch[-1].start)
