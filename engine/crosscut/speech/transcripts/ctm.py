"""Reads NIST's time-marked words (.ctm), in which each line is `recording channel start duration word [confidence]`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Cue, Transcript, Word
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.file_names import fold_name
from crosscut.speech.transcripts.times import checked_times, read_seconds
from crosscut.speech.transcripts.word_times import cue_from_words, split_at_pauses

SUFFIX = ".ctm"

_NUMBER = re.compile(r"[-\d.,*]+")
_OPTIONAL = re.compile(r"\((.+)\)")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    text: str

    @property
    def recording(self) -> str:
        return self.text.split(maxsplit=1)[0]


Recordings = Mapping[str, Sequence[Row]]


def parse(text: str) -> Transcript:
    return Transcript("ctm", tuple(cue for rows in rows_by_recording(text).values() for cue in _cues(rows)))


def parse_recording(recordings: Recordings, recording: str) -> Transcript:
    if fold_name(recording) not in recordings:
        names = ", ".join(rows[0].recording for rows in recordings.values())
        raise TranscriptError(f"no recording is named {quoted(recording)}: it holds {quoted(names)}")
    return Transcript("ctm", tuple(_cues(recordings[fold_name(recording)])))


def rows_by_recording(text: str) -> Recordings:
    """Group the lines by their recording's folded name.

    They are checked later, so that a bad line fails only its own recording.
    """
    recordings: dict[str, list[Row]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.strip("\x1a").split()
        if not fields or fields[0].startswith((";;", "#")):
            continue
        if recordings or not _is_title(fields):
            recordings.setdefault(fold_name(fields[0]), []).append(Row(number, line))
    if not recordings:
        raise TranscriptError("no line reads 'recording channel start duration word'")
    return recordings


def _is_title(fields: Sequence[str]) -> bool:
    return len(fields) < 5 or not any(_NUMBER.fullmatch(field) for field in fields[2:4])


def _cues(rows: Iterable[Row]) -> Iterator[Cue]:
    channels: dict[str, list[Word]] = defaultdict(list)
    open_alternative: Row | None = None  # only the first alternative is kept, so words after an <ALT> are skipped
    for row in rows:
        where = f"line {row.line}"
        fields = row.text.split()
        if len(fields) < 5:
            raise TranscriptError(f"{where}: expected 'recording channel start duration word'")
        _, channel, start, duration, word = fields[:5]
        if word.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            open_alternative = row if word.upper() == "<ALT>" else None
        elif open_alternative is None and word != "@":  # "@" is the empty word
            begins = read_seconds(start, where)
            times = checked_times(begins, begins + read_seconds(duration, where), where)
            channels[channel].append(Word(*times, _unescaped(word)))
    if open_alternative:
        raise TranscriptError(f"line {open_alternative.line}: <ALT> has no <ALT_END>")
    for words in channels.values():
        yield from map(cue_from_words, split_at_pauses(words))


def _unescaped(word: str) -> str:
    """Remove the parentheses that mark a word as optional in scoring, and the backslash before a semicolon."""
    optional = _OPTIONAL.fullmatch(word)
    return (optional[1] if optional else word).replace("\\;", ";")
