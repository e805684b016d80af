"""Parses the times in tables and benchmark files, which are seconds or minutes.seconds, and lists their headings."""

import re
from collections.abc import Iterable
from functools import lru_cache

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span, parse_time
from crosscut.formats.fields import identifier, shown

SECONDS_ADVICE = "if the file's times are seconds, add --seconds"
MIN_SPAN_SECONDS = 0.001  # the length given to a span that ends where it starts

_START_AND_END_WORDS = {"start": "start begin in from onset", "end": "end stop finish out to until offset"}
_UNITS = ("seconds", "secs", "sec", "s")
# Every heading that may name a start or an end, such as "starttime", "in" or "endsec", with the preferred ones first.
HEADINGS = {
    column: " ".join(
        form.format(word) + unit
        for form in ("{}time", "{}", "{}point", "time{}", "{}timecode", "{}tc", "tc{}")
        for unit in (*_UNITS, "")
        for word in words.split()
    )
    for column, words in _START_AND_END_WORDS.items()
}

# A decimal comma is what spreadsheets write in much of the world.
_MINUTES_SECONDS = re.compile(r"([0-9]{1,9})[.,]([0-9]{1,2})")
_UNLIKE_MINUTES_SECONDS = re.compile(r"[0-9]+[.,](?:[1-9]|[6-9][0-9])")
_THOUSANDS = {mark: re.compile(rf"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+") for mark in ",."}
_THOUSANDS_SPACE = re.compile(r"(?<=[0-9])\s(?=[0-9]{3}\b)")
_EXPONENT = re.compile(r"[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]{1,2}")


def is_time(text: str) -> bool:
    """Return whether the text looks like a clock time or minutes.seconds."""
    return ":" in text or _MINUTES_SECONDS.fullmatch(text) is not None


def heading_says_seconds(heading: str) -> bool:
    return re.search(r"(?i)(?:[\W_]s|sec|secs|seconds)\W*$", heading) is not None and "min" not in heading.lower()


class TimeParser:
    """Parses the times of one file. `samples` are some of them, and show whether its decimal mark is a comma."""

    def __init__(self, samples: Iterable[str], *, seconds: bool) -> None:
        self.seconds, self._samples = seconds, list(samples)
        self.read = lru_cache(2**16)(self._read)  # a long file repeats the same few thousand times
        self.span = lru_cache(2**16)(self._span)
        self._decimal_comma = any(
            re.fullmatch(r"[0-9:.]*,[0-9]+", text) and not _THOUSANDS[","].fullmatch(text) for text in self._samples
        )

    def note(self) -> str:
        """Return a note that tells the user how the times were read, with an example if they look more like seconds."""
        if self.seconds:
            return "read its times as seconds"
        for text in filter(_UNLIKE_MINUTES_SECONDS.fullmatch, self._samples):
            minutes, seconds = re.split("[.,]", text)
            return f"read its times as minutes.seconds, so {text} is {minutes} min {seconds} s; {SECONDS_ADVICE}"
        return "read its times as minutes.seconds"

    def _read(self, text: str, what: str) -> float:
        """Return a time in seconds.

        As in the official scorer, the minutes.seconds `1.5` is 65 s and `1.75` is 135 s.
        """
        if self.seconds or text == "0" or ":" in text:
            normalised = self._with_decimal_point(text, what)
            try:
                return parse_time(normalised)
            except CrosscutError as error:
                advice = "; milliseconds and frames must be converted to seconds" if normalised.isdigit() else ""
                raise CrosscutError(f"the {what} {error}{advice}") from error
        if not (match := _MINUTES_SECONDS.fullmatch(text)):
            # A bare 90 may be seconds, or 90.00 after a spreadsheet has dropped its zeros.
            raise CrosscutError(f"the {what} {shown(text)} is not minutes.seconds, such as 16.38; {SECONDS_ADVICE}")
        if (seconds := int(match[1]) * 60 + int(match[2])) > limits.MAX_SECONDS:
            hours = limits.MAX_SECONDS // 3600
            raise CrosscutError(f"the {what} {shown(text)} is past the limit of {hours} hours; {SECONDS_ADVICE}")
        return seconds

    def _span(self, video: str, start: str, end: str) -> Span:
        first, last = self.read(start, "start"), self.read(end, "end")
        if last < first:
            advice = "" if self.seconds else f" in minutes.seconds; {SECONDS_ADVICE}"
            raise CrosscutError(f"the end {shown(end)} is before the start {shown(start)}{advice}")
        # A video's name has underscores where its file's name has spaces.
        # The official scorer accepts spans of no length, but `Span` does not. A millisecond rounds back to no length.
        return Span(identifier(video.replace(" ", "_"), "video name"), first, max(last, first + MIN_SPAN_SECONDS))

    def _with_decimal_point(self, text: str, what: str) -> str:
        """Rewrite a number with a decimal point, and without an exponent or thousands separators."""
        if _EXPONENT.fullmatch(text):
            return f"{float(text.replace(',', '.')):f}"
        text = _THOUSANDS_SPACE.sub("", text)
        decimal, thousands = ",." if self._decimal_comma else ".,"
        whole, mark, fraction = text.partition(decimal)
        if not _THOUSANDS[thousands].fullmatch(whole):
            return text.replace(",", ".")
        digits = whole.replace(thousands, "")
        if not mark and whole.count(thousands) == 1:
            as_decimal = float(whole.replace(",", "."))
            raise CrosscutError(
                f"the {what} {shown(text)} is ambiguous, as {thousands!r} may mark thousands or decimals: "
                f"write {digits} or {as_decimal:g}"
            )
        return f"{digits}.{fraction}"
