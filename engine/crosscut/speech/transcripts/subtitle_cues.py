"""Turns the subtitles that a file shows into cues of what was said. All the subtitle formats use this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.transcripts.markup import VERBATIM, WORD_TIME, join_text, plain_text
from crosscut.speech.transcripts.sounds import speech
from crosscut.speech.transcripts.speakers import without_labels
from crosscut.speech.transcripts.times import checked_times
from crosscut.speech.transcripts.word_times import spread_words, timed_cue

_MAX_SCROLL_SECONDS = 0.025  # YouTube scrolls its lines up by showing a subtitle for 10 ms
_MAX_REPEAT_GAP = 0.1  # seconds; a single line that comes back after a longer gap was said again


@dataclass(frozen=True, slots=True)
class Subtitle:
    """The lines that are on the screen from `start` to `end`, with their markup. `line_number` is for messages."""

    start: float
    end: float
    lines: tuple[str, ...]
    line_number: int = field(compare=False)

    def replace_text(self, old: str, new: str) -> "Subtitle":
        """Return a copy with `new` in place of `old`. A newline in `new` starts another line."""
        return replace(self, lines=tuple("\n".join(self.lines).replace(old, new).split("\n")))


def to_cues(subtitles: Sequence[Subtitle], counted: str = "line") -> tuple[Cue, ...]:
    """Return the cues, without markup, speakers' labels, descriptions of sound or the repeats of roll-up subtitles.

    `counted` is what a message calls the thing that `line_number` counts.
    """
    shown = [_checked(subtitle, counted) for subtitle in subtitles]
    if _is_roll_up(shown):
        shown = list(_without_repeated_lines(shown))
    said = without_labels([[plain_text(line) for line in subtitle.lines] for subtitle in shown])
    return tuple(
        timed_cue(subtitle.start, subtitle.end, _verbatim(subtitle) or speech(lines), _timed_words(subtitle))
        for subtitle, lines in zip(shown, said, strict=True)
    )


def _verbatim(subtitle: Subtitle) -> str:
    """Returns the whole text of a subtitle that is marked as having only speech, and otherwise nothing."""
    if subtitle.lines and all(line.startswith(VERBATIM) for line in subtitle.lines):
        return join_text(map(plain_text, subtitle.lines))
    return ""


def _checked(subtitle: Subtitle, counted: str) -> Subtitle:
    """Return the subtitle with valid times, and without the lines that show nothing."""
    start, end = checked_times(subtitle.start, subtitle.end, f"{counted} {subtitle.line_number}")
    return Subtitle(start, end, tuple(line for line in subtitle.lines if plain_text(line)), subtitle.line_number)


def _is_roll_up(subtitles: Sequence[Subtitle]) -> bool:
    """Return whether the lines scroll up the screen, so that each is shown again in the next subtitle.

    Repeated lines alone do not prove it, since songs have them. A repeat counts only if it is very brief or follows a
    line with word times. A YouTube file that was converted to SRT keeps only the first of these two signs.
    """
    signs = sum(
        subtitle.end - subtitle.start < _MAX_SCROLL_SECONDS or bool(WORD_TIME.search(previous.lines[-1]))
        for previous, subtitle in pairwise(subtitles)
        if _repeats_last_line(previous, subtitle)
    )
    return signs > len(subtitles) / 10


def _repeats_last_line(previous: Subtitle, subtitle: Subtitle) -> bool:
    return (
        bool(previous.lines and subtitle.lines)
        and not WORD_TIME.search(subtitle.lines[0])
        and plain_text(subtitle.lines[0]) == plain_text(previous.lines[-1])
        and (len(subtitle.lines) > 1 or subtitle.start - previous.end < _MAX_REPEAT_GAP)
    )


def _without_repeated_lines(subtitles: Sequence[Subtitle]) -> Iterator[Subtitle]:
    previous = None
    for subtitle in subtitles:
        lines = subtitle.lines[1:] if previous and _repeats_last_line(previous, subtitle) else subtitle.lines
        if lines:
            yield replace(subtitle, lines=lines)
        previous = subtitle


def _timed_words(subtitle: Subtitle) -> Iterator[Word]:
    """Yield the words with the times that inline tags such as <00:00:01.500> give them, if there are any."""
    text = " ".join(subtitle.lines)
    tags = list(WORD_TIME.finditer(text))
    if not tags:
        return
    times = [int(tag[1] or 0) * 3600 + int(tag[2]) * 60 + float(tag[3].replace(",", ".")) for tag in tags]
    between_tags = WORD_TIME.split(text)[:: WORD_TIME.groups + 1]  # `split` also returns each tag's groups
    for piece, (start, end) in zip(between_tags, pairwise([subtitle.start, *times, subtitle.end]), strict=True):
        yield from spread_words(plain_text(piece).split(), start, end)
