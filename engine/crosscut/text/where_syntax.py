"""Parses the conditions of `--where`, such as `series=sport date>=2018`, and tests a field's values against them."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.metadata import field_name, folded
from crosscut.domain.timecode import is_timecode
from crosscut.text.field_values import as_date, as_number, date_readings, number_readings

HAS, CONTAINS, EQUALS = "has", "~", "="
_OPPOSITES = {"!=": EQUALS, "!~": CONTAINS, "lacks": HAS}
_SPELLINGS = {"==": EQUALS, "<>": "!=", "=>": ">=", "=<": "<=", "≠": "!=", "≥": ">=", "≤": "<=", "contains": CONTAINS}
_ORDERINGS = ("<", "<=", ">", ">=")

# A quote inside quotes is doubled, as in a spreadsheet.
_QUOTED = r"""(?:"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”|‘[^’]*’)"""
NAME = rf"""(?:{_QUOTED}|[^\s"'“‘=!<>~≠≥≤:]+)"""
OPERATOR = r"(?:\s*(?:==|<>|=>|=<|!=|!~|<=|>=|[=<>~≠≥≤])|\s+contains\s)"
# After a space, a word with an operator in it is the next condition, so `series= date>2018` lacks a value.
_FIRST_CHOICE = rf"""(?:\s*{_QUOTED}|[^\s"'“‘=<>~|][^\s|]*|\s+[^\s"'“‘=<>~|][^\s=<>~|]*)"""
CHOICE = rf"""(?:{_QUOTED}|[^\s"'“‘|][^\s|]*)"""
_VALUE = rf"{_FIRST_CHOICE}(?:\|{CHOICE})*"
_COMPARISON = re.compile(rf"({NAME})({OPERATOR})({_VALUE})(?:\s+|$)", re.I)
_PRESENCE = re.compile(rf"(has|lacks)(?::\s*|\s+)({NAME})(?:\s+|$)", re.I)
_RANGE = re.compile(r"(?=.*\d)([+-]?\d.*?)?\.{2,3}([+-]?\d.*)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_AND = re.compile(rf"(?:and|&&?)\s+(?!{OPERATOR})", re.I)


@dataclass(frozen=True)
class Condition:
    """One condition. If it `is_negated`, a video meets it when none of the field's values passes the test.

    One such as `series=sport|news` has `choices`, which are tested in its place. A range such as `date=2018..2019` has
    `bounds`, all of which a value must pass.
    """

    field: str
    operator: str
    value: str
    is_negated: bool
    typed: str
    choices: tuple["Condition", ...] = ()
    bounds: tuple["Condition", ...] = ()

    @property
    def is_ordering(self) -> bool:
        return self.operator in _ORDERINGS or bool(self.bounds)

    def test(self, value: str) -> bool | None:
        """Tells whether one stored value passes, or returns None if it cannot be compared with the typed one."""
        if self.bounds:
            results = [bound.test(value) for bound in self.bounds]
            return None if None in results and False not in results else all(results)
        if self.operator == HAS:
            return True
        if self.operator == CONTAINS:
            return _without_accents(self._text) in _without_accents(folded(value))
        if self.operator == EQUALS and folded(value) == self._text:
            return True
        if self.operator == EQUALS and (_is_padded(value) or _is_padded(self.value)):
            return False  # 007 and 7 are different ids
        if (sign := self._compared_with(value)) is None:
            return None if self.is_ordering or (self._date and as_date(value)) else False
        return {"<": sign < 0, "<=": sign <= 0, EQUALS: sign == 0, ">=": sign >= 0, ">": sign > 0}[self.operator]

    def _compared_with(self, value: str) -> int | None:
        """Returns -1, 0 or 1 as the value lies before, within or after the typed number, year, month or day."""
        if self._number is not None and (number := as_number(value)) is not None:
            if is_timecode(value) != is_timecode(self.value) and _are_inside_one_second(number, self._number):
                return None  # without the rate, frames cannot be compared with a fraction of a second
            return int(number.compare(self._number))
        if self._date is None or (day := as_date(value)) is None:
            return None
        wanted = self._date
        if len(day) < len(wanted) and day == wanted[: len(day)]:
            return self._compared_with_part_of(day)
        return (day[: len(wanted)] > wanted) - (day[: len(wanted)] < wanted)

    def _compared_with_part_of(self, period: tuple[int, ...]) -> int | None:
        """A video dated only 2018 is surely from 2018-01-01 or later, but may or may not be from June or later."""
        assert self._date is not None
        rest = self._date[len(period) :]
        if self.operator in (">=", "<") and set(rest) == {1}:
            return 0
        if self.operator in ("<=", ">") and len(period) == 1 and rest in ((12,), (12, 31)):
            return 0
        return None

    @cached_property
    def _text(self) -> str:
        return folded(self.value)

    @cached_property
    def _number(self) -> Decimal | None:
        readings = number_readings(self.value)
        return as_number(readings.get("point") or readings.get("comma") or self.value)

    @cached_property
    def _date(self) -> tuple[int, ...] | None:
        readings = set(date_readings(self.value, is_date=len(self.value) >= len("06/2018")).values())
        if len(readings) > 1:
            raise CrosscutError(f"the date in {self.typed} can be read two ways: write {' or '.join(sorted(readings))}")
        return as_date(readings.pop() if readings else self.value)

    def check(self) -> None:
        """Refuses a value that no video could be compared with."""
        if self.operator in (HAS, CONTAINS):
            return
        if self._date is None and self._number is None and self.is_ordering:
            raise CrosscutError(f"{self.typed} needs a number, or a date such as 2018, 2018-06 or 2018-06-25")


@lru_cache(64)
def parse_where(text: str) -> tuple[Condition, ...]:
    """Returns the conditions of a text, all of which a video must meet. docs/catalogue.md has the syntax."""
    if len(text) > limits.MAX_QUERY_CHARACTERS:
        raise CrosscutError(f"the conditions can have at most {limits.MAX_QUERY_CHARACTERS:,} characters")
    conditions: list[Condition] = []
    rest = text.strip()
    while rest:
        if conditions and (joiner := _AND.match(rest)):
            rest = rest[joiner.end() :]
        if match := _COMPARISON.match(rest):
            name, operator, value = match.groups()
        elif match := _PRESENCE.match(rest):
            (operator, name), value = match.groups(), ""
        else:
            raise CrosscutError(printable(_why_unreadable(rest, conditions)))
        conditions.append(_condition(name, operator.strip().lower(), value.strip(), printable(match[0].strip())))
        rest = rest[match.end() :]
    return tuple(conditions)


def quoted(value: str) -> str:
    """Writes a value as a condition must have it."""
    is_plain = re.fullmatch(r"""[^\s"'“‘=<>~|][^\s|]*""", value) and not _RANGE.fullmatch(value)
    return value if is_plain else '"' + value.replace('"', '""') + '"'


def _condition(name: str, operator: str, value: str, typed: str) -> Condition:
    if len(written := re.findall(CHOICE, value)) > 1:
        choices = tuple(_condition(name, operator, choice, typed) for choice in written)
        return replace(choices[0], value=value, choices=choices, bounds=())
    ends = _RANGE.fullmatch(value)
    operator, field, value = _SPELLINGS.get(operator, operator), field_name(_unquoted(name)), _unquoted(value).strip()
    if not value and _OPPOSITES.get(operator, operator) != HAS:
        raise CrosscutError(f"{typed} has no value: to find the videos without that field, write lacks:{field}")
    condition = Condition(field, _OPPOSITES.get(operator, operator), value, operator in _OPPOSITES, typed)
    if ends and condition.operator == EQUALS:
        return replace(condition, bounds=_bounds(condition, *ends.groups()))
    condition.check()
    return condition


def _bounds(whole: Condition, first: str | None, last: str | None) -> tuple[Condition, ...]:
    """A range includes both of its ends, and can leave either of them open."""
    ends = [(operator, end) for operator, end in ((">=", first), ("<=", last)) if end]
    bounds = tuple(replace(whole, operator=operator, value=end) for operator, end in ends)
    for bound in bounds:
        bound.check()
    if first and last and bounds[0].test(last) is False:
        raise CrosscutError(f"the range in {whole.typed} runs backwards: write {last}..{first}")
    return bounds


def _are_inside_one_second(one: Decimal, other: Decimal) -> bool:
    return int(one) == int(other) and int(one) not in (one, other)


def _without_accents(text: str) -> str:
    """Only the accents of alphabets such as Latin go. In other scripts, marks are vowels."""
    return text if text.isascii() else unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0]) if re.fullmatch(_QUOTED, text) else text


def _is_padded(text: str) -> bool:
    return text.isdigit() and text.startswith("0") and len(text) > 1


def _why_unreadable(rest: str, before: list[Condition]) -> str:
    word = rest.split()[0]
    if word.lower() in ("or", "|", "||"):
        return "conditions cannot be joined by or: for either of two values, write series=sport|news"
    if start := re.match(rf"{NAME}{OPERATOR}\s*(.?)", rest, re.I):
        if start[1] and start[1] in "\"'“‘":
            return f"the value in {rest} must end with its closing quote"
        return f"{word} needs one operator and then a value, as in series=sport"
    if before and before[-1].value:
        last = before[-1]
        return f'{word} is not a condition: put quotes around a value with spaces, as in {last.field}="{last.value} …"'
    return f"{word} is not a condition: write one such as series=sport, date>=2018, title~harbour or has:rights"
