"""Selects the streams of a container that Crosscut uses as tracks, and numbers them."""

from collections.abc import Sequence
from typing import TypeVar

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream
from av.video.stream import VideoStream

from crosscut.base.errors import MediaError
from crosscut.domain.media import Track

PHOTO_CODECS = frozenset({"bmp", "mjpeg", "png", "webp"})
_TEXT_CODECS = frozenset({"ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt"})
_ARTWORK = Disposition.attached_pic | Disposition.timed_thumbnails

_S = TypeVar("_S", bound=Stream)


def codec_name(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"


def video_stream(container: InputContainer) -> VideoStream | None:
    """Return the main video stream. Cover art is never chosen, and a film is preferred to its preview."""

    def preference(stream: VideoStream) -> tuple[bool, bool, bool, int]:
        pixels = stream.width * stream.height if stream.codec_context else 0
        return pixels > 0, codec_name(stream) not in PHOTO_CODECS, _is_default(stream), pixels

    candidates = [stream for stream in container.streams.video if not stream.disposition & _ARTWORK]
    return max(candidates, key=preference, default=None)


def audio_streams(container: InputContainer) -> list[AudioStream]:
    return list(container.streams.audio)


def subtitle_streams(container: InputContainer) -> list[SubtitleStream]:
    """Return the text subtitle streams, except forced ones, which translate only signs and a few foreign lines."""
    return [
        stream
        for stream in container.streams.subtitles
        if codec_name(stream) in _TEXT_CODECS and not stream.disposition & Disposition.forced
    ]


def played_streams(container: InputContainer) -> list[Stream]:
    """Return the main video stream, if there is one, and all the audio streams."""
    streams: list[Stream] = []
    if video := video_stream(container):
        streams.append(video)
    streams.extend(audio_streams(container))
    return streams


def describe(streams: Sequence[Stream]) -> tuple[Track, ...]:
    return tuple(
        Track(number, codec_name(stream), _language(stream), _is_default(stream))
        for number, stream in enumerate(streams, start=1)
    )


def stream_by_number(streams: Sequence[_S], number: int, kind: str) -> _S:
    """Return the stream with this track number, counting from 1. `kind` names the tracks in the error."""
    if not 1 <= number <= len(streams):
        raise MediaError(f"has no {kind} track {number} (it has {len(streams)})")
    return streams[number - 1]


def _language(stream: Stream) -> str | None:
    return None if stream.language in ("", "und") else stream.language


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)
