"""Times in tables and benchmark files: the words that head them, and their two notations."""

import re
from collections.abc import Iterable
from functools import lru_cache

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span, parse_time
from crosscut.formats.fields import identifier, shown

SECONDS_ADVICE = "if the file's times are seconds, add --seconds"
INSTANT = 0.001

_EDGES = {"start": "start begin in from onset", "end": "end stop finish out to until offset"}
_UNITS = ("seconds", "secs", "sec", "s")
HEADINGS = {
    edge: " ".join(
        form.format(word) + unit
        for form in ("{}time", "{}", "{}point", "time{}", "{}timecode", "{}tc", "tc{}")
        for unit in (*_UNITS, "")
        for word in words.split()
    )
    for edge, words in _EDGES.items()
}

# A decimal comma is what spreadsheets write in much of the world.
_MINUTES_SECONDS = re.compile(r"([0-9]{1,9})[.,]([0-9]{1,2})")
_UNLIKE_MINUTES_SECONDS = re.compile(r"[0-9]+[.,](?:[1-9]|[6-9][0-9])")
_THOUSANDS = {mark: re.compile(rf"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+") for mark in ",."}
_THOUSANDS_SPACE = re.compile(r"(?<=[0-9])\s(?=[0-9]{3}\b)")
_EXPONENT = re.compile(r"[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]{1,2}")


def is_time(text: str) -> bool:
    return ":" in text or _MINUTES_SECONDS.fullmatch(text) is not None


def says_seconds(heading: str) -> bool:
    return re.search(r"(?i)(?:[\W_]s|sec|secs|seconds)\W*$", heading) is not None and "min" not in heading.lower()


class Times:
    """Reads the times of one file. `samples` are some of them, which show whether a comma is its decimal mark."""

    def __init__(self, samples: Iterable[str], *, seconds: bool) -> None:
        self.seconds, self._samples = seconds, list(samples)
        self.read = lru_cache(2**16)(self._read)  # a long file repeats the same few thousand times
        self._decimal_comma = any(
            re.fullmatch(r"[0-9:.]*,[0-9]+", text) and not _THOUSANDS[","].fullmatch(text) for text in self._samples
        )

    def note(self) -> str:
        if self.seconds:
            return "read its times as seconds"
        for text in filter(_UNLIKE_MINUTES_SECONDS.fullmatch, self._samples):
            minutes, seconds = re.split("[.,]", text)
            return f"read its times as minutes.seconds, so {text} is {minutes} min {seconds} s; {SECONDS_ADVICE}"
        return "read its times as minutes.seconds"

    def _read(self, text: str, what: str) -> float:
        """Seconds. As in the official scorer, the minutes.seconds `1.5` is 65 s and `1.75` is 135 s."""
        if self.seconds or text == "0" or ":" in text:
            plain = self._with_decimal_point(text, what)
            try:
                return parse_time(plain)
            except CrosscutError as error:
                advice = "; milliseconds and frames must be converted to seconds" if plain.isdigit() else ""
                raise CrosscutError(f"the {what} {error}{advice}") from error
        if not (match := _MINUTES_SECONDS.fullmatch(text)):
            # A bare 90 may be seconds, or 90.00 after a spreadsheet has dropped its zeros.
            raise CrosscutError(f"the {what} {shown(text)} is not minutes.seconds, such as 16.38; {SECONDS_ADVICE}")
        if (seconds := int(match[1]) * 60 + int(match[2])) > limits.MAX_SECONDS:
            hours = limits.MAX_SECONDS // 3600
            raise CrosscutError(f"the {what} {shown(text)} is past the limit of {hours} hours; {SECONDS_ADVICE}")
        return seconds

    def span(self, video: str, start: str, end: str) -> Span:
        first, last = self.read(start, "start"), self.read(end, "end")
        if last < first:
            advice = "" if self.seconds else f" in minutes.seconds; {SECONDS_ADVICE}"
            raise CrosscutError(f"the end {shown(end)} is before the start {shown(start)}{advice}")
        # A video's name has underscores where its file's name has spaces.
        # The official scorer takes spans of no length. A millisecond is a Span, and rounds back to none.
        return Span(identifier(video.replace(" ", "_"), "video name"), first, max(last, first + INSTANT))

    def _with_decimal_point(self, text: str, what: str) -> str:
        if _EXPONENT.fullmatch(text):
            return f"{float(text.replace(',', '.')):f}"
        text = _THOUSANDS_SPACE.sub("", text)
        decimal, thousands = ",." if self._decimal_comma else ".,"
        whole, mark, fraction = text.partition(decimal)
        if not _THOUSANDS[thousands].fullmatch(whole):
            return text.replace(",", ".")
        digits = whole.replace(thousands, "")
        if not mark and whole.count(thousands) == 1:
            small = float(whole.replace(",", "."))
            raise CrosscutError(
                f"the {what} {shown(text)} is ambiguous, as {thousands!r} may mark thousands or decimals: "
                f"write {digits} or {small:g}"
            )
        return f"{digits}.{fraction}"
