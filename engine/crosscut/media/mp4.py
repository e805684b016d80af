"""Writing H.264 and AAC to an MP4 file that starts playing before it has all arrived."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from crosscut.media.audio import SAMPLE_BYTES
from crosscut.media.facts import CLIP_ENCODER

RATE = 48_000

_TICKS = 90_000
_BT709, _LIMITED_RANGE = 1, 1
_FRAMES_BETWEEN_KEYS = 60
_FINE = {"preset": "fast", "crf": "19"}
_QUICK = {"preset": "superfast", "crf": "26"}


@contextmanager
def open_mp4(out: Path) -> Iterator[OutputContainer]:
    try:
        with av.open(f"file:{out}", "w", "mp4", container_options={"movflags": "+faststart"}) as container:
            container.metadata["encoding_tool"] = CLIP_ENCODER  # which is read back as "encoder"
            yield container
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # as FFmpeg's own error, it would be blamed on the source
            raise OSError(error.errno, error.strerror) from error
        raise


class SoundWriter:
    """Encodes a file of mono s16le at RATE, with silence after its end."""

    def __init__(self, container: OutputContainer, samples: IO[bytes]) -> None:
        self._container, self._samples = container, samples
        self._stream = container.add_stream("aac", rate=RATE, layout="mono")
        self._stream.bit_rate = 128_000
        self._written = 0
        samples.seek(0)

    def write_until(self, time: float) -> None:
        if (count := round(time * RATE) - self._written) > 0:
            data = self._samples.read(count * SAMPLE_BYTES).ljust(count * SAMPLE_BYTES, b"\0")
            frame = av.AudioFrame.from_ndarray(np.frombuffer(data, "<i2").reshape(1, -1), "s16", "mono")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._written
            self._container.mux(self._stream.encode(frame))
            self._written += count

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))


class PictureWriter:
    """Encodes frames like `first`, each for its own length of time."""

    def __init__(self, container: OutputContainer, first: av.VideoFrame, quick: bool) -> None:
        self._container = container
        # With B-frames and a variable rate, MP4 cannot state the length of the last frame.
        options = {**(_QUICK if quick else _FINE), "bf": "0", "a53cc": "0"}
        self._stream = container.add_stream("libx264", rate=30, options=options)
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = first.width, first.height, "yuv420p"
        self._stream.time_base = codec.time_base = Fraction(1, _TICKS)
        codec.colorspace, codec.color_range = _BT709, _LIMITED_RANGE
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        codec.gop_size, codec.thread_type = _FRAMES_BETWEEN_KEYS, "AUTO"
        self._lengths: dict[int | None, int] = {}

    def write(self, frame: av.VideoFrame, start: float, end: float) -> None:
        tick = round(start * _TICKS)
        if (length := round(end * _TICKS) - tick) > 0:
            frame.time_base, frame.pts, frame.pict_type = Fraction(1, _TICKS), tick, PictureType.NONE
            self._lengths[tick] = length
            self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._lengths.pop(packet.pts)
            self._container.mux(packet)
