"""A picture track as keyframes, with one small WebP file for each distinct picture."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from crosscut.errors import MediaError
from crosscut.media.duplicates import Gallery
from crosscut.media.facts import Decoded, Keyframe, Keyframes
from crosscut.media.frames import Frames
from crosscut.media.pictures import Renderer, Still
from crosscut.media.shots import Choice, Chooser
from crosscut.media.source import Source
from crosscut.media.thumbnails import webp_bytes
from crosscut.media.tracks import picture_stream

_GLANCE_EVERY = 0.11


def write_keyframes(source: Source, out: Path) -> Keyframes:
    stream = picture_stream(source.container)
    if stream is None:
        raise MediaError("has no picture track")
    frames = Frames[av.VideoFrame](source, stream)
    renderer = Renderer(stream)
    chooser = Chooser[Still]()
    album = _Album(renderer, out)
    for start, end, still in _samples(frames, renderer):
        album.add(chooser.add(start, end, renderer.glance(still), still))
    album.add(chooser.finish())
    decoded = Decoded(frames.end, frames.damage.problems())
    return Keyframes(tuple(album.keyframes), tuple(chooser.shot_changes), decoded)


def _samples(frames: Frames[av.VideoFrame], renderer: Renderer) -> Iterator[tuple[float, float, Still]]:
    """About ten frames a second, whose times join up. No frame that is held for longer is left out."""
    start = 0.0
    shown: Still | None = None
    shown_since = 0.0
    sample: Still | None = None
    for time, frame in frames:
        time = max(shown_since, frames.end if time is None else time)
        if shown is None:
            start = time
        elif sample is None:
            sample = shown
        elif time - start > _GLANCE_EVERY and shown_since > start:
            yield start, shown_since, sample
            start, sample = shown_since, shown
        shown, shown_since = renderer.still(frame), time
    if sample and shown_since > start:
        yield start, shown_since, sample
        start = shown_since
    if shown and frames.end > start:
        yield start, frames.end, shown


class _Album:
    def __init__(self, renderer: Renderer, folder: Path) -> None:
        self.keyframes: list[Keyframe] = []
        self._renderer = renderer
        self._folder = folder
        self._gallery = Gallery()

    def add(self, choices: list[Choice[Still]]) -> None:
        previous: Still | None = None
        for choice in choices:
            # A frame that is held for an hour fills hundreds of spans at once.
            number = self.keyframes[-1].picture if choice.frame is previous else self._store(choice.frame)
            self.keyframes.append(Keyframe(choice.start, choice.end, number))
            previous = choice.frame

    def _store(self, still: Still) -> int:
        image = self._renderer.picture(still)
        known = self._gallery.count
        number = self._gallery.number(np.asarray(image))
        if number == known:
            (self._folder / f"{number}.webp").write_bytes(webp_bytes(image))
        return number
