"""Makes other people's text safe to show, and counts things in plain words."""

import os
import re

# C0 and C1 controls could drive the terminal; direction overrides could reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str | os.PathLike[str]) -> str:
    """One line with no control characters. Bytes of a file name that are not UTF-8 show as `\\xNN`."""
    line = re.sub("[\udc80-\udcff]", lambda m: f"\\x{ord(m[0]) - 0xDC00:02x}", os.fspath(text))
    return _CONTROLS.sub(" ", line).encode("utf-8", "replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
