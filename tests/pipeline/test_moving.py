"""Videos and collections that move, change, go away or are removed."""

import shutil

import pytest
from file_changes import holding, remux

from crosscut import Collection, CrosscutError, Span
from material import SAMPLES, copy_samples, stored_files

ANCHOR, TARGET = Span("fruit_orchard", 0, 20), Span("fruit_citrus", 0, 20)


@pytest.mark.parametrize("command", ["relink", "ingest"])
def test_a_video_that_went_offline_still_links_and_is_found_again_by_content(archive, cli, command):
    collection, before = archive.collection, stored_files(archive.collection, "[am]*/**/*.*")
    links = collection.link(ANCHOR).hits
    moved = archive.videos.rename(archive.videos.with_name("elsewhere"))
    (moved / "fruit_citrus.mp4").rename(moved / "renamed.mp4")
    assert set(archive.states().values()) == {"offline"} and collection.link(ANCHOR).hits == links
    with pytest.raises(CrosscutError, match="offline"):
        collection.videos.source_of(TARGET)
    cli(command, moved, "-c", collection.folder.root)
    assert archive.states() == dict.fromkeys(["fruit_citrus", "fruit_orchard", "music_strings"], "ready")
    assert collection.videos.source_of(TARGET).path == moved / "renamed.mp4"
    assert stored_files(collection, "[am]*/**/*.*") == before


def test_an_ingest_never_deletes_a_video_whose_file_is_gone(archive):
    (archive.videos / "fruit_citrus.mp4").unlink()
    archive.ingest()
    assert archive.states()["fruit_citrus"] == "offline" and archive.text("fruit_citrus").startswith("Oranges")


def test_the_collection_itself_can_move(archive, tmp_path):
    archive.collection.assessor("first").judge(ANCHOR, TARGET, 1)
    links, judgments = archive.collection.link(ANCHOR).hits, archive.collection.judgments()
    archive.collection.close()
    moved = Collection(shutil.move(archive.collection.folder.root, tmp_path / "a #new? place \udce9"))
    assert (moved.link(ANCHOR).hits, moved.judgments()) == (links, judgments)
    assert len(moved.ingest(archive.videos).unchanged) == 3
    moved.train(seed=1)


def test_a_copy_stops_being_checked_whole_once_a_writer_has_seen_it(stored):
    def stale():
        path, checksums = stored.models.get().path, stored.models.get().record.checksums
        return [name for name in checksums if checksums[name].modified != (path / name).stat().st_mtime_ns]

    assert stale()
    stored.repair()
    assert not stale()


def test_new_tags_make_a_revision_and_other_content_a_new_video(archive):
    remux(archive.videos / "fruit_citrus.mp4")
    assert archive.ingest().updated == ["fruit_citrus"]
    shutil.copy(SAMPLES / "fruit_slideshow.mp4", archive.videos / "fruit_orchard.mp4")
    (archive.videos / "fruit_orchard.srt").unlink()
    assert archive.ingest().added == ["fruit_orchard~2"]
    assert archive.states()["fruit_orchard"] == "offline" and "pple" in archive.text("fruit_orchard")


def test_a_new_video_is_embedded_by_the_model_that_is_there(archive):
    learnt = archive.collection.models.get().learnt
    copy_samples(archive.videos, "fruit_slideshow")
    assert archive.ingest().added == ["fruit_slideshow"] and archive.collection.models.get().learnt == learnt
    assert archive.collection.link(Span("fruit_slideshow", 0, 20), 1).hits[0].span.video.startswith("fruit")


def test_remove_purges_every_file_keeps_the_judgments_and_stands(archive, cli):
    collection, root = archive.collection, archive.collection.folder.root
    collection.train("other", text_encoder="pv-dm")
    collection.assessor("first").judge(ANCHOR, TARGET, 2)
    content = collection.videos.get("fruit_citrus").entry.content
    assert len(holding(root, b"evergreen")) >= 4
    cli("remove", "fruit_citrus", "-c", root)
    assert holding(root, b"evergreen") == [] and not (collection.folder.analysis / content).exists()
    assert all("fruit_citrus" not in collection.models.get(name) for name in ("default", "other"))
    assert [one.target for one in collection.judgments()] == [TARGET]

    (archive.videos / "fruit_citrus.mp4").rename(archive.videos / "renamed.mp4")
    assert archive.ingest().removed == ["fruit_citrus"] and "fruit_citrus" not in archive.states()
    assert holding(root, b"evergreen") == []
    assert archive.ingest(restore=True).added == ["fruit_citrus"]
