"""Groups a transcript's words into short, sentence-like passages, each of which is encoded as one vector."""

from collections.abc import Sequence

from crosscut.domain.transcripts import Word

_MIN_WORDS = 10  # a text encoder gives poor vectors for fewer
_MAX_WORDS = 48
_PAUSE = 0.3  # seconds; ends a passage that has twice _MIN_WORDS, as in a transcript without punctuation
_LONG_PAUSE = 2.0  # seconds; ends a passage of any length
_MAX_SECONDS = 20.0
_SENTENCE_ENDS = tuple(".?!。？！؟।")


def sentence_starts(words: Sequence[Word]) -> list[int]:
    """Return the index of the first word of each passage."""
    starts = [0] if words else []
    for position in range(1, len(words)):
        previous, word = words[position - 1], words[position]
        count, pause = position - starts[-1], word.start - previous.end
        ends_sentence = previous.text.rstrip("\"'”)").endswith(_SENTENCE_ENDS)
        if (
            pause >= _LONG_PAUSE
            or count >= _MAX_WORDS
            or word.end - words[starts[-1]].start > _MAX_SECONDS
            or (count >= _MIN_WORDS and ends_sentence)
            or (count >= 2 * _MIN_WORDS and pause >= _PAUSE)
        ):
            starts.append(position)
    return starts
