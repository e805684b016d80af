"""Gathers the transcripts that came with a video."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

from crosscut.base.errors import MediaError, TranscriptError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Written
from crosscut.domain.media import Probe
from crosscut.domain.transcripts import Cue, Transcript
from crosscut.speech.language import written_language
from crosscut.speech.transcripts import NotATranscript, read_transcripts
from crosscut.speech.transcripts.finding import Ignored, TranscriptFinder, none_ignored
from crosscut.speech.transcripts.lookalikes import why_not_read


@dataclass(frozen=True)
class Sidecars:
    """The transcripts of one video that could be read, best first, and why the others could not.

    `paths` has the file of each transcript, and so names a file once for each of its languages. `problems` are those
    of damaged files. `passed_over` names the files that look like a transcript but are in no format that is read.
    """

    paths: tuple[Path, ...]
    transcripts: tuple[Transcript, ...]
    problems: tuple[str, ...]
    passed_over: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Of what they say, so that renaming a file or saving it in another encoding changes nothing."""
        return hashlib.sha256(repr([(one.cues, one.language) for one in self.transcripts]).encode()).hexdigest()

    def labelled(self) -> list[Written]:
        return [labelled("transcript", one.cues, one.language) for one in self.transcripts]


def read_sidecars(
    finder: TranscriptFinder, videos: Iterable[Path], probe: Callable[[Path], Probe], ignored: Ignored = none_ignored
) -> Sidecars:
    """`videos` are the places where copies of one video lie. `probe` is called only for formats that count frames."""
    found: dict[Path, list[Transcript]] = {}
    problems, others = [], []
    for video in videos:
        try:
            candidates = finder.candidates(video, ignored)
            others += finder.others(video, ignored)
        except TranscriptError as error:
            problems.append(printable(str(error)))
            continue
        probe_video = cache(partial(probe, video))
        for sidecar in candidates:
            try:
                read = read_transcripts(sidecar.path, sidecar.recording, probe_video)
            except NotATranscript:
                others.append(sidecar.path)
            except TranscriptError as error:
                problems.append(printable(f"{sidecar.path.name}: {error}"))
            except MediaError as error:
                problems.append(printable(f"{sidecar.path.name}: its video's frame rate cannot be read: {error}"))
            else:
                named = sidecar.language if len(read) == 1 else None
                found[sidecar.path] = [replace(one, language=one.language or named) for one in read if one.cues]
    paths = tuple(path for path, read in found.items() for _ in read)
    transcripts = tuple(one for read in found.values() for one in read)
    return Sidecars(paths, transcripts, tuple(dict.fromkeys(problems)), _passed_over(others, paths))


def _passed_over(others: Iterable[Path], read: Iterable[Path]) -> tuple[str, ...]:
    """Name the files that look like transcripts, except those that are another form of one that was read.

    Whisper, for one, writes talk.txt and talk.tsv beside talk.srt.
    """
    stems = {path.stem for path in read}
    reasons = ((path, why_not_read(path)) for path in dict.fromkeys(others) if path.stem not in stems)
    return tuple(dict.fromkeys(printable(f"{path.name} is not read: {why}") for path, why in reasons if why))


def labelled(origin: str, cues: tuple[Cue, ...], declared: str | None) -> Written:
    """The text itself outranks its label: tools write "eng" on whatever they are given."""
    return Written(origin, written_language(" ".join(cue.text for cue in cues)) or declared, cues)
