"""Loads a pretrained encoder by its full name and revision. Without a revision, the present weights are loaded."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageOps

from crosscut.base import limits
from crosscut.base.downloads import checked_path, fetch_model
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.models.encoders.names import CLASSIFIER, WORD_VECTORS, backbone
from crosscut.models.encoders.protocols import PictureEncoder, TextEncoder
from crosscut.models.encoders.word2vec import WordVectors

if TYPE_CHECKING:
    from crosscut.models.encoders.cross_encoder import CrossEncoder


def load_text_encoder(
    name: str, device: str, progress: Progress, revision: str | None = None, for_queries: bool = False
) -> TextEncoder:
    if name.startswith(WORD_VECTORS):
        return WordVectors.from_file(checked_path(name.removeprefix(WORD_VECTORS), revision))
    folder = fetch_model(name, progress, revision)
    progress.begin("loading the text encoder")
    from crosscut.models.encoders.sentences import SentenceEncoder

    return SentenceEncoder(name, folder, device, for_queries)


def load_description_encoder(
    name: str, progress: Progress, revision: str | None = None, device: str = "cpu", in_bulk: bool = False
) -> TextEncoder:
    """The text side of a picture encoder that has one. `in_bulk` is as in `load_picture_encoder`."""
    folder = fetch_model(name, progress, revision)
    progress.begin("loading the picture encoder's text side")
    from crosscut.models.encoders.siglip import SiglipText

    return SiglipText(name, folder, device, in_bulk)


def load_cross_encoder(name: str, progress: Progress) -> "CrossEncoder":
    folder = fetch_model(name, progress)
    progress.begin("loading the cross-encoder")
    from crosscut.models.encoders.cross_encoder import CrossEncoder

    return CrossEncoder(name, folder)


def check_picture(path: Path) -> None:
    """Refuses what `open_picture` would refuse by its header, without decoding the picture."""
    with _opened(path):
        pass


def open_picture(path: Path) -> Image.Image:
    """The picture upright and in RGB, with white behind any transparency."""
    with _opened(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if not picture.has_transparency_data:
            return picture.convert("RGB")
        front, flat = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
        flat.paste(front, mask=front)
        return flat


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = f"{printable(path)}: larger than the limit of {limits.MAX_PIXELS:,} pixels for a picture"
    try:
        # Pillow warns from 89 million pixels, which is below our limit, and refuses from twice that, which is above it.
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"]) as picture,
        ):
            if picture.width * picture.height > limits.MAX_PIXELS:
                raise CrosscutError(too_large)
            yield picture
    except Image.DecompressionBombError as error:
        raise CrosscutError(too_large) from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "not a JPEG, PNG, WebP, GIF, BMP or TIFF picture"
        raise CrosscutError(f"{printable(path)}: {cause}") from error


def load_picture_encoder(
    name: str, device: str, progress: Progress, revision: str | None = None, in_bulk: bool = False
) -> PictureEncoder:
    """`in_bulk` says that it will encode whole videos, for which SigLIP may use a lower precision on a CPU."""
    if parts := backbone(name.removeprefix(CLASSIFIER)):
        from crosscut.models.encoders.backbones import Backbone, Classifier

        return (Classifier if name.startswith(CLASSIFIER) else Backbone)(*parts, device, progress, revision)
    folder = fetch_model(name, progress, revision)
    progress.begin("loading the picture encoder")
    from crosscut.models.encoders.siglip import Siglip

    return Siglip(name, folder, device, in_bulk)
