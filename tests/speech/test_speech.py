from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.transcripts import Cue
from crosscut.pipeline.analysis import word_sources as wording
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import total, within
from crosscut.speech.language import is_translation, written_language
from crosscut.speech.phrases import Phrase, is_credible
from crosscut.speech.timing import timed_words
from crosscut.speech.vad import detect_speech
from crosscut.speech.whisper import HeardWord, Hypothesis
from crosscut.speech.windows import windows
from material import narration


@st.composite
def speech(draw):
    now, spans = 0.0, []
    for gap, length in draw(st.lists(st.tuples(st.floats(0.15, 40), st.floats(0.2, 70)), max_size=20)):
        spans.append((now + gap, now := now + gap + length))
    return spans


def phrase(text, log_probability=-0.2, word_probability=0.9, no_speech=0.01):
    words = tuple(HeardWord(n, n + 1, f" {word}", word_probability) for n, word in enumerate(text.split()))
    return Phrase(words, Hypothesis(words, log_probability, no_speech, cut_off=False))


@given(speech())
def test_whisper_hears_all_speech_once_in_windows_that_fit(spans):
    found = list(windows(spans, 5000))
    pieces = [piece for window in found for piece in window.pieces]
    assert all(window.seconds <= 30 for window in found)
    assert all(a[1] <= b[0] + 1e-9 for a, b in pairwise(pieces))
    assert sum(total(within(spans, *piece)) for piece in pieces) == pytest.approx(total(spans))


def test_a_time_in_a_window_maps_back_across_what_was_left_out():
    (window,) = windows([(10, 14), (100, 103)], 200)
    assert window.to_video_time(1.25, 2.25) == (11, 12)
    assert window.to_video_time(4.4, 5.75) == (99.75, 101)


@given(
    speech(), st.floats(0, 300), st.floats(0, 60), st.lists(st.text("abc日本.", min_size=1, max_size=60), max_size=30)
)
def test_estimated_words_spell_the_cue_in_order_and_inside_it(spans, start, length, pieces):
    cue = Cue(round(start, 3), round(start + length, 3), " ".join(pieces))
    words = timed_words(cue, spans)
    assert "".join(word.text for word in words).strip() == cue.text
    assert all(cue.start <= word.start <= word.end <= cue.end for word in words)
    assert all(a.start <= b.start for a, b in pairwise(words))


def test_a_cue_that_lingers_is_trimmed_to_the_speech_so_that_the_pause_shows():
    words = timed_words(Cue(0, 6.2, "one short sentence here"), [(0.5, 3), (6, 9)])
    assert (words[0].start, words[-1].end) == (0.5, 3)


@pytest.mark.parametrize("level", [1, 0.005])
def test_silero_finds_speech_across_blocks_even_when_it_is_faint(tmp_path, level):
    samples = np.zeros(150 * 16_000, np.float32)
    samples[117 * 16_000 : 127 * 16_000] = narration()[: 10 * 16_000] * level
    (samples * 32767).astype("<i2").tofile(tmp_path / "audio")
    spans = detect_speech(Audio(tmp_path / "audio"), lambda _: None)
    assert spans[0][0] >= 117 and spans[-1][1] <= 127.3 and total(spans) > 7.5
    assert any(start < 120 < end for start, end in spans)


@pytest.mark.parametrize(
    "invented",
    [
        phrase("Thank you very much. " * 4),
        phrase("ご視聴ありがとう" * 5),
        phrase("[Music]"),
        phrase("♪ ♪"),
        phrase("Thanks for watching!", log_probability=-1.2),
        phrase("Thanks for watching!", word_probability=0.2),
        phrase("Thanks for watching!", log_probability=-0.7, no_speech=0.8),
    ],
)
def test_loops_sounds_and_guesses_are_not_believed(invented):
    assert not is_credible(invented)


def test_ordinary_repetition_is_believed():
    assert is_credible(phrase("No, no, no, no. We need to look at farms, we need to look at roads.", -0.7))


def test_speakers_who_overlap_are_not_shuffled_together():
    (passage,) = wording.passages({"transcript": [Cue(0, 4, "one two three"), Cue(1, 3, "uno dos")]}, [], 10)
    assert "".join(word.text for word in passage.words) == " one two three uno dos"


def test_a_translation_is_one_only_when_both_languages_are_clear():
    assert written_language("Les oranges poussent sur des arbres, dans les pays où il fait chaud.") == "fr"
    assert written_language("OK") is None
    assert is_translation("fr", {"en": 0.98, "fr": 0.01})
    assert not is_translation("fr", {"en": 0.5, "de": 0.4})
    assert not is_translation("hr", {"sr": 0.98}) and not is_translation(None, {"en": 1})
