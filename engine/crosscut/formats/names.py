"""Reads a list of the names that guide recognition."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.formats.locations import in_file


def read_names(path: Path) -> list[str]:
    """Reads names that are on lines of their own, or that are separated by commas, semicolons or tabs."""
    with in_file(path):
        return checked_names(part.strip().strip('"“”') for part in re.split(r"[\n,;\t]", read_text(path)))


def checked_names(given: Iterable[str]) -> list[str]:
    """Returns the distinct names in alphabetical order. Anything without a letter or a digit is left out."""
    cleaned = (" ".join(unicodedata.normalize("NFC", printable(name)).split()) for name in given)
    names = sorted({name for name in cleaned if any(map(str.isalnum, name))})
    if len(names) > limits.MAX_NAMES:
        raise CrosscutError(f"there are {len(names):,} names, and the limit is {limits.MAX_NAMES:,}")
    for name in names:
        if len(name) > limits.MAX_NAME_CHARACTERS:
            raise CrosscutError(f"{name[:40]!r}... is too long to be a name: put each name on a line of its own")
    return names
