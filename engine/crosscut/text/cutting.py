"""Cuts a video into segments: at sentence ends or pauses where it has speech, and elsewhere at shot changes.

The video is first divided into regions of speech and of silence, and each region is then cut on its own. Speech is
cut twice. The second pass is offset, so its segments overlap those of the first.

All arithmetic is in whole milliseconds, so that the limits on a segment's length hold exactly.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from crosscut.domain.intervals import Interval
from crosscut.domain.settings import LONGEST_SEGMENT, SHORTEST_SEGMENT, Cutting
from crosscut.domain.transcripts import Word
from crosscut.text.sentences import sentence_ends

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
    ends_sentence: bool = False


def cut(duration: float, words: Sequence[Word], shot_changes: Iterable[float], cutting: Cutting) -> list[Interval]:
    """Return the segments of both passes, sorted, in seconds. Those of the first pass cover the video without gaps."""
    end = _ms(duration)
    spoken, gaps = _spoken_and_gaps(words, end)
    shots = sorted(map(_ms, shot_changes))
    cut_speech = _cut_at_sentences if cutting.cut_at == "sentence" else _cut_at_pauses
    segments: set[_Range] = set()
    for (start, stop), speech_start in _regions(end, spoken):
        if speech_start is None:
            segments.update(_cut_silence(start, stop, shots, _ms(cutting.seconds)))
        else:
            segments.update(cut_speech(start, stop, speech_start, _between(gaps, start + 1, stop - 1), cutting))
    return [(start / 1000, stop / 1000) for start, stop in sorted(segments)]


def _ms(seconds: float) -> int:
    return round(seconds * 1000)


def _between(gaps: Sequence[_Gap], earliest: int, latest: int) -> Sequence[_Gap]:
    time = attrgetter("at")
    return gaps[bisect_left(gaps, earliest, key=time) : bisect_right(gaps, latest, key=time)]


def _spoken_and_gaps(words: Sequence[Word], end: int) -> tuple[list[_Range], list[_Gap]]:
    """Return when words are spoken, and the gaps between them.

    Words that overlap, as when two people speak at once, are merged. Words that only touch have a gap of no width.
    """
    timed = (
        (max(0, _ms(word.start)), min(end, _ms(word.end)), is_last)
        for word, is_last in zip(words, sentence_ends(words), strict=True)
        if _ms(word.start) < end
    )
    spoken: list[_Range] = []
    gaps: list[_Gap] = []
    sentence_ended = False
    for start, stop, is_last in sorted(timed):
        if spoken and start < spoken[-1][1]:
            if stop > spoken[-1][1]:
                spoken[-1], sentence_ended = (spoken[-1][0], stop), is_last
            continue
        if spoken:
            silent_since = spoken[-1][1]
            gaps.append(_Gap((silent_since + start) // 2, start - silent_since, start, sentence_ended))
        spoken.append((start, stop))
        sentence_ended = is_last
    return spoken, gaps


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


def _cut_at_pauses(start: int, stop: int, speech_start: int, gaps: Sequence[_Gap], cutting: Cutting) -> list[_Range]:
    """Cut by the paper's rule: at the first pause after enough speech, and once more from the region's first pause."""

    def first_pause(among: Sequence[_Gap]) -> _Gap | None:
        return next((gap for gap in among if gap.width >= _ms(cutting.pause)), None)

    def choose(late_enough: Sequence[_Gap], _due: int) -> _Gap | None:
        return first_pause(late_enough)

    segments = _one_pass(start, stop, speech_start, gaps, cutting, choose)
    if (offset := first_pause(gaps)) and stop - offset.at >= _MIN_LENGTH:
        segments += _one_pass(offset.at, stop, offset.speech_resumes, gaps, cutting, choose)
    return segments


def _cut_at_sentences(start: int, stop: int, speech_start: int, gaps: Sequence[_Gap], cutting: Cutting) -> list[_Range]:
    """Cut at the end of a sentence after enough speech, and once more near the middle of each of those segments."""
    length, pause = _ms(cutting.seconds), _ms(cutting.pause)
    is_punctuated = any(gap.ends_sentence for gap in gaps)

    def choose(late_enough: Sequence[_Gap], due: int) -> _Gap | None:
        soon = _between(late_enough, due, due + length // 2)
        ends = _clearest_sentence_ends(soon, pause)
        ends = ends or [gap for gap in _between(late_enough, due, due + length) if gap.ends_sentence]
        if ends:
            return ends[0]
        # Without punctuation, the longest pause is the likeliest end of a sentence.
        widest = max(soon or late_enough[:1], key=attrgetter("width"), default=None)
        if widest and stop <= due + length and (is_punctuated or widest.width < pause):
            return None  # the region ends soon, and that is a better end
        return widest

    first_pass = _one_pass(start, stop, speech_start, gaps, cutting, choose)
    # Each cut of the second pass is placed by the first, since two independent passes soon fall into step.
    edges: list[int] = []
    for segment in first_pass:
        middle = _middle_cut(segment, gaps, pause)
        if middle is None or stop - middle < max(_MIN_LENGTH, length // 2):
            continue
        if not edges or middle - edges[-1] >= _MIN_LENGTH:
            edges.append(middle)
    return first_pass + [(a, b) for a, b in pairwise([*edges, stop]) if b - a <= _MAX_LENGTH]


def _clearest_sentence_ends(gaps: Sequence[_Gap], pause: int) -> list[_Gap]:
    """Return the sentence ends that are pauses, or else those with any gap at all, or else all of them.

    Subtitles often have no pauses, but the edge of a cue always leaves a small gap. Its time is exact, whereas the
    times of the words inside a cue are estimates.
    """
    for least_width in (pause, 1, 0):
        if ends := [gap for gap in gaps if gap.ends_sentence and gap.width >= least_width]:
            return ends
    return []


def _middle_cut(segment: _Range, gaps: Sequence[_Gap], pause: int) -> int | None:
    """Return where the second pass cuts a segment of the first, or None if that would only split a sentence."""
    start, stop = segment
    quarter = (stop - start) // 4
    central = _between(gaps, start + quarter, stop - quarter)
    choices = _clearest_sentence_ends(central, pause)
    choices = choices or _clearest_sentence_ends(_between(gaps, start + quarter // 2, stop - quarter // 2), pause)
    if not choices and not any(gap.ends_sentence for gap in _between(gaps, start, stop)):
        widest = max((gap.width for gap in central), default=0)
        choices = [gap for gap in central if gap.width == widest]
    return min((gap.at for gap in choices), key=lambda at: abs(at - (start + stop) // 2), default=None)


def _one_pass(
    start: int,
    stop: int,
    speech_start: int,
    gaps: Sequence[_Gap],
    cutting: Cutting,
    choose: Callable[[Sequence[_Gap], int], _Gap | None],
) -> list[_Range]:
    """Cut a region into segments that touch.

    A cut is due after `cutting.seconds` of speech. `choose` is given the gaps from then on, and that time. If it takes
    none and the rest is too long for one segment, the cut is at the widest gap, or failing that at the limit.
    """
    segments: list[_Range] = []
    while True:
        # No cut may leave a segment under the minimum length on either side of it.
        latest = min(start + _MAX_LENGTH, stop - _MIN_LENGTH)
        allowed = _between(gaps, start + _MIN_LENGTH, latest)
        due = speech_start + _ms(cutting.seconds)
        gap = choose(_between(allowed, due, latest), due)
        if gap is None:
            if stop - start <= _MAX_LENGTH:
                return [*segments, (start, stop)]
            if cutting.cut_at == "sentence" and (ends := [gap for gap in allowed if gap.ends_sentence]):
                gap = ends[-1]
            else:
                widest = max(allowed, key=lambda gap: (gap.width, -abs(gap.at - due)), default=None)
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
