"""Decodes a span to a series of small JPEG pictures, as for playing it in a terminal."""

import io
import tempfile
from pathlib import Path

import av
from PIL import Image

from crosscut.media.decoder import Decoder, OnProgress

_HEIGHT = 224
_MAX_PICTURES = 3000


def preview_frames(path: Path, start: float, end: float, interval: float) -> list[tuple[float, bytes]]:
    """Return the time and JPEG data of small pictures that are at least `interval` seconds apart."""
    with Decoder() as decoder:
        return decode_frames(decoder, path, start, end, interval, _HEIGHT)


def decode_frames(
    decoder: Decoder,
    path: Path,
    start: float,
    end: float,
    interval: float,
    max_height: int,
    on_progress: OnProgress | None = None,
) -> list[tuple[float, bytes]]:
    """Like `preview_frames`, at any height and with the caller's decoder.

    The child process makes a clip first, so this process decodes only a file that Crosscut wrote.
    """
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip")
        decoder.clip(path, start, end, None, clip, max_height=max_height, quick=True, on_progress=on_progress)
        data = clip.read_bytes()
    step = max(interval, (end - start) / _MAX_PICTURES)
    pictures = []
    next_time = 0.0
    with av.open(io.BytesIO(data), "r") as container:
        if not container.streams.video:
            return []
        for frame in container.decode(video=0):
            if frame.time >= next_time - 1e-3:
                file = io.BytesIO()
                Image.fromarray(frame.to_ndarray(format="rgb24")).save(file, "JPEG", quality=85)
                pictures.append((start + frame.time, file.getvalue()))
                next_time = frame.time + step
    return pictures
