"""Reads YouTube's json3 captions, as yt-dlp saves them."""

from typing import Any

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.markup import escaped, word_time_tag
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.times import open_end, read_seconds


def is_json3(document: object) -> bool:
    if not isinstance(document, dict) or not isinstance(events := document.get("events"), list):
        return False
    return "wireMagic" in document or any(isinstance(event, dict) and "segs" in event for event in events)


def parse(document: Any) -> Transcript:
    """`document` must be one for which `is_json3` holds."""
    events = [(number, event) for number, event in enumerate(document["events"], 1) if _has_text(event, number)]
    starts = [read_seconds(event.get("tStartMs", 0), f"event {number}") / 1000 for number, event in events]
    # Automatic captions time their words, and each of their lines stays on the screen while the next is said.
    is_automatic = any("tOffsetMs" in segment for _, event in events for segment in event["segs"])
    subtitles = []
    for (number, event), start, next_start in zip(events, starts, [*starts[1:], None], strict=False):
        where = f"event {number}"
        if "dDurationMs" in event:
            end = start + read_seconds(event["dDurationMs"], where) / 1000
        else:
            end = open_end(start, _text(event), next_start)
        if is_automatic and next_start is not None and next_start > start:
            end = min(end, next_start)
        text = _timed_text(event, start, where) if is_automatic else escaped(_text(event))
        subtitles.append(Subtitle(start, end, tuple(text.split("\n")), number))
    # Styled captions repeat an event to draw its outline.
    return Transcript("json3", to_cues(list(dict.fromkeys(subtitles)), "event"))


def _has_text(event: object, number: int) -> bool:
    segments = event.get("segs", []) if isinstance(event, dict) else None
    if not isinstance(segments, list) or not all(
        isinstance(segment, dict) and isinstance(segment.get("utf8", ""), str) for segment in segments
    ):
        raise TranscriptError(f"event {number}: it is not a list of pieces of text")
    return any(segment.get("utf8", "").strip() for segment in segments)


def _text(event: dict[str, Any]) -> str:
    return "".join(segment.get("utf8", "") for segment in event["segs"])


def _timed_text(event: dict[str, Any], start: float, where: str) -> str:
    pieces = []
    for segment in event["segs"]:
        offset = read_seconds(segment.get("tOffsetMs", 0), where) / 1000
        pieces.append(word_time_tag(start + offset) + escaped(segment.get("utf8", "")))
    return "".join(pieces)
