import numpy as np
import pytest
from pytest import approx

from crosscut.base.errors import MediaError
from crosscut.domain.media import SAMPLE_RATE
from synthetic_media import Audio, Video, scene, silence, tone, write_media


def level(samples, start, end, hertz=440):
    """The amplitude of one frequency."""
    part = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
    return 2 * abs(np.mean(part * np.exp(2j * np.pi * hertz * np.arange(len(part)) / SAMPLE_RATE)))


def onset(samples):
    return np.argmax(abs(samples) > 0.1) / SAMPLE_RATE


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s16le", 16_000),
        ("a.wav", "pcm_f32le", 16_000),
        ("a.wav", "pcm_u8", 8_000),
        ("a.wav", "pcm_s24le", 96_000),
        ("a.wav", "adpcm_ms", 22_050),
        ("a.aiff", "pcm_s16be", 44_100),
        ("a.flac", "flac", 44_100),
        ("a.mp3", "libmp3lame", 44_100),
        ("a.m4a", "aac", 44_100),
        ("a.aac", "aac", 48_000),
        ("a.ac3", "ac3", 48_000),
        ("a.opus", "libopus", 48_000),
    ],
)
def test_sound_keeps_its_time_pitch_and_level(decoder, hear, tmp_path, name, codec, rate):
    sound = np.concatenate([silence(1, rate), tone(1, rate=rate)])
    path = write_media(tmp_path / name, Audio(sound, codec, rate))
    samples, decoded = hear(path)
    assert onset(samples) == approx(1, abs=0.03)
    assert level(samples, 1.2, 1.8) == approx(0.3, abs=0.03)
    assert decoded.end == len(samples) / SAMPLE_RATE == approx(2, abs=0.1)
    assert decoded.problems == ()
    assert decoder.probe(path).duration in (None, approx(2, abs=0.1))


def test_a_late_start_and_a_gap_become_silence(hear, tmp_path):
    audio = Audio(tone(2), "pcm_s16le", start=1, gap=(1, 3))
    samples, decoded = hear(write_media(tmp_path / "a.mkv", Video([(6, scene(1))]), audio))
    assert onset(samples) == approx(1, abs=0.01)
    assert not samples[round(2.01 * SAMPLE_RATE) : round(4.99 * SAMPLE_RATE)].any()
    assert level(samples, 5.1, 5.9) == approx(0.3, abs=0.02)
    assert (decoded.end, decoded.problems) == (approx(6, abs=0.01), ())


@pytest.mark.parametrize(
    ("name", "codec", "channels", "layout", "live"),
    [
        ("a.wav", "pcm_s16le", 2, None, 1),
        ("a.m4a", "aac", 8, "7.1", 7),
        ("a.flac", "flac", 6, "5.1", 3),
        ("a.mka", "pcm_s16le", 16, None, 11),
        ("a.mka", "pcm_s24le", 3, None, 2),
    ],
)
def test_one_live_channel_keeps_its_level(hear, tmp_path, name, codec, channels, layout, live):
    sound = np.zeros((48_000, channels))
    sound[:, live] = tone(1)
    samples, _ = hear(write_media(tmp_path / name, Audio(sound, codec, layout=layout)))
    assert level(samples, 0.1, 0.9) == approx(0.3, abs=0.03)


@pytest.mark.parametrize("phase", [1, -1])
def test_stereo_does_not_cancel(hear, tmp_path, phase):
    sound = np.stack([tone(3), phase * tone(3)], axis=1)
    samples, _ = hear(write_media(tmp_path / "a.wav", Audio(sound, "pcm_s16le")))
    assert level(samples, 0, 3) == approx(0.3, abs=0.01)


def test_a_voice_on_each_channel_is_heard(hear, tmp_path):
    sound = np.stack([tone(1), tone(1, 1000)], axis=1)
    samples, _ = hear(write_media(tmp_path / "a.wav", Audio(sound, "pcm_s16le")))
    assert [level(samples, 0, 1), level(samples, 0, 1, 1000)] == approx([0.15, 0.15], abs=0.01)


@pytest.mark.parametrize(("suffix", "codec"), [("aac", "aac"), ("mp2", "mp2"), ("ts", "mp2"), ("ts", "aac")])
def test_rate_and_layout_change_midway(hear, tmp_path, suffix, codec):
    first = write_media(tmp_path / f"1.{suffix}", Audio(tone(3), codec))
    stereo = np.stack([tone(3, 1000, 32_000)] * 2, axis=1)
    second = write_media(tmp_path / f"2.{suffix}", Audio(stereo, codec, 32_000))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    samples, decoded = hear(first)
    assert [level(samples, 2, 2.8), level(samples, 5, 5.8, 1000)] == approx([0.3, 0.3], abs=0.03)
    assert (decoded.end, decoded.problems) == (approx(6, abs=0.2), ())


def test_tracks_are_numbered_from_one(decoder, hear, tmp_path):
    tracks = Audio(silence(1), language="fra"), Audio(tone(1), "flac")
    path = write_media(tmp_path / "a.mkv", Video([(1, scene(1))]), *tracks)
    listed = [(track.number, track.codec, track.language) for track in decoder.probe(path).audio]
    assert listed == [(1, "aac", "fra"), (2, "flac", None)]
    assert level(hear(path, 1)[0], 0.2, 0.8) < 0.01
    assert level(hear(path, 2)[0], 0.2, 0.8) > 0.25
    for missing in (0, 3):
        with pytest.raises(MediaError, match=f"no audio track {missing}"):
            hear(path, missing)
