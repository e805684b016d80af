"""Extracts a video's keyframes, and writes one small WebP file for each distinct picture."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from crosscut.base.errors import MediaError
from crosscut.domain.media import DecodeResult, Keyframe, Keyframes
from crosscut.media.duplicates import DuplicateIndex
from crosscut.media.fingerprints import FingerprintWriter
from crosscut.media.frames import Frames
from crosscut.media.pictures import Renderer, Still
from crosscut.media.shots import KeyframeSelector, SelectedFrame
from crosscut.media.source import Source
from crosscut.media.thumbnails import webp_bytes
from crosscut.media.tracks import video_stream

_SAMPLE_SECONDS = 0.11  # roughly how often a frame is passed to shot detection


def write_keyframes(source: Source, out: Path, fingerprints: FingerprintWriter | None = None) -> Keyframes:
    """The fingerprints, if they are wanted, come from the same decoding."""
    frames, renderer = _pictures_of(source)
    selector = KeyframeSelector[Still]()
    writer = _KeyframeWriter(renderer, out)
    for start, end, still in sampled_frames(frames, renderer):
        downscaled = renderer.downscaled(still)
        writer.add(selector.add(start, end, downscaled, still))
        if fingerprints:
            fingerprints.add(end, downscaled[0], still)
    writer.add(selector.finish())
    decoded = DecodeResult(frames.end, frames.damage.problems())
    return Keyframes(tuple(writer.keyframes), tuple(selector.shot_changes), decoded)


def write_fingerprints(source: Source, fingerprints: FingerprintWriter) -> None:
    """Makes the same fingerprints as `write_keyframes`, for a video whose keyframes are already stored."""
    frames, renderer = _pictures_of(source)
    for _, end, still in sampled_frames(frames, renderer):
        fingerprints.add(end, renderer.downscaled(still)[0], still)


def _pictures_of(source: Source) -> tuple[Frames[av.VideoFrame], Renderer]:
    stream = video_stream(source.container)
    if stream is None:
        raise MediaError("has no picture track")
    return Frames[av.VideoFrame](source, stream), Renderer(stream)


def sampled_frames(frames: Frames[av.VideoFrame], renderer: Renderer) -> Iterator[tuple[float, float, Still]]:
    """Yield (start, end, frame) about ten times a second, with no gaps between the times.

    A frame that stays on screen for longer than that is never left out.
    """
    start = 0.0  # of the interval that is yielded next
    shown: Still | None = None  # the latest frame; how long it lasts is known only when the next one arrives
    shown_since = 0.0
    sample: Still | None = None  # the frame that represents the interval
    for time, frame in frames:
        time = max(shown_since, frames.end if time is None else time)
        if shown is None:
            start = time
        elif sample is None:
            sample = shown
        elif time - start > _SAMPLE_SECONDS and shown_since > start:
            yield start, shown_since, sample
            start, sample = shown_since, shown
        shown, shown_since = renderer.still(frame), time
    if sample and shown_since > start:
        yield start, shown_since, sample
        start = shown_since
    if shown and frames.end > start:
        yield start, frames.end, shown


class _KeyframeWriter:
    """Collects keyframes, and writes the picture of each unless it is a near-duplicate of a recent one."""

    def __init__(self, renderer: Renderer, folder: Path) -> None:
        self.keyframes: list[Keyframe] = []
        self._renderer = renderer
        self._folder = folder
        self._duplicates = DuplicateIndex()

    def add(self, selected: list[SelectedFrame[Still]]) -> None:
        previous: Still | None = None
        for keyframe in selected:
            # A frame that is held for an hour is selected hundreds of times in a row. Render it only once.
            number = self.keyframes[-1].picture if keyframe.frame is previous else self._store(keyframe.frame)
            self.keyframes.append(Keyframe(keyframe.start, keyframe.end, number))
            previous = keyframe.frame

    def _store(self, still: Still) -> int:
        """Return the number of the frame's picture, and write its file if the picture is new."""
        image = self._renderer.picture(still)
        next_number = self._duplicates.count
        number = self._duplicates.number(np.asarray(image))
        if number == next_number:
            (self._folder / f"{number}.webp").write_bytes(webp_bytes(image))
        return number
