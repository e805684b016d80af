"""Gathers the transcripts that came with a video."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crosscut.base.errors import TranscriptError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Written
from crosscut.domain.transcripts import Cue, Transcript
from crosscut.speech.language import written_language
from crosscut.speech.transcripts import NotATranscript, read_transcript
from crosscut.speech.transcripts.finding import TranscriptFinder


@dataclass(frozen=True)
class Sidecars:
    """The transcript files of one video that could be read, best first, and why the others could not."""

    paths: tuple[Path, ...]
    transcripts: tuple[Transcript, ...]
    problems: tuple[str, ...]

    @cached_property
    def digest(self) -> str:
        """Of what they say, so that renaming a file or saving it in another encoding changes nothing."""
        return hashlib.sha256(repr([(one.cues, one.language) for one in self.transcripts]).encode()).hexdigest()

    def labelled(self) -> list[Written]:
        return [labelled("transcript", one.cues, one.language) for one in self.transcripts]


def read_sidecars(finder: TranscriptFinder, videos: Iterable[Path]) -> Sidecars:
    """`videos` are the places where copies of one video lie."""
    found: dict[Path, Transcript] = {}
    problems = []
    for video in videos:
        try:
            candidates = finder.candidates(video)
        except TranscriptError as error:
            problems.append(printable(str(error)))
            continue
        for sidecar in candidates:
            try:
                read = read_transcript(sidecar.path, sidecar.recording)
            except NotATranscript:
                continue
            except TranscriptError as error:
                problems.append(printable(f"{sidecar.path.name}: {error}"))
                continue
            if read.cues:
                found[sidecar.path] = Transcript(read.format, read.cues, read.language or sidecar.language)
    return Sidecars(tuple(found), tuple(found.values()), tuple(dict.fromkeys(problems)))


def labelled(origin: str, cues: tuple[Cue, ...], declared: str | None) -> Written:
    """The text itself outranks its label: tools write "eng" on whatever they are given."""
    return Written(origin, written_language(" ".join(cue.text for cue in cues)) or declared, cues)
