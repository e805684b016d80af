"""Decodes audio tracks to a file of mono samples, in which each sample lies at its playback time."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import av
import numpy as np

from crosscut.domain.media import SAMPLE_RATE, DecodeResult, Feed
from crosscut.media.damage import Damage
from crosscut.media.frames import Frames
from crosscut.media.mixing import Mixer, Samples
from crosscut.media.source import Source, refuse_too_long
from crosscut.media.tracks import audio_streams, stream_by_number

_MAX_JITTER = 0.06  # seconds that a timestamp may be off while its frame still counts as following the last
_MAX_OVERLAP = 1.0  # seconds that time may go backwards before it is reported as damage
SAMPLE_BYTES = 2

Output = tuple[IO[bytes], Sequence[int]]  # a file, and the channels that are mixed into it, as in `Feed`


def write_audio(source: Source, feed: Feed, out: Path, channel_files: Sequence[Path] = ()) -> DecodeResult:
    """Write a feed to `out` as raw mono s16le at SAMPLE_RATE, and its track's first channels to `channel_files`."""
    frames = Frames[av.AudioFrame](source, stream_by_number(audio_streams(source.container), feed.track, "audio"))
    with ExitStack() as stack:
        outputs: list[Output] = [(stack.enter_context(out.open("wb")), feed.channels)]
        outputs += ((stack.enter_context(path.open("wb")), [n]) for n, path in enumerate(channel_files, start=1))
        seconds = write_samples(source, frames, frames.damage, outputs, SAMPLE_RATE)
    return DecodeResult(seconds, frames.damage.problems())


def has_timestamps(source: Source) -> bool:
    """Return whether the file's audio timestamps can be trusted.

    Raw AAC has none, and those that FFmpeg makes up go wrong when the sample rate changes.
    """
    return source.container.format.name != "aac"


def write_samples(
    source: Source,
    frames: Iterable[tuple[float | None, av.AudioFrame]],
    damage: Damage,
    outputs: Sequence[Output],
    rate: int,
    start: float = 0.0,
    end: float = math.inf,
) -> float:
    """Write mono s16le from `start` until at least `end` or the track's end, and return the seconds written.

    A gap between frames becomes silence. Where frames overlap, the samples that were written first are kept.
    """
    timed = has_timestamps(source)
    run: _ContinuousRun | None = None
    decoded_until = 0.0
    for time, frame in frames:
        if time is None or not timed:
            time = run.end if run else 0.0
        if run is None or not run.continues_with(time, frame):
            if run:
                run.finish()
                if time < decoded_until - _MAX_OVERLAP:
                    damage.note(decoded_until, decoded_until)
            run = _ContinuousRun(outputs, rate, start, time, frame)
        run.add(frame)
        decoded_until = max(decoded_until, run.end)
        refuse_too_long(decoded_until)
        if decoded_until >= end:
            break
    if run:
        run.finish()
    file, _ = outputs[0]
    return file.tell() / SAMPLE_BYTES / rate


def _audio_format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


class _ContinuousRun:
    """Resamples, downmixes and writes frames that have one format, rate and layout, and no gaps between them.

    `origin` is the playback time of the file's first sample, and `start` is that of the frame `first`.
    """

    def __init__(self, outputs: Sequence[Output], rate: int, origin: float, start: float, first: av.AudioFrame) -> None:
        self.end = start
        self._position = round((start - origin) * rate)  # in samples; negative before `origin`
        self._block_samples = rate // 2
        self._audio_format = _audio_format(first)
        self._channels = first.layout.nb_channels
        self._resampler = av.AudioResampler("flt", rate=rate, threads=1)
        self._outputs = []
        for file, channels in outputs:
            # A broadcast can change to fewer channels midway. Then all of those are heard.
            columns = [number - 1 for number in channels if number <= self._channels] or list(range(self._channels))
            self._outputs.append((file, columns, Mixer(len(columns))))
        self._pending: list[Samples] = []
        self._pending_samples = 0

    def continues_with(self, time: float, frame: av.AudioFrame) -> bool:
        return abs(time - self.end) <= _MAX_JITTER and _audio_format(frame) == self._audio_format

    def add(self, frame: av.AudioFrame) -> None:
        self.end += frame.samples / frame.sample_rate
        self._resample(frame)
        if self._pending_samples >= self._block_samples:
            self._write()

    def finish(self) -> None:
        self._resample(None)
        if self._pending_samples:
            self._write()

    def _resample(self, frame: av.AudioFrame | None) -> None:
        for piece in self._resampler.resample(frame):
            if piece is not None:  # a resampler with nothing to convert returns its input, even the final None
                self._pending.append(np.asarray(piece.to_ndarray(), np.float32).reshape(-1, self._channels))
                self._pending_samples += piece.samples

    def _write(self) -> None:
        block = np.concatenate(self._pending)
        self._pending, self._pending_samples = [], 0
        for file, columns, mixer in self._outputs:
            mono = mixer.mix(block[:, columns])
            written = file.tell() // SAMPLE_BYTES
            if self._position > written:
                file.seek(self._position * SAMPLE_BYTES)  # the skipped bytes read as zeros, which is silence
            file.write(mono[max(written - self._position, 0) :].astype("<i2").tobytes())
        self._position += len(block)
