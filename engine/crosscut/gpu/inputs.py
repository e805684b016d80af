"""Seeded synthetic inputs for the checks."""

import io
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

WORDS = [first + second for first in "bcdfgklmnprstvz" for second in ("ab", "eg", "ix", "ol", "um", "ark", "ist")]


def sentences(count: int, longest: int) -> list[str]:
    random = np.random.default_rng(0)
    return [" ".join(random.choice(WORDS, random.integers(3, longest))) for _ in range(count)]


def pictures(count: int) -> "list[Image]":
    """Patches of colour with some grain, of a wide keyframe's size."""
    from PIL import Image

    random, made = np.random.default_rng(0), []
    for _ in range(count):
        patches = Image.fromarray(random.integers(0, 256, (*random.integers(2, 12, 2), 3), np.uint8))
        smooth = np.asarray(patches.resize((398, 224), Image.Resampling.BICUBIC))
        made.append(Image.fromarray((smooth + random.normal(0, 5, smooth.shape)).clip(0, 255).astype(np.uint8)))
    return made


def keyframe_files(count: int) -> list[bytes]:
    files = []
    for picture in pictures(count):
        picture.save(file := io.BytesIO(), "WEBP", quality=85, method=2)
        files.append(file.getvalue())
    return files
