"""Reads the duration that a file's headers state. A file that decodes to less than that was cut short."""

import os
import re
import struct
from typing import Protocol, cast

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Stream

from crosscut.media.tracks import played_streams

# Placeholders that programs write for the length when they cannot seek back to fill it in, as on a pipe.
_UNKNOWN_AVI_LENGTH = 1 << 30
_UNKNOWN_WAV_SIZES = (range(1), range(0x7FFF_0000, 0x8000_0100), range(0xFFFF_0000, 1 << 32))
_MAX_WAV_CHUNKS = 1000


class Readable(Protocol):
    def read(self, size: int) -> bytes: ...
    def seek(self, offset: int, whence: int = ...) -> int: ...
    def tell(self) -> int: ...


def has_discontinuities(container: InputContainer) -> bool:
    """Return whether the format lets timestamps restart midway, as they do where two recordings are joined."""
    return bool(container.format.flags & cast(int, Flags.ts_discont.value))


def stated_duration(container: InputContainer, file: Readable, origin: float, guessed: bool) -> float | None:
    """Return the seconds from `origin` to the end of the longest audio or video track, if a header gives them.

    `guessed` says that FFmpeg estimated the container's duration from the bit rate.
    """
    name = container.format.name
    streams = played_streams(container)
    container_seconds = (container.duration or 0) / av.time_base
    # FFmpeg shortens the stated length of WAV and AVI files to fit what is left of them.
    if name == "wav" and (seconds := _wav_length(file, streams)):
        return seconds
    if name == "avi":
        seconds = max((_avi_length(stream) for stream in streams), default=0.0)
    elif guessed or has_discontinuities(container):
        return None
    elif name == "matroska,webm":
        seconds = min(container_seconds, _matroska_end(streams) or container_seconds) - origin
    elif name == "nut":
        seconds = container_seconds - origin
    elif ends := [_stream_end(stream) for stream in streams if stream.duration]:
        seconds = max(ends) - origin
    else:
        seconds = container_seconds
    return seconds if seconds > 0 else None


def _stream_end(stream: Stream) -> float:
    return float(((stream.start_time or 0) + (stream.duration or 0)) * (stream.time_base or 0))


def _avi_length(stream: Stream) -> float:
    if stream.type != "video" or stream.frames == _UNKNOWN_AVI_LENGTH:
        return 0.0
    return float(stream.frames * (stream.time_base or 0))


def _matroska_end(streams: list[Stream]) -> float | None:
    """Return the latest end in the streams' DURATION tags, or None unless every stream has one.

    Matroska's overall duration also counts subtitles, which may outlast the film.
    """
    ends = []
    for stream in streams:
        clock = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d(?:\.\d+)?)", stream.metadata.get("DURATION", ""))
        if not clock:
            return None
        ends.append(int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]))
    return max(ends, default=None)


def _wav_length(file: Readable, streams: list[Stream]) -> float | None:
    # The header's byte rate is exact only for uncompressed PCM.
    if not (streams and streams[0].codec_context and streams[0].codec_context.name.startswith("pcm_")):
        return None
    position = file.tell()
    try:
        size = _wav_data_size(file)
    finally:
        file.seek(position)
    bit_rate = streams[0].codec_context.bit_rate
    return size * 8 / bit_rate if size and bit_rate else None


def _wav_data_size(file: Readable) -> int | None:
    """Return the bytes of audio that the RIFF header states, or None if it states none."""
    file.seek(0)
    order = ">" if file.read(12).startswith(b"RIFX") else "<"
    for _ in range(_MAX_WAV_CHUNKS):
        chunk = file.read(24)
        if len(chunk) < 24:
            break
        # A chunk starts with its name and size. In RF64's ds64 chunk, the 64-bit sizes of the file and the audio
        # follow.
        name, size, _, long_size = struct.unpack(f"{order}4sIqq", chunk)
        if name == b"ds64":
            return int(long_size) if long_size > 0 else None
        if name == b"data":
            return None if any(size in sizes for sizes in _UNKNOWN_WAV_SIZES) else int(size)
        # Chunks are padded to an even size, and 16 bytes of this one's body have been read.
        file.seek(size + size % 2 - 16, os.SEEK_CUR)
    return None
