"""Makes text from files and users safe to show, and writes counts such as "3 videos"."""

import os
import re

# Control characters could send commands to the terminal, and direction overrides could reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str | os.PathLike[str]) -> str:
    """Return the text as one line with no control characters.

    Bytes of a file name that are not UTF-8 are shown as `\\xNN`.
    """
    line = re.sub("[\udc80-\udcff]", lambda m: f"\\x{ord(m[0]) - 0xDC00:02x}", os.fspath(text))
    return _CONTROLS.sub(" ", line).encode("utf-8", "replace").decode()


def counted(number: int, noun: str) -> str:
    """Return the number with its noun, which takes an "s" unless the number is 1."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
