"""Decides whether two aligned videos show the same footage, and where it starts and ends.

What decides is the motion. Two talks in one room have the same picture, but they do not move alike for long.
"""

from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import chunks
from crosscut.domain.reuse import FINGERPRINT_RATE, Match
from crosscut.index.reuse.alignment import Alignment, detail_of, fitted, mean_product, motion_of, normalised
from crosscut.index.reuse.resampling import Array

SHORTEST = 2 * FINGERPRINT_RATE  # fingerprints; a shorter match is not reported
_SEED_REACH = 4  # fingerprints on each side of a proposed point, on which the first fit is made
_REFIT_REACH = 24
_STRIDE = 96  # fingerprints that are compared at a time
_GIVE_UP = 2.5  # a match is followed until its sum of gains has fallen this far below its best
_CLEAR_MOTION = 0.05  # the square of a softened change that is too large to come from encoding
_BLANK_RANGE = 4  # levels
_BY_CHANCE = 0.45  # the correlation that unrelated motion, or an unrelated picture, may reach after a fit
_LEAST_SCORE, _LEAST_PICTURE, _LEAST_EVIDENCE = 0.72, 0.6, 4.0
_ONE_SHOT = 60 * FINGERPRINT_RATE  # fingerprints; two places of a video that are closer may lie in one shot
_BROAD_MOTION = 0.3  # the share of the picture that must move for its motion to count in full


@dataclass(frozen=True)
class Verified:
    """Of two matches for the same footage, the one with more `support` is kept."""

    match: Match
    support: float


class _Steps:
    """Compares each step from one fingerprint to the next, from `first` to `last`. Each array has one value a step."""

    def __init__(self, alignment: Alignment, first: int, last: int) -> None:
        own, (other,) = alignment.pictures(first, last + 1)
        self._motions = motion_of(own), motion_of(other)
        strength = np.maximum(*(mean_product(motion, motion) for motion in self._motions))
        self.movement = np.minimum(strength / _CLEAR_MOTION, 1)  # 0 for a still, and 1 if either video clearly moves
        self.motion_agreement = _correlation(*self._motions)
        pictures = _correlation(detail_of(own), detail_of(other))
        self.picture_agreement = np.minimum(pictures[1:], pictures[:-1])
        self._is_blank = np.maximum(np.ptp(own[1:], axis=(1, 2)), np.ptp(other[1:], axis=(1, 2))) < _BLANK_RANGE

    def gains(self) -> Array:
        """Returns how much each step speaks for the match, or against it. A still that both show counts a little."""
        moving = self.movement * (self.motion_agreement - _BY_CHANCE)
        shown = np.minimum(self.picture_agreement - _BY_CHANCE, 0) + 0.1 * (self.picture_agreement - 0.7)
        return np.where(self._is_blank, np.float32(-0.02), moving + shown)

    def moving_area(self) -> Array:
        """Returns the share of the picture in which both videos change in the same direction."""
        area: Array = (self._motions[0] * self._motions[1] > _CLEAR_MOTION).mean(axis=(1, 2), dtype=np.float32)
        return area

    def independent_motions(self) -> float:
        """Counts the different patterns of change that both videos have. A fade is one, however long it lasts."""
        weights = np.sqrt(self.movement / self._motions[0][0].size)[:, None]
        own, other = (normalised(motion).reshape(len(motion), -1) * weights for motion in self._motions)
        products = own @ other.T
        return float(np.minimum(np.linalg.eigvalsh(products + products.T), 1).sum())


def _correlation(own: Array, other: Array) -> Array:
    return mean_product(normalised(own), normalised(other))


def verified(proposed: Alignment, seed: int, video: int) -> Verified | None:
    """Returns the match around the fingerprint `seed`, if there is one. `video` is the number of the other video."""
    alignment = fitted(proposed, seed - _SEED_REACH, seed + _SEED_REACH + 1)
    if alignment is None:
        return None
    first, last = _extent(alignment, seed, _REFIT_REACH)
    if last - first < SHORTEST / 2:
        return None
    alignment = fitted(alignment, first, last + 1, is_rough=False)
    if alignment is None:
        return None
    first, last = _extent(alignment, seed, len(alignment.own))
    return _judged(alignment, first, last, video) if last - first >= SHORTEST else None


def _extent(alignment: Alignment, seed: int, reach: int) -> tuple[int, int]:
    """Returns the first and last fingerprint of the stretch, within `reach` of `seed`, with the greatest sum of gains."""
    offset = round(alignment.offset)
    lowest = max(0, -offset, seed - reach)
    highest = min(len(alignment.own) - 1, len(alignment.other) - 1 - offset, seed + reach)
    if not lowest <= seed <= highest:
        return seed, seed
    longest = abs(offset) if alignment.own is alignment.other else highest - lowest  # Two places must not overlap.
    first = _edge(alignment, seed, max(lowest, seed - longest))
    return first, _edge(alignment, seed, min(highest, first + longest))


def _edge(alignment: Alignment, seed: int, limit: int) -> int:
    """Follows a match from `seed` towards `limit`, as BLAST extends a hit, and returns where it ends."""
    direction = 1 if limit > seed else -1
    edge, at, total, best = seed, seed, 0.0, 0.0
    while at != limit:
        # Most proposals are wrong and end soon, so the strides start short.
        count = min(abs(limit - at), abs(at - seed) + SHORTEST, _STRIDE)
        first, last = sorted((at, at + direction * count))
        for gain in _Steps(alignment, first, last).gains()[::direction].tolist():
            at, total = at + direction, total + gain
            if total > best:
                edge, best = at, total
            elif total < best - _GIVE_UP:
                return edge
    return edge


def _judged(alignment: Alignment, first: int, last: int, video: int) -> Verified | None:
    parts, motions = [], 0.0
    for part in chunks(last - first, _STRIDE):
        steps = _Steps(alignment, first + part.start, min(first + part.stop, last))
        parts.append([steps.movement, steps.motion_agreement, steps.picture_agreement, steps.moving_area()])
        motions += steps.independent_motions()
    movement, agreement, picture, area = np.hstack(parts)
    score = float(movement @ agreement / max(movement.sum(), 1))
    # Videos that were made from one template, or with one program, share small movements such as a menu that opens.
    # So motion in a small part of the picture counts for less, unless it agrees almost exactly.
    breadth = np.sqrt(np.clip(np.median(area) / _BROAD_MOTION, 0.15, 1))
    exactness = np.clip((min(score, np.median(picture)) - 0.88) / 0.08, 0, 1)
    evidence = motions * max(breadth, exactness)
    if score < _LEAST_SCORE or np.median(picture) < _LEAST_PICTURE or evidence < _LEAST_EVIDENCE:
        return None
    if alignment.own is alignment.other and _may_be_one_shot(alignment, first, last, score):
        return None
    match = Match(video, first, last, first + alignment.offset, last + alignment.offset, score)
    return Verified(match, float(movement @ (agreement - 0.6)))


def _may_be_one_shot(alignment: Alignment, first: int, last: int, score: float) -> bool:
    """Tells whether a video only seems to repeat itself, because an action is done twice or the camera pans steadily.

    An action that is done twice agrees less well than a copy. A pan agrees with itself only at a shift, and with no cut.
    """
    if abs(alignment.offset) > _ONE_SHOT:
        return False
    if score < 0.85:
        return True
    corners = np.array(alignment.shared_area())
    is_shifted = np.abs(alignment.scale * corners + alignment.shift - corners).max() > 0.4
    start = first + round(alignment.offset)
    changes = np.abs(np.diff(alignment.own.read(start, last + 1), axis=0)).mean(axis=(1, 2))
    between = changes[max(last - first - 2, 0) : first - start + 2]
    return bool(is_shifted and between.max() < 2 * np.median(changes))
