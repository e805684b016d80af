"""An ingest passes over what the last one finished, and still notices every change."""

import os
import shutil
from dataclasses import replace

import pytest

from crosscut.base.stamps import Stamps
from crosscut.pipeline import tasks
from crosscut.pipeline.last_ingest import LastIngest
from material import TINY_WHISPER


@pytest.fixture
def planned(monkeypatch):
    """The names of the files that the last ingest planned."""
    names, plan_ingest = [], tasks.plan_ingest

    def recording(session, discovery, request):
        names[:] = [path.name for path in discovery.media]
        return plan_ingest(session, discovery, request)

    monkeypatch.setattr(tasks, "plan_ingest", recording)
    return names


def test_only_troubled_files_are_planned_again_and_the_report_is_that_of_a_full_plan(archive, planned, monkeypatch):
    (archive.videos / "broken.mp4").write_bytes(b"no video")
    (archive.videos / "notes.pdf").write_bytes(b"no transcript")
    in_full = archive.ingest()
    assert (len(planned), len(in_full.unchanged), len(in_full.failed), len(in_full.other)) == (4, 3, 1, 1)
    monkeypatch.setattr(tasks, "build", lambda *_, **__: pytest.fail("nothing needs building"))
    assert archive.ingest() == in_full
    assert planned == ["broken.mp4"]
    steps = archive.collection.writer.plan(archive.videos, recogniser=TINY_WHISPER)
    assert sorted(step.action for step in steps) == ["fail", "keep", "keep", "keep", "skip"]


def rewrite(path):
    """Writes the file's bytes again, and puts back its modification time."""
    before = path.stat()
    draft = path.with_name("draft")
    draft.write_bytes(path.read_bytes())
    os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
    draft.replace(path)


def test_each_kind_of_change_brings_back_the_full_plan(archive, planned, tmp_path):
    collection, root = archive.collection, archive.collection.folder.root
    catalog, subtitles = collection.storage.catalog, next(archive.videos.glob("fruit_citrus*.[sv][rt]t"))
    listing = catalog.listings()["fruit_orchard"]
    (elsewhere := tmp_path / "transcripts" / "inner").mkdir(parents=True)
    options = {"transcripts": elsewhere.parent}
    changes = {
        "a new choice": lambda: None,
        "a transcript is written": lambda: rewrite(subtitles),
        "a file appears under the transcript folder": (elsewhere / "other.srt").touch,
        "a folder mirrors part of the transcript folder": (tmp_path / "inner").mkdir,
        "a video is written": lambda: rewrite(archive.videos / "fruit_citrus.mp4"),
        "a stage is written": lambda: rewrite(next(root.glob("analysis/*/words-*"))),
        "a stage is deleted": lambda: next(root.glob("analysis/*/probe-*")).unlink(),
        "the index is deleted": lambda: next(root.glob("models/*/*.hnsw")).unlink(),
        "a stopped run left a model": lambda: shutil.copytree(next(root.glob("models/*")), root / "models" / "stray"),
        "the catalog is changed": lambda: catalog.put(replace(listing, home=None)),
        "a name is added": lambda: collection.storage.user_data.names.put("Valencia", ""),
    }
    for name, change in changes.items():
        change()
        archive.ingest(**options)
        assert len(planned) == 3, name
        assert len(archive.ingest(**options).unchanged) == 3 and not planned, name
    archive.ingest(update=True, **options)
    assert len(planned) == 3


def test_a_transcript_that_changes_during_an_ingest_is_noticed_by_the_next(archive, planned, monkeypatch):
    subtitles, remember = next(archive.videos.glob("fruit_citrus*.[sv][rt]t")), LastIngest.remember
    monkeypatch.setattr(LastIngest, "remember", lambda *arguments: (rewrite(subtitles), remember(*arguments)))
    rewrite(subtitles)
    archive.ingest()
    archive.ingest()
    assert len(planned) == 3


@pytest.mark.parametrize(("now", "reliable"), [(101, False), (103, True)])
def test_whole_seconds_cannot_show_that_a_file_just_written_stays_the_same(monkeypatch, now, reliable):
    times = {"st_mtime_ns": 100 * 10**9, "st_ctime_ns": 100 * 10**9}
    monkeypatch.setattr("time.time_ns", lambda: now * 10**9)
    (stamps := Stamps())._stamp(os.stat_result([0] * 10, times))
    assert stamps.reliable == reliable
