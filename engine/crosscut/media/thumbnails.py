"""The form in which a keyframe is stored: a small WebP file."""

import io

from PIL import Image

_SHORT_SIDE = 224
_LONGEST_SIDE = 4 * _SHORT_SIDE
_QUALITY = 85


def thumbnail_size(width: float, height: float) -> tuple[int, int]:
    scale = min(1.0, _SHORT_SIDE / min(width, height), _LONGEST_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def webp_bytes(picture: Image.Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "WEBP", quality=_QUALITY, method=2)
    return encoded.getvalue()


def as_keyframe(picture: Image.Image) -> Image.Image:
    """The picture as it would look if it had been stored as a keyframe."""
    return Image.open(io.BytesIO(webp_bytes(picture.resize(thumbnail_size(*picture.size))))).convert("RGB")
