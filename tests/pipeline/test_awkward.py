"""Files that break video tools, from the folder to the segments."""

import difflib
import os
import shutil

import numpy as np
import pytest

from crosscut import Collection
from crosscut.text.tokens import terms
from material import LIGHT, SAMPLES, narration
from synthetic_media import Audio, Video, scene, silence, tone, write_clip, write_media

SAME_WORDS = ["variable_rate", "starts_at_600s", "no_duration", "latin1_tags", "speech_on_second_track"]


@pytest.fixture(scope="module")
def awkward(shared, tmp_path_factory):
    with Collection(tmp_path_factory.mktemp("awkward") / "collection") as collection:
        collection.ingest(shared / "awkward", **LIGHT)
        yield collection


def modalities(collection, video):
    return {(segment.speech, segment.visual) for segment in collection.segments(video)}


def assert_same_words(ours, theirs):
    """Another codec may change a word or two of what Whisper hears, but not when it is said."""
    matcher = difflib.SequenceMatcher(None, *(["".join(terms(w.text)) for w in words] for words in (ours, theirs)))
    pairs = [(ours[a + n], theirs[b + n]) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    assert matcher.ratio() > 0.9 and np.median([abs(a.start - b.start) for a, b in pairs]) < 0.1


@pytest.mark.parametrize("name", SAME_WORDS)
def test_the_same_words_at_the_same_times(awkward, name):
    assert "descriptive title" in next(awkward.segments(name)).text
    assert_same_words(awkward.videos.get(name).words, awkward.videos.get("plain").words)


@pytest.mark.parametrize("name", ["rotated", "wide_pixels"])
def test_the_same_pictures(awkward, name):
    keys = awkward.models.get().keys
    ours, plain = (
        awkward.videos.get(one).pool([next(awkward.segments(one)).span], keys)[1][0] for one in (name, "plain")
    )
    assert ours @ plain > 0.95


def test_what_is_missing_broken_or_short(awkward):
    videos = {video.name: video for video in awkward.status()}
    for name in ("no_audio", "tones_only"):
        assert modalities(awkward, name) == {("absent", "present")} and not awkward.videos.get(name).words
    assert modalities(awkward, "audio_with_cover") == {("present", "absent")}
    assert len(list(awkward.segments("four_seconds"))) == 1
    assert videos["cut_short"].duration == pytest.approx(14, abs=1) and "cut short" in videos["cut_short"].reason
    unready = {name: video.state for name, video in videos.items() if video.state != "ready"}
    assert unready == {"cut_short": "partial", "empty": "failed", "not_a_video": "failed"}
    assert all(videos[name].reason for name in unready)


def speech(seconds=9.0):
    return Audio(narration()[: int(seconds * 16_000)], rate=16_000)


def test_generated_files_of_each_kind(empty, cli):
    pictures, folder = Video([(4, scene(1)), (5, scene(2))]), empty.videos
    write_media(folder / "plain.MP4", pictures, speech())
    write_media(folder / "second_track.mkv", pictures, Audio(silence(9)), speech())
    write_media(folder / "late.ts", Video(pictures.shots, start=600), Audio(speech().samples, rate=16_000, start=600))
    write_media(folder / "sound.wav", Audio(speech().samples, "pcm_s16le", 16_000))
    write_media(folder / "tones.mov", Video([(45, scene(3))]), Audio(tone(45)))
    whole = write_media(
        folder / "cut.mp4", Video([(1, scene(n)) for n in range(20)]), options={"movflags": "faststart"}
    )
    os.truncate(whole, whole.stat().st_size * 2 // 3)
    (folder / "empty.mp4").touch()
    (folder / "text.avi").write_text("not a video")
    (folder / "._plain.MP4").write_bytes(bytes(4096))

    report, collection = empty.ingest(), empty.collection
    assert [path.name for path, _ in report.failed] == ["empty.mp4", "text.avi"]
    assert {name: state for name, state in empty.states().items() if state != "ready"} == {
        "cut": "partial",
        "empty": "failed",
        "text": "failed",
    }
    for name in ("second_track", "late", "sound"):
        assert_same_words(collection.videos.get(name).words, collection.videos.get("plain").words)
    assert "evergreen trees" in empty.text("plain").lower() and empty.text("tones") == ""
    assert modalities(collection, "sound") == {("present", "absent")}
    assert modalities(collection, "tones") == modalities(collection, "cut") == {("absent", "present")}

    said = cli("ingest", folder, "-c", collection.folder.root, status=1).err
    assert "failed: " in said and "empty.mp4" in said and "6 unchanged, 2 failed" in said


def test_the_user_can_choose_the_audio_track_and_take_the_choice_back(empty):
    other = Audio(narration("music_strings.mp4")[: 9 * 16_000], rate=16_000)
    write_media(empty.videos / "dubbed.mkv", speech(), other)
    heard = []
    for choice in ({}, {"audio_track": 2}, {}, {"audio_track": 0}):
        empty.ingest(**choice)
        heard.append("evergreen" in empty.text("dubbed").lower())
    assert heard == [True, False, False, True]
    assert "only 2" in empty.ingest(audio_track=3).failed[0][1]


def test_any_name_gives_one_video_with_a_name_that_fits_a_run_file(empty, cli):
    names = [
        "a/take 1 [final].mp4",
        "b/take 1 [final].mp4",
        "東京 の 夜.MKV",
        os.fsdecode(b"caf\xe9.mp4"),
        "-c\x1b[2J.mp4",
    ]
    for seed, name in enumerate(names):
        (empty.videos / name).parent.mkdir(exist_ok=True)
        shutil.move(write_clip(empty.videos / "new.mp4", (seed, seed + 9)), empty.videos / name)
    shutil.copy(empty.videos / names[0], empty.videos / "copy.mp4")
    (empty.videos / "a" / "loop").symlink_to(empty.videos)
    empty.ingest()
    videos = {video.name: video for video in empty.collection.status()}
    assert videos.keys() == {"take_1_[final]", "take_1_[final]~2", "東京_の_夜", "caf%E9", "-c%1B[2J"}
    assert [path.name for path in videos["take_1_[final]"].copies] == ["copy.mp4"]
    assert "\x1b" not in cli("status", "-c", empty.collection.folder.root).out
    assert len(cli("link", "--all", "--json", "-c", empty.collection.folder.root)) == 5


def test_a_dry_run_says_what_would_be_done_and_does_none_of_it(archive, cli):
    shutil.copy(SAMPLES / "birds_farm.mp4", archive.videos)
    (archive.videos / "music_strings.mp4").rename(archive.videos / "violins.mp4")
    (archive.videos / "fruit_citrus.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nOther words.\n")
    (archive.videos / "empty.mp4").touch()
    before = archive.collection.status()
    steps = cli("ingest", archive.videos, "--dry-run", "--json", "-c", archive.collection.folder.root)
    assert {step["path"].rpartition("/")[2]: step["action"] for step in steps} == {
        "birds_farm.mp4": "analyse",
        "empty.mp4": "fail",
        "fruit_citrus.mp4": "update",
        "fruit_orchard.mp4": "keep",
        "violins.mp4": "relink",
        "music_strings.srt": "skip",
    }
    assert archive.collection.status() == before
    cli("ingest", archive.videos, "--dry-run", "-c", archive.videos.parent / "none")
    assert not (archive.videos.parent / "none").exists()
