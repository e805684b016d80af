"""Writes H.264 and AAC to an MP4 file that can start playing before it has fully downloaded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from crosscut.domain.media import CLIP_ENCODER
from crosscut.media.audio import SAMPLE_BYTES

CLIP_SAMPLE_RATE = 48_000

_TICKS_PER_SECOND = 90_000
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's AVCOL_SPC_BT709 and AVCOL_RANGE_MPEG
_GOP_SIZE = 60
_QUALITY_OPTIONS = {"preset": "fast", "crf": "19"}
_QUICK_OPTIONS = {"preset": "superfast", "crf": "26"}


@contextmanager
def open_mp4(out: Path) -> Iterator[OutputContainer]:
    try:
        with av.open(f"file:{out}", "w", "mp4", container_options={"movflags": "+faststart"}) as container:
            container.metadata["encoding_tool"] = CLIP_ENCODER  # which is read back as "encoder"
            yield container
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # the worker would blame an FFmpegError on the source file
            raise OSError(error.errno, error.strerror) from error
        raise


class AudioWriter:
    """Encodes AAC from one or two files of s16le at CLIP_SAMPLE_RATE, one for each channel.

    Past a file's end it writes silence.
    """

    def __init__(self, container: OutputContainer, channels: Sequence[IO[bytes]]) -> None:
        self._container, self._channels = container, channels
        self._layout = "stereo" if len(channels) == 2 else "mono"
        self._stream = container.add_stream("aac", rate=CLIP_SAMPLE_RATE, layout=self._layout)
        self._stream.bit_rate = 128_000 * len(channels)
        self._written = 0
        for file in channels:
            file.seek(0)

    def write_until(self, time: float) -> None:
        if (count := round(time * CLIP_SAMPLE_RATE) - self._written) > 0:
            size = count * SAMPLE_BYTES
            planes = [np.frombuffer(file.read(size).ljust(size, b"\0"), "<i2") for file in self._channels]
            frame = av.AudioFrame.from_ndarray(np.stack(planes), "s16p", self._layout)
            frame.sample_rate, frame.time_base, frame.pts = (
                CLIP_SAMPLE_RATE,
                Fraction(1, CLIP_SAMPLE_RATE),
                self._written,
            )
            self._container.mux(self._stream.encode(frame))
            self._written += count

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))


class VideoWriter:
    """Encodes H.264 at a variable frame rate. The size and the colour tags are taken from the frame `first`."""

    def __init__(self, container: OutputContainer, first: av.VideoFrame, quick: bool) -> None:
        self._container = container
        # With B-frames and a variable rate, MP4 cannot state the length of the last frame.
        options = {**(_QUICK_OPTIONS if quick else _QUALITY_OPTIONS), "bf": "0", "a53cc": "0"}
        self._stream = container.add_stream("libx264", rate=30, options=options)
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = first.width, first.height, "yuv420p"
        self._stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_SECOND)
        codec.colorspace, codec.color_range = _BT709, _LIMITED_RANGE
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        codec.gop_size, codec.thread_type = _GOP_SIZE, "AUTO"
        self._durations: dict[int | None, int] = {}  # in ticks, by pts, for the frames still inside the encoder

    def write(self, frame: av.VideoFrame, start: float, end: float) -> None:
        pts = round(start * _TICKS_PER_SECOND)
        if (duration := round(end * _TICKS_PER_SECOND) - pts) > 0:
            frame.time_base, frame.pts, frame.pict_type = Fraction(1, _TICKS_PER_SECOND), pts, PictureType.NONE
            self._durations[pts] = duration
            self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)
