"""Cuts a video into segments: at pauses where it has speech, and at shot changes where it has none.

The video is first divided into regions of speech and of silence, and each region is then cut on its own. Speech is
cut twice. The second pass starts at the region's first pause, so its segments overlap those of the first.

All arithmetic is in whole milliseconds, so that the limits on a segment's length hold exactly.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from crosscut.domain.intervals import Interval
from crosscut.domain.settings import LONGEST_SEGMENT, SHORTEST_SEGMENT, Cutting

_Range = tuple[int, int]  # start and end in milliseconds

_MIN_LENGTH = SHORTEST_SEGMENT * 1000
_MAX_LENGTH = LONGEST_SEGMENT * 1000
_MIN_SILENCE = 10_000  # a gap in speech of this length or more gets segments of its own
_MARGIN = 500  # kept around speech that borders on a silence, so that no syllable is clipped


@dataclass(frozen=True, slots=True)
class _Gap:
    """A gap between two words, where a cut may fall. `at` is its middle."""

    at: int
    width: int
    speech_resumes: int


def cut(duration: float, words: Iterable[Interval], shot_changes: Iterable[float], cutting: Cutting) -> list[Interval]:
    """Return the segments of both passes, sorted, in seconds. Those of the first pass cover the video without gaps."""
    end = _ms(duration)
    spoken = _merge_overlaps((max(0, _ms(a)), min(end, _ms(b))) for a, b in words if _ms(a) < end)
    shots = sorted(map(_ms, shot_changes))
    gaps = [_Gap((a + b) // 2, b - a, b) for (_, a), (b, _) in pairwise(spoken)]
    gap_times = [gap.at for gap in gaps]
    segments: set[_Range] = set()
    for (start, stop), speech_start in _regions(end, spoken):
        if speech_start is None:
            segments.update(_cut_silence(start, stop, shots, _ms(cutting.seconds)))
            continue
        inside = gaps[bisect_right(gap_times, start) : bisect_left(gap_times, stop)]
        segments.update(_cut_speech(start, stop, speech_start, inside, cutting))
        first_pause = next((gap for gap in inside if gap.width >= _ms(cutting.pause)), None)
        if first_pause and stop - first_pause.at >= _MIN_LENGTH:
            segments.update(_cut_speech(first_pause.at, stop, first_pause.speech_resumes, inside, cutting))
    return [(start / 1000, stop / 1000) for start, stop in sorted(segments)]


def _ms(seconds: float) -> int:
    return round(seconds * 1000)


def _merge_overlaps(words: Iterable[_Range]) -> list[_Range]:
    """Merge words that overlap, as when two people speak at once. Words that only touch stay separate."""
    merged: list[_Range] = []
    for start, stop in sorted(words):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        else:
            merged.append((start, stop))
    return merged


def _regions(end: int, spoken: Sequence[_Range]) -> list[tuple[_Range, int | None]]:
    """Divide the video into regions of speech and of silence.

    Each comes with the start of its first word, which is None for silence.
    """
    edges = {0, end}
    for (_, stop), (start, _) in pairwise([(0, 0), *spoken, (end, end)]):
        if start - stop >= _MIN_SILENCE:
            margin = min(_MARGIN, (start - stop - _MIN_SILENCE) // 2)
            # The video's own start and end need no margin, and are edges already.
            if stop:
                edges.add(stop + margin)
            if start < end:
                edges.add(start - margin)
    starts = [start for start, _ in spoken]
    regions: list[tuple[_Range, int | None]] = []
    for start, stop in pairwise(_enforce_min_length(sorted(edges))):
        first = bisect_left(starts, start)
        has_speech = first < len(starts) and starts[first] < stop
        regions.append(((start, stop), starts[first] if has_speech else None))
    return regions


def _enforce_min_length(edges: list[int]) -> list[int]:
    """Move or drop the edges between regions so that no region is shorter than a segment may be.

    A short region of speech takes only the time that it needs from the silence beside it, so one remark does not turn
    a long silence into speech. If the rest of that silence would be too short, the two are merged.
    """
    end = edges[-1]
    kept = [0]
    for edge in edges[1:]:
        if edge - kept[-1] >= _MIN_LENGTH:
            kept.append(edge)
        elif edge < end:
            following = edges[bisect_right(edges, edge)]
            if following - (kept[-1] + _MIN_LENGTH) >= _MIN_LENGTH:
                kept.append(kept[-1] + _MIN_LENGTH)
    # If the last region is too short, extend it backwards, or merge it with the one before.
    if kept[-1] < end:
        if len(kept) > 1 and end - kept[-2] >= 2 * _MIN_LENGTH:
            kept[-1] = end - _MIN_LENGTH
        elif len(kept) > 1:
            kept.pop()
        kept.append(end)
    return kept


def _cut_speech(start: int, stop: int, speech_start: int, gaps: Sequence[_Gap], cutting: Cutting) -> list[_Range]:
    """Cut each segment at the first pause after `cutting.seconds` of speech.

    If there is none before the maximum length, cut at the widest gap between words, or failing that at the limit.
    """
    gap_times = [gap.at for gap in gaps]
    pause = _ms(cutting.pause)
    segments: list[_Range] = []
    while True:
        # No cut may leave a segment under the minimum length on either side of it.
        latest = min(start + _MAX_LENGTH, stop - _MIN_LENGTH)
        allowed = gaps[bisect_left(gap_times, start + _MIN_LENGTH) : bisect_right(gap_times, latest)]
        preferred = speech_start + _ms(cutting.seconds)
        gap = next((gap for gap in allowed if gap.at >= preferred and gap.width >= pause), None)
        if gap is None:
            if stop - start <= _MAX_LENGTH:
                return [*segments, (start, stop)]
            widest = max(allowed, key=lambda gap: (gap.width, -abs(gap.at - preferred)), default=None)
            gap = widest or _Gap(latest, 0, latest)
        segments.append((start, gap.at))
        start, speech_start = gap.at, gap.speech_resumes


def _cut_silence(start: int, stop: int, shots: Sequence[int], length: int) -> list[_Range]:
    """Cut into equal segments of about `length`, moving each cut to the nearest shot change if one is close."""
    segments = []
    while (count := _segment_count(stop - start, length)) > 1:
        even_cut = start + (stop - start) // count
        earliest = max(start + _MIN_LENGTH, even_cut - length // 2)
        latest = min(start + _MAX_LENGTH, even_cut + length // 2, stop - _MIN_LENGTH)
        nearby = shots[bisect_left(shots, earliest) : bisect_right(shots, latest)]
        at = min(nearby, key=lambda shot: abs(shot - even_cut), default=even_cut)
        segments.append((start, at))
        start = at
    return [*segments, (start, stop)]


def _segment_count(total: int, length: int) -> int:
    """Return how many segments of about `length` fill `total`, within the limits on a segment's length."""
    most = total // _MIN_LENGTH
    fewest = math.ceil(total / _MAX_LENGTH)
    return max(min(round(total / length), most), fewest)
