"""New bytes at a known path: the same video, or another one."""

import os
import shutil
import zipfile

import numpy as np
import pytest
from file_changes import holding, remux

from crosscut import Span
from material import narration, stored_files
from synthetic_media import Audio, Video, scene, slide, tone, write_media

RATE = 16_000


def voice(*parts):
    """Eight seconds of speech for each part, which names a sample and where in it to start."""
    samples = [narration(f"{name}.mp4")[start * RATE : (start + 8) * RATE] for name, start in parts]
    return Audio(np.concatenate(samples), rate=RATE)


def scenes(*seeds):
    return Video([(16 / len(seeds), scene(seed)) for seed in seeds], rate=2)


def pairs():
    """For each file, two recordings of one length."""
    first, second = (voice(("fruit_citrus", 0), (name, 8)) for name in ("fruit_citrus", "music_strings"))
    return {
        "bulletin.mp4": ([scenes(1, 2, 3, 4), first], [scenes(1, 2, 5, 6), second]),
        "still.mp4": ([scenes(7), first], [scenes(7), second]),
        "narrated.mp4": ([scenes(8, 9), first], [scenes(8, 10), first]),
        "radio.m4a": ([first], [second]),
        "tune.m4a": ([Audio(tone(16, 440))], [Audio(tone(16, 660))]),
        "silent.mp4": ([scenes(11, 12, 13, 14)], [scenes(11, 12, 13, 15)]),
        "slide.mp4": ([Video([(16, slide("News of 3 May"))], rate=1)], [Video([(16, slide("News of 8 May"))], rate=1)]),
    }


def transcribe(path):
    """So that nothing has to be recognised."""
    path.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:16,000\nThese are the words of the evening news.\n")


def without_spectra(collection):
    """As format 1 stored the sound."""
    for path in collection.folder.analysis.glob("*/voice-*"):
        with zipfile.ZipFile(path) as archive:
            result = archive.read("result.json")
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("result.json", result)


@pytest.mark.parametrize("old_format", [False, True])
def test_a_remux_stays_the_video_and_another_recording_of_its_length_does_not(empty, old_format):
    files, collection = pairs(), empty.collection
    if old_format:
        del files["tune.m4a"]  # nothing was stored by which to know it
    for name, (tracks, _) in files.items():
        transcribe(write_media(empty.videos / name, *tracks))
    names = empty.ingest(language="en").added
    for container in (None, "matroska"):
        if old_format:
            without_spectra(collection)
        for name in files:
            remux(empty.videos / name, container)
        assert empty.ingest().updated == names and len(names) == len(files)

    if old_format:
        without_spectra(collection)
    collection.assessor("first").judge(Span("radio", 0, 10), Span("bulletin", 0, 10), 2)
    analysis, segments, judgments = (
        stored_files(collection, "analysis/*/[kvw]*-*"),
        list(collection.segments()),
        collection.judgments(),
    )
    for name, (_, tracks) in files.items():
        write_media(empty.videos / name, *tracks)
    assert empty.ingest(language="en").added == [f"{name}~2" for name in names]
    assert [name for name, state in empty.states().items() if state == "offline"] == names
    assert stored_files(collection).items() >= analysis.items() and collection.judgments() == judgments
    assert [one for one in collection.segments() if one.span.video in names] == segments


def test_a_copy_that_has_finished_is_the_same_video_and_its_beginning_never_takes_its_place(empty):
    whole, shots = {}, Video([(1, scene(n)) for n in range(30)])
    for name, options in (("appended.mp4", {"movflags": "faststart"}), ("stream.ts", None)):
        whole[name] = write_media(empty.videos / name, shots, options=options).read_bytes()
    whole["allocated.mp4"] = write_media(
        empty.videos / "allocated.mp4", Video(shots.shots[::-1]), options={"movflags": "faststart"}
    ).read_bytes()
    for name, data in whole.items():
        os.truncate(empty.videos / name, len(data) * 2 // 3)
    os.truncate(empty.videos / "allocated.mp4", len(whole["allocated.mp4"]))
    names = empty.ingest().added
    for name, data in whole.items():
        (empty.videos / name).write_bytes(data)
    assert empty.ingest().updated == names == ["allocated", "appended", "stream"]

    os.truncate(empty.videos / "stream.ts", len(whole["stream.ts"]) * 2 // 3)
    assert "lacks some of what is stored" in empty.ingest().failed[0][1]
    assert [video.duration for video in empty.collection.status()][:3] == [30] * 3


def test_new_tags_do_not_bring_a_removed_video_back_and_another_recording_is_not_left_out(archive):
    file = archive.videos / "fruit_citrus.mp4"
    archive.collection.remove(["fruit_citrus"])
    remux(file)
    assert archive.ingest().removed == ["fruit_citrus"] and not holding(archive.collection.folder.root, b"evergreen")
    write_media(file, scenes(1, 2))
    assert archive.ingest().added == ["fruit_citrus~2"]


@pytest.mark.parametrize("unmounted", ["", "english"])
@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_transcripts_on_a_share_that_is_not_mounted_keep_their_words(empty, tmp_path, unmounted, mount_point_stays):
    share, video = tmp_path / "share", write_media(empty.videos / "talk.mp4", scenes(1, 2))
    (share / "english").mkdir(parents=True)
    for name in ("english/talk", "english/other", "unrelated"):
        transcribe(share / name)
    empty.ingest(transcripts=share)
    words, away = empty.text("talk"), (share / unmounted).rename(tmp_path / "away")
    if mount_point_stays:
        (share / unmounted).mkdir()
    (tmp_path / "another").mkdir()
    for options in ({}, {"transcripts": share if share.exists() else None}, {"transcripts": tmp_path / "another"}):
        empty.ingest(**options)
        assert empty.text("talk") == words != ""
    assert "out of reach" in empty.recorder.notes[-1]
    remux(video)
    assert empty.ingest().updated == ["talk"] and empty.text("talk") == words

    shutil.rmtree(share / unmounted, ignore_errors=True)
    away.rename(share / unmounted)
    (share / "english/talk.srt").unlink()  # which is a decision, since its folder is there
    assert empty.ingest().updated == ["talk"] and empty.text("talk") == ""
