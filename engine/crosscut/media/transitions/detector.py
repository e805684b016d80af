"""Joins the findings of all the tests into shot changes."""

from collections import deque

from crosscut.media.transitions import dissolves
from crosscut.media.transitions.cuts import Step, is_cut
from crosscut.media.transitions.dissolves import Dissolve, DissolveFinder
from crosscut.media.transitions.flashes import FlashFilter
from crosscut.media.transitions.samples import Sample
from crosscut.media.transitions.slides import is_new_slide

_NEIGHBOURS = 3  # steps on each side with which a step is compared
_SAME_TRANSITION = 0.35  # seconds; what lies this close to a dissolve is part of it
_MARGIN = 0.15  # of a dissolve's length, on each side, in which a faint trace of the other picture may be left


class ShotDetector:
    """Takes samples in order, and answers for each of them a few seconds later."""

    def __init__(self) -> None:
        self._flashes, self._dissolve_finder = FlashFilter(), DissolveFinder()
        self._previous: Sample | None = None
        self._earlier: deque[Step] = deque(maxlen=_NEIGHBOURS)
        self._later: deque[Step] = deque()
        self._cuts: deque[float] = deque()
        self._blank_edges: deque[float] = deque(maxlen=32)  # when blank frames recently began or ended
        self._dissolves: list[Dissolve] = []  # the best account of each recent one
        self._last_change = float("-inf")

    def add(self, sample: Sample) -> None:
        for released in self._flashes.add(sample):
            self._examine(released)

    def finish(self) -> None:
        """Call this after the last sample. All of them are then settled."""
        for released in self._flashes.finish():
            self._examine(released)
        while self._later:
            self._judge_step()

    def is_settled(self, sample: Sample) -> bool:
        """Return whether enough has been seen after this sample to answer for it."""
        if not self._later:
            return False
        return sample.end <= min(self._later[0].before.start, self._later[-1].after.start - dissolves.MAX_SECONDS)

    def begins_shot(self, sample: Sample) -> bool:
        """Return whether there is a cut, or the middle of a dissolve, at this sample. Ask once for each, in order.

        A change to or from blank frames is left to the caller, even if it is a fade.
        """
        self._dissolves = [one for one in self._dissolves if one.end + dissolves.MAX_SECONDS > sample.start]
        has_cut = False
        while self._cuts and self._cuts[0] <= sample.start:
            has_cut = self._cuts.popleft() == sample.start
        dissolve = next((one for one in _joined(self._dissolves) if _is_near(one, sample.start)), None)
        if dissolve is None:
            begins = has_cut
        elif any(_is_near(dissolve, time) for time in (self._last_change, *self._blank_edges)):
            begins = False
        else:
            is_due = sample.end > (dissolve.start + dissolve.end) / 2
            begins = has_cut or (is_due and not any(_is_near(dissolve, time) for time in self._cuts))
        if begins:
            self._last_change = sample.start
        return begins

    def is_clean(self, sample: Sample) -> bool:
        """Return whether a settled sample shows one picture, in its usual light."""
        margins = map(_with_margin, self._dissolves)
        return not (sample.is_disturbed or any(start < sample.start and sample.end < end for start, end in margins))

    def _examine(self, sample: Sample) -> None:
        for found in self._dissolve_finder.add(sample):
            rivals = [known for known in self._dissolves if known.is_same_as(found)]
            if all((known.changes_shot, known.strength) < (found.changes_shot, found.strength) for known in rivals):
                self._dissolves = [known for known in self._dissolves if known not in rivals] + [found]
        if sample.is_disturbed:
            return
        if self._previous:
            self._later.append(Step(self._previous, sample))
            if sample.is_blank != self._previous.is_blank:
                self._blank_edges.append(sample.start)
        self._previous = sample
        if len(self._later) > _NEIGHBOURS:
            self._judge_step()

    def _judge_step(self) -> None:
        step = self._later.popleft()
        has_pictures = not (step.before.is_blank or step.after.is_blank)
        if has_pictures and any(test(self._earlier, step, self._later) for test in (is_cut, is_new_slide)):
            self._cuts.append(step.before.end)
        self._earlier.append(step)


def _joined(found: list[Dissolve]) -> list[Dissolve]:
    """Return the dissolves that change the shot. A fade out and the fade in that follows it become one."""
    joined: list[Dissolve] = []
    for one in sorted((one for one in found if one.changes_shot), key=lambda one: one.start):
        if joined and _is_near(joined[-1], one.start):
            joined[-1] = Dissolve(joined[-1].start, max(joined[-1].end, one.end))
        else:
            joined.append(one)
    return joined


def _is_near(dissolve: Dissolve, time: float) -> bool:
    return dissolve.start - _SAME_TRANSITION <= time <= dissolve.end + _SAME_TRANSITION


def _with_margin(dissolve: Dissolve) -> tuple[float, float]:
    margin = _SAME_TRANSITION / 2 + _MARGIN * (dissolve.end - dissolve.start)
    return dissolve.start - margin, dissolve.end + margin
