"""Defines the form in which a keyframe is stored: a small WebP file."""

import io

from PIL import Image

_SHORT_SIDE = 224  # pixels; smaller pictures are not enlarged
_MAX_LONG_SIDE = 4 * _SHORT_SIDE
_QUALITY = 85


def thumbnail_size(width: float, height: float) -> tuple[int, int]:
    scale = min(1.0, _SHORT_SIDE / min(width, height), _MAX_LONG_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def webp_bytes(picture: Image.Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "WEBP", quality=_QUALITY, method=2)
    return encoded.getvalue()


def as_keyframe(picture: Image.Image) -> Image.Image:
    """Return the picture as it would look after being stored as a keyframe."""
    thumbnail = picture.resize(thumbnail_size(*picture.size))
    return Image.open(io.BytesIO(webp_bytes(thumbnail))).convert("RGB")
