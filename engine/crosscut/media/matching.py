"""Checks that a file shows keyframes that format 1 stored.

Today's keyframes fall at other moments, so the two sets cannot be compared. Each stored picture is looked for among the
file's frames instead.
"""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crosscut.domain.media import Keyframe
from crosscut.media.colours import ColourConverter
from crosscut.media.duplicates import Picture, is_near_duplicate
from crosscut.media.frames import Frames
from crosscut.media.keyframes import sampled_frames
from crosscut.media.pictures import Renderer
from crosscut.media.source import Source
from crosscut.media.tracks import video_stream

_SLACK = 0.25  # seconds by which a remux can move a frame
_LEEWAY = 2.0  # a stored picture has been compressed, and may itself be a near-duplicate of the frame


class _AsTagged(ColourConverter):
    """Format 1 left all colours to FFmpeg's scaler."""

    def rgb(self, frame: av.VideoFrame, width: int, height: int) -> NDArray[np.uint8]:
        return np.asarray(self._scaled(frame, width, height, "rgb24", None).to_ndarray(), np.uint8)


def shows_keyframes(source: Source, keyframes: Sequence[Keyframe], folder: Path) -> bool:
    """Return whether each keyframe's picture, `<picture>.webp` in `folder`, is shown during its time."""
    stream = video_stream(source.container)
    if stream is None:
        return False
    renderer, wanted = Renderer(stream, _AsTagged()), deque(keyframes)
    for start, end, still in sampled_frames(Frames[av.VideoFrame](source, stream), renderer):
        if not wanted or wanted[0].end + _SLACK < start:
            break
        shown = None
        while wanted and wanted[0].start - _SLACK < end:
            shown = _grey(renderer.picture(still)) if shown is None else shown
            with Image.open(folder / f"{wanted[0].picture}.webp") as stored:
                if not is_near_duplicate(shown, _grey(stored), _LEEWAY):
                    break
            wanted.popleft()
    return not wanted


def _grey(image: Image.Image) -> Picture:
    """WebP keeps the brightness of each pixel much better than its colour."""
    return np.asarray(image.convert("L"))
