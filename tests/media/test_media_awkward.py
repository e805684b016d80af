"""One excerpt, saved in the ways that break video tools."""

import numpy as np
import pytest
from pytest import approx

from crosscut.base.errors import MediaError


@pytest.fixture
def awkward(shared):
    return shared / "awkward"


def loudness(samples):
    """One value for each 10 ms of the first 13 s."""
    return samples[: 13 * 16_000].reshape(-1, 160).std(axis=1)


@pytest.mark.parametrize(
    ("name", "track"),
    [
        ("variable_rate.mp4", 1),
        ("starts_at_600s.ts", 1),
        ("no_duration.webm", 1),
        ("latin1_tags.avi", 1),
        ("speech_on_second_track.mkv", 2),
        ("audio_with_cover.mp3", 1),
    ],
)
def test_the_same_sound_at_the_same_times(awkward, hear, name, track):
    plain = loudness(hear(awkward / "plain.mp4")[0])
    samples, decoded = hear(awkward / name, track)
    assert max(np.corrcoef(plain, np.roll(loudness(samples), -lag))[0, 1] for lag in range(-7, 8)) > 0.95
    assert (decoded.end, decoded.problems) == (approx(24, abs=0.1), ())


@pytest.mark.parametrize(
    "name",
    [
        "rotated.mp4",
        "wide_pixels.mp4",
        "variable_rate.mp4",
        "starts_at_600s.ts",
        "no_duration.webm",
        "latin1_tags.avi",
        "no_audio.mp4",
        "tones_only.mp4",
    ],
)
def test_the_same_upright_pictures(awkward, decoder, see, name):
    track = decoder.probe(awkward / name).pictures
    pictures, found = see(awkward / name)
    assert (track.width, track.height) == (360, 240)
    assert {picture.shape for picture in pictures} == {(224, 336, 3)}
    assert abs(pictures[0] - see(awkward / "plain.mp4")[0][0]).mean() < 6
    assert [found.frames[0].start, found.frames[-1].end] == approx([0, 24], abs=0.1)
    assert found.decoded.problems == ()


def test_what_each_file_holds(awkward, decoder, hear, see):
    assert decoder.probe(awkward / "no_audio.mp4").audio == ()
    assert decoder.probe(awkward / "audio_with_cover.mp3").pictures is None
    assert decoder.probe(awkward / "no_duration.webm").duration is None
    assert abs(hear(awkward / "speech_on_second_track.mkv")[0]).max() < 0.001
    assert len(see(awkward / "four_seconds.mp4")[1].frames) == 1


def test_what_decodes_of_a_cut_file_is_kept(awkward, decoder, hear, see):
    path = awkward / "cut_short.mp4"
    assert decoder.probe(path).duration == 24
    assert [hear(path)[1].end, see(path)[1].frames[-1].end] == approx([14, 14], abs=0.4)


@pytest.mark.parametrize(("name", "reason"), [("empty.mp4", "empty"), ("not_a_video.mp4", "not a media")])
def test_unusable_files_give_their_reason(awkward, decoder, name, reason):
    with pytest.raises(MediaError, match=reason):
        decoder.probe(awkward / name)
