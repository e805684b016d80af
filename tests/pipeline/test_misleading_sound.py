"""Sound that looks healthy and is easily heard wrongly, from the file to its words."""

import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from crosscut import Collection
from crosscut.domain.media import Feed
from crosscut.speech.recogniser import CPU_RECOGNISER
from material import LIGHT, narration
from synthetic_media import Audio, write_media
from synthetic_speech import RATE, music, placed

SHARED_FILES = [
    "commentary-audio.mkv",
    "language-halves.mp3",
    "two-languages-lr.m4a",
    "quiet-far-speaker.m4a",
    "speaker-per-track.mka",
    "speech-over-music.m4a",
    "word-before-silence.m4a",
]
FERRY = [
    "ferry leaves the harbo.* every morning",
    "[a-z]+ can .* coffee on the upper deck",
    "a light ?house marks the rocks near the island",
    "the return journey takes about .* minutes",
]
# Two sentences about the weather and a train, made with `espeak-ng -v de -s 145`.
GERMAN = Path(__file__).parent.parent / "fixtures" / "german.opus"
# The sentences of fruit_citrus.mp4, with their true times.
ORANGES = (0.5, 4.936, "oranges grow on evergreen trees .* winters are mild")
VITAMIN = (5.572, 8.803, "like other citrus fruit .* vitamins? c")
LEMON = (14.416, 18.686, "the lemon is .* on its own")


def said(collection, video):
    return " ".join(re.findall(r"\w+", "".join(word.text for word in collection.videos.get(video).words).lower()))


def time_of(collection, video, pattern):
    """When the first words that match the pattern start and end."""
    words = collection.videos.get(video).words
    texts = [" ".join(re.findall(r"\w+", word.text.lower())) for word in words]
    text = "\t".join(texts)
    match = re.search(pattern.replace(".*", ".*?").replace(" ", r"\s"), text)
    assert match, text
    return words[text.count("\t", 0, match.start())].start, words[text.count("\t", 0, match.end())].end


@pytest.fixture(scope="module")
def misleading(shared, tmp_path_factory):
    with Collection(tmp_path_factory.mktemp("misleading") / "collection") as collection:
        collection.ingest([shared / "misleading" / name for name in SHARED_FILES], recogniser=CPU_RECOGNISER, **LIGHT)
        yield collection


def test_the_commentary_is_not_the_programme(misleading):
    assert re.fullmatch(f"the {FERRY[0]} {FERRY[2]}", said(misleading, "commentary-audio"))
    starts = [time_of(misleading, "commentary-audio", FERRY[number])[0] for number in (0, 2)]
    assert starts == approx([3.3, 15.2], abs=0.3)


def test_english_and_then_german_are_each_kept(misleading):
    assert time_of(misleading, "language-halves", "portions of the software")[1] == approx(29, abs=0.3)
    assert 31 < time_of(misleading, "language-halves", "genehmigung")[0] < 40
    assert not {"the", "and", "to"} & set(said(misleading, "language-halves").split("portions of the")[1].split())


def test_two_languages_on_left_and_right_are_not_mixed(misleading):
    assert re.fullmatch("permission is hereby granted .* rights to use[ a-z]*", said(misleading, "two-languages-lr"))
    assert misleading.videos.get("two-languages-lr").feeds == (Feed(1, (1,)),)


def test_a_far_speaker_is_heard(misleading):
    assert re.fullmatch("the " + " ".join(FERRY), said(misleading, "quiet-far-speaker"))


def test_a_speaker_on_each_track_is_heard_and_played(misleading):
    assert re.search("descriptive title .* test conditions to start open a web", said(misleading, "speaker-per-track"))
    span = next(misleading.segments("speaker-per-track")).span
    assert misleading.videos.source_of(span).feeds == (Feed(1), Feed(2))


def test_speech_over_music_is_kept(misleading):
    assert time_of(misleading, "speech-over-music", "open a web ?page")[0] == approx(15.2, abs=0.3)
    assert misleading.videos.get("speech-over-music").words[-1].end > 20


def test_no_word_is_lost_before_a_long_silence(misleading):
    assert re.fullmatch(" ".join(FERRY[1:]), said(misleading, "word-before-silence"))
    starts = [time_of(misleading, "word-before-silence", sentence)[0] for sentence in FERRY[1:]]
    assert starts == approx([1.2, 41.2, 81.2], abs=0.3)


def sentence(which, gain=0.5):
    start, end, _ = which
    return gain * narration()[round(start * RATE) : round(end * RATE)]


def true_time(which, at):
    return approx((at, at + which[1] - which[0]), abs=0.3)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder, german = tmp_path_factory.mktemp("generated"), 0.5 * narration(GERMAN)
    sounds = {
        "quiet": placed(16, (1, sentence(ORANGES)), (6.5, sentence(VITAMIN, 0.005)), (11, sentence(LEMON))),
        "over_music": placed(25, (0, music(25)), (5, sentence(ORANGES, 0.7)), (14, sentence(LEMON, 0.5))),
        "only_music": music(20),
        "silences": placed(70, (2, sentence(ORANGES)), (35, sentence(VITAMIN)), (60, sentence(LEMON))),
        "changing": placed(20, (0.5, sentence(ORANGES)), (5.6, german), (14.3, sentence(LEMON))),
        "interpreted": np.stack([placed(14, (0.5, sentence(ORANGES))), placed(14, (4, german))], axis=1),
    }
    for name, samples in sounds.items():
        write_media(folder / f"{name}.flac", Audio(samples, "flac", RATE))
    with Collection(tmp_path_factory.mktemp("generated") / "collection") as collection:
        collection.ingest(folder, recogniser=CPU_RECOGNISER, **LIGHT)
        yield collection


@pytest.mark.parametrize(
    ("video", "sentences"),
    [
        ("quiet", {ORANGES: 1, VITAMIN: 6.5, LEMON: 11}),
        ("over_music", {ORANGES: 5, LEMON: 14}),
        ("only_music", {}),
        ("silences", {ORANGES: 2, VITAMIN: 35, LEMON: 60}),
    ],
)
def test_each_sentence_is_heard_whole_at_its_time_and_nothing_else(generated, video, sentences):
    assert re.fullmatch(" ".join(pattern for _, _, pattern in sentences), said(generated, video))
    for which, at in sentences.items():
        assert time_of(generated, video, which[2]) == true_time(which, at)


def test_a_language_that_changes_and_changes_back_is_followed(generated):
    assert re.fullmatch(f"{ORANGES[2]} heute ist das .* kinder .* berlin {LEMON[2]}", said(generated, "changing"))


def test_two_languages_that_take_turns_on_two_channels_are_each_heard_whole(generated):
    assert re.fullmatch(f"{ORANGES[2]} heute ist das .* kinder .* berlin", said(generated, "interpreted"))
