"""From what a subtitle file shows to what was said. The subtitle formats share this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.transcripts.markup import WORD_TIME, plain
from crosscut.speech.transcripts.sounds import speech
from crosscut.speech.transcripts.speakers import without_labels
from crosscut.speech.transcripts.times import span
from crosscut.speech.transcripts.words import spread, timed_cue

_BLINK = 0.025  # YouTube scrolls with a caption of 10 ms
_ADJOINING = 0.1


@dataclass(frozen=True, slots=True)
class Caption:
    """Lines on the screen, with their markup."""

    start: float
    end: float
    lines: Sequence[str]


def to_cues(captions: Sequence[Caption], line_numbers: Sequence[int]) -> tuple[Cue, ...]:
    """`line_numbers` says where each cue of the file is. The libraries skip what they cannot read."""
    if len(captions) != len(line_numbers):
        raise TranscriptError(f"the file has {len(line_numbers)} cues, but {len(captions)} were read")
    shown = [
        Caption(*span(caption.start, caption.end, f"line {number}"), list(filter(plain, caption.lines)))
        for caption, number in zip(captions, line_numbers, strict=True)
    ]
    if _is_rolling(shown):
        shown = list(_unrolled(shown))
    said = without_labels([[plain(line) for line in caption.lines] for caption in shown])
    return tuple(
        timed_cue(caption.start, caption.end, speech(lines), _timed_words(caption))
        for caption, lines in zip(shown, said, strict=True)
    )


def _is_rolling(captions: Sequence[Caption]) -> bool:
    """Repeated lines alone prove nothing: songs have them. Converting to SRT keeps only the blinks."""
    signs = sum(
        caption.end - caption.start < _BLINK or bool(WORD_TIME.search(before.lines[-1]))
        for before, caption in pairwise(captions)
        if _carries_over(before, caption)
    )
    return signs > len(captions) / 10


def _carries_over(before: Caption, caption: Caption) -> bool:
    return (
        bool(before.lines and caption.lines)
        and not WORD_TIME.search(caption.lines[0])
        and plain(caption.lines[0]) == plain(before.lines[-1])
        and (len(caption.lines) > 1 or caption.start - before.end < _ADJOINING)
    )


def _unrolled(captions: Iterable[Caption]) -> Iterator[Caption]:
    for before, caption in pairwise([Caption(0, 0, ()), *captions]):
        lines = caption.lines[1:] if _carries_over(before, caption) else caption.lines
        if lines:
            yield replace(caption, lines=lines)


def _timed_words(caption: Caption) -> Iterator[Word]:
    text = " ".join(caption.lines)
    marks = list(WORD_TIME.finditer(text))
    if not marks:
        return
    times = [int(mark[1] or 0) * 3600 + int(mark[2]) * 60 + float(mark[3].replace(",", ".")) for mark in marks]
    pieces = WORD_TIME.split(text)[:: WORD_TIME.groups + 1]
    for piece, (start, end) in zip(pieces, pairwise([caption.start, *times, caption.end]), strict=True):
        yield from spread(plain(piece).split(), start, end)
