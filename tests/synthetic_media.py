"""Small videos and sound files, made with PyAV, for tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw


def scene(seed, size=(96, 64)):
    """An RGB picture of coloured blocks, unlike that of any other seed."""
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST))


def slide(text, size=(640, 360), font_size=16):
    """Black text on white. With no text it is a blank picture."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((size[0] // 10, size[1] // 10), text, "black", font_size=font_size)
    return np.asarray(image)


def tone(seconds, hertz=440, rate=48_000, level=0.3):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def silence(seconds, rate=48_000):
    return np.zeros(round(seconds * rate), np.float32)


@dataclass
class Video:
    """`shots` holds (seconds, RGB array). `configure` is given the stream, to set anything else."""

    shots: Sequence[tuple[float, np.ndarray]]
    codec: str = "libx264"
    rate: int = 10
    pix_fmt: str = "yuv420p"
    start: float = 0.0
    one_frame_a_shot: bool = False
    options: dict[str, str] = field(default_factory=dict)
    configure: Callable | None = None

    def add_to(self, container):
        stream = container.add_stream(self.codec, rate=self.rate, options=dict(self.options))
        stream.height, stream.width = self.shots[0][1].shape[:2]
        stream.pix_fmt = self.pix_fmt
        stream.codec_context.thread_count = 1
        if self.configure:
            self.configure(stream)
        return stream

    def packets(self, stream):
        tick = round(self.start * self.rate)
        lengths = {}
        packets = []
        for seconds, picture in self.shots:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture)).reformat(format=self.pix_fmt)
            frame.time_base = Fraction(1, self.rate)
            ticks = round(seconds * self.rate)
            for length in [ticks] if self.one_frame_a_shot else [1] * ticks:
                frame.pts, lengths[tick] = tick, length
                packets += stream.encode(frame)
                tick += length
        packets += stream.encode(None)
        for packet in packets:
            packet.duration = lengths.get(packet.pts, 1)
        return packets


@dataclass
class Audio:
    """`samples` is shaped (samples,) or (samples, channels). `gap` is (at, seconds) of missing timestamps."""

    samples: np.ndarray
    codec: str = "aac"
    rate: int = 48_000
    layout: str | None = None
    start: float = 0.0
    gap: tuple[float, float] = (0.0, 0.0)
    language: str | None = None

    def add_to(self, container):
        channels = self.samples[0].size
        layout = self.layout or {1: "mono", 2: "stereo"}.get(channels, f"{channels} channels")
        stream = container.add_stream(self.codec, rate=self.rate, layout=layout)
        if self.language:
            stream.metadata["language"] = self.language
        return stream

    def packets(self, stream):
        packets = []
        step = self.rate // 25
        for first in range(0, len(self.samples), step):
            block = np.ascontiguousarray(self.samples[first : first + step], np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(block, "flt", stream.layout)
            frame.sample_rate, frame.time_base = self.rate, Fraction(1, self.rate)
            delay = self.start + (self.gap[1] if first >= self.gap[0] * self.rate else 0)
            frame.pts = first + round(delay * self.rate)
            packets += stream.encode(frame)
        return packets + stream.encode(None)


@dataclass
class Subtitles:
    """`cues` holds (start, end, text), in the markup of `codec`: subrip, ass, webvtt or mov_text."""

    cues: Sequence[tuple[float, float, str]]
    codec: str = "subrip"
    language: str | None = None
    forced: bool = False
    title: str | None = None

    def add_to(self, container):
        stream = container.add_stream(self.codec)
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.subtitle_header = b"[Script Info]\nScriptType: v4.00+\n"
        if self.language:
            stream.metadata["language"] = self.language
        if self.title:
            stream.metadata["title"] = self.title
        if self.forced:
            stream.disposition = av.stream.Disposition.forced.value
        return stream

    def packets(self, stream):
        for number, (start, end, text) in enumerate(self.cues):
            data = text.encode(errors="surrogateescape")
            if self.codec == "ass":
                data = b"%d,0,Default,,0,0,0,,%s" % (number, data)
            elif self.codec == "mov_text":
                data = len(data).to_bytes(2) + data
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, Fraction(1, 1000)
            packet.pts = packet.dts = round(start * 1000)
            packet.duration = round((end - start) * 1000)
            yield packet


def write_media(path: Path, *tracks, format=None, options=None) -> Path:
    """Write Video, Audio and Subtitles tracks to `path`, in the container that its extension names."""
    with av.open(f"file:{path}", "w", format=format, container_options=options) as container:
        streams = [track.add_to(container) for track in tracks]
        container.start_encoding()
        packets = [p for track, stream in zip(tracks, streams, strict=True) for p in track.packets(stream)]
        container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def write_clip(path: Path, seeds=(1, 2), seconds_each=2.0) -> Path:
    """An ordinary video: one scene for each seed, over a tone."""
    shots = [(seconds_each, scene(seed)) for seed in seeds]
    return write_media(path, Video(shots), Audio(tone(seconds_each * len(shots))))
