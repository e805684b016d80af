"""Tells a cut from movement, by how a frame's change compares with the changes around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

import numpy as np

from crosscut.media.transitions.samples import (
    Mask,
    Sample,
    correlation,
    edges_between_bars,
    edges_of,
    picture_area,
    picture_change,
)

_THRESHOLD = 0.35  # of `picture_change`
_MOTION_FACTOR = 2.3  # the threshold rises by this times the nearby motion, so that a pan is not a run of cuts
_MOTION_SECONDS = 0.2  # a change after a frame that was held longer than this counts as proportionally less motion
_MOTION_ACROSS_FLASH = 1.4
_SAME_PICTURE = 0.65  # edges that correlate this well are those of one picture
_MAX_COLOUR_CHANGE = 8  # levels of chroma
_MAX_SHIFTED_RESIDUE = 0.45  # the share of the difference that may be left once a shift is undone
_MIN_SHIFTED_CORRELATION = 0.35
_VISIBLE_CHANGE = 12  # levels of luma


@dataclass(frozen=True)
class Step:
    """The passage from one undisturbed sample to the next."""

    before: Sample
    after: Sample

    @cached_property
    def change(self) -> float:
        return picture_change(self.before, self.after)

    @property
    def motion(self) -> float:
        """`change`, reduced if the earlier frame was held, since a slide show is not motion."""
        return self.change * _MOTION_SECONDS / max(self.after.start - self.before.start, _MOTION_SECONDS)

    @cached_property
    def changed_pixels(self) -> Mask:
        changed: Mask = np.abs(self.after.luma - self.before.luma) > _VISIBLE_CHANGE
        return changed


def is_cut(earlier: Sequence[Step], step: Step, later: Sequence[Step]) -> bool:
    # Medians are used so that one cut does not hide the next. The busier side counts more, since a pan may just begin.
    calmer, busier = sorted(median_low([one.motion for one in side] or [0.0]) for side in (earlier, later))
    motion = 0.75 * busier + 0.25 * calmer
    if step.after.start > step.before.end:  # things went on moving during a flash
        motion *= _MOTION_ACROSS_FLASH
    if step.change <= _THRESHOLD + _MOTION_FACTOR * motion:
        return False
    return not (_is_relit(step) or is_shifted(step))


def _is_relit(step: Step) -> bool:
    """Another light leaves the edges where they were. If the colours change much, their edges must stay too."""
    before, after = step.before.coarse[1:], step.after.coarse[1:]
    is_recoloured = np.abs(after - before).mean() > _MAX_COLOUR_CHANGE
    if is_recoloured and correlation(np.diff(before), np.diff(after)) < _SAME_PICTURE:
        return False
    return correlation(*edges_between_bars(step.before, step.after)) >= _SAME_PICTURE


def is_shifted(step: Step) -> bool:
    """Return whether the picture only moved, as when a camera is jolted or a page is scrolled."""
    area = picture_area([step.before.luma, step.after.luma])
    before, after = step.before.luma[area], step.after.luma[area]
    height, width = before.shape
    # Phase correlation. Shifts of more than a third leave too little to compare.
    spectrum = np.fft.rfft2(after) * np.fft.rfft2(before).conj()
    peaks = np.fft.irfft2(spectrum / (np.abs(spectrum) + 1), before.shape)
    peaks[0, 0] = peaks[height // 3 : -(height // 3)] = peaks[:, width // 3 : -(width // 3)] = -1
    shift = np.unravel_index(peaks.argmax(), peaks.shape)
    down, right = (int((by + size // 2) % size - size // 2) for by, size in zip(shift, before.shape, strict=True))
    overlap = slice(max(down, 0), height + min(down, 0)), slice(max(right, 0), width + min(right, 0))
    old, new = step.before.planes[:, *area], step.after.planes[:, *area][:, *overlap]
    moved = np.roll(old, (down, right), (1, 2))[:, *overlap]
    # A toolbar stays where it is while the page under it scrolls, so only what changed is counted.
    unshifted = np.abs(new - old[:, *overlap]).sum(axis=0)
    changed = unshifted > unshifted.mean() / 2
    if np.abs(new - moved)[:, changed].sum() >= _MAX_SHIFTED_RESIDUE * unshifted[changed].sum():
        return False
    # Large areas of two unrelated pictures can be brought to overlap, but their edges cannot.
    inside = changed[:-1, :-1]
    return correlation(edges_of(moved[0])[:, inside], edges_of(new[0])[:, inside]) >= _MIN_SHIFTED_CORRELATION
