"""Finds the two networks that come in RapidOCR's package, without importing it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from crosscut.base import serial
from crosscut.base.checksums import content_revision
from crosscut.base.errors import CrosscutError
from crosscut.domain.mentions import SCREEN
from crosscut.domain.versions import VERSIONS, MadeBy

NAME = "PP-OCRv6 small"
REINSTALL = "install Crosscut again, which brings the right version of rapidocr"
_FILES = ("PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx")


def weight_files() -> list[Path]:
    """Returns the network that finds lines, and the one that reads them."""
    package = find_spec("rapidocr")
    files = [Path(package.origin).with_name("models") / name for name in _FILES] if package and package.origin else []
    if not files or not all(file.is_file() for file in files):
        raise CrosscutError(f"the reader of text on screen ({NAME}) is missing: {REINSTALL}")
    return files


@cache
def revision() -> str:
    return f"sha256:{serial.key(*map(content_revision, weight_files()))}"


def present_reader() -> MadeBy:
    return MadeBy(NAME, revision(), VERSIONS[SCREEN])
