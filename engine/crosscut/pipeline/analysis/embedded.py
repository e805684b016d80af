"""Reads the subtitles that are inside a media file as cues of speech."""

from pathlib import Path

from crosscut.base.errors import MediaError, TranscriptError
from crosscut.domain.media import CLOSED_CAPTIONS, Track
from crosscut.domain.transcripts import Cue
from crosscut.media.decoder import Decoder
from crosscut.speech.transcripts.cea608 import read_channels
from crosscut.speech.transcripts.sounds import speech
from crosscut.speech.transcripts.speakers import without_labels
from crosscut.speech.transcripts.subtitle_cues import to_cues


def read_track(decoder: Decoder, path: Path, track: Track) -> list[tuple[str, tuple[Cue, ...]]]:
    """Return the name and the cues of each channel that has any.

    Closed captions have up to four channels, "CC1" to "CC4". Any other track has one, whose name is empty.
    """
    if track.codec != CLOSED_CAPTIONS:
        lines = decoder.subtitles(path, track.number)
        said = without_labels([text.splitlines() for _, _, text in lines])
        cues = tuple(Cue(start, end, speech(own)) for (start, end, _), own in zip(lines, said, strict=True))
        return [("", cues)] if cues else []
    channels = read_channels(decoder.closed_captions(path))
    try:
        return [(name, to_cues(subtitles)) for name, subtitles in channels.items()]
    except TranscriptError as error:
        raise MediaError(f"its closed captions cannot be read: {error}") from error
