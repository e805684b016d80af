"""Removes tags, entities and control characters from text, and joins pieces of text."""

import html
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5

from crosscut.base import limits

# An invisible character. At the start of a cue that Crosscut has written, it says that the whole cue is speech.
VERBATIM = "\u2060"
WORD_TIME = re.compile(r"<(?:(\d{1,3}):)?(\d\d):(\d\d[.,]\d{1,3})>")

# This matches only the tags that subtitles use, so that "a < b" and "List<T>" are kept.
_TAG = re.compile(
    r"<r[tp]>[^<]*"  # a ruby reading repeats the word that it annotates
    r"|< ?/? ?(?:[ibuscvp]|em|strong|font|span|lang|ruby|r[btp])(?:\.[^\s<>]*)? ?>"
    r"|<(?:v|lang)(?:\.[^\s<>]*)?\s[^<>]*>"
    r"|<(?:font|span|p)\s+[\w-]+ ?=[^<>]*>"
    r"|\{(?:\\[^{}]*|y:[ibu]+|/?[ibu])\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
# Joiners (U+200C, U+200D) are left in: they are part of the spelling in Persian and Indic scripts.
_CONTROL = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    r"\ud800-\udfff\ufeff]"
)
# The scripts that put no spaces between words: Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese.
UNSPACED = re.compile(
    r"[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
)


def plain_text(text: str) -> str:
    """Return one line of subtitle text as a viewer would see it."""
    text = _TAG.sub("", WORD_TIME.sub("", _BREAK.sub(" ", text)))
    return clean_text(_ENTITY.sub(_decode_entity, text))


def word_time_tag(seconds: float) -> str:
    """Return the tag, such as <00:00:01.500>, that says when the text after it starts."""
    minutes, milliseconds = divmod(round(min(max(seconds, 0), limits.MAX_SECONDS) * 1000), 60_000)
    return f"<{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}>"


def escaped(text: str) -> str:
    """Return text from a format that has no markup in a form that `plain_text` will not take for markup."""
    return html.escape(text, quote=False).replace("{", "&#123;")


def clean_text(text: str) -> str:
    """Return the text in Unicode's composed form, with single spaces and no control characters."""
    return " ".join(unicodedata.normalize("NFC", _CONTROL.sub("", text)).split())


def join_text(pieces: Iterable[str]) -> str:
    """Join lines or words with spaces, except between characters of scripts that use none."""
    parts: list[str] = []
    for piece in filter(None, pieces):
        if parts and not (UNSPACED.match(parts[-1][-1]) and UNSPACED.match(piece)):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def _decode_entity(entity: re.Match[str]) -> str:
    # html.unescape alone would also turn the start of "&notes;" into "¬".
    return html.unescape(entity[0]) if entity[1].startswith("#") else html5.get(entity[1], entity[0])
