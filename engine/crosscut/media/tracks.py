"""Selects the streams of a container that Crosscut uses as tracks, and numbers them."""

import re
from collections.abc import Sequence
from typing import TypeVar

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream
from av.video.stream import VideoStream

from crosscut.base.errors import MediaError
from crosscut.base.strings import printable
from crosscut.domain.media import Track
from crosscut.media.roles import role_of

PHOTO_CODECS = frozenset({"bmp", "mjpeg", "png", "webp"})
_TEXT_CODECS = frozenset({"ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt"})
_ARTWORK = Disposition.attached_pic | Disposition.timed_thumbnails
_TITLE_TAGS = ("title", "name", "track_name", "handler_name")
# An MP4 handler's name can be the track's title, but most only name the program that wrote the file.
_MUXER_HANDLER = re.compile(r"handler|core media|iso media|gpac|bento4", re.IGNORECASE)
_MAX_TITLE_CHARACTERS = 100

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
    return tuple(_track(number, stream) for number, stream in enumerate(streams, start=1))


def stream_by_number(streams: Sequence[_S], number: int, kind: str) -> _S:
    """Return the stream with this track number, counting from 1. `kind` names the tracks in the error."""
    if not 1 <= number <= len(streams):
        raise MediaError(f"has no {kind} track {number} (it has {len(streams)})")
    return streams[number - 1]


def _track(number: int, stream: Stream) -> Track:
    language, title = _language(stream), _title(stream)
    role = role_of(stream.disposition, language, title, is_audio=isinstance(stream, AudioStream))
    channels = stream.layout.nb_channels if isinstance(stream, AudioStream) and stream.codec_context else 0
    return Track(number, codec_name(stream), language, _is_default(stream), title, role, channels)


def _title(stream: Stream) -> str:
    tags = {key.lower(): value.strip() for key, value in stream.metadata.items()}
    if _MUXER_HANDLER.search(tags.get("handler_name", "")):
        del tags["handler_name"]
    return printable(next((tags[key] for key in _TITLE_TAGS if tags.get(key)), "")[:_MAX_TITLE_CHARACTERS])


def _language(stream: Stream) -> str | None:
    return None if stream.language in ("", "und") else stream.language


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)
