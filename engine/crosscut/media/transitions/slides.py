"""Finds a change of slide that is too small for a cut, since only the text differs."""

from collections.abc import Sequence

import numpy as np

from crosscut.media.transitions.cuts import Step, is_shifted
from crosscut.media.transitions.samples import Levels, Mask, correlation, edges_of, picture_area

_STILL_SECONDS = 0.35  # for which the text must stand still, before the change and after it
_MAX_MOVING_SHARE = 0.2  # of the frame, which leaves room for a speaker in a corner, a pointer or a ticker
_INK_EDGE = 8  # levels of luma
_PLAIN_EDGE = 2  # levels of luma
_MIN_PLAIN_SHARE = 0.5
_MAX_CORRELATION = 0.6  # between the strokes of the old text and the new
_MAX_IMBALANCE = 0.4
_MIN_PIXELS = 12
_MIN_COLUMNS = 9  # a pointer is narrower
_MIN_REPLACED_SHARE = 0.3  # of the ink
_ENOUGH_PIXELS = 80  # of replaced ink, about two lines
_HEIGHT_ABOVE_SUBTITLES = 0.85  # of a sample, which already lacks the bottom of the frame


def is_new_slide(earlier: Sequence[Step], step: Step, later: Sequence[Step]) -> bool:
    """Return whether much of what was written on a still picture is gone.

    A line that is added leaves the earlier ones, so it makes no new slide.
    """
    changed = _count(step.changed_pixels)
    if changed < _MIN_PIXELS:
        return False
    moving = np.zeros_like(step.changed_pixels)
    for other in (*earlier, *later):
        if abs(other.after.start - step.after.start) <= _STILL_SECONDS:
            moving |= other.changed_pixels
    if _count(moving) > min(_MAX_MOVING_SHARE * moving.size, 4 * changed):
        return False
    still = ~_widened(moving)
    if _count(still) < still.size / 2:
        return False
    still[round(len(still) * _HEIGHT_ABOVE_SUBTITLES) :] = False
    written = _ink(step.before.luma) & still
    replaced = written & step.changed_pixels
    needed = max(_MIN_REPLACED_SHARE * _count(written), _MIN_PIXELS)
    if not moving.any() and _is_even_exchange(step):
        needed = min(needed, _ENOUGH_PIXELS)  # a photograph on the slide has much ink, and none of it changes
    return bool(
        _count(replaced) >= needed
        and _count(np.any(replaced, axis=0)) >= _MIN_COLUMNS
        and _is_on_plain_background(step.before.luma)
        and _is_other_text(step, still)
        and not is_shifted(step)
    )


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _is_even_exchange(step: Step) -> bool:
    """New text darkens about as much as the old text frees. A menu or a dialog that opens goes all one way."""
    changes = (step.after.luma - step.before.luma)[step.changed_pixels]
    return bool(abs(changes.sum()) < _MAX_IMBALANCE * np.abs(changes).sum())


def _is_on_plain_background(luma: Levels) -> bool:
    steepness = np.abs(edges_of(luma[picture_area([luma])])).max(axis=0)
    return bool(np.mean(steepness <= _PLAIN_EDGE) >= _MIN_PLAIN_SHARE)


def _is_other_text(step: Step, still: Mask) -> bool:
    """Text that shakes, or is highlighted, keeps its strokes where they were."""
    where = (_widened(step.changed_pixels) & still)[:-1, :-1]
    before, after = (edges_of(sample.luma)[0][where] for sample in (step.before, step.after))
    return abs(correlation(before, after)) <= _MAX_CORRELATION


def _ink(luma: Levels) -> Mask:
    """Return where there are edges both ways, as in text. The straight lines of a border have only one."""
    ink = np.zeros(luma.shape, np.bool_)
    ink[:-1, :-1] = (np.abs(edges_of(luma)) > _INK_EDGE).all(axis=0)
    return ink


def _widened(mask: Mask) -> Mask:
    """Return the mask, grown by two pixels on every side."""
    grown = mask.copy()
    for _ in range(2):
        grown[1:] |= grown[:-1]
        grown[:-1] |= grown[1:]
        grown[:, 1:] |= grown[:, :-1]
        grown[:, :-1] |= grown[:, 1:]
    return grown
