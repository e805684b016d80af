"""Which tracks and channels of generated files are heard, and what their clips play."""

from dataclasses import dataclass

import numpy as np
import pytest
from av.stream import Disposition
from scipy.signal import fftconvolve

from crosscut.domain.media import Feed
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.voice_search import VoiceSearch
from crosscut.speech.audio import Audio as Decoded
from crosscut.speech.intervals import total, within
from material import narration
from synthetic_media import Audio, write_media
from synthetic_speech import RATE, music, placed

FIRST, SECOND = (0.5, 8.8), (9.4, 17.7)


@dataclass
class Track(Audio):
    codec: str = "pcm_s16le"
    rate: int = RATE
    title: str = ""
    disposition: Disposition | None = None

    def add_to(self, container):
        stream = super().add_to(container)
        stream.metadata["title"] = self.title
        if self.disposition:
            stream.disposition = self.disposition.value
        return stream


def speaker(name, at):
    return placed(18, (at, 0.5 * narration(name)[RATE // 2 : int(8.8 * RATE)]))


@pytest.fixture(scope="module")
def voices():
    """Two speakers who take turns, and a third who talks all the time."""
    third = 0.5 * narration("vehicles_cars.mp4")[: 18 * RATE]
    return speaker("fruit_citrus.mp4", FIRST[0]), speaker("music_strings.mp4", SECOND[0]), third


@pytest.fixture(scope="module")
def decoder():
    with Decoder() as decoder:
        yield decoder


@pytest.fixture
def search(decoder, tmp_path):
    def search(*tracks, wanted=None, name="a.mka"):
        path = search.path = write_media(tmp_path / name, *tracks)

        def decode(track, files):
            return Decoded(tmp_path / "audio"), decoder.audio(path, track, tmp_path / "audio", channel_files=files)

        return VoiceSearch(decode, tmp_path, lambda _: None).run(decoder.probe(path).audio, wanted)[0]

    return search


def channels(*sounds):
    return np.stack(sounds, axis=1)


def heard(voice):
    return [total(within(voice.speech, *turn)) > 6 for turn in (FIRST, SECOND)]


def across_a_room(samples):
    echoes = np.random.default_rng(0).normal(size=RATE // 4) * np.exp(-np.arange(RATE // 4) / 700) * 0.03
    echoes[:160], echoes[160] = 0, 1
    return 0.12 * fftconvolve(samples, echoes)[: len(samples)]


@pytest.mark.parametrize(
    ("marks", "role"),
    [
        ({"disposition": Disposition.comment | Disposition.default}, "a commentary"),
        ({"title": "Audiokommentar"}, "a commentary"),
        ({"disposition": Disposition.visual_impaired}, "an audio description"),
    ],
)
def test_a_commentary_or_a_description_is_heard_only_when_asked_for(search, voices, marks, role):
    tracks = Track(voices[2], **marks), Track(placed(18, (0, voices[0][: 5 * RATE])))
    voice = search(*tracks)
    assert voice.played == (Feed(2),) and f"track 1 ({role})" in voice.reason
    assert search(*tracks, wanted=1).reason == "Speech is taken from audio track 1, as was asked."


def test_a_silent_film_does_not_take_its_commentary_but_a_lone_track_is_heard(search, voices):
    assert not search(Track(music(18)), Track(voices[2], title="Commentary")).speech
    assert search(Track(voices[2], title="Commentary")).speech


def test_each_speaker_of_a_broadcast_master_is_heard_once(search, voices):
    one, two, _ = voices
    voice = search(*map(Track, [one, one / 2, 0 * one, two, two, music(18), 0 * one, 0 * one]))
    assert voice.played == (Feed(1), Feed(4)) and heard(voice) == [True, True]
    assert [part.feeds for part in voice.parts] == [(Feed(1),), (Feed(4),)]
    assert voice.reason == (
        "Speech is taken from audio tracks 1 and 4, which have different speakers. "
        "Left out: tracks 2 and 5 (the same speech again), tracks 3, 6, 7 and 8 (no speech)."
    )


def test_microphones_that_pick_up_each_other_are_mixed_so_that_nobody_is_heard_twice(search, voices):
    one, two, _ = voices
    voice = search(Track(one + across_a_room(two)), Track((two + across_a_room(one)) / 3))
    assert (voice.played, voice.parts, heard(voice)) == ((Feed(1), Feed(2)), (), [True, True])


@pytest.mark.parametrize("delay", [0, 0.05, 0.3])
def test_another_mix_of_the_programme_is_not_heard_again(search, voices, delay):
    both = voices[0] + voices[1]
    voice = search(Track(both), Track(np.roll(both, int(delay * RATE)) / 2 + music(18) / 8, "aac"))
    assert voice.played == (Feed(1),) and "the same speech again" in voice.reason


def test_an_untagged_commentary_in_the_programmes_pauses_is_left_out(search, voices):
    programme, commentary, bed = voices[0], voices[1], music(18) / 8
    for tracks in (
        (Track(programme + bed, "aac"), Track(programme + bed + commentary, "aac")),
        (Track(channels(programme + bed, programme - bed), "aac"), Track(channels(commentary, commentary), "aac")),
    ):
        voice = search(*tracks)
        assert heard(voice) == [True, False] and "track 2 (probably a commentary). If that is wrong" in voice.reason


def test_a_narrower_track_that_has_most_of_the_speech_is_no_commentary(search, voices):
    jingle, bed = placed(18, (0, voices[0][: 3 * RATE])), music(18) / 8
    assert search(Track(channels(jingle + bed, jingle - bed), "aac"), Track(voices[1], "aac")).played == (
        Feed(1),
        Feed(2),
    )


def test_speakers_on_compressed_tracks_are_all_heard_and_the_user_is_told_of_the_doubt(search, voices):
    one, two, _ = voices
    for first, second in ((channels(one, one), two), (one + across_a_room(two), two + across_a_room(one))):
        voice = search(Track(first, "aac"), Track(second, "aac"))
        assert heard(voice) == [True, True] and "If one is a commentary, `crosscut ingest" in voice.reason


def test_tracks_in_other_languages_are_never_joined(search, voices):
    one, two, _ = voices
    for other in (Track(two, language="ger"), Track(two, title="Dubbed")):
        voice = search(Track(one, language="eng"), other)
        assert voice.played == (Feed(1),) and "track 2 (another language)" in voice.reason


@pytest.mark.parametrize("bed", [0, 0.25])
def test_of_two_channels_that_talk_at_once_only_one_is_heard_and_played(search, decoder, voices, tmp_path, bed):
    left, right, bed = voices[0] + voices[1], voices[2], bed * music(18)
    voice = search(Track(channels(left + bed, right + bed)))
    assert voice.played == (Feed(1, (1,)),) and "channel 2 (other speech at the same time)" in voice.reason
    assert likeness(decoder, search.path, voice, tmp_path, left, right) == [True, False]


def test_speakers_with_a_channel_each_are_recognised_apart(search, voices):
    voice = search(Track(channels(*voices[:2])))
    assert voice.played == (Feed(1),) and heard(voice) == [True, True]
    assert [part.feeds for part in voice.parts] == [(Feed(1, (1,)),), (Feed(1, (2,)),)]


def test_ordinary_stereo_and_surround_sound_are_played_whole(search, voices):
    both, bed = voices[0] + voices[1], music(18) / 4
    stereo = search(Track(channels(both + bed, 0.7 * both - bed)))
    assert (stereo.parts, stereo.reason) == ((), "Speech is taken from audio track 1, the only one.")
    surround = search(Track(channels(bed, bed[::-1], both, 0 * bed, bed / 2, bed / 2), "flac", layout="5.1"))
    assert stereo.played == surround.played == (Feed(1),) and heard(surround) == [True, True]


def test_a_clip_plays_every_speakers_track(search, decoder, voices, tmp_path):
    voice = search(Track(voices[0]), Track(voices[1]), Track(voices[2], title="Commentary"))
    assert likeness(decoder, search.path, voice, tmp_path, *voices) == [True, True, False]


def likeness(decoder, path, voice, folder, *sounds):
    """Whether each of the sounds is in a clip of the file."""
    decoder.clip(path, 0, 18, voice.played, folder / "clip.mp4")
    decoder.audio(folder / "clip.mp4", 1, folder / "clip")
    clip = Decoded(folder / "clip").read(0, 17)
    return [bool(np.corrcoef(clip, sound[: len(clip)])[0, 1] > 0.3) for sound in sounds]
