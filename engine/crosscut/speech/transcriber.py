"""Runs Whisper over a recording's speech, and again over whatever it skipped or left without punctuation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby

from crosscut.base.vectors import chunks
from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import intersection, merged, total, without
from crosscut.speech.loudness import Samples
from crosscut.speech.names import Names
from crosscut.speech.phrases import Phrase, ends_sentence, is_credible, is_sure, phrases_of
from crosscut.speech.whisper import Hypothesis, Whisper
from crosscut.speech.windows import Window, split_at_lulls, windows
from crosscut.speech.word_times import fitted, with_soft_edges

_BEAMS = 5
_RETRIES = 2  # a script with many tokens to a word can fill Whisper's limit twice in one window
_MIN_SKIPPED = 1.2  # seconds of speech without a word, past which Whisper has skipped some
_MIN_DETECTED_SHARE = 0.5  # a phrase of which less was detected as speech must pass the stricter test

_MAX_SENTENCE_WORDS = 50  # a longer run of words means that Whisper has stopped punctuating
_SAME_WORDS = 0.85  # the share of its words that a punctuated version must keep
# Whisper copies the style of the text that it is told came before.
_PUNCTUATED_PROMPTS = {
    "en": "Hello, and welcome. Let's begin.",
    "de": "Hallo und willkommen. Also, fangen wir an.",
    "es": "Hola, y bienvenidos. Vamos a empezar.",
    "fr": "Bonjour, et bienvenue. Commençons.",
    "it": "Buongiorno, e benvenuti. Cominciamo.",
    "ja": "こんにちは、ようこそ。では、始めましょう。",
    "nl": "Hallo, en welkom. We gaan beginnen.",
    "pl": "Dzień dobry, witam. Zaczynamy.",
    "pt": "Olá, e bem-vindos. Vamos começar.",
    "ru": "Здравствуйте, и добро пожаловать. Начнём.",
}


class Transcriber:
    """`speech` is what the voice detector heard. In the `masked` intervals, music may hide more."""

    def __init__(
        self,
        whisper: Whisper,
        audio: Audio,
        speech: Sequence[Interval],
        masked: Sequence[Interval] = (),
        names: Sequence[str] = (),
    ) -> None:
        self._whisper, self._audio, self._speech, self._masked = whisper, audio, speech, masked
        self._names = Names(names, whisper.is_common_word)
        self._audible = with_soft_edges(audio, speech)

    def transcribe(
        self, stretches: Mapping[str, Sequence[Interval]], main: str, on_progress: Callable[[float], None]
    ) -> list[Cue]:
        """`stretches` divides the speech by language. What music may hide is taken to be in the `main` one."""
        work: list[tuple[Window, str]] = []
        for language, speech in stretches.items():
            foreign = without(self._speech, speech)
            heard = merged([*speech, *without(self._masked, foreign)]) if language == main else speech
            work += ((window, language) for window in self._windows(heard, foreign))
        phrases: list[Phrase] = []
        for language, run in groupby(sorted(work, key=lambda item: item[0].pieces), key=lambda item: item[1]):
            in_order = [window for window, _ in run]
            for rows in chunks(len(in_order), self._whisper.batch_size):
                phrases += self._heard(in_order[rows], language, on_progress)
        for language, speech in stretches.items():
            phrases += self._skipped_phrases(speech, language, phrases)
        return sorted((phrase.cue for phrase in phrases), key=lambda cue: cue.start)

    def sample(self, language: str) -> list[tuple[Cue, float]]:
        """Hear each window once, by greedy search. Each phrase comes with the mean probability of its words."""
        return [
            (phrase.cue, phrase.probability)
            for window in self._windows(self._speech, ())
            for phrase in self._phrases(window, self._whisper.transcribe(window.samples(self._audio), language, 1))
        ]

    def _windows(self, speech: Sequence[Interval], excluded: Sequence[Interval]) -> Iterator[Window]:
        """Yield the windows of `speech`. Their padding and pauses do not reach into the `excluded` intervals."""
        for window in windows(split_at_lulls(self._audio, speech), self._audio.seconds):
            yield Window(tuple(without(window.pieces, excluded)))

    def _heard(self, batch: Sequence[Window], language: str, on_progress: Callable[[float], None]) -> list[Phrase]:
        """Return the phrases of windows that are decoded together."""

        def sounds() -> Iterator[Samples]:
            for window in batch:
                on_progress(batch[0].pieces[0][0])  # so that the work can be cancelled before each window is encoded
                yield window.samples(self._audio)

        phrases: list[Phrase] = []
        for window, first in zip(batch, self._whisper.transcribe_batch(sounds(), language, _BEAMS), strict=True):
            heard_there = list(self._phrases(window, self._punctuated(window, first, language)))
            phrases += self._with_names(heard_there, window, language)
            on_progress(window.pieces[-1][1])
        return phrases

    def _punctuated(self, window: Window, first: Hypothesis, language: str) -> Hypothesis:
        """If whole sentences run together in `first`, hear the window again, since segments are cut at their ends."""
        if _longest_sentence(first) <= _MAX_SENTENCE_WORDS or language not in _PUNCTUATED_PROMPTS:
            return first
        second = self._whisper.transcribe(window.samples(self._audio), language, _BEAMS, _PUNCTUATED_PROMPTS[language])
        matcher = SequenceMatcher(None, _bare_words(first), _bare_words(second), autojunk=False)
        is_better = _longest_sentence(second) < _longest_sentence(first) and matcher.ratio() >= _SAME_WORDS
        return second if is_better else first

    def _with_names(self, phrases: list[Phrase], window: Window, language: str) -> list[Phrase]:
        """Hear a window again, if some of its words sound like a listed name."""
        if not (prompt := self._names.prompt_for(phrases)):
            return phrases
        guided = self._whisper.transcribe(window.samples(self._audio), language, _BEAMS, prompt)
        return self._names.respelt(phrases, guided.words)

    def _skipped_phrases(self, speech: Sequence[Interval], language: str, known: Sequence[Phrase]) -> list[Phrase]:
        """Hear again, by itself, the speech in which no words were found."""
        found: list[Phrase] = []
        for _ in range(_RETRIES):
            words = merged((word.start, word.end) for phrase in (*known, *found) for word in phrase.words)
            skipped = _long_stretches(without(speech, words), words)
            excluded = merged([*words, *without(self._speech, speech)])
            more: list[Phrase] = []
            for window in self._windows(skipped, excluded):
                hypothesis = self._whisper.transcribe(window.samples(self._audio), language, _BEAMS, timestamps=False)
                more += self._with_names(list(filter(is_sure, self._phrases(window, hypothesis))), window, language)
            if not more:
                break
            found += more
        return found

    def _phrases(self, window: Window, hypothesis: Hypothesis) -> Iterator[Phrase]:
        """Yield the phrases that were really said, at their times in the video."""
        words = []
        for word in fitted(hypothesis.words, window.to_window_time(self._audible), window.to_window_time(self._masked)):
            start, end = window.to_video_time(word.start, word.end)
            words.append(replace(word, start=start, end=end))
        for phrase in phrases_of(words, hypothesis):
            spans = [(word.start, word.end) for word in phrase.words]
            is_detected = total(intersection(spans, self._speech)) >= _MIN_DETECTED_SHARE * total(spans)
            if is_credible(phrase) and (is_detected or is_sure(phrase)):
                yield phrase


def _long_stretches(skipped: Sequence[Interval], words: Sequence[Interval]) -> list[Interval]:
    """Keep the intervals that, with their neighbours up to the next word, hold enough speech for a phrase."""
    stretches = without(merged(skipped, _MIN_SKIPPED), words)
    parts = (intersection([stretch], skipped) for stretch in stretches)
    return [interval for part in parts if total(part) >= _MIN_SKIPPED for interval in part]


def _longest_sentence(hypothesis: Hypothesis) -> int:
    """Return the most words that follow one another without the end of a sentence."""
    longest = run = 0
    for word in hypothesis.words:
        run += 1
        longest = max(longest, run)
        if ends_sentence(word):
            run = 0
    return longest


def _bare_words(hypothesis: Hypothesis) -> list[str]:
    return ["".join(filter(str.isalnum, word.text)).casefold() for word in hypothesis.words]
