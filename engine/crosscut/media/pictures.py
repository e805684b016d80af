"""Renders decoded frames as a player shows them: upright, deinterlaced, in screen colours, with square pixels."""

import struct
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from crosscut.base.errors import MediaError
from crosscut.base.limits import MAX_PIXELS
from crosscut.media.colours import ColourConverter
from crosscut.media.thumbnails import thumbnail_size

_DOWNSCALED_WIDTH, _DOWNSCALED_HEIGHT = 128, 72


@dataclass(frozen=True, slots=True)
class Still:
    """A decoded frame, with the pixel aspect ratio that applied when it was decoded."""

    frame: av.VideoFrame
    pixel_aspect: float

    def displayed_size(self) -> tuple[int, int]:
        width, height = max(round(self.frame.width * self.pixel_aspect), 1), self.frame.height
        return (height, width) if Image.Transpose.TRANSPOSE in orientation_steps(self.frame) else (width, height)


def refuse_too_large(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise MediaError(f"its pictures are {width}x{height}; the limit is {MAX_PIXELS:,} pixels")


class Renderer:
    """Scales the frames of one video stream. Create it before the first frame is decoded."""

    def __init__(self, stream: av.VideoStream, colours: ColourConverter | None = None) -> None:
        refuse_too_large(stream.width, stream.height)
        self._stream = stream
        self._stated_aspect = stream.sample_aspect_ratio
        self._first_shape: tuple[int, int, Fraction | None] | None = None
        self._downscaler = VideoReformatter()
        self._colours = colours or ColourConverter()

    def still(self, frame: av.VideoFrame) -> Still:
        """Pair a frame with its pixel aspect ratio. Call this as soon as the frame is decoded."""
        refuse_too_large(frame.width, frame.height)
        # The container's aspect ratio overrides the codec's, but only while the frames are like the first: the
        # container cannot describe a change midway.
        aspect = self._stream.codec_context.sample_aspect_ratio
        shape = (frame.width, frame.height, aspect)
        self._first_shape = self._first_shape or shape
        if shape == self._first_shape:
            aspect = self._stated_aspect or aspect
        return Still(frame, float(aspect or 1))

    def downscaled(self, still: Still) -> NDArray[np.uint8]:
        """Return a tiny YUV copy for shot detection, shaped (planes, height, width)."""
        same = Colorspace.ITU709  # with one matrix on both sides, the scaler accepts a frame whatever its tag
        small = self._downscaler.reformat(
            still.frame, _DOWNSCALED_WIDTH, _DOWNSCALED_HEIGHT, "yuv444p", same, same, "AREA", threads=1
        )
        return np.asarray(small.to_ndarray(), np.uint8)

    def picture(self, still: Still, full_size: bool = False) -> Image.Image:
        """Return the frame upright and in RGB, as a thumbnail or at its own size."""
        frame = still.frame
        width, height = thumbnail_size(frame.width * still.pixel_aspect, frame.height)
        if full_size:
            width, height = max(round(frame.width * still.pixel_aspect), 1), frame.height
        if frame.interlaced_frame:
            # FFmpeg scales the two fields separately, which keeps the combing. Using one field removes it.
            field = self._colours.rgb(frame, width, frame.height)[::2]
            image = Image.fromarray(field).resize((width, height), Image.Resampling.BICUBIC)
        else:
            image = Image.fromarray(self._colours.rgb(frame, width, height))
        for step in orientation_steps(frame):
            image = image.transpose(step)
        return image


def orientation_steps(frame: av.VideoFrame) -> list[Image.Transpose]:
    """Return the transposition and flips, in order, that the frame's display matrix asks for.

    `frame.rotation` is not enough, since it cannot tell a flip from a rotation.
    """
    # `frame.side_data` makes a reference cycle, which would keep whole frames in memory.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return []
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))  # the top left 2x2 of a 3x3 matrix
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    steps = {
        Image.Transpose.TRANSPOSE: sideways,
        Image.Transpose.FLIP_LEFT_RIGHT: across < 0,
        Image.Transpose.FLIP_TOP_BOTTOM: down < 0,
    }
    return [step for step, needed in steps.items() if needed]
