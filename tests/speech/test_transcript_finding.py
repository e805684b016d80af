import os

import pytest

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts import read_transcript, reading
from crosscut.speech.transcripts.finding import Sidecar, TranscriptFinder
from crosscut.speech.transcripts.languages import language_code


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def found(root, video, folder=None):
    finder = TranscriptFinder(root / folder if folder else None)
    return [str(sidecar.path.relative_to(root)) for sidecar in finder.candidates(root / video)]


@pytest.mark.parametrize(
    ("video", "name", "language"),
    [
        ("talk.mp4", "TALK.SRT", None),
        ("talk.mp4", "talk.mp4.srt", None),
        ("talk.mp4", "talk.en-US.srt", "en"),
        ("talk.mp4", "talk.mp4.ger.sdh.srt", "de"),
        ("talk.mp4", "talk.en-orig.vtt", "en"),
        ("talk.mp4", "talk.zh-Hans.vtt", "zh"),
        ("talk.mp4", "talk.en.hi.srt", "en"),
        ("talk.mp4", "talk.cc.vtt", None),
        ("talk.it.mp4", "talk.it.srt", None),
        ("caf\u00e9 [1].mp4", "cafe\u0301 [1].srt", None),
        ("GMT1_Recording_640x360.mp4", "GMT1_Recording.transcript.vtt", None),
    ],
)
def test_names_that_are_found(tmp_path, video, name, language):
    make(tmp_path, video, name)
    assert TranscriptFinder(None).candidates(tmp_path / video) == [Sidecar(tmp_path / name, language)]


def test_never_another_videos_words(tmp_path):
    make(tmp_path, "talk.mov", "talk.it.mp4", "talk.it.srt", "talk.it.en.srt", "talk.part2.srt", "talk2.srt")
    make(tmp_path, "talk.mp4.srt", "talk.en.forced.srt", "talk.info.json", "._talk.srt", "talk.no-audio.srt")
    assert found(tmp_path, "talk.mov") == found(tmp_path, "talk.mov", ".") == []


def test_people_come_before_machines(tmp_path):
    names = ["v/talk.srt", "v/talk.en.srt", "t/talk.srt", "v/talk.vtt", "v/talk.json", "t/talk.ctm"]
    make(tmp_path, "v/talk.mp4", *names)
    assert found(tmp_path, "v/talk.mp4", "t") == names


def test_namesakes_are_told_apart_by_their_folders(tmp_path):
    make(tmp_path, "t/2019/day1/talk.srt", "t/2020/day1/talk.srt", "t/2020/day2/talk.vtt")
    assert found(tmp_path, "v/2020/day1/talk.mp4", "t") == ["t/2020/day1/talk.srt"]
    assert found(tmp_path, "v/2019/masters/talk.mp4", "t") == ["t/2019/day1/talk.srt"]
    with pytest.raises(TranscriptError, match=r"2019/day1/talk.srt, .*2020/day1/talk.srt"):
        found(tmp_path, "v/day1/talk.mp4", "t")


@pytest.mark.parametrize(("name", "folder"), [("t/a/talk.srt", "t"), ("v/a/talk.srt", "v")])
def test_a_lone_transcript_stays_with_its_own_video(tmp_path, name, folder):
    make(tmp_path, "v/a/talk.mp4", "v/b/talk.mp4", name)
    assert found(tmp_path, "v/a/talk.mp4", folder) == [name]
    assert found(tmp_path, "v/b/talk.mp4", folder) == []


def test_folders_by_format_and_link_loops(tmp_path):
    make(tmp_path, "t/srt/talk.srt", "t/json/talk.json")
    (tmp_path / "t/loop").symlink_to(tmp_path / "t")
    (tmp_path / "t/self").symlink_to("self")
    assert found(tmp_path, "talk.mp4", "t") == ["t/srt/talk.srt", "t/json/talk.json"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TranscriptError, match="gone is missing"):
        found(tmp_path, "talk.mp4", "gone")


def test_one_ctm_serves_many_videos_from_one_reading(tmp_path, monkeypatch):
    make(tmp_path, "t/all.en.ctm", "t/corrected/v0.srt", *(f"v/v{n}.mp4" for n in range(30)))
    (tmp_path / "t/all.en.ctm").write_text("".join(f"V{n} 1 0 1 word{n}\n" for n in range(30)))
    reads, scans = [], []
    read_text, scandir = reading.read_text, os.scandir
    monkeypatch.setattr(reading, "read_text", lambda path: reads.append(path) or read_text(path))
    monkeypatch.setattr(os, "scandir", lambda path: scans.append(path) or scandir(path))
    finder = TranscriptFinder(tmp_path / "t")
    for n in range(30):
        sidecar = finder.candidates(tmp_path / f"v/v{n}.mp4")[-1]
        assert (sidecar.language, sidecar.recording) == ("en", f"V{n}")
        assert read_transcript(sidecar.path, sidecar.recording).text == f"word{n}"
    assert finder.candidates(tmp_path / "v/other.mp4") == []
    assert len(reads) == 1
    assert len(scans) == len(set(scans))


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("en-US", "en"),
        ("pt_BR", "pt"),
        ("FRE", "fr"),
        ("fra", "fr"),
        ("iw", "he"),
        ("und", None),
        (None, None),
    ],
)
def test_language_codes(tag, code):
    assert language_code(tag) == code
