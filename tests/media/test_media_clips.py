"""Clips hold the right pictures and tones at the right times."""

import errno
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from pytest import approx

from crosscut.base.errors import MediaError
from crosscut.media.frames import Frames
from crosscut.media.source import open_source
from synthetic_media import Audio, Video, scene, silence, tone, write_media

RATE = 48_000


@dataclass
class Played:
    path: Path
    duration: float
    codecs: list[str]
    times: list[float]
    pictures: list[np.ndarray]
    samples: np.ndarray

    def picture_at(self, time):
        return self.pictures[np.searchsorted(self.times, time, "right") - 1]

    def scenes(self):
        """(time, seed) wherever the picture changes."""
        size = self.pictures[0].shape[1::-1]
        known = np.array([scene(seed, size) for seed in range(8)], float)
        seeds = [int(abs(known - picture).mean(axis=(1, 2, 3)).argmin()) for picture in self.pictures]
        return [(round(self.times[n], 2), s) for n, s in enumerate(seeds) if n == 0 or s != seeds[n - 1]]

    def pitch_at(self, time):
        window = self.samples[round(time * RATE) :][: RATE // 10]
        return abs(np.fft.rfft(window)).argmax() * 10 if window.std() > 0.05 else 0

    def onset(self):
        return np.argmax(abs(self.samples) > 0.1) / RATE


@pytest.fixture
def cut(decoder, tmp_path):
    def cut(path, start, end, track=None, **options):
        out = tmp_path / "clip.part"
        decoder.clip(path, start, end, track, out, **options)
        times, pictures, samples = [], [], [np.zeros(0)]
        with av.open(out) as container:
            for frame in container.decode():
                if isinstance(frame, av.VideoFrame):
                    assert (frame.format.name, frame.rotation, frame.interlaced_frame) == ("yuv420p", 0, False)
                    assert container.streams.video[0].sample_aspect_ratio in (None, 1)
                    times.append(frame.time)
                    pictures.append(frame.to_ndarray(format="rgb24").astype(np.int16))
                else:
                    samples.append(frame.to_ndarray()[0])
            codecs = [stream.codec_context.name for stream in container.streams]
            return Played(out, container.duration / 1e6, codecs, times, pictures, np.concatenate(samples))

    return cut


def counting(seconds, first=0, start=0.0, picture="libx264", sound="aac", size=(96, 64)):
    """Scene n and a tone of 300 + 100n Hz during second n."""
    numbers = range(first, first + seconds)
    shots = [(1, scene(n, size)) for n in numbers]
    tones = np.concatenate([tone(1, 300 + 100 * n) for n in numbers])
    return Video(shots, picture, 25, start=start, options={"g": "40"}), Audio(tones, sound, start=start)


@pytest.mark.parametrize(
    ("name", "picture", "sound", "offset"),
    [
        ("a.mp4", "libx264", "aac", 0),
        ("a.mkv", "libx264", "flac", 100),
        ("a.webm", "libvpx", "libopus", 0),
        ("a.avi", "mpeg4", "pcm_s16le", 0),
        ("a.ts", "libx264", "aac", 600),
        ("a.mpg", "mpeg2video", "mp2", 0),
    ],
)
def test_time_zero_is_the_start(cut, tmp_path, name, picture, sound, offset):
    played = cut(write_media(tmp_path / name, *counting(7, 0, offset, picture, sound)), 3.5, 5.7)
    assert played.codecs == ["h264", "aac"]
    assert played.scenes() == [(0, 3), (approx(0.5, abs=0.03), 4), (approx(1.5, abs=0.03), 5)]
    assert [played.pitch_at(time) for time in (0, 0.38, 0.55, 1.38, 1.55, 2.08)] == [600, 600, 700, 700, 800, 800]
    assert played.duration == approx(2.2, abs=0.03)
    assert len(played.times) == approx(56, abs=1)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.m4a", "aac"), ("a.mp3", "mp3"), ("a.aac", "aac"), ("a.wav", "pcm_s16le"), ("a.opus", "libopus")],
)
def test_sound_alone_is_on_the_timeline_of_analysis(cut, hear, tmp_path, name, codec):
    path = write_media(tmp_path / name, Audio(np.concatenate([silence(4), tone(1)]), codec))
    played = cut(path, 3.25, 60)
    assert played.codecs == ["aac"]
    assert played.onset() == approx(np.argmax(abs(hear(path)[0]) > 0.1) / 16_000 - 3.25, abs=0.005)
    assert played.duration == approx(1.75, abs=0.06)


def test_joined_transport_streams(cut, see, tmp_path):
    parts = counting(3, 0, 600), counting(3, 3, 20, size=(192, 128))
    path = tmp_path / "joined.ts"
    path.write_bytes(b"".join(write_media(tmp_path / "part.ts", *part).read_bytes() for part in parts))
    join = min(see(path)[1].shot_changes, key=lambda time: abs(time - 3))
    across = cut(path, 2.5, 4)
    assert across.scenes() == [(0, 2), (approx(join - 2.5, abs=0.1), 3)]
    after = cut(path, join + 1.5, join + 2.8)
    assert after.scenes() == [(0, 4), (approx(0.5, abs=0.1), 5)]
    assert [after.pitch_at(0.2), after.pitch_at(0.7)] == [700, 800]


@pytest.mark.parametrize("name", ["slides.mp4", "slides.mkv"])
def test_a_held_frame_is_shown_for_as_long_as_it_is_held(cut, tmp_path, name):
    video = Video([(100, scene(1)), (100, scene(2)), (5, scene(3))], one_frame_a_shot=True, options={"bf": "0"})
    path = write_media(tmp_path / name, video)
    within = cut(path, 50, 53)
    assert (within.codecs, within.scenes(), within.duration) == (["h264"], [(0, 1)], 3)
    last = cut(path, 198, 999)
    assert (last.scenes(), last.duration) == ([(0, 2), (2, 3)], 7)


def test_tracks_that_begin_late_or_end_early(cut, tmp_path):
    path = write_media(tmp_path / "a.mkv", Video([(1, scene(1))], start=2), Audio(tone(5), "flac"))
    played = cut(path, 1, 4.5)
    assert played.picture_at(0.9).max() < 5
    assert abs(played.picture_at(1) - scene(1)).mean() < 10
    assert (played.duration, played.pitch_at(3.3)) == (3.5, 440)
    assert cut(path, 0, 1).duration == 1
    path = write_media(tmp_path / "b.mkv", Video([(6, scene(1))]), Audio(tone(1), "flac", start=2))
    assert cut(path, 1.5, 5).onset() == approx(0.5, abs=0.005)
    assert cut(path, 4, 5).pitch_at(0.5) == 0


def test_seeking_past_more_than_the_longest_pause(cut, tmp_path):
    shots = [(4 * 3600, scene(1)), (4 * 3600, scene(2)), (2, scene(3))]
    path = write_media(tmp_path / "a.mkv", Video(shots, one_frame_a_shot=True, options={"g": "1"}))
    assert cut(path, 8 * 3600 + 1, 8 * 3600 + 2).scenes() == [(0, 3)]


@pytest.mark.parametrize(("name", "seeks"), [("a.mp4", True), ("a.mkv", True), ("a.ts", False)])
def test_what_comes_before_is_not_decoded(tmp_path, name, seeks):
    path = write_media(tmp_path / name, Video([(30, scene(1))], options={"g": "10"}))
    read = []
    with open_source(path, read.append) as source:
        frames = list(Frames(source, source.container.streams.video[0], since=28.5, every_frame=True))
    assert (frames[0][0], len(frames)) == (approx(28), 20)
    assert (min(filter(None, read)) > 25) == seeks


def test_upright_with_square_pixels_and_an_even_size(cut, tmp_path):
    def turn(stream):
        stream.set_display_rotation(90)
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = write_media(tmp_path / "a.mp4", Video([(2, scene(1, (48, 64)))], configure=turn))
    assert abs(cut(path, 0, 1).pictures[0] - np.rot90(scene(1))).mean() < 12
    assert cut(path, 0, 1, max_height=49).pictures[0].shape == (48, 32, 3)
    odd = write_media(tmp_path / "odd.mkv", Video([(2, scene(1, (97, 65)))], "ffv1", pix_fmt="yuv444p10le"))
    assert abs(cut(odd, 0, 1, max_height=720, quick=True).pictures[0] - scene(1)).mean() < 12


def test_fields_are_not_combed(cut, tmp_path):
    shots = []
    for number in range(20):
        picture = np.zeros((64, 96, 3), np.uint8)
        picture[::2, : 4 * number] = picture[1::2, : 4 * number + 16] = 255
        shots.append((0.1, picture))
    path = write_media(tmp_path / "a.mp4", Video(shots, options={"x264-params": "tff=1", "crf": "5"}))
    played = cut(path, 0.5, 1.5)
    assert played.times == approx(np.arange(10) / 10)
    assert abs(np.diff(played.pictures[5], axis=0)).mean() < 5


def test_the_chosen_track_is_audible_whatever_its_channels(cut, tmp_path):
    lone = np.zeros((2 * RATE, 8), np.float32)
    lone[:, 3] = tone(2, 500)
    opposed = np.stack([tone(2, 700), -tone(2, 700)], axis=1)
    path = write_media(tmp_path / "a.mkv", Audio(lone, "pcm_s16le"), Audio(opposed, "pcm_s16le"))
    assert [cut(path, 1, 2, track).pitch_at(0) for track in (None, 1, 2)] == [500, 500, 700]
    with pytest.raises(MediaError, match="no audio track 3"):
        cut(path, 1, 2, 3)


def test_the_index_comes_first_and_no_tags_are_copied(cut, tmp_path):
    video = Video([(2, scene(1))], configure=lambda stream: stream.container.metadata.update(title="Secret"))
    path = write_media(tmp_path / "a.mp4", video)
    data = cut(path, 0, 1).path.read_bytes()
    assert b"Secret" in path.read_bytes() and b"Secret" not in data
    assert data.index(b"moov") < data.index(b"mdat")


def test_failures_name_their_cause(decoder, tmp_path):
    path = write_media(tmp_path / "a.mp4", *counting(2))
    with pytest.raises(MediaError, match="nothing to play from 0:05"):
        decoder.clip(path, 5, 6, 1, tmp_path / "out")
    with pytest.raises(FileNotFoundError):
        decoder.clip(path, 0, 1, 1, tmp_path / "missing" / "out")
    if Path("/dev/full").exists():
        with pytest.raises(OSError) as raised:
            decoder.clip(path, 0, 1, 1, Path("/dev/full"))
        assert raised.value.errno == errno.ENOSPC


def test_awkward_files_give_the_same_clip(shared, cut):
    def loudness(played):
        return played.samples[: RATE * 3 // 2].reshape(-1, 480).std(axis=1)

    folder = shared / "awkward"
    plain = cut(folder / "plain.mp4", 9, 10.5, quick=True)
    names = """rotated.mp4 wide_pixels.mp4 variable_rate.mp4 starts_at_600s.ts no_duration.webm latin1_tags.avi
        no_audio.mp4 speech_on_second_track.mkv audio_with_cover.mp3 cut_short.mp4"""
    for name in names.split():
        played = cut(folder / name, 9, 10.5, 2 if "second" in name else None, quick=True)
        assert played.duration == approx(1.5, abs=0.03), name
        assert (bool(played.pictures), played.samples.any()) == ("cover" not in name, "no_audio" not in name)
        if played.pictures:
            assert abs(played.picture_at(0.7) - plain.picture_at(0.7)).mean() < 10, name
        if played.samples.any():
            shifted = (np.roll(loudness(played), lag) for lag in range(-7, 8))
            assert max(np.corrcoef(loudness(plain), other)[0, 1] for other in shifted) > 0.9, name
    assert cut(folder / "cut_short.mp4", 13, 20, quick=True).duration == approx(1, abs=0.4)
    with pytest.raises(MediaError, match="nothing to play"):
        cut(folder / "cut_short.mp4", 18, 20)


@pytest.mark.parametrize(("codec", "pixels"), [("libx264", "yuv420p"), ("mjpeg", "yuvj422p"), ("png", "rgb24")])
def test_colours_are_kept(cut, tmp_path, codec, pixels):
    colour = np.full((64, 96, 3), (30, 200, 60), np.uint8)
    path = write_media(tmp_path / "a.mov", Video([(2, colour)], codec, pix_fmt=pixels))
    assert abs(cut(path, 0.5, 1).pictures[0] - colour).max() <= 5
