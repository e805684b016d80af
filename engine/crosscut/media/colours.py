"""Converts frames to the colours of an ordinary screen: BT.709, in standard dynamic range.

FFmpeg's scaler does this for most video. The rest is done here: HDR, the wide gamut of BT.2020, and two matrices that
the scaler refuses. The formulas are those of ITU-R BT.2100 (HLG and PQ), BT.2020 and ITU-T H.273 (YCgCo).
"""

from functools import cache

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from numpy.typing import NDArray

Planes = NDArray[np.float32]  # shaped (3, height, width)

# A frame's `colorspace` holds H.273's code for its matrix.
_YCGCO, _BT2020_CONSTANT_LUMINANCE = 8, 10
_OWN_MATRICES = {_YCGCO, _BT2020_CONSTANT_LUMINANCE}
_SCALER_MATRICES = {1, 4, 5, 6, 7, 9}
_HLG, _PQ = ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084
_MIN_HD_WIDTH, _MIN_HD_HEIGHT = 1280, 720

_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_REFERENCE_WHITE, _HLG_PEAK, _PQ_PEAK = 203, 1000, 10_000  # nits
_HLG_SYSTEM_GAMMA = 1.2
_LOWEST_KNEE, _HIGHEST_KNEE = 0.2, 0.85  # shares of reference white, above which light is compressed
_ADAPTATION = 0.05  # the share of the way that the knee moves in one frame
_TOP_LEVEL = 2**16 - 1
_BAND_PIXELS = 2**15  # converted at a time, which keeps the work in the processor's cache


def assumed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """Return the matrix to use in place of a missing or meaningless tag, or None if the frame's own will do.

    Players take untagged HD video for BT.709, whereas FFmpeg would take it for BT.601.
    """
    if frame.colorspace in _SCALER_MATRICES or frame.format.is_rgb or frame.format.has_palette:
        return None
    is_hd = frame.width >= _MIN_HD_WIDTH or frame.height >= _MIN_HD_HEIGHT
    return Colorspace.ITU709 if is_hd else Colorspace.ITU601


def needs_conversion(frame: av.VideoFrame) -> bool:
    """Return whether FFmpeg's scaler alone would fail on the frame, or give it wrong colours."""
    is_wide = frame.color_primaries == ColorPrimaries.BT2020
    return is_wide or _is_hdr(frame) or frame.colorspace in _OWN_MATRICES


class ColourConverter:
    """Scales the frames of one video to RGB.

    How far HDR's highlights are compressed depends on how bright the frame is. For frames that are played one after
    another, `is_continuous` makes that change slowly, so that they do not flicker.
    """

    def __init__(self, is_continuous: bool = False) -> None:
        self._scaler = VideoReformatter()
        self._is_continuous = is_continuous
        self._knee: float | None = None

    def rgb(self, frame: av.VideoFrame, width: int, height: int) -> NDArray[np.uint8]:
        """Return the frame at this size, shaped (height, width, 3)."""
        if not needs_conversion(frame):
            return np.asarray(self._scaled(frame, width, height, "rgb24", assumed_matrix(frame)).to_ndarray(), np.uint8)
        planes = self._planes(frame, width, height)
        knee = self._knee_for(_light(planes[:, ::8, ::8], frame)) if _is_hdr(frame) else None
        rgb = np.empty((height, width, 3), np.uint8)
        rows = max(_BAND_PIXELS // width, 1)
        for top in range(0, height, rows):
            light = _light(planes[:, top : top + rows], frame)
            shown = light if knee is None else _tone_mapped(light, knee)
            rgb[top : top + rows] = _screen_table(_is_hdr(frame))[_levels(shown)].transpose(1, 2, 0)
        return rgb

    def _scaled(
        self, frame: av.VideoFrame, width: int, height: int, pixels: str, matrix: Colorspace | None
    ) -> av.VideoFrame:
        levels = ColorRange.MPEG if pixels.startswith("yuv") else None
        return self._scaler.reformat(
            frame, width, height, pixels, matrix, matrix, "BICUBIC", dst_color_range=levels, threads=1
        )

    def _planes(self, frame: av.VideoFrame, width: int, height: int) -> NDArray[np.uint16]:
        """Return red, green and blue, or the frame's own planes if the scaler does not know their matrix."""
        if frame.colorspace in _OWN_MATRICES:
            # With one matrix on both sides, the scaler leaves the planes as they are.
            planes = list(self._scaled(frame, width, height, "yuv444p16le", Colorspace.ITU709).planes)
        else:
            matrix = Colorspace.BT2020 if assumed_matrix(frame) else None
            green, blue, red = self._scaled(frame, width, height, "gbrp16le", matrix).planes
            planes = [red, green, blue]
        return np.stack([np.frombuffer(memoryview(plane), "<u2").reshape(height, -1)[:, :width] for plane in planes])

    def _knee_for(self, light: Planes) -> float:
        """A bright sky needs more of the screen's range than a few highlights do."""
        bright = float(np.percentile(light.max(axis=0), 90))
        knee = max(_HIGHEST_KNEE / max(bright, 1), _LOWEST_KNEE)
        if self._is_continuous and self._knee is not None:
            knee = self._knee + _ADAPTATION * (knee - self._knee)
        self._knee = knee
        return knee


def _is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in (_HLG, _PQ)


def _light(levels: NDArray[np.uint16], frame: av.VideoFrame) -> Planes:
    """Return the light of BT.709's red, green and blue that these planes of the frame stand for. White is 1."""
    if frame.colorspace == _BT2020_CONSTANT_LUMINANCE:
        light = _from_constant_luminance(levels, frame.color_trc)
    else:
        light = _light_table(frame.color_trc)[_levels(_from_ycgco(levels)) if frame.colorspace == _YCGCO else levels]
    if frame.color_trc == _HLG:
        luminance = np.tensordot(_BT2020_LUMA, light, 1)
        light *= luminance ** (_HLG_SYSTEM_GAMMA - 1) * (_HLG_PEAK / _REFERENCE_WHITE)
    primaries = frame.color_primaries
    # HDR is nearly always in BT.2020, even where that tag was lost.
    if primaries == ColorPrimaries.BT2020 or (_is_hdr(frame) and primaries != ColorPrimaries.BT709):
        return np.tensordot(_BT2020_TO_BT709, light, 1)
    return light


def _levels(signal: Planes) -> NDArray[np.uint16]:
    levels: NDArray[np.uint16] = (signal.clip(0, 1) * _TOP_LEVEL + 0.5).astype(np.uint16)
    return levels


def _luma_and_chroma(levels: NDArray[np.uint16]) -> tuple[Planes, Planes, Planes]:
    """Undo the limited range. The luma runs from 0 to 1, and the two others from -0.5 to 0.5."""
    luma, first, second = levels.astype(np.float32) / 256
    return (luma - 16) / 219, (first - 128) / 224, (second - 128) / 224


def _from_ycgco(levels: NDArray[np.uint16]) -> Planes:
    luma, green, orange = _luma_and_chroma(levels)
    return np.stack([luma - green + orange, luma + green, luma - green - orange])


def _from_constant_luminance(levels: NDArray[np.uint16], transfer: int) -> Planes:
    """Return the light. That of green is what red and blue leave of the luminance."""
    luma, to_blue, to_red = _luma_and_chroma(levels)
    red = luma + to_red * np.where(to_red <= 0, 1.7184, 0.9936)
    blue = luma + to_blue * np.where(to_blue <= 0, 1.9404, 1.5816)
    light = _light_table(transfer)[_levels(np.stack([red, luma, blue]))]
    light[1] = ((light[1] - _BT2020_LUMA[0] * light[0] - _BT2020_LUMA[2] * light[2]) / _BT2020_LUMA[1]).clip(0)
    return light


def _tone_mapped(light: Planes, knee: float) -> Planes:
    """Keep the light up to `knee`, and compress all above it into the rest of the screen's range."""
    excess, room = (light - knee).clip(0), 1 - knee
    mapped: Planes = np.minimum(light, knee) + room * excess / (excess + room)
    return mapped


@cache
def _light_table(transfer: int) -> NDArray[np.float32]:
    """Return the light for each 16-bit level: 1 is white, or for HLG the brightest of the scene."""
    signal = np.linspace(0, 1, _TOP_LEVEL + 1)
    if transfer == _HLG:
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    elif transfer == _PQ:
        root = signal ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        light *= _PQ_PEAK / _REFERENCE_WHITE
    else:
        light = np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))
    return light.astype(np.float32)


@cache
def _screen_table(is_hdr: bool) -> NDArray[np.uint8]:
    """Return the 8-bit value for each 16-bit level of light.

    HDR gives the light of a screen, so it gets sRGB's curve. Other video gets back BT.709's, which it came with.
    """
    light = np.linspace(0, 1, _TOP_LEVEL + 1)
    if is_hdr:
        signal = np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    else:
        signal = np.where(light < 0.018, light * 4.5, 1.099 * light**0.45 - 0.099)
    return (signal * 255).round().astype(np.uint8)
