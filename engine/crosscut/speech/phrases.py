"""Divides what Whisper heard into phrases, and tells those that were said from those that it invented."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.whisper import HeardWord, Hypothesis

_SENTENCE_END = re.compile(r"[.?!。？！؟।]\W*$")
_LONG_PAUSE = 1.0  # seconds; it ends a phrase even inside a sentence
_LOWEST_LOG_PROBABILITY = -1.0
_LOWEST_WORD_PROBABILITY = 0.4  # the mean over a phrase
_SURE_LOG_PROBABILITY = -0.5  # Whisper must be this sure of words where it doubts that anybody speaks
_SURE_WORD_PROBABILITY = 0.65
_SURE_WORDS = 3  # Whisper's inventions over music are mostly shorter: "Thank you.", "Bye."...
_UNSURE_WORDS = 7  # ...and hardly ever as long as this: "Thank you very much for watching."
_MIN_SECONDS_PER_WORD = 0.06
_LOOP = re.compile(r"(.{4,80}?)\1{3,}")
_MAX_LOOPED_LETTERS = 24


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words at their times in the video, and the hypothesis that they are a part of."""

    words: tuple[HeardWord, ...]
    hypothesis: Hypothesis

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()

    @property
    def probability(self) -> float:
        return fmean(word.probability for word in self.words)

    @property
    def cue(self) -> Cue:
        words = tuple(Word(round(word.start, 3), round(word.end, 3), word.text) for word in self.words)
        return Cue(words[0].start, words[-1].end, self.text, words)


def ends_sentence(word: HeardWord) -> bool:
    return bool(_SENTENCE_END.search(word.text))


def phrases_of(words: Sequence[HeardWord], hypothesis: Hypothesis) -> Iterator[Phrase]:
    first = 0
    for last, word in enumerate(words, start=1):
        if last == len(words) or ends_sentence(word) or words[last].start - word.end >= _LONG_PAUSE:
            yield Phrase(tuple(words[first:last]), hypothesis)
            first = last


def is_credible(phrase: Phrase) -> bool:
    """Whether Whisper is confident of the phrase, and it is not a loop, a sound's name or squeezed into no time."""
    hypothesis = phrase.hypothesis
    if re.fullmatch(r"[\[(*♪].*[\])*♪]", phrase.text):
        return False
    if phrase.words[-1].end - phrase.words[0].start < _MIN_SECONDS_PER_WORD * len(phrase.words):
        return False
    looped = sum(len(match[0]) for match in _LOOP.finditer(_letters(phrase.text)))
    # People do repeat a sentence, but only Whisper repeats it until it runs out of tokens.
    runs_on = hypothesis.cut_off and _letters(phrase.text) * 3 in _letters(hypothesis.text)
    lowest = _LOWEST_LOG_PROBABILITY if hypothesis.hears_speech else _SURE_LOG_PROBABILITY
    return (
        looped < _MAX_LOOPED_LETTERS
        and not runs_on
        and hypothesis.log_probability >= lowest
        and phrase.probability >= _LOWEST_WORD_PROBABILITY
    )


def is_sure(phrase: Phrase) -> bool:
    """The stricter test for a credible phrase where there may be no speech at all."""
    needed_words = _SURE_WORDS if phrase.probability >= _SURE_WORD_PROBABILITY else _UNSURE_WORDS
    return phrase.hypothesis.hears_speech and len(phrase.words) >= needed_words


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
