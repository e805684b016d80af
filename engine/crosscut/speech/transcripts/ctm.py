"""NIST's time-marked words: `recording channel start duration word [confidence]` on each line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Cue, Transcript, Word
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.names import folded
from crosscut.speech.transcripts.times import seconds, span
from crosscut.speech.transcripts.words import cue_of_tokens, sentences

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
    return Transcript("ctm", tuple(cue for rows in split(text).values() for cue in _cues(rows)))


def pick(recordings: Recordings, recording: str) -> Transcript:
    if folded(recording) not in recordings:
        held = ", ".join(rows[0].recording for rows in recordings.values())
        raise TranscriptError(f"no recording is named {quoted(recording)}: it holds {quoted(held)}")
    return Transcript("ctm", tuple(_cues(recordings[folded(recording)])))


def split(text: str) -> Recordings:
    """Rows are checked later, so that a bad one fails only its own recording."""
    recordings: dict[str, list[Row]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.strip("\x1a").split()
        if not fields or fields[0].startswith((";;", "#")):
            continue
        if recordings or not _is_title(fields):
            recordings.setdefault(folded(fields[0]), []).append(Row(number, line))
    if not recordings:
        raise TranscriptError("no line reads 'recording channel start duration word'")
    return recordings


def _is_title(fields: Sequence[str]) -> bool:
    return len(fields) < 5 or not any(_NUMBER.fullmatch(field) for field in fields[2:4])


def _cues(rows: Iterable[Row]) -> Iterator[Cue]:
    channels: dict[str, list[Word]] = defaultdict(list)
    runner_up: Row | None = None  # of a set of alternatives, the first is kept
    for row in rows:
        where = f"line {row.line}"
        fields = row.text.split()
        if len(fields) < 5:
            raise TranscriptError(f"{where}: expected 'recording channel start duration word'")
        _, channel, start, duration, word = fields[:5]
        if word.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            runner_up = row if word.upper() == "<ALT>" else None
        elif runner_up is None and word != "@":
            begins = seconds(start, where)
            channels[channel].append(Word(*span(begins, begins + seconds(duration, where), where), _bare(word)))
    if runner_up:
        raise TranscriptError(f"line {runner_up.line}: <ALT> has no <ALT_END>")
    for words in channels.values():
        yield from map(cue_of_tokens, sentences(words))


def _bare(word: str) -> str:
    """Parentheses mark a word that scoring may leave out, and a backslash escapes a semicolon."""
    optional = _OPTIONAL.fullmatch(word)
    return (optional[1] if optional else word).replace("\\;", ";")
