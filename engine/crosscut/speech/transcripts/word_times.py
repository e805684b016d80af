"""Makes cues whose timed words, when joined, spell the cue's text exactly."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.transcripts.markup import UNSPACED, clean_text, join_text
from crosscut.speech.transcripts.sounds import has_words, speech

_MIN_PAUSE_SECONDS = 0.8
_MAX_CUE_SECONDS = 15.0
_MAX_SKIPPED_CHARACTERS = 6  # of the spaces and punctuation between one word and the next
# The ways in which recognisers write silence, breath, hesitation and words that they do not know.
_FILLER = re.compile(r"<.*>|\[[^/].*\]|\{.*\}|\+\+.*\+\+|[%!][A-Za-z-]+|@")
_SPACE_AT_PUNCTUATION = re.compile(r" (?=[.,;:!?،؟]+(?: |$))")
_ELISION = re.compile(r"\b((?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)') ", re.IGNORECASE)  # French, as in "l' été"


def timed_cue(start: float, end: float, text: str, tokens: Iterable[Word]) -> Cue:
    """Return a cue that says `text`, with the word times of `tokens`.

    If the tokens do not cover all the words of the text, the cue has no word times.
    """
    words: list[Word] = []
    position = 0
    for token in tokens:
        found = text.find(token.text, position, position + len(token.text) + _MAX_SKIPPED_CHARACTERS)
        if not token.text or found < 0 or has_words(text[position:found]):
            continue  # the token is a sound or a speaker's label, which was removed from the text
        # An aligner's times can be a little outside their cue, or out of order.
        begins = min(max(token.start, words[-1].start if words else start), end)
        stop = found + len(token.text)
        space = text.find(" ", position, found)
        if words and space > position:  # punctuation before the space belongs to the previous word
            words[-1] = replace(words[-1], text=words[-1].text + text[position:space])
            position = space
        words.append(Word(begins, min(max(token.end, begins), end), text[position:stop]))
        position = stop
    if not words or has_words(text[position:]):
        return Cue(start, end, text)
    words[-1] = replace(words[-1], text=words[-1].text + text[position:])
    if not UNSPACED.match(text):
        words[0] = replace(words[0], text=" " + words[0].text)
    return Cue(start, end, text, tuple(words))


def cue_from_words(tokens: Sequence[Word]) -> Cue:
    """Return a cue for a format that lists words and has no running text.

    `tokens` must be in time order, and not empty.
    """
    cleaned = [replace(token, text=clean_text(token.text)) for token in tokens]
    said = [token for token in cleaned if not _FILLER.fullmatch(token.text)]
    text = speech([join_text(token.text for token in said)])
    text = _ELISION.sub(r"\1", _SPACE_AT_PUNCTUATION.sub("", text))
    return timed_cue(tokens[0].start, max(token.end for token in tokens), text, said)


def spread_words(texts: Sequence[str], start: float, end: float) -> list[Word]:
    """Share the time from `start` to `end` evenly among words that have no times of their own."""
    step = max(end - start, 0) / max(len(texts), 1)
    return [
        Word(round(start + index * step, 3), round(start + (index + 1) * step, 3), text)
        for index, text in enumerate(texts)
    ]


def split_at_pauses(tokens: Iterable[Word]) -> list[list[Word]]:
    """Sort one speaker's words by time, and split them at pauses into groups about as long as a subtitle."""
    groups: list[list[Word]] = []
    for token in sorted(tokens, key=lambda token: token.start):
        starts_group = not groups or (
            has_words(token.text)
            and (
                token.start - groups[-1][-1].end >= _MIN_PAUSE_SECONDS
                or token.end - groups[-1][0].start > _MAX_CUE_SECONDS
            )
        )
        if starts_group:
            groups.append([])
        groups[-1].append(token)
    return groups
