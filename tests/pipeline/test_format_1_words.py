"""A collection of format 1 keeps its words and segments until the user brings it up to date."""

from dataclasses import replace

from crosscut.media.decoder import Decoder
from crosscut.pipeline.transcripts import Transcripts, written_stage
from crosscut.speech.transcripts import speakers
from crosscut.store.stages import Stages
from crosscut.store.user_data.exports import ExportedTranscripts
from material import copy_samples

ONLINE, OFFLINE = ("fruit_citrus", "music_radio"), "fruit_orchard"
NEW_FORMAT = "[00:00.50]Oranges grow on evergreen trees\n[00:05.50]Like other citrus fruit\n"


def contents(collection):
    names = [video.name for video in collection.status()]
    return {name: (collection.videos.get(name).words, list(collection.segments(name))) for name in names}


def test_words_and_segments_stay_until_an_update_and_those_of_an_offline_video_after_it(stored, tmp_path, cli):
    root, before = stored.folder.root, contents(stored)
    videos = copy_samples(tmp_path / "videos", *ONLINE)
    (videos / "fruit_citrus.lrc").write_text(NEW_FORMAT)  # Format 1 did not read such a file.
    assert sorted(stored.ingest(videos).unchanged) == list(ONLINE) and contents(stored) == before
    advice = [line for line in cli("status", "-c", root).err.splitlines() if "words' times" in line]
    assert len(advice) == 1 and "for 5 videos" in advice[0] and "crosscut ingest --update" in advice[0]

    assert sorted(stored.ingest(update=True).updated) == list(ONLINE)
    status = {video.name: video for video in stored.status()}
    assert [choice.use for choice in status["fruit_citrus"].transcripts] == ["used", "spare"]
    assert status[OFFLINE].state == "offline" and contents(stored)[OFFLINE][0] == before[OFFLINE][0]
    assert {one.videos for one in stored.videos.outdated() if "words' times" in one.what} == {3}


def test_labels_that_format_1_took_for_speech_are_no_reason_to_read_a_file_again(stored, tmp_path, monkeypatch):
    """The stored cues are given the labels that format 1 would have kept, under the name that it would have used."""
    video = copy_samples(tmp_path / "videos", "fruit_citrus") / "fruit_citrus.mp4"
    subtitles, listing = video.with_suffix(".srt"), stored.storage.catalog.listings()["fruit_citrus"]
    subtitles.write_text(subtitles.read_text().replace("Oranges", "-[Ron] Oranges", 1))
    finder = Transcripts(stored.folder, Decoder(), ExportedTranscripts(stored.storage.user_data))
    with monkeypatch.context() as earlier:
        earlier.setattr(speakers, "without_bracketed_labels", lambda line: line)
        as_before = finder.find([video], None, None, False, False).sidecars
    name = written_stage(listing, as_before)
    Stages(stored.folder, listing.entry.content).put(name, as_before.labelled())
    listing = replace(listing, entry=replace(listing.entry, stages=listing.entry.stages | {"written": name}))

    def first_words(update=False):
        found = finder.find([video], None, listing, False, update).sidecars
        return found.transcripts[0].cues[0].text.split()[0], written_stage(listing, found) == name

    assert first_words() == ("-[Ron]", True) and first_words(update=True) == ("Oranges", False)
    subtitles.write_text(subtitles.read_text().replace("evergreen", "tall"))
    assert first_words() == ("Oranges", False)
