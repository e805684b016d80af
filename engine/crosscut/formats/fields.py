"""Checks, parses and formats the values in benchmark files: ids, numbers, and times in minutes.seconds.

A parameter called `what` names the value in error messages.
"""

import math
import re
from functools import lru_cache

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.spans import Span, whole_seconds

Target = Span | str
"""A span, or the id of a TREC document or shot."""

# A decimal comma is what spreadsheets write in much of the world.
_INTEGER = re.compile(r"([+-]?[0-9]{1,18})(?:[.,]0)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")


def shown(value: str) -> str:
    """Return a value from a file in quotes, short and safe enough for a message."""
    return f"'{printable(value[:60])}{'...' if len(value) > 60 else ''}'"


def identifier(text: str, what: str) -> str:
    """Return `text`, after checking that it can be written as one column of a line and read back unchanged."""
    if not text:
        raise CrosscutError(f"the {what} is empty")
    if text.split() != [text]:
        raise CrosscutError(f"the {what} {shown(text)} contains whitespace, which separates columns")
    if not text.isprintable() and (printable(text) != text or re.search("[\ufeff\ufffe\uffff]", text)):
        raise CrosscutError(f"the {what} {shown(text)} contains a character that cannot be printed")
    if text[0] == text[-1] == '"':
        raise CrosscutError(f"the {what} {shown(text)} is wrapped in quotes")
    return text


@lru_cache(1024)  # a run or a qrels file repeats each id many times
def query_id(text: str, what: str = "query id") -> str:
    """Check an identifier that starts a line, where a leading # would make the line a comment."""
    if text.startswith("#"):
        raise CrosscutError(f"the {what} {shown(text)} cannot start with #")
    return identifier(text, what)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def number(text: str, what: str) -> float:
    if is_number(text) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    raise CrosscutError(f"the {what} {shown(text)} is not a finite number")


@lru_cache(1024)
def integer(text: str, what: str) -> int:
    if match := _INTEGER.fullmatch(text):
        return int(match[1])
    raise CrosscutError(f"the {what} {shown(text)} is not a whole number")


def rounded(span: Span) -> tuple[int, int]:
    """Return the span's start and end as they are written to a file: whole seconds, at least one second apart."""
    start = whole_seconds(span.start)
    return start, max(whole_seconds(span.end), start + 1)


def format_minutes_seconds(seconds: int) -> str:
    return f"{seconds // 60}.{seconds % 60:02}"
