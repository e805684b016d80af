"""Splits a transcript's words into sentences, each of which is encoded as one vector.

A very short sentence is joined to the next one, and a long one is split. Pauses stand in for missing punctuation.
"""

from collections.abc import Sequence

from crosscut.domain.transcripts import Word

_MIN_WORDS = 10  # a text encoder gives poor vectors for fewer
_MAX_WORDS = 48
_PAUSE = 0.3  # seconds; ends a sentence that has twice _MIN_WORDS, as in a transcript without punctuation
_LONG_PAUSE = 2.0  # seconds; ends a sentence of any length
_MAX_SECONDS = 20.0
_SENTENCE_ENDS = tuple(".?!。？！؟।")


def sentence_starts(words: Sequence[Word]) -> list[int]:
    """Return the index of the first word of each sentence."""
    starts = [0] if words else []
    for position in range(1, len(words)):
        previous, word = words[position - 1], words[position]
        count, pause = position - starts[-1], word.start - previous.end
        has_full_stop = previous.text.rstrip("\"'”)").endswith(_SENTENCE_ENDS)
        if (
            pause >= _LONG_PAUSE
            or count >= _MAX_WORDS
            or word.end - words[starts[-1]].start > _MAX_SECONDS
            or (count >= _MIN_WORDS and has_full_stop)
            or (count >= 2 * _MIN_WORDS and pause >= _PAUSE)
        ):
            starts.append(position)
    return starts
