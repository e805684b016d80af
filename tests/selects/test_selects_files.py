"""Selects while their files are touched, copied or away, and what is written of a bin with shots and several rates."""

import csv
import os
import shutil
from pathlib import Path

import pytest

from crosscut import Collection, CrosscutError, Span
from numbered_footage import CUTS, SENTENCES


@pytest.fixture
def own(footage, tmp_path):
    """The only file of the video `pal`, which a test may alter."""
    (original,) = footage.storage.catalog.paths_of("pal")
    (tmp_path / "m").mkdir()
    copy = Path(shutil.copy(original, tmp_path / "m"))
    footage.relink(copy)
    footage.storage.catalog.forget_file(original)
    return copy


def test_a_touched_file_is_read_once_and_works(footage, own, tmp_path, monkeypatch):
    footage.selects.add(Span("pal", 1, 2))
    os.utime(own, (1, 1))
    assert footage.selects.log(wait=False)[0].path == own and footage.selects.has_files_to_check("selects")
    assert footage.selects.export(tmp_path / "a.edl") == []
    monkeypatch.delattr("crosscut.store.catalog.content_hash")
    with Collection(footage.folder.root) as reopened:
        assert reopened.videos.source_of(Span("pal", 1, 2)).path == own


def test_a_touched_file_works_in_a_collection_that_cannot_be_written(footage, own):
    os.utime(own, (1, 1))
    footage.storage.catalog.database.rows("PRAGMA query_only = ON")
    assert footage.videos.source_of(Span("pal", 1, 2)).path == own


def test_other_bytes_of_the_same_size_are_refused_with_a_command(footage, own):
    own.write_bytes(own.read_bytes()[::-1])
    os.utime(own, (1, 1))
    with pytest.raises(CrosscutError) as refusal:
        footage.videos.source_of(Span("pal", 1, 2))
    assert f"`crosscut ingest {own}`" in str(refusal.value)


def test_the_latest_relink_is_preferred_and_says_what_it_did(footage, own, tmp_path, cli):
    footage.selects.add(Span("pal", 1, 2))
    for name in ("z", "a"):
        shutil.copytree(own.parent, tmp_path / name)
    for name in ("z", "a", "m"):
        assert "relinked 1 file" in cli("relink", tmp_path / name, "-c", footage.folder.root).err
        (status,) = (one for one in footage.status() if one.name == "pal")
        assert footage.selects.log()[0].path == status.path == tmp_path / name / own.name
    os.utime(own, (1, 1))
    assert "new modification times of 1 file" in cli("relink", own, "-c", footage.folder.root).err


def test_a_shot_kept_without_its_file_is_marked_and_is_put_right(footage, own, tmp_path, cli):
    keep = ("select", "add", "pal", "4", "--shot", "-c", footage.folder.root)
    own.rename(tmp_path / "away")
    assert "a few frames off" in cli(*keep, "--name", "harbour", "--note", "mute").err
    assert footage.selects.all()[0].has_rough_cuts and not footage.selects.add(Span("pal", 1, 2), "other").note
    (tmp_path / "away").rename(own)
    assert not cli(*keep).err
    (entry,) = footage.selects.log("selects")
    assert entry.footage.frames(entry.span, entry.footage.grid()) == range(*CUTS[:2])
    assert (entry.select.name, entry.select.note) == ("harbour", "mute")


def test_the_log_does_not_give_what_is_heard_over_a_shot_as_a_quotation(footage, export):
    footage.selects.add(footage.selects.shot("pal", 4))
    footage.selects.add(footage.selects.sentence(Span("pal", 3, 3.1)))
    shot, sentence = (row["words"] for row in csv.DictReader(export("log.csv").read_text().splitlines()))
    assert shot.startswith("(a shot; heard over it: ") and sentence == SENTENCES[1][2]


def test_one_edl_for_each_rate_and_numbered_clips(footage, export, tmp_path, cli):
    for video in ("pal", "drop", "pal"):
        footage.selects.add(Span(video, 1, 1.1 + len(footage.selects.all()) / 10), name=video)
    assert "NAME-{rate}.edl" in export("a.edl", status=2)
    footage.selects.export(tmp_path / "a-{rate}.edl")
    counts = {path.name: path.read_text().count("FROM CLIP NAME") for path in tmp_path.glob("*.edl")}
    assert counts == {"a-25.edl": 2, "a-29.97df.edl": 1}
    printed = cli("export", "clips", "--selects", "--numbered", "-o", tmp_path / "clips", "-c", footage.folder.root)
    assert [Path(line).name for line in printed.out.splitlines()] == ["01 pal.mp4", "02 drop.mp4", "03 pal.mp4"]
