"""Transcripts that mislead, made from a sample video's narration, and what the user is told about them."""

import json
import shutil

import numpy as np
import pytest

from crosscut import Collection, CrosscutError, Span
from crosscut.speech.transcripts import read_transcript
from material import SAMPLES, narration
from synthetic_media import Audio, Subtitles, Video, scene, write_media
from synthetic_speech import music


def cues_of(name, count):
    return [(cue.start, cue.end, cue.text) for cue in read_transcript(SAMPLES / f"{name}.srt").cues[:count]]


SAID, OTHER = cues_of("fruit_citrus", 4), cues_of("vehicles_cars", 4)
TEXT = " ".join(text for _, _, text in SAID)
READINGS = [(n, n + 1, f"2024/05/01 10:00:0{n} N51.50731 W0.12760 4{n}KM/H") for n in range(4)]
FRENCH = [(start + 7, end + 7, "Les oranges poussent là où les hivers sont doux.") for start, end, _ in SAID]


def speech(number):
    """The first four sentences. Each `number` gives other bytes, so that no two files are one video."""
    return Audio(np.pad(narration()[: 19 * 16_000], (0, 1024 * number)), rate=16_000)


def write_srt(path, cues, offset=0):
    def stamp(seconds):
        return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}".replace(".", ",")

    path.write_text("".join(f"{stamp(a + offset)} --> {stamp(b + offset)}\n{text}\n\n" for a, b, text in cues))


@pytest.fixture(scope="module")
def made(module_archive):
    archive = module_archive
    videos, sign = archive.videos, [(6, 9, "Farm shop, next left")]
    tracks = [Subtitles(sign), Subtitles(OTHER, title="Director's commentary"), Subtitles(OTHER), Subtitles(READINGS)]
    write_media(videos / "tracks.mkv", speech(0), *tracks, Subtitles(SAID[:2]), Subtitles(SAID))
    write_media(videos / "late.m4a", speech(1))
    write_srt(videos / "late.srt", SAID, 7)
    write_srt(videos / "late.fr.srt", FRENCH)
    write_media(videos / "swapped.m4a", speech(2))
    write_srt(videos / "swapped.srt", OTHER)
    write_media(videos / "partial.m4a", speech(3))
    write_srt(videos / "partial.srt", [(5.2, 9.8, SAID[1][2].replace("rich", "high"))])
    write_media(videos / "notes.m4a", speech(64))
    write_srt(videos / "notes.srt", [*SAID[:2], (SAID[2][0], SAID[3][1], "Part two"), (20, 22, "Subtitles by us")])
    write_media(videos / "credit.m4a", Audio(np.concatenate([narration()[: 19 * 16_000], music(7)]), rate=16_000))
    write_srt(videos / "credit.srt", [*SAID, (20, 22, "♪ Row your boat ♪"), (22.5, 25, "Subtitles by ExampleSubs")])
    write_media(videos / "silent.mp4", Video([(19, scene(1))]))
    write_srt(videos / "silent.srt", SAID, 3600)
    write_media(videos / "dashcam.mp4", Video([(4, scene(2))]))
    write_srt(videos / "dashcam.srt", READINGS)
    archive.plan = {step.path.stem: step.reason for step in archive.collection.writer.plan(videos)}
    archive.ingest()
    assert set(archive.states().values()) == {"ready"}
    return archive


def choices(archive, video):
    return {status.name: status.transcripts for status in archive.collection.status()}[video]


def test_the_track_that_has_all_the_speech_is_chosen_and_each_other_has_its_reason(made):
    assert made.text("tracks") == TEXT
    expected = ["only signs", "marked as a commentary", "another programme", "telemetry", "covers only", "agrees"]
    found = choices(made, "tracks")
    assert [words for words, choice in zip(expected, found, strict=True) if words not in choice.reason] == []
    assert [choice.use for choice in found] == ["set aside"] * 4 + ["spare", "used"]


def test_a_late_transcript_is_moved_and_its_translation_with_it(made):
    video = made.collection.videos.get("late")
    assert made.text("late") == TEXT and video.words[0].start == pytest.approx(0.5, abs=0.3)
    assert choices(made, "late")[0].retiming.offset == pytest.approx(-7, abs=0.3)
    assert video.translation_of(Span("late", 0, 5)) == ("fr", FRENCH[0][2])


def test_a_partial_transcript_erases_no_word_and_repeats_none(made):
    text = made.text("partial").lower()
    assert "they are high in vitamin c. they do not" in text and "evergreen" in text and "few people" in text
    assert [text.count(word) for word in ("mild", "like other", "vitamin", "they do")] == [1, 1, 1, 1]


def test_a_heading_hides_no_speech_and_a_credit_in_silence_is_not_said(made):
    text = made.text("notes")
    written = f"{SAID[0][2]} {SAID[1][2]}"
    assert text.startswith((f"{written} They do", f"{written} they do")) and "few people" in text.lower()
    assert "Part two" not in text and "Subtitles" not in text
    assert "without 1 cue in which the sound is silent; the speech under 1 cue" in choices(made, "notes")[0].reason


def test_over_music_a_credit_is_not_said_but_a_song_is(made):
    assert made.text("credit") == f"{TEXT} Row your boat"
    assert "without 1 cue of credits or adverts" in choices(made, "credit")[0].reason


def test_a_video_with_no_sound_keeps_its_transcript_but_not_its_telemetry(made):
    assert made.text("silent") == TEXT and made.text("dashcam") == ""
    assert choices(made, "silent")[0].reason.endswith("1:00:00; it could not be checked, since there is no sound")


def test_the_dry_run_promises_no_more_than_the_ingest_gives(made):
    assert made.plan["dashcam"] == "pictures only" and made.plan["silent"] == "words from silent.srt"
    assert made.plan["swapped"] == "words from swapped.srt, after a check against the sound"
    assert {step.action for step in made.collection.writer.plan(made.videos)} == {"keep"}


def test_ingest_status_and_inspect_say_what_was_moved_or_set_aside(made, cli):
    root, swapped = made.collection.folder.root, made.videos / "swapped.m4a"
    notes, status = "\n".join(made.recorder.notes), cli("status", "-c", root).out
    for words in ("late.srt used: it is moved", "swapped.srt set aside: its words are not those that are said"):
        assert words in notes and words in status
    listed = {video["name"]: video for video in cli("status", "-c", root, "--json")["videos"]}
    assert listed["swapped"]["audio"] and listed["swapped"]["audio"] in status
    stored = cli("inspect", swapped, "-c", root, "--json")["sources"]
    assert stored == {"basis": "collection"} | {key: listed["swapped"][key] for key in ("audio", "transcripts")}
    assert cli("inspect", swapped, "-c", root, "--listen", "--json")["sources"] == stored | {"basis": "listening"}
    unheard = cli("inspect", made.videos / "tracks.mkv", "-c", root.with_name("none"))
    assert "subtitle track 4 set aside: it is a camera's telemetry" in unheard.out and "--listen" in unheard.err


def test_the_user_can_overrule_the_check_and_take_that_back(made, cli, tmp_path):
    root, file = shutil.copytree(made.collection.folder.root, tmp_path / "copy"), made.videos / "swapped.m4a"

    def after(*options):
        cli("ingest", file, "-c", root, *options)
        backup = json.loads(cli("export", "judgments", "-c", root).out)
        (segment,) = cli("segments", "swapped", "-c", root, "--json")
        return segment["text"], backup.get("choices", {}).get("swapped", {}).get("use_transcript")

    as_written = (" ".join(text for _, _, text in OTHER), "always")
    assert "evergreen" in made.text("swapped")
    assert after("--use-transcript", "always") == as_written and after() == as_written
    assert after("--use-transcript", "auto") == (made.text("swapped"), None)
    with Collection(root) as collection:
        collection.ingest(made.videos / "silent.mp4", use_transcript="never")
        assert not collection.videos.get("silent").words
        with pytest.raises(CrosscutError, match="always, never or auto"):
            collection.ingest(file, use_transcript="yes")
