"""Lists all of a video's transcripts, from files and from subtitle tracks, as candidates for its words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.base.strings import printable
from crosscut.domain.analysis import Written
from crosscut.domain.media import Probe, Track
from crosscut.domain.transcript_choice import Retiming
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.embedded import read_track
from crosscut.pipeline.analysis.sidecars import Sidecars, labelled
from crosscut.speech.checking.retiming import clock_origin
from crosscut.speech.transcripts.languages import language_code

STORED_FORMAT = "stored"  # marks a transcript that is taken from the collection, since its file is out of reach


@dataclass(frozen=True, slots=True)
class Candidate:
    """`source` names it for the user. `start` takes away a timecode or a whole hour from which its times count."""

    source: str
    written: Written
    start: Retiming
    track: Track | None = None

    @property
    def is_embedded(self) -> bool:
        return self.written.origin == "subtitles"


def read_subtitles(decoder: Decoder, path: Path, probe: Probe) -> list[Written]:
    return [
        replace(labelled("subtitles", cues, language_code(track.language)), track=track.number, channel=channel)
        for track in probe.subtitles
        for channel, cues in read_track(decoder, path, track)
    ]


def list_candidates(written: Sequence[Written], sidecars: Sidecars, probe: Probe, duration: float) -> list[Candidate]:
    """`written` has the transcripts of the `sidecars`, in their order, and then those of the subtitle tracks."""
    files = zip(sidecars.paths, sidecars.transcripts, strict=False)
    names = dict(enumerate(printable(path.name) for path, read in files if read.format != STORED_FORMAT))
    tracks = {track.number: track for track in probe.subtitles}
    timecode = probe.timecode.seconds if probe.timecode else None
    candidates = []
    for position, one in enumerate(written):
        track = tracks.get(one.track or 0)
        source = _track_name(one, track) if one.origin == "subtitles" else names.get(position, "a stored transcript")
        candidates.append(Candidate(source, one, clock_origin(one.cues, duration, timecode), track))
    return candidates


def _track_name(written: Written, track: Track | None) -> str:
    if written.channel:
        return f"closed captions {written.channel}"
    if not track:  # The stored subtitles of format 1 do not say which track they came from.
        return "a subtitle track"
    return f"subtitle track {track.number}" + (f' ("{printable(track.title)}")' if track.title else "")
