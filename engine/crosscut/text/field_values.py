"""Reads the dates and numbers of a catalogue as people write them, and compares them once they are in plain form."""

import re
import unicodedata
from datetime import date, timedelta
from decimal import Decimal

from crosscut.domain.timecode import is_timecode, timecode_fields

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = ("point", "comma")
Readings = dict[str, str]
"""The plain form that a text has under each of the conventions above that can read it."""

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, len(name))}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", re.I)
_TIME_OF_DAY = re.compile(r"(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|GMT|[+-][\d:]+)?)$", re.I)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", re.A)
_DAY_AND_MONTH = re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?P<month>[a-z]+)\.?,?[ /-]?(?P<year>\d\d|\d{4})")
_MONTH_AND_DAY = re.compile(r"(?P<month>[a-z]+)\.?[ /-](?:(?P<day>\d\d?)(?:st|nd|rd|th)?,?[ /-])?(?P<year>\d{4})")
_PLAIN_DATE = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d)(?:[ T].*)?)?)?", re.A)
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:E[+-]\d{1,3})?", re.A | re.I)
_CLOCK = re.compile(r"\d{1,4}(?::[0-5]\d){1,2}(?:\.\d+)?", re.A)
_WRITTEN_NUMBERS = {
    name: re.compile(rf"([+-]?)(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{grouping} '’][0-9]{{3}})+)(?:[{mark}]([0-9]+))?")
    for name, mark, grouping in (("point", ".", ","), ("comma", ",", "."))
}
_SPREADSHEET_EPOCH = date(1899, 12, 30)  # a date cell that has lost its format shows the days since then
_LONGEST = 60  # characters; no date or number is longer


def date_readings(text: str, is_date: bool = False) -> Readings:
    """Returns what a text means under each order of day, month and year. It is empty if the text is no date.

    Forms that ids and versions also have, such as 20160625 and 42546, count only if the text `is_date` for certain.
    """
    if len(text) > _LONGEST:
        return {}
    text, time_of_day = _WEEKDAY.sub("", _tidied(text)), ""
    if clock := _TIME_OF_DAY.search(text):
        text = text[: clock.start()]
        time_of_day = f" {clock[1]}" if clock[1].strip("0:") else ""  # spreadsheets add midnight to a plain date
    readings = {order: _plain_date(*parts) for order, parts in _date_parts(text, is_date).items()}
    return {order: plain + time_of_day for order, plain in readings.items() if plain}


def _date_parts(text: str, is_date: bool) -> dict[str, tuple[str, str, str]]:
    """Returns the year, the month and the day under each order. The day is empty in a date such as `June 2016`."""
    if numeric := _NUMERIC_DATE.fullmatch(text):
        first, separator, second, third = numeric.groups()
        if len(first) == 4:
            return dict.fromkeys(DATE_ORDERS, (first, second, third))
        if len(third) == 4 or is_date or separator == "/":
            return {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
    elif named := _DAY_AND_MONTH.fullmatch(text.lower()) or _MONTH_AND_DAY.fullmatch(text.lower()):
        if named["month"] in _MONTH_NUMBERS:
            return dict.fromkeys(DATE_ORDERS, (named["year"], str(_MONTH_NUMBERS[named["month"]]), named["day"] or ""))
    elif is_date and re.fullmatch(r"[0-9]{8}", text):
        return dict.fromkeys(DATE_ORDERS, (text[:4], text[4:6], text[6:]))
    elif is_date and (serial := re.fullmatch(r"([1-6][0-9]{4})(?:[.,][0-9]+)?", text)):
        year, month_number, day = str(_SPREADSHEET_EPOCH + timedelta(int(serial[1]))).split("-")
        return dict.fromkeys(DATE_ORDERS, (year, month_number, day))
    elif is_date and (month := re.fullmatch(r"([0-9]{1,2})[-/.]([0-9]{4})", text)):
        return dict.fromkeys(DATE_ORDERS, (month[2], month[1], ""))
    return {}


def _plain_date(year: str, month: str, day: str) -> str | None:
    """A year of two digits is taken to be the latest such year up to next year, since archives hold the past."""
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    latest = date.today().year + 1
    full_year = int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
    try:
        plain = date(full_year, int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return plain if day else plain[: len("2016-06")]


def number_readings(text: str) -> Readings:
    """Returns what a text means with a decimal point, and with a decimal comma. An id such as 007 is no number."""
    if len(text) > _LONGEST:
        return {}
    text, readings = _tidied(text), {}
    for name, pattern in _WRITTEN_NUMBERS.items():
        if match := pattern.fullmatch(text):
            sign, whole, fraction = match.groups()
            readings[name] = sign + re.sub(r"\D", "", whole) + (f".{fraction}" if fraction else "")
    return readings


def _tidied(text: str) -> str:
    """Gives digits, spaces and the minus sign their ASCII forms."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def as_date(plain: str) -> tuple[int, ...] | None:
    """Returns the year, and the month and the day if they are given, or None if this is no date in plain form."""
    match = _PLAIN_DATE.fullmatch(plain)
    if not match or (match[3] and not _plain_date(*match.groups())):
        return None
    return tuple(int(part) for part in match.groups() if part)


def as_number(plain: str) -> Decimal | None:
    """Returns a number in plain form, or the seconds of a length such as 0:58:22, or else None.

    A timecode does not give its rate, so its frames count as thousandths. That keeps it in order among other timecodes
    and whole seconds.
    """
    if is_timecode(plain):
        hours, minutes, seconds, frames = timecode_fields(plain)
        return 3600 * hours + 60 * minutes + seconds + Decimal(frames) / 1000
    if _PLAIN_NUMBER.fullmatch(plain):
        return Decimal(plain)
    if _CLOCK.fullmatch(plain):
        return sum((Decimal(part) * 60**place for place, part in enumerate(reversed(plain.split(":")))), Decimal())
    return None
