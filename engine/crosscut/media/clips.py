"""Exports a span of a media file as an MP4 that any browser plays."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, cycle, pairwise
from pathlib import Path
from typing import IO

import av
import numpy as np

from crosscut.base.errors import MediaError
from crosscut.domain.media import Clip, Feed, Track
from crosscut.domain.spans import clock
from crosscut.media import tracks
from crosscut.media.audio import has_timestamps, write_samples
from crosscut.media.clip_frames import ClipFrames, open_clip_frames
from crosscut.media.frames import Frames
from crosscut.media.mixing import add_samples
from crosscut.media.mp4 import CLIP_SAMPLE_RATE, AudioWriter, VideoWriter, open_mp4
from crosscut.media.probing import probe
from crosscut.media.scaling import even_size, scale_frames
from crosscut.media.seeking import decode_from
from crosscut.media.source import Source, open_source
from crosscut.media.stereo import is_silent, sides_of

Report = Callable[[float], None]
TimedFrame = tuple[float, float, av.VideoFrame | None]  # start, end and frame, which is None if there is no video

_AUDIO_PREROLL = 0.5  # seconds; audio decoders need the packets before the first one that is played
_MAX_FRAME_SECONDS = 0.5  # browsers stall and seek badly unless a frame is repeated this often
_MAX_IGNORED_DELAY = 0.25  # seconds; video that starts later than this is preceded by black
_MIN_FRAME_SECONDS = 0.0005


def write_clip(path: Path, clip: Clip, out: Path, report: Report) -> None:
    """Write `clip` to `out`. `report` is called with the position reached in the source, in seconds."""
    with open_source(path, report) as source:
        for feed in clip.feeds:
            tracks.stream_by_number(tracks.audio_streams(source.container), feed.track, "audio")
        contents = probe(source)
    default_track = max(contents.audio, key=lambda one: one.default, default=None)
    feeds = clip.feeds or ((Feed(default_track.number),) if default_track else ())
    with ExitStack() as stack:
        channels = max((len(sides_of(feed, contents.audio[feed.track - 1])) for feed in feeds), default=0)
        mixes = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(channels)]
        audio_seconds = 0.0
        video: ClipFrames | None = None
        # As in analysis, if one track does not decode, the other is still used.
        errors: list[MediaError] = []
        for feed in feeds:
            try:
                seconds = _add_audio(path, clip, feed, contents.audio[feed.track - 1], mixes, report)
                audio_seconds = max(audio_seconds, seconds)
            except MediaError as error:
                errors.append(error)
        try:
            video = open_clip_frames(path, clip.start, clip.end, stack, report) if contents.pictures else None
        except MediaError as error:
            errors.append(error)
        if errors and not (audio_seconds or video):
            raise errors[0]
        output_frames = _output_frames(video, clip, audio_seconds) if video else _repeat_frame(0.0, audio_seconds, None)
        first = next(output_frames, None)
        if first is None:
            raise MediaError(f"has nothing to play from {clock(clip.start)}")
        _, _, first_frame = first
        with open_mp4(out) as container:
            video_writer = VideoWriter(container, first_frame, clip.quick) if first_frame else None
            audio_writer = AudioWriter(container, mixes) if feeds else None
            for start, end, frame in chain([first], output_frames):
                if video_writer and frame:
                    video_writer.write(frame, start, end)
                if audio_writer:
                    audio_writer.write_until(end)
                report(clip.start + end)
            if video_writer:
                video_writer.finish()
            if audio_writer:
                audio_writer.finish()


def _add_audio(path: Path, clip: Clip, feed: Feed, track: Track, mixes: Sequence[IO[bytes]], report: Report) -> float:
    """Mix one feed of the clip's audio into each of the clip's channels, and return its length in seconds."""

    def open_track(source: Source, since: float) -> Frames[av.AudioFrame]:
        stream = tracks.stream_by_number(tracks.audio_streams(source.container), feed.track, "audio")
        return Frames(source, stream, since if has_timestamps(source) else 0.0)

    with ExitStack() as stack:
        decoding = stack.enter_context(decode_from(path, clip.start - _AUDIO_PREROLL, report, open_track))
        outputs = [(stack.enter_context(tempfile.TemporaryFile()), side) for side in sides_of(feed, track)]
        seconds = write_samples(
            decoding.source, decoding.frames, decoding.track.damage, outputs, CLIP_SAMPLE_RATE, clip.start, clip.end
        )
        sides: list[IO[bytes]] = [file for file, _ in outputs]
        if track.channels > 2:  # A lone microphone among many channels belongs in the middle.
            sides = [file for file in sides if not is_silent(file)] or sides
        for mix, side in zip(mixes, cycle(sides), strict=False):
            add_samples(mix, side)
    return min(seconds, clip.end - clip.start)


def _output_frames(video: ClipFrames, clip: Clip, audio_seconds: float) -> Iterator[TimedFrame]:
    """Yield the frames to encode. Their times run without gaps from 0 until both audio and video have ended."""
    stills = iter(video)
    first_time, first = next(stills)
    frames = scale_frames(chain([(first_time, first)], stills), even_size(first, clip.max_height))
    since, shown = next(frames)
    if since > _MAX_IGNORED_DELAY:
        black = av.VideoFrame.from_ndarray(np.zeros((shown.height, shown.width, 3), np.uint8))
        yield from _repeat_frame(0.0, min(since, clip.end - clip.start), black.reformat(format="yuv420p"))
    else:
        since = 0.0
    for time, frame in frames:
        yield from _repeat_frame(since, time, shown)
        since, shown = time, frame
    yield from _repeat_frame(since, max(video.length, audio_seconds), shown)


def _repeat_frame(start: float, end: float, frame: av.VideoFrame | None) -> Iterator[TimedFrame]:
    """Show `frame` from `start` to `end`, in equal steps of at most _MAX_FRAME_SECONDS."""
    if end - start > _MIN_FRAME_SECONDS:
        times = np.linspace(start, end, math.ceil((end - start) / _MAX_FRAME_SECONDS) + 1).tolist()
        yield from ((since, until, frame) for since, until in pairwise(times))
