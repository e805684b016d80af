"""Finds the videos whose catalogue fields meet the conditions of `where`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed, nearest_name
from crosscut.domain.metadata import TITLE
from crosscut.formats.fields import shown
from crosscut.store.user_data.metadata import StoredFields
from crosscut.text.field_values import as_date, as_number
from crosscut.text.where_syntax import CONTAINS, EQUALS, Condition, parse_where

_MOST_FIELDS_LISTED = 20
_FEW_VALUES = 8  # a field with no more values than this has them all listed in a message
_LONGEST_SUGGESTION = 80  # characters; comparing longer texts is slow, and nobody types them


def checked_conditions(stored: StoredFields, where: str) -> tuple[Condition, ...]:
    """Parses the conditions, and refuses one about a field that no video has."""
    conditions = parse_where(where)
    for condition in conditions:
        if condition.field in (known := stored.names()) or (condition.field == TITLE and stored.titles()):
            continue
        if not known:
            raise CrosscutError(f"{condition.typed} needs a catalogue: `crosscut import catalogue FILE` brings one in")
        guess = nearest_name(condition.field, known)
        advice = f"did you mean {guess}?" if guess else f"the fields are {listed(known, _MOST_FIELDS_LISTED)}"
        raise CrosscutError(printable(f"no video has the field {condition.field or condition.typed}: {advice}"))
    return conditions


def videos_where(stored: StoredFields, where: str, among: Iterable[str], notes: list[str]) -> set[str]:
    """Returns those of the videos that meet every condition. A value that videos share is tested only once."""
    matching, first_note = set(among), len(notes)
    for condition in checked_conditions(stored, where):
        by_value = stored.videos_by_value(condition.field)
        passing, unsure = set[str](), set[str]()
        for choice in condition.choices or (condition,):
            results = [(choice.test(value), videos) for value, videos in by_value.items()]
            passing.update(video for result, videos in results if result for video in videos)
            unsure.update(video for result, videos in results if result is None for video in videos)
            if not any(result for result, _ in results):
                notes.append(f"no video has {_positive(choice)}{_what_there_is(choice, by_value)}")
        if not condition.is_negated and (left_out := (unsure - passing) & matching):
            example = next(value for value, videos in by_value.items() if not left_out.isdisjoint(videos))
            notes.append(
                f"left out {counted(len(left_out), 'video')} whose {condition.field}, such as {shown(example)}, "
                f"cannot be compared with {shown(condition.value)}"
            )
        matching = matching - passing if condition.is_negated else matching & passing
    if not matching and len(notes) == first_note:
        notes.append(f"no video meets all of {printable(where)}")
    return matching


def _positive(condition: Condition) -> str:
    return f"{condition.field}{condition.operator}{shown(condition.value)}"


def _what_there_is(condition: Condition, by_value: Mapping[str, Sequence[str]]) -> str:
    """Says which values the field does have: their range, the nearest one, or all of them if they are few."""
    if condition.operator == CONTAINS:
        return ""
    if years := re.fullmatch(r"(\d{4})[-–](\d{4})", condition.value):
        return f": a range is written {years[1]}..{years[2]}"
    ordered = list(_in_order(by_value))
    if ordered and 2 * len(ordered) >= len(by_value) and (condition.is_ordering or len(by_value) > _FEW_VALUES):
        return printable(f": its values run from {ordered[0]} to {ordered[-1]}")
    short = [value for value in by_value if len(value) <= _LONGEST_SUGGESTION]
    if condition.operator == EQUALS and (nearest := nearest_name(condition.value, short)):
        return f": did you mean {shown(nearest)}?"
    commonest = sorted(by_value, key=lambda value: (-len(by_value[value]), value))
    return f": its values are {listed([shown(value) for value in commonest], _FEW_VALUES)}"


def _in_order(values: Iterable[str]) -> Iterator[str]:
    """Yields the dates among the values, or else the numbers if there are more of those, from the lowest."""
    dates = sorted(value for value in values if as_date(value))
    numbers = sorted((number, value) for value in values if (number := as_number(value)) is not None)
    yield from dates if len(dates) >= len(numbers) else (value for _, value in numbers)
