"""Masters with timecodes, and the files that come with them, from the command line."""

import pytest

from crosscut import Collection, Span
from crosscut.base.errors import CrosscutError
from material import LIGHT, TINY_WHISPER, Recorder
from synthetic_media import Video, scene, write_media

PREMIERE = """Speaker Name,Start Time,End Time,Text
Ann Lee,10:00:01:10,10:00:03:00,The bridge was painted last spring.
Bo,10:00:03:05,10:00:05:10,It took nine weeks.
"""


@pytest.fixture(scope="module")
def masters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masters")
    master = Video([(6, scene(1))], rate=25, configure=lambda stream: stream.metadata.update(timecode="10:00:00:00"))
    write_media(folder / "master.mov", master)
    (folder / "master.csv").write_text(PREMIERE)
    write_media(folder / "plain.mp4", Video([(6, scene(2))], rate=25))
    (folder / "plain.txt").write_text("The ferry leaves the harbour at seven every morning.\n")
    named = [folder / name for name in ("master.mov", "master.csv", "plain.mp4")]
    with Collection(folder / "collection", progress=(recorder := Recorder())) as collection:
        report = collection.ingest(named, recogniser=TINY_WHISPER, **LIGHT)
        assert (report.added, report.partial, report.failed) == (["master", "plain"], [], [])
        yield collection, folder, recorder.notes


def test_words_are_counted_from_the_masters_timecode(masters, cli):
    collection, folder, _ = masters
    word = collection.videos.get("master").words[0]
    assert (word.start, word.text) == (1.4, " The")
    assert cli("inspect", folder / "master.csv", "--json")["cues"][0]["start"] == 1.4
    videos = cli("status", "-c", collection.folder.root, "--json")["videos"]
    assert [video["timecode"] for video in videos] == ["10:00:00:00", None]


def test_a_transcript_that_is_not_read_is_named_everywhere(masters, cli):
    collection, folder, notes = masters
    outputs = cli("status", "-c", collection.folder.root).out, cli("inspect", folder / "plain.mp4").out
    for output in ("\n".join(notes), *outputs):
        assert "plain.txt is not read: it has no times" in output


def test_timecodes_can_be_typed(masters, cli):
    collection = masters[0]
    assert collection.queries.span("master", "10:00:01:10", "0:05") == Span("master", 1.4, 5)
    assert collection.queries.span("plain", 1, "00:00:02:05") == Span("plain", 1, 2.2)
    with pytest.raises(CrosscutError, match="its timecodes run from 10:00:00:00 to 10:00:06:00"):
        collection.queries.span("master", "09:59:59:00", "10:00:02:00")
    (ranking,) = cli("link", "master", "10:00:01:10", "10:00:05:00", "-c", collection.folder.root, "--json")
    assert (ranking["anchor"]["start"], ranking["anchor"]["end"]) == (1.4, 5)


def test_a_video_that_was_stored_without_its_timecode_says_how_to_get_it(stored):
    with pytest.raises(CrosscutError, match="ingest --update"):
        stored.queries.span(stored.status()[0].name, "00:00:01:00", "0:05")
