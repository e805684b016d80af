from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.settings import Cutting
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.timing import timed_words
from crosscut.text import cutting
from crosscut.text.sentences import ends_sentence, sentence_ends

PAPER = Cutting(cut_at="pause")
RULES = st.sampled_from(["sentence", "pause"])


def cut(duration, times, shots, settings, stop_every=None):
    """Cuts words with these times, of which every `stop_every`-th has a full stop."""
    texts = [" Word." if stop_every and n % stop_every == 0 else " Word" for n in range(1, len(times) + 1)]
    return cutting.cut(duration, [Word(*time, text) for time, text in zip(times, texts, strict=True)], shots, settings)


def second_pass(segments):
    return sorted(set(segments) - set(tiling(segments)))


def sentences(start, end, length=4.5, pause=0.5):
    words = []
    while start + length <= end:
        words += [(start + length * i / 5, start + length * (i + 1) / 5) for i in range(5)]
        start += length + pause
    return words


def tiling(segments):
    """The longest chain of touching segments from 0."""
    reached = {0.0: []}
    for start, end in segments:
        if start in reached:
            reached.setdefault(end, [*reached[start], (start, end)])
    return reached[max(reached)]


@st.composite
def videos(draw):
    gaps = st.sampled_from([0, 0, 0, 0.05, 0.29, 0.3, 1, 6, 9.99, 10, 10.5, 17, 45, 260])
    now, words = 0.0, []
    for gap, length, count in draw(st.lists(st.tuples(gaps, st.floats(0.05, 1), st.integers(1, 150)), max_size=14)):
        now += gap
        for _ in range(count):
            words.append((round(now, 3), round(now := now + length, 3)))
    duration = round(now + draw(gaps) + 0.01, 3)
    return duration, words, draw(st.lists(st.floats(0, duration), max_size=20))


@given(videos(), st.sampled_from([10, 30, 120]), RULES, st.sampled_from([None, 1, 12, 150]))
def test_segments_cover_the_video_and_keep_to_the_limits(video, seconds, rule, stop_every):
    duration, *_ = video
    segments = cut(*video, Cutting(seconds, cut_at=rule), stop_every)
    assert tiling(segments)[-1][1] == duration
    assert len(set(segments)) == len(segments)
    if duration < 10:
        assert segments == [(0, duration)]
    else:
        assert all(10 <= round(end - start, 3) <= 120 for start, end in segments)


@given(videos(), RULES)
def test_no_cut_falls_inside_a_word(video, rule):
    edges = {edge for segment in cut(*video, Cutting(cut_at=rule), 12) for edge in segment}
    assert not [(edge, word) for edge in edges for word in video[1] if word[0] < edge < word[1]]


def test_cuts_at_the_first_pause_after_30_seconds_and_again_one_span_later():
    segments = cut(100, sentences(0, 100), [], PAPER)
    assert tiling(segments) == [(0, 34.75), (34.75, 69.75), (69.75, 100)]
    assert sorted(set(segments) - set(tiling(segments))) == [(4.75, 39.75), (39.75, 74.75), (74.75, 100)]


@pytest.mark.parametrize(("pause", "count"), [(0.29, 1), (0.3, 2)])
def test_a_pause_is_three_tenths_of_a_second(pause, count):
    assert len(tiling(cut(70, [(0, 35), (35 + pause, 70)], [], PAPER))) == count


def test_speech_without_a_pause_is_cut_at_its_widest_gap():
    words = [(i, i + (0.8 if i == 77 else 0.95)) for i in range(150)]
    assert cut(150, words, [], PAPER) == [(0, 77.9), (77.9, 150)]


def test_a_long_silence_gets_segments_of_its_own_cut_at_shot_changes():
    words = sentences(0, 20) + sentences(110, 130)
    silent = [(a, b) for a, b in cut(130, words, [12, 46, 83], Cutting()) if not any(a <= w < b for w, _ in words)]
    assert silent == [(20, 46), (46, 83), (83, 109.5)]


def test_a_silent_video_is_cut_evenly_into_about_30_seconds():
    assert cut(96, [], [], Cutting()) == list(pairwise([0, 32, 64, 96]))


def test_a_short_remark_takes_only_the_silence_that_it_needs():
    assert (49.5, 59.5) in cut(120, [(50, 52)], [], Cutting())


def test_a_short_tail_joins_its_neighbour():
    assert tiling(cut(40, sentences(0, 40), [], Cutting())) == [(0, 40)]


def test_the_end_of_a_sentence_is_preferred_to_an_earlier_pause():
    # There is a pause every 5 s, and a full stop before every second one.
    assert tiling(cut(120, sentences(0, 120), [], Cutting(), 10)) == [(0, 39.75), (39.75, 79.75), (79.75, 120)]
    assert tiling(cut(120, sentences(0, 120), [], PAPER, 10))[0] == (0, 34.75)


def test_a_sentence_that_ends_at_a_pause_is_preferred_to_one_that_runs_on():
    # The seventh word of every seven has a full stop. Only the 35th and the 70th come before a pause.
    assert tiling(cut(100, sentences(0, 100, length=4), [], Cutting(), 7))[0] == (0, 31.25)
    assert tiling(cut(100, sentences(0, 100, length=4), [], Cutting(20), 7))[0] == (0, 24.9)
    assert tiling(cut(100, sentences(0, 100, length=4), [], Cutting(24), 7))[0] == (0, 31.25)


def test_the_second_pass_starts_at_sentences_and_stays_half_a_segment_behind():
    segments = cut(1200, sentences(0, 1200), [], Cutting(), 10)
    first, second = [start for start, _ in tiling(segments)], [start for start, _ in second_pass(segments)]
    assert len(first) == len(second) == 30 and {start % 10 for start in second} == {9.75}
    assert min(abs(one - other) for one in first for other in second) >= 19


def test_the_last_sentence_is_not_split_to_save_a_few_seconds():
    assert cut(55, sentences(0, 55), [], Cutting(), 25) == [(0, 55), (24.75, 55)]


def test_cues_that_touch_are_cut_at_an_edge_that_ends_a_sentence():
    texts = ["We met Dr. Ng and we", "sat down. She said that", "it was all for the best."] * 8
    words = [word for n, text in enumerate(texts) for word in timed_words(Cue(4 * n, 4 * n + 4, text), ())]
    segments = cutting.cut(96, words, [], Cutting())
    assert [round(end) for _, end in tiling(segments)] == [36, 72, 96]
    assert second_pass(segments) and all(round(start, 1) % 12 == 0 for start, _ in segments)


def test_speech_without_punctuation_is_cut_at_its_longest_pause_soon_after_30_seconds():
    pauses = {16: 0.6, 31: 0.3, 38: 0.8, 50: 0.9}
    segments = cut(80, [(i, i + 1 - pauses.get(i, 0)) for i in range(80)], [], Cutting())
    assert tiling(segments) == [(0, 38.6), (38.6, 80)] and second_pass(segments)[0][0] == 16.7


def test_a_sentence_that_ends_while_somebody_else_speaks_is_no_place_to_cut():
    words = [Word(i, i + 1, " Word." if i == 39 else " Word") for i in range(80)] + [Word(32.2, 32.8, " Okay.")]
    assert tiling(cutting.cut(80, words, [], Cutting()))[0] == (0, 40)


@pytest.mark.parametrize(
    "pair",
    [
        *("done. Then", "why? Because", 'stop!" He', "(see.) Then", "2019. Then", "3.5. Then", "no. Then", "end. "),
        *("well... Anyway", "fin. ¿Qué", "です。 次に", "है। यह", "لماذا؟ لأن", "конец. Потом", "γιατί; Επειδή"),
    ],
)
def test_these_words_end_a_sentence(pair):
    assert ends_sentence(*pair.split(" "))


@pytest.mark.parametrize(
    "pair",
    [
        *("Dr. Smith", "Mrs. Lee", "U.S. Army", "e.g. Paris", "J. Smith", "etc. and", "No. 10", "z.B. Berlin"),
        *("3. Oktober", "100. 5", "3.5 Million", "well... maybe", "so… I", "then... ...He", 'why?" he', "first; Then"),
    ],
)
def test_these_words_end_no_sentence(pair):
    assert not ends_sentence(*pair.split(" "))


def test_a_transcript_in_small_letters_has_sentences_too():
    words = [Word(0, 0, f" {text}") for text in ("ask", "dr.", "lee.", "she", "knows.")]
    assert sentence_ends(words) == [False, False, True, False, True]
