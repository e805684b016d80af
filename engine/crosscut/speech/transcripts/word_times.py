"""Makes a cue whose timed words spell its text exactly."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.transcripts.markup import UNSPACED, join, printable
from crosscut.speech.transcripts.sounds import has_words, speech

_PAUSE = 0.8
_LONGEST_CUE = 15.0
_PUNCTUATION_REACH = 6
# How recognisers write silence, breath, hesitation and words that they do not know.
_FILLER = re.compile(r"<.*>|\[[^/].*\]|\{.*\}|\+\+.*\+\+|[%!][A-Za-z-]+|@")
_SPACE_AT_PUNCTUATION = re.compile(r" (?=[.,;:!?،؟]+(?: |$))")
_ELISION = re.compile(r"\b((?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)') ", re.IGNORECASE)


def timed_cue(start: float, end: float, text: str, tokens: Iterable[Word]) -> Cue:
    """`text` is what was said. `tokens` only lend their times, and lend none if they say something else."""
    words: list[Word] = []
    done = 0
    for token in tokens:
        found = text.find(token.text, done, done + len(token.text) + _PUNCTUATION_REACH)
        if not token.text or found < 0 or has_words(text[done:found]):
            continue  # a sound or a label, which the text no longer has
        # Aligners stray a little outside their cue, and out of order.
        begins = min(max(token.start, words[-1].start if words else start), end)
        stop = found + len(token.text)
        space = text.find(" ", done, found)
        if words and space > done:
            words[-1] = replace(words[-1], text=words[-1].text + text[done:space])
            done = space
        words.append(Word(begins, min(max(token.end, begins), end), text[done:stop]))
        done = stop
    if not words or has_words(text[done:]):
        return Cue(start, end, text)
    words[-1] = replace(words[-1], text=words[-1].text + text[done:])
    if not UNSPACED.match(text):
        words[0] = replace(words[0], text=" " + words[0].text)
    return Cue(start, end, text, tuple(words))


def cue_of_tokens(tokens: Sequence[Word]) -> Cue:
    """For formats that list words and have no running text. `tokens` is in time order and not empty."""
    cleaned = [replace(token, text=printable(token.text)) for token in tokens]
    said = [token for token in cleaned if not _FILLER.fullmatch(token.text)]
    text = speech([join(token.text for token in said)])
    text = _ELISION.sub(r"\1", _SPACE_AT_PUNCTUATION.sub("", text))
    return timed_cue(tokens[0].start, max(token.end for token in tokens), text, said)


def spread(texts: Sequence[str], start: float, end: float) -> list[Word]:
    """Shares a stretch of time evenly among words that have no times of their own."""
    step = max(end - start, 0) / max(len(texts), 1)
    return [
        Word(round(start + index * step, 3), round(start + (index + 1) * step, 3), text)
        for index, text in enumerate(texts)
    ]


def sentences(tokens: Iterable[Word]) -> list[list[Word]]:
    """One voice's words in time order, cut at pauses into pieces about as long as subtitles."""
    groups: list[list[Word]] = []
    for token in sorted(tokens, key=lambda token: token.start):
        cut = not groups or (
            has_words(token.text)
            and (token.start - groups[-1][-1].end >= _PAUSE or token.end - groups[-1][0].start > _LONGEST_CUE)
        )
        if cut:
            groups.append([])
        groups[-1].append(token)
    return groups
