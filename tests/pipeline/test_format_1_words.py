"""A collection of format 1 keeps its words and segments until the user brings it up to date."""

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
