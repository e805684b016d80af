from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.settings import Cutting
from crosscut.text.cutting import cut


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


@given(videos(), st.sampled_from([10, 30, 120]))
def test_segments_cover_the_video_and_keep_to_the_limits(video, seconds):
    duration, *_ = video
    segments = cut(*video, Cutting(seconds))
    assert tiling(segments)[-1][1] == duration
    assert len(set(segments)) == len(segments)
    if duration < 10:
        assert segments == [(0, duration)]
    else:
        assert all(10 <= round(end - start, 3) <= 120 for start, end in segments)


@given(videos())
def test_no_cut_falls_inside_a_word(video):
    edges = {edge for segment in cut(*video, Cutting()) for edge in segment}
    assert not [(edge, word) for edge in edges for word in video[1] if word[0] < edge < word[1]]


def test_cuts_at_the_first_pause_after_30_seconds_and_again_one_span_later():
    segments = cut(100, sentences(0, 100), [], Cutting())
    assert tiling(segments) == [(0, 34.75), (34.75, 69.75), (69.75, 100)]
    assert sorted(set(segments) - set(tiling(segments))) == [(4.75, 39.75), (39.75, 74.75), (74.75, 100)]


@pytest.mark.parametrize(("pause", "count"), [(0.29, 1), (0.3, 2)])
def test_a_pause_is_three_tenths_of_a_second(pause, count):
    assert len(tiling(cut(70, [(0, 35), (35 + pause, 70)], [], Cutting()))) == count


def test_speech_without_a_pause_is_cut_at_its_widest_gap():
    words = [(i, i + (0.8 if i == 77 else 0.95)) for i in range(150)]
    assert cut(150, words, [], Cutting()) == [(0, 77.9), (77.9, 150)]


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
