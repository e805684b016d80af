"""Which files beside a video are read, which are named, and which may be replaced by an output."""

from pathlib import Path

import pytest
from transcript_cases import FILES, OTHER_FILES, STL

from crosscut.outputs.protection import why_protected
from crosscut.pipeline.analysis.sidecars import read_sidecars
from crosscut.speech.transcripts.finding import TranscriptFinder

EVERY_FORMAT = FILES | OTHER_FILES | {"a.stl": STL}
PROSE = "The ferry leaves the harbour at seven every morning.\nPassengers can buy coffee on the upper deck.\n"


def beside(folder, files, transcripts=None):
    for name, content in {"talk.mp4": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sidecars(TranscriptFinder(transcripts), [folder / "talk.mp4"], lambda video: None)


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_each_format_is_found_and_is_never_replaced(tmp_path, name):
    path = tmp_path / f"talk.en{Path(name).suffix}"
    found = beside(tmp_path, {path.name: EVERY_FORMAT[name]})
    assert (found.paths, found.problems, found.passed_over) == ((path,), (), ())
    assert why_protected(path) == "a transcript"


def test_a_damaged_export_is_a_problem_and_is_not_replaced_either(tmp_path):
    found = beside(tmp_path, {"talk.csv": OTHER_FILES["premiere.csv"].replace("00:00:06:00", "soon")})
    assert found.problems == ("talk.csv: line 3: 'soon' is not a timecode such as 00:01:23:12",)
    assert why_protected(tmp_path / "talk.csv") == "a transcript"


def test_the_name_that_otter_gives(tmp_path):
    assert len(beside(tmp_path, {"talk_otter_ai.txt": OTHER_FILES["otter.txt"]}).paths) == 1


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("talk.txt", PROSE, "no times"),
        ("talk.txt", "[00:00:01] " + PROSE, "its times are in an unknown layout"),
        ("talk.en.srv3", "<timedtext/>", "srv3"),
        ("talk.xml", '<transcript><text start="1">Hi</text></transcript>', "unknown layout"),
        ("talk.json", '{"results": {"transcripts": [{"transcript": "Hi"}]}}', "unknown layout"),
        ("talk.tsv", "start\tend\ttext\n0\t900\tHi\n", "unknown layout"),
        ("talk.stl", "00:00:01:00 , 00:00:02:00 , Hi\n", "unknown layout"),
        ("talk.docx", b"PK\x03\x04", "document"),
        ("talk.transcript.pdf", "%PDF", "document"),
    ],
)
def test_what_looks_like_a_transcript_is_named(tmp_path, name, content, reason):
    found = beside(tmp_path, {name: content})
    (message,) = found.passed_over
    assert message.startswith(f"{name} is not read: ") and reason in message
    assert (found.paths, found.problems) == ((), ())


def test_other_files_make_no_noise(tmp_path):
    files = {
        "README.txt": PROSE,
        "talk.info.json": '{"title": "A talk", "subtitles": {}}',
        "talk.json": '{"title": "A talk", "extractor": "youtube"}',
        "talk.xml": "<pbcoreDescriptionDocument><pbcoreTitle>A talk</pbcoreTitle></pbcoreDescriptionDocument>",
        "talk.sub": b"\x00\x00\x01\xba" + bytes(60),
        "talk.idx": "# VobSub index file, v7\n",
        "talk.txt": "General\nFormat : MPEG-4\nDuration : 1 min 3 s\nOverall bit rate : 900 kb/s\n",
        "talk.en.txt": "README\n" + PROSE,
        "talk.csv": "time,latitude,longitude\n0,52.1,4.3\n",
        "talk.pdf": "%PDF",
    }
    found = beside(tmp_path, files)
    assert (found.paths, found.problems, found.passed_over) == ((), (), ())
    assert [why_protected(tmp_path / name) for name in ("talk.txt", "talk.csv")] == [None, "a table of your own"]


def test_the_plain_text_of_a_transcript_that_is_read_is_not_named(tmp_path):
    assert beside(tmp_path, {"talk.txt": PROSE, "talk.srt": FILES["a.srt"]}).passed_over == ()


def test_notes_in_one_folder_do_not_tie_with_a_transcript_in_another(tmp_path):
    found = beside(tmp_path, {"t/notes/talk.txt": PROSE, "t/subs/talk.srt": FILES["a.srt"]}, tmp_path / "t")
    assert (found.paths, found.problems) == ((tmp_path / "t/subs/talk.srt",), ())
