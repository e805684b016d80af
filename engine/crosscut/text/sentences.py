"""Finds where a transcript's sentences end, and groups its words into pieces that are each encoded as one vector."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from crosscut.domain.transcripts import Word

_MIN_WORDS = 10  # a text encoder gives poor vectors for fewer
_MAX_WORDS = 48
_PAUSE = 0.3  # seconds; ends a sentence that has twice _MIN_WORDS, as in a transcript without punctuation
_LONG_PAUSE = 2.0  # seconds; ends a sentence of any length
_MAX_SECONDS = 20.0
_STOPS_OF_STORED_VECTORS = tuple(".?!。？！؟।")  # fixed, since stored vectors depend on them

# The marks of Latin, Chinese and Japanese, Arabic and Urdu, Indic scripts, Armenian, Ethiopic, Burmese and Khmer.
_STOPS = tuple(".?!‼⁇⁈⁉。｡．？！؟۔।॥։።፧။។")
_GREEK_QUESTION = re.compile(r"[\u0370-\u03ff][;\u037e]$")
_ELLIPSES = ("..", "…")
_CLOSING = "\"'”’“»«›)]}」』）】*_"
_OPENING = "\"'“‘„«»‹([{「『（【*_¿¡-–—> "
# An initial, letters with full stops between them (U.S., e.g., Ph.D.), or a short number, which may be an ordinal.
_SHORT_FORM = re.compile(r"[^\W\d]|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|\d{1,2}")
# Only those that often come before a capital or a number. Before a small letter, no full stop ends a sentence.
_ABBREVIATION = re.compile(
    "mr|mrs|ms|dr|prof|st|mt|ft|gen|gov|sen|rep|rev|hon|pres|lt|col|capt|sgt|jr|sr|vs|cf|fig|vol|approx|dept|ave|inc"
    "|corp|co|ltd|jan|feb|apr|aug|sept?|oct|nov|dec|hr|fr|nr|bzw|ca|vgl|mme|mlle|sra|srta|dra|dott|sig|ул|им|проф|डॉ",
    re.IGNORECASE,
)


def ends_sentence(word: str, following: str = "") -> bool:
    """Return whether `word` is the last of its sentence. `following` is the next word, if there is one.

    A doubtful case, such as "the U.S. Army", counts as no end.
    """
    text, upcoming = word.strip().rstrip(_CLOSING), following.lstrip(_OPENING)
    if not (text.endswith(_STOPS + _ELLIPSES) or _GREEK_QUESTION.search(text)):
        return False
    if not following:
        return True
    if upcoming[:1].islower() or upcoming.startswith((",", *_STOPS, *_ELLIPSES)):
        return False
    if text.endswith(_ELLIPSES):
        # An ellipsis is usually a hesitation. "I" has its capital anywhere in a sentence.
        return upcoming[:1].isupper() and not re.match(r"I\b", upcoming)
    if not text.endswith("."):
        return True
    stem = text[:-1].lstrip(_OPENING)
    if upcoming[:1].isdigit() and (stem[-1:].isdigit() or stem.lower() == "no"):  # "100." "5", or "No." "10"
        return False
    return not (_SHORT_FORM.fullmatch(stem) or _ABBREVIATION.fullmatch(stem))


def sentence_ends(words: Sequence[Word]) -> list[bool]:
    """Return, for each word of a transcript, whether it ends a sentence."""
    texts = [word.text for word in words]
    if "".join(texts).islower():  # in a transcript that has no capitals, a small letter says nothing
        texts = [text.upper() for text in texts]
    return [ends_sentence(text, following) for text, following in zip_longest(texts, texts[1:], fillvalue="")]


def sentence_starts(words: Sequence[Word]) -> list[int]:
    """Return the index of the first word of each piece that is encoded as one vector.

    A piece is about one sentence: a very short one is joined to the next, and a long one is split. Pauses stand in for
    missing punctuation.
    """
    starts = [0] if words else []
    for position in range(1, len(words)):
        previous, word = words[position - 1], words[position]
        count, pause = position - starts[-1], word.start - previous.end
        has_full_stop = previous.text.rstrip("\"'”)").endswith(_STOPS_OF_STORED_VECTORS)
        if (
            pause >= _LONG_PAUSE
            or count >= _MAX_WORDS
            or word.end - words[starts[-1]].start > _MAX_SECONDS
            or (count >= _MIN_WORDS and has_full_stop)
            or (count >= 2 * _MIN_WORDS and pause >= _PAUSE)
        ):
            starts.append(position)
    return starts
