"""Suggests how the last of some half-typed conditions could go on: with a field's name, or with one of its values."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from crosscut import CrosscutError
from crosscut.api.fields import VideoFields
from crosscut.base.strings import printable
from crosscut.domain.metadata import folded
from crosscut.text.where_syntax import CHOICE, NAME, OPERATOR, parse_where, quoted

_MOST = 200
_LONGEST_VALUE = 120  # characters; a description is not worth offering
_VALUE_BEGUN = re.compile(rf"({NAME}){OPERATOR}\s*(?:{CHOICE}\|)*", re.I)
_NAME_BEGUN = re.compile(r"((?:has|lacks):)?(\w*)", re.I)


class Completion(NamedTuple):
    """`text` is the whole line once `word` has been chosen. `videos` counts those that have a value."""

    word: str
    text: str
    videos: int | None = None


class WhereCompleter:
    def __init__(self, fields: VideoFields) -> None:
        self._fields = fields
        self._values: dict[str, dict[str, tuple[str, int]]] = {}

    def completions(self, text: str) -> list[Completion]:
        """A value can have spaces, so the last condition may begin at any word that follows whole conditions."""
        for start in reversed([0, *(space.end() for space in re.finditer(r"\s+", text))]):
            head = text[:start]
            if _is_whole(head) and (found := self._of_condition(head, text[start:])):
                return found
        return []

    def _of_condition(self, head: str, begun: str) -> list[Completion]:
        if match := _VALUE_BEGUN.match(begun):
            values = self._values_of(match[1])
            chosen = (values[one] for one in _having(folded(begun[match.end() :].strip("\"'")), values))
            return [Completion(value, head + match[0] + quoted(value), count) for value, count in chosen]
        if match := _NAME_BEGUN.fullmatch(begun):
            names = _having(folded(match[2]), self._fields.names())
            return [Completion(name, head + (match[1] or "") + name) for name in names]
        return []

    def _values_of(self, name: str) -> dict[str, tuple[str, int]]:
        """Maps each value's folded form to its commonest spelling and its number of videos."""
        if name not in self._values:
            values = self._values[name] = {}
            for value, count in self._fields.values(name).items():
                if len(value) <= _LONGEST_VALUE and printable(value) == value:
                    spelling, earlier = values.get(key := folded(value), (value, 0))
                    values[key] = spelling, earlier + count
        return self._values[name]


def _having(typed: str, choices: Iterable[str]) -> list[str]:
    """Those that start with what was typed come before those that only have it."""
    return sorted((one for one in choices if typed in one), key=lambda one: not one.startswith(typed))[:_MOST]


def _is_whole(text: str) -> bool:
    try:
        parse_where(re.sub(r"(?i)\sand\s+$", "", text))
    except CrosscutError:
        return False
    return True
