from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from crosscut.speech.audio import Audio
from crosscut.speech.whisper import HeardWord
from crosscut.speech.windows import split_at_lulls
from crosscut.speech.word_times import fitted, with_soft_edges
from synthetic_speech import RATE, placed


def heard(*words):
    return [HeardWord(start, end, f" {text}", 0.9) for start, end, text in words]


def noise(seconds, level=0.2):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


def audio_of(folder, samples):
    (samples * 32767).astype("<i2").tofile(folder / "audio")
    return Audio(folder / "audio")


def test_a_word_is_not_placed_on_music_that_was_taken_for_speech():
    climate, change = fitted(heard((0, 1.1, "Climate"), (1.1, 1.4, "change.")), [(0.1, 0.4), (0.9, 1.6)])
    assert (climate.start, change.end) == (0.9, 1.6)


def test_a_first_word_that_whisper_heard_early_goes_after_the_pause():
    words = heard((0.2, 0.8, "nearby"), (0.8, 1.1, "areas."), (1.1, 1.5, "It's"), (1.5, 2.1, "not."))
    _, areas, its, _ = fitted(words, [(0.2, 1.3), (1.8, 2.4)])
    assert (areas.end, its.start) == (1.3, 1.8)


def test_words_under_music_keep_whispers_times():
    _, hidden = fitted(heard((0, 0.4, "Open"), (3, 3.4, "page.")), [(0, 0.5)], masked=[(0.5, 5)])
    assert hidden.start == approx(3, abs=0.1)


@given(
    st.lists(st.floats(0, 30), min_size=2, max_size=30).map(sorted),
    st.lists(st.integers(0, 300), min_size=2, max_size=12, unique=True).map(sorted),
)
def test_fitted_words_keep_their_order_and_lie_inside_speech(edges, tenths):
    speech = [(start / 10, end / 10) for start, end in zip(tenths[::2], tenths[1::2], strict=False)]
    words = heard(*((start, end, f"w{number}") for number, (start, end) in enumerate(pairwise(edges))))
    result = fitted(words, speech)
    assert [word.text for word in result] == [word.text for word in words]
    assert all(one.end <= following.start + 1e-9 for one, following in pairwise(result))
    assert all(any(start - 1e-9 <= word.start < word.end <= end for start, end in speech) for word in result)


def test_speech_is_extended_over_a_last_hiss_but_not_into_steady_sound(tmp_path):
    audio = audio_of(tmp_path, placed(10, (1, noise(1)), (2.08, noise(0.16, 0.04)), (5, noise(5))))
    assert np.ravel(with_soft_edges(audio, [(1, 2), (5, 6)])) == approx([1, 2.24, 5, 6], abs=0.03)


def test_unbroken_speech_is_split_where_it_is_quietest(tmp_path):
    audio = audio_of(tmp_path, placed(40, (0, noise(24)), (24.16, noise(16))))
    assert np.ravel(split_at_lulls(audio, [(0, 40)])) == approx([0, 24.08, 24.08, 40], abs=0.03)
