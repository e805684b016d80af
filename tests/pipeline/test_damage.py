"""Damaged files, newer formats and migrations."""

import json
import sqlite3
from contextlib import closing

import pytest
import torch

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.store.database import Database
from crosscut.store.manifest import FORMAT
from material import ROOT, ranker_with, stored_files, stored_format
from synthetic_media import write_clip

ANCHOR = Span("fruit_orchard", 0, 20)


def spoil(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


def problems(cli, root, *options, status):
    findings = cli("doctor", "--json", *options, "-c", root, status=status)
    return " ".join(f"{one['message']}: {one['fix']}" for one in findings if one["fix"])


@pytest.mark.parametrize("pattern", ["models/*/space.*", "models/*/*/fused.npy", "models/*/*/segments.sqlite"])
def test_a_damaged_model_file_is_named_and_made_again(archive, cli, pattern):
    root, links = archive.collection.folder.root, archive.collection.link(ANCHOR).hits
    spoil(file := next(root.glob(pattern)))
    assert file.name in cli("link", "fruit_orchard", 0, 20, "-c", root, status=2).err
    assert f"{file.name} is damaged: run `crosscut doctor --fix`" in problems(cli, root, status=1)
    assert problems(cli, root, "--fix", status=0) == ""
    assert Collection(root).link(ANCHOR).hits == links


@pytest.mark.parametrize("stage", ["keyframes", "words", "visual"])
def test_a_damaged_analysis_is_named_and_made_again(archive, cli, stage):
    root = archive.collection.folder.root
    spoil(file := next(root.glob(f"analysis/*/{stage}-*")))
    assert file.name in problems(cli, root, status=1)
    assert problems(cli, root, "--fix", status=0) == ""


def test_a_damaged_index_costs_only_time_and_the_next_writer_rebuilds_it(topics):
    def link():
        return ranker_with(Collection(topics.folder.root), 20).rank(Span("t0_00000", 0, 20), Recipe(), 5)

    sound = link()
    spoil(next(topics.folder.models.glob("*/*.hnsw")))
    assert sound.indexed and not link().indexed and "is damaged" in link().notes[0]
    assert [hit.span for hit in link().hits] == [hit.span for hit in sound.hits]
    topics.repair()
    assert link().indexed


def test_a_lost_catalog_is_made_again_without_analysing(archive):
    before = stored_files(archive.collection)
    archive.collection.close()
    archive.collection.folder.catalog.unlink()
    archive.ingest()
    assert set(archive.states().values()) == {"ready"} and stored_files(archive.collection) == before


def test_after_an_older_backup_is_put_back_no_file_takes_a_later_videos_name(archive, cli):
    collection, backup = archive.collection, archive.collection.folder.user_data.read_bytes()
    archive.ingest(write_clip(archive.videos / "intro.mp4"))
    collection.close()
    collection.folder.user_data.write_bytes(b"")
    assert "people.sqlite is empty" in cli("status", "-c", collection.folder.root, status=2).err
    collection.folder.user_data.write_bytes(backup)
    (archive.videos / "other").mkdir()
    assert archive.ingest(write_clip(archive.videos / "other/intro.mp4", (3, 4))).added == ["intro~2"]


def test_settings_that_do_not_fit_the_gpu_are_taken_back(topics, cli, monkeypatch):
    def too_large(*_):
        raise torch.OutOfMemoryError

    before = topics.models.manifest()
    monkeypatch.setattr("crosscut.models.fusion.training._epochs", too_large)
    assert "out of memory" in cli("train", "--hidden", 16384, "-c", topics.folder.root, status=2).err
    assert topics.models.manifest() == before


def test_judgments_can_be_exported_whatever_else_is_damaged(stored, cli):
    stored.folder.manifest.write_text("{")
    assert "manifest.json is damaged" in cli("status", "-c", stored.folder.root, status=2).err
    assert len(json.loads(cli("export", "judgments", "-c", stored.folder.root).out)["judgments"]) == 7


@pytest.mark.parametrize("part", ["manifest", "people"])
def test_a_newer_collection_is_refused_untouched(stored, cli, part):
    if part == "manifest":
        stored.folder.manifest.write_text(json.dumps({"format": FORMAT + 1, "something": "new"}))
    else:
        with closing(sqlite3.connect(stored.folder.user_data)) as user_data:
            user_data.execute("PRAGMA user_version = 99")
    before = stored_files(stored, "**/*")
    for command in (["status"], ["train"], ["export", "qrels"], ["remove", "fruit_citrus"]):
        assert "newer Crosscut" in cli(*command, "-c", stored.folder.root, status=2).err
    assert stored_files(stored, "**/*") == before


def holds(found, stored):
    """Whether JSON has all that was stored. A later format may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


@pytest.mark.parametrize("version", [1, 2])
def test_every_stored_format_opens_whole(version, tmp_path):
    collection = Collection(stored_format(version, tmp_path / "old"))
    exported = json.loads(collection.exchange.export_judgments())
    for key, stored in json.loads((ROOT / f"tests/fixtures/format{version}.json").read_text()).items():
        assert key == "crosscut_judgments" or holds(exported[key], stored), key
    assert [video.state for video in collection.status()] == ["offline"] * 5
    assert collection.link(ANCHOR, 1, "wordy").hits[0].segment.text and collection.videos.get("fruit_citrus").pictures(
        [0]
    )
    before = stored_files(collection)
    collection.train(seconds=15)
    after = stored_files(collection)
    gone, new = (
        {path.name.partition("-")[0] for path, _ in one.items() - other.items()}
        for one, other in ((before, after), (after, before))
    )
    recut = {"passages", "corrected"} if version > 1 else set()  # the vectors of segments that are now cut elsewhere
    assert gone <= recut and new <= {"passages", "shared"} | recut


def test_migrations_run_in_order_and_a_failing_one_changes_nothing(tmp_path):
    (file := tmp_path / "some.sqlite").touch()
    first, second = (
        ["CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"],
        ["ALTER TABLE t ADD b", "UPDATE t SET b = a + 1"],
    )
    Database(file, [first]).close()
    with pytest.raises(CrosscutError, match="no such table"):
        Database(file, [first, second, ["DROP TABLE other"]])
    assert Database(file, [first]).rows("SELECT * FROM t") == [(1,)]
    assert Database(file, [first, second]).rows("SELECT * FROM t") == [(1, 2)]


def test_a_folder_with_other_files_is_never_taken_over(tmp_path, cli):
    (tmp_path / "thesis.tex").touch()
    assert "holds other files" in cli("ingest", ROOT / "sample_data/videos", "-c", tmp_path, status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
