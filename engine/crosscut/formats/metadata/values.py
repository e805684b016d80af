"""Puts the values of a file's records into plain form. Each field is decided as a whole, from all of its values."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed
from crosscut.domain.metadata import TITLE_FIELDS
from crosscut.formats.fields import shown
from crosscut.formats.metadata.records import Record, Verbatim
from crosscut.text.field_values import DATE_ORDERS, DECIMAL_MARKS, Readings, date_readings, number_readings

_DATE_FIELD = re.compile(
    r"(?:.*_)?(?:(?:air|broadcast|release|tx|upload)?date|\w*datum|fecha)(?:_.*)?"
    r"|(?:first_)?(?:aired|broadcast|created|issued|published|recorded|released|uploaded)(?:_on|_at)?"
)
_PROSE_FIELD = re.compile(r"title|descri|summary|synopsis|abstract|note|comment|rights|transcript")
_COMMA_LIST_FIELD = re.compile(r"(?:.*_)?(?:tags?|keywords?|genres|categories|topics|subjects)")
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_MOST_WORDS_IN_ITEM = 6


@dataclass(frozen=True)
class Conventions:
    """How to read what could be read two ways. `dates` is dmy, mdy or ymd, and `decimal` is point or comma."""

    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for name, value, choices in (("dates", self.dates, DATE_ORDERS), ("decimal", self.decimal, DECIMAL_MARKS)):
            if value is not None and value not in choices:
                raise CrosscutError(f"{name} cannot be {value!r}: use {', '.join(choices)}")


class AmbiguousValueError(CrosscutError):
    """Its message begins with the record's place, which names the file."""


def make_plain(records: Sequence[Record], conventions: Conventions, usual_decimal: str | None) -> list[str]:
    """Splits lists, and rewrites dates and numbers, in place. Returns notes for the user.

    `usual_decimal` is the mark that this kind of file has if nothing shows otherwise, or None if it can have either.
    """
    by_field: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        for name in record.fields:
            by_field[name].append(record)
    notes = []
    for name, having in by_field.items():
        if name not in TITLE_FIELDS:
            field = _Field(name, having)
            field.split_lists()
            if not field.read_dates(conventions.dates):
                field.read_numbers(conventions.decimal, usual_decimal)
            notes += field.notes
    return notes


class _Field:
    """One field, with the records that have it."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        self._name, self._records = name, records
        self.notes: list[str] = []

    def split_lists(self) -> None:
        """Cells such as `harbour; boats` hold several values, unless the pieces are as long as sentences.

        A field such as `keywords` always holds lists, and commas split each of its cells that has no other separator.
        """
        texts = [text for text in self._texts() if "://" not in text]
        lists = {text: _LIST_SEPARATOR.split(text) for text in texts if _LIST_SEPARATOR.search(text)}
        items = (item for pieces in lists.values() for item in pieces)
        is_prose = _PROSE_FIELD.search(self._name) or any(len(item.split()) > _MOST_WORDS_IN_ITEM for item in items)
        if _COMMA_LIST_FIELD.fullmatch(self._name):
            lists, is_prose = {text: text.split(",") for text in texts if "," in text} | lists, False
        is_timecode = all(re.fullmatch(r"[\d:]{8};\d\d", text) for text in lists)  # drop-frame
        if not (is_prose or is_timecode):
            self._replace({text: [item.strip() for item in pieces] for text, pieces in lists.items()})
            self.notes.append(f"{self._name} has several values in a cell, as in {shown(next(iter(lists)))}")

    def read_dates(self, order: str | None) -> bool:
        """Returns False if the field does not hold dates."""
        if is_date := bool(_DATE_FIELD.fullmatch(self._name)):
            for record in self._records:  # a workbook's number, such as 20160625, can be a date too
                record.fields[self._name] = list(map(str, record.fields[self._name]))
        texts = self._texts()
        readings = {text: found for text in texts if (found := date_readings(text, is_date))}
        if not readings or not (is_date or 2 * len(readings) >= len(texts)):
            return False
        plain = self._settled(readings, "--dates", order)
        self._replace({text: [one] for text, one in plain.items()})
        if short := next((text for text, one in plain.items() if one[:4] not in text), None):
            self.notes.append(f"{self._name} has dates with no full year: took {shown(short)} as {plain[short]}")
        if others := [shown(text) for text in texts if text not in readings and not re.fullmatch(r"[\d-]{4,7}", text)]:
            self.notes.append(f"kept as text what is no date in {self._name}: {listed(others)}")
        return True

    def read_numbers(self, mark: str | None, usual: str | None) -> None:
        texts = self._texts()
        readings = {text: found for text in texts if (found := number_readings(text))}
        if 2 * len(readings) < len(texts):
            return
        plain = self._settled(readings, "--decimal", mark, usual)
        changed = {text: [one] for text, one in plain.items() if text != one}
        self._replace(changed)
        if example := next((text for text in changed if _is_ambiguous(readings[text])), None):
            self.notes.append(f"in {self._name}, took {shown(example)} as {plain[example]}; --decimal can change that")

    def _settled(
        self, readings: Mapping[str, Readings], option: str, chosen: str | None, usual: str | None = None
    ) -> dict[str, str]:
        """Reads each text by the convention that the user chose, or else by the one that can read them all."""
        shared = set.intersection(*map(set, readings.values())) if readings else set()
        plain = {}
        for text, found in readings.items():
            possible = {name: one for name, one in found.items() if name in shared} or found
            if chosen in found:
                plain[text] = found[chosen]
            elif not _is_ambiguous(possible):
                plain[text] = next(iter(possible.values()))
            elif usual in shared:
                plain[text] = found[usual]
            else:
                place = next(record.place for record in self._records if text in record.fields[self._name])
                ways = " or ".join(f"{one} ({option} {name})" for name, one in possible.items())
                raise AmbiguousValueError(f"{place}: {shown(text)} in {self._name} could be {ways}: give one option")
        return plain

    def _texts(self) -> list[str]:
        """Returns each distinct value that is open to interpretation."""
        values = (value for record in self._records for value in record.fields[self._name])
        return list(dict.fromkeys(value for value in values if not isinstance(value, Verbatim)))

    def _replace(self, replacements: Mapping[str, Sequence[str]]) -> None:
        for record in self._records if replacements else ():
            values: list[str] = []
            for value in record.fields[self._name]:
                values += [value] if isinstance(value, Verbatim) else replacements.get(value, [value])
            record.fields[self._name] = list(dict.fromkeys(filter(None, values)))


def _is_ambiguous(readings: Readings) -> bool:
    return len(set(readings.values())) > 1
