"""Marks flashes and dropouts, so that the frames on either side of one are compared with each other."""

from collections.abc import Sequence

from crosscut.media.transitions.samples import Sample, colour_distance

_MAX_SECONDS = 0.45
_MIN_JUMP = 20.0  # in the mean luma
_MIN_DISTANCE = 6.0  # of `colour_distance`, below which a frame is no disturbance
_MAX_RETURN = 0.35  # the distance across a glitch, as a share of the distance into it


class FlashFilter:
    """Sets `is_disturbed` on the samples that pass through it, which it holds back for half a second."""

    def __init__(self) -> None:
        self._before: Sample | None = None  # the last undisturbed sample that was released
        self._waiting: list[Sample] = []

    def add(self, sample: Sample) -> list[Sample]:
        self._waiting.append(sample)
        released = []
        while self._waiting and sample.start - self._waiting[0].start > _MAX_SECONDS:
            released += self._release()
        return released

    def finish(self) -> list[Sample]:
        released = []
        while self._waiting:
            released += self._release()
        return released

    def _release(self) -> list[Sample]:
        """Release the oldest sample, or a whole disturbance and the sample after it."""
        count = _disturbance_length(self._before, self._waiting) if self._before else 0
        released, self._waiting = self._waiting[: count + 1], self._waiting[count + 1 :]
        for sample in released[:-1]:
            sample.is_disturbed = True
        self._before = released[-1]
        return released


def _disturbance_length(before: Sample, following: Sequence[Sample]) -> int:
    """Return how many of the following samples are a disturbance, which is usually none."""
    first = following[0]
    distance = colour_distance(before, first)
    if before.is_blank or not (first.is_blank or distance >= _MIN_DISTANCE):
        return 0
    found = 0
    for count, after in enumerate(following[1:], 1):
        run = following[:count]
        if after.start - first.start > _MAX_SECONDS:
            break
        if after.is_blank:
            continue
        if all(sample.is_blank for sample in run) or _is_flash(before, run, after):
            found = count  # a longer run takes in the flash's afterglow
        elif not found and colour_distance(before, after) < _MAX_RETURN * distance:
            return count
    return found


def _is_flash(before: Sample, run: Sequence[Sample], after: Sample) -> bool:
    """A flash comes at once, and all its frames are brighter than those on both sides, even across a cut."""
    levels = [sample.brightness for sample in run]
    rise, fall = max(levels) - before.brightness, max(levels) - after.brightness
    is_sudden = levels[0] - before.brightness >= rise / 3
    has_ended = levels[-1] - after.brightness >= fall / 8
    return min(rise, fall) >= max(_MIN_JUMP, max(rise, fall) / 4) and is_sudden and has_ended
