"""Decides whether two aligned videos show the same footage, and where it starts and ends.

What decides is the motion. Two talks in one room have the same picture, but they do not move alike for long.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from crosscut.base.vectors import chunks
from crosscut.domain.reuse import FINGERPRINT_RATE, Match
from crosscut.index.reuse.alignment import Alignment, detail_of, fitted, mean_product, motion_of, normalised
from crosscut.index.reuse.differences import show_something_else, unexplained
from crosscut.index.reuse.resampling import Array

SHORTEST = 2 * FINGERPRINT_RATE  # fingerprints; a shorter match is not reported
_SEED_REACH = 4  # fingerprints on each side of a proposed point, on which the first fit is made
_STRIDE = 24  # fingerprints that are compared at a time, at one offset
_JUDGED_TOGETHER = 96
_GIVE_UP = 2.5  # a match is followed until its sum of gains has fallen this far below its best
_NOISE, _CLEAR_MOTION = 0.014, 0.05  # the squares of softened changes that grain or encoding can cause, and cannot
_BLANK_RANGE = 4  # levels
_BY_CHANCE = 0.45  # the correlation that unrelated motion, or an unrelated picture, may reach after a fit
_LEAST_SCORE, _LEAST_PICTURE, _LEAST_EVIDENCE = 0.72, 0.6, 4.0
_ONE_SHOT = 60 * FINGERPRINT_RATE  # fingerprints; two places of a video that are closer may lie in one shot
_BROAD_MOTION = 0.3  # the share of the picture that must move for its motion to count in full
_TRANSITION = FINGERPRINT_RATE  # fingerprints that a cut or a fade may take
_NEIGHBOURHOOD = 3 * FINGERPRINT_RATE  # fingerprints of shared footage with which a quiet edge is compared


@dataclass(frozen=True)
class Verified:
    """Of two matches for the same footage, the one with more `support` is kept."""

    match: Match
    support: float


@dataclass(frozen=True)
class _Leg:
    """A part of a match, from the fingerprint `first` to `last`."""

    first: int
    last: int
    alignment: Alignment


class _Steps:
    """Compares each step from one fingerprint to the next, from `first` to `last`. Each array has one value a step."""

    def __init__(self, alignment: Alignment, first: int, last: int) -> None:
        own, (other,) = alignment.pictures(first, last + 1)
        self._motions = motion_of(own), motion_of(other)
        strength = np.maximum(*(mean_product(motion, motion) for motion in self._motions))
        # This is 0 for a still, and 1 if either video clearly moves.
        self.movement = np.clip((strength - _NOISE) / (_CLEAR_MOTION - _NOISE), 0, 1)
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
    legs = _extent(alignment, seed, _STRIDE) if alignment else []
    if not alignment or _length(legs) < SHORTEST / 2:
        return None
    alignment = fitted(alignment, legs[0].first, legs[-1].last + 1, is_rough=False)
    legs = _extent(alignment, seed, len(alignment.own)) if alignment else []
    if not (found := _judged(legs, video)):
        return None
    trimmed = _without_lookalike(_without_lookalike(legs, video, 1), video, -1)
    return found if trimmed == legs else _judged(trimmed, video)


def _length(legs: list[_Leg]) -> int:
    return legs[-1].last - legs[0].first if legs else 0


def _extent(alignment: Alignment, seed: int, reach: int) -> list[_Leg]:
    """Returns the stretch within `reach` of `seed` that has the greatest sum of gains, as legs in order of time."""
    # Two places of one video must not overlap.
    longest = abs(round(alignment.offset)) if alignment.own is alignment.other else 2 * reach
    before = _followed(alignment, seed, -1, min(reach, longest))[::-1]
    return before + _followed(alignment, seed, 1, min(reach, longest - _length(before)))


def _followed(alignment: Alignment, seed: int, direction: int, reach: int) -> list[_Leg]:
    """Follows a match from `seed`, as BLAST extends a hit, and returns its legs in that direction."""
    legs, kept = list[_Leg](), 0
    edge, at, total, best = seed, seed, 0.0, 0.0
    while total >= best - _GIVE_UP:
        there, gone = at + round(alignment.offset), abs(at - seed)
        room = min(at, there) if direction < 0 else min(len(alignment.own) - at, len(alignment.other) - there) - 1
        # Most proposals are wrong and end soon, so the strides start short.
        if (count := min(room, reach - gone, gone + SHORTEST, _STRIDE)) <= 0:
            break
        first, last = sorted((at, at + direction * count))
        if best > _GIVE_UP:  # Any earlier, the choice of offset would favour a match by chance.
            alignment = _retimed(alignment, first, last)
        legs.append(_Leg(first, last, alignment))
        for gain in _Steps(alignment, first, last).gains()[::direction].tolist():
            at, total = at + direction, total + gain
            if total > best:
                edge, best, kept = at, total, len(legs)
            elif total < best - _GIVE_UP:
                break
    if not kept:
        return []
    outer = legs[kept - 1]
    return [*legs[: kept - 1], replace(outer, first=edge) if direction < 0 else replace(outer, last=edge)]


def _retimed(alignment: Alignment, first: int, last: int) -> Alignment:
    """Changes the offset if the motion then clearly agrees better, since one copy may run a little faster."""
    steps = (0, -0.35, 0.35, -0.7, 0.7, -1.1, 1.1)
    own, others = alignment.pictures(first, last + 1, steps=steps)
    agreements = _correlation(motion_of(own), motion_of(others)).mean(axis=1)
    best = int(agreements.argmax())
    is_better = agreements[best] > max(agreements[0] + 0.02, _BY_CHANCE)
    return replace(alignment, offset=alignment.offset + steps[best]) if is_better else alignment


def _pieces(legs: list[_Leg]) -> Iterator[_Leg]:
    """Joins the legs that have one alignment, so that a pattern in both counts once, and cuts long ones up."""
    for _, group in groupby(legs, lambda leg: leg.alignment.offset):
        same = list(group)
        for part in chunks(_length(same), _JUDGED_TOGETHER):
            yield _Leg(same[0].first + part.start, same[0].first + part.stop, same[0].alignment)


def _between(legs: list[_Leg], one_end: int, other_end: int) -> list[_Leg]:
    first, last = sorted((one_end, other_end))
    inside = (replace(leg, first=max(leg.first, first), last=min(leg.last, last)) for leg in legs)
    return [leg for leg in inside if leg.first < leg.last]


def _without_lookalike(legs: list[_Leg], video: int, direction: int) -> list[_Leg]:
    """Trims the start of a match, or with a `direction` of -1 its end, if that only looks like the other video.

    Slides from one template look alike and even move alike. So a quiet stretch at the edge, which would not be a match
    by itself, belongs to the match only as far as its pictures show the same things.
    """
    edge, far_edge = (legs[0].first, legs[-1].last)[::direction]
    if not (quiet := _quiet_steps(legs, direction)):
        return legs
    inner = edge + direction * len(quiet)
    doubtful = _between(legs, edge, inner)
    if sum(quiet) < 2 or _judged(doubtful, video):
        return legs
    shared = _between(legs, inner, inner + direction * _NEIGHBOURHOOD)
    differ = show_something_else(_unexplained(doubtful), _unexplained(shared))[::direction] & quiet
    if not len(lasting := np.flatnonzero(differ[1:] & differ[:-1])):
        return legs
    dropped = int(lasting[-1]) + 3  # the last two steps that differ go too, and so does the one that leaves them
    return _between(legs, edge + direction * dropped, far_edge)


def _quiet_steps(legs: list[_Leg], direction: int) -> list[bool]:
    """Walks in from one edge until much of the picture moves, and tells for each step whether little of it does.

    It walks past a cut or a fade at the very edge. The list is empty if the match is quiet throughout.
    """
    quiet: list[bool] = []
    for piece in list(_pieces(legs))[::direction]:
        for area in _Steps(piece.alignment, piece.first, piece.last).moving_area()[::direction].tolist():
            if area >= _BROAD_MOTION and len(quiet) >= _TRANSITION:
                return quiet
            quiet.append(area < _BROAD_MOTION)
    return []


def _unexplained(legs: list[_Leg]) -> Array:
    """Compares the pictures with which each step starts."""
    pictures = (piece.alignment.pictures(piece.first, piece.last) for piece in _pieces(legs))
    return np.concatenate([unexplained(own, other) for own, (other,) in pictures])


def _judged(legs: list[_Leg], video: int) -> Verified | None:
    if _length(legs) < SHORTEST:
        return None
    parts, motions = [], 0.0
    for piece in _pieces(legs):
        steps = _Steps(piece.alignment, piece.first, piece.last)
        parts.append(np.stack([steps.movement, steps.motion_agreement, steps.picture_agreement, steps.moving_area()]))
        motions += steps.independent_motions()
    movement, agreement, picture, area = np.hstack(parts)
    score = float(movement @ agreement / max(movement.sum(), 1))
    # Videos that were made from one template, or with one program, share small movements such as a menu that opens.
    # So motion in a small part of the picture counts for less, unless it agrees almost exactly.
    breadth = np.sqrt(np.clip(np.median(area) / _BROAD_MOTION, 0.15, 1))
    exactness = np.clip((min(score, np.median(picture)) - 0.91) / 0.06, 0, 1)
    evidence = motions * max(breadth, exactness)
    if score < _LEAST_SCORE or np.median(picture) < _LEAST_PICTURE or evidence < _LEAST_EVIDENCE:
        return None
    first, last, alignment = legs[0].first, legs[-1].last, legs[0].alignment
    if alignment.own is alignment.other and _may_be_one_shot(alignment, first, last, score):
        return None
    match = Match(video, first, last, first + alignment.offset, last + legs[-1].alignment.offset, score)
    return Verified(match, float(movement @ (agreement - 0.6)))


def _may_be_one_shot(alignment: Alignment, first: int, last: int, score: float) -> bool:
    """Tells whether a video only seems to repeat itself, because an action is done twice or the camera pans steadily.

    An action that is done twice agrees less than a copy does. A pan agrees with itself at a shift, and has no cut.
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
