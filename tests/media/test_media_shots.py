from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from crosscut.media.duplicates import LOOK_BACK, DuplicateIndex
from crosscut.media.shots import MAX_KEYFRAME_SECONDS, MIN_SHOT_SECONDS, KeyframeSelector
from crosscut.media.timeline import Timeline
from synthetic_media import scene, slide

BLANK = 0
DOWNSCALED = [np.zeros((3, 8, 12), np.uint8), *(scene(seed, (12, 8)).transpose(2, 0, 1) for seed in range(4))]


def select(frames):
    """Run a selector over (seconds, downscaled frame). Each frame is known by its index."""
    selector, selected, time = KeyframeSelector(), [], 0.0
    for index, (seconds, downscaled) in enumerate(frames):
        selected += selector.add(time, time + seconds, downscaled, index)
        time += seconds
    return selected + selector.finish(), selector.shot_changes


@given(st.lists(st.tuples(st.sampled_from([0.04, 0.1, 0.3, 1, 5, 17]), st.integers(0, 4)), max_size=60))
def test_rules_hold_for_any_video(frames):
    selected, cuts = select([(seconds, DOWNSCALED[kind]) for seconds, kind in frames])
    times = np.cumsum([0, *(seconds for seconds, _ in frames)])
    assert all(later - earlier >= MIN_SHOT_SECONDS - 1e-6 for earlier, later in pairwise(cuts))
    assert all(earlier.end <= later.start for earlier, later in pairwise(selected))
    assert len(selected) <= 1 + len(cuts) + times[-1] / MAX_KEYFRAME_SECONDS
    for earlier, keyframe in pairwise([None, *selected]):
        assert 0 < keyframe.end - keyframe.start <= MAX_KEYFRAME_SECONDS + 1e-5
        assert frames[keyframe.frame][1] != BLANK
        repeats_in_shot = earlier and earlier.frame == keyframe.frame and keyframe.start not in cuts
        assert times[keyframe.frame] <= keyframe.end
        assert times[keyframe.frame + 1] >= keyframe.start or repeats_in_shot
    for (seconds, kind), end in zip(frames, times[1:], strict=True):
        if kind != BLANK and seconds >= 1:
            assert any(keyframe.start <= end - 0.25 <= keyframe.end for keyframe in selected)


def test_strobing_gives_at_most_two_keyframes_a_second():
    for pair in (DOWNSCALED[:2], DOWNSCALED[1:3]):
        selected, _ = select([(0.02, downscaled) for downscaled in pair] * 250)
        assert 2 <= len(selected) <= 21


def test_a_pan_is_not_a_run_of_cuts_but_a_cut_in_it_is_found():
    def pan(seed):
        return [(0.1, np.roll(scene(seed), step, axis=1).transpose(2, 0, 1)) for step in range(30)]

    _, cuts = select(pan(1) + pan(2))
    assert cuts == approx([3])


def test_the_picture_comes_from_the_middle():
    selected, _ = select([(0.1, DOWNSCALED[1])] * 40)
    assert [keyframe.frame for keyframe in selected] == [approx(20, abs=5)]


def test_a_pointer_is_no_new_picture_but_a_word_is():
    lines = "The quick brown fox jumps over the lazy dog, again and again\n" * 12
    page = slide(lines + "first", (398, 224), 11)
    pointed = page.copy()
    pointed[5:10, 5:9] = 0
    gallery = DuplicateIndex()
    assert [gallery.number(p) for p in (page, pointed, slide(lines + "second", (398, 224), 11))] == [0, 0, 1]


def test_the_look_back_is_bounded():
    gallery = DuplicateIndex()
    assert [gallery.number(scene(seed)) for seed in range(LOOK_BACK + 1)] == list(range(LOOK_BACK + 1))
    assert [gallery.number(scene(1)), gallery.number(scene(0))] == [1, LOOK_BACK + 1]


def test_tracks_stay_in_step_across_a_join_that_they_meet_apart():
    timeline = Timeline(origin=100)
    packets = [(0, 100), (1, 100), (0, 101), (0, 7), (1, 101), (0, 8), (1, 7)]
    assert [timestamp + timeline.offset(track, timestamp, 1) for track, timestamp in packets] == [0, 0, 1, 2, 1, 3, 2]


def test_a_pause_in_one_track_is_not_a_join():
    timeline = Timeline(origin=0)
    packets = [(1, 0), *((0, second) for second in range(60)), (1, 59)]
    assert {timeline.offset(track, timestamp, 1) for track, timestamp in packets} == {0}
