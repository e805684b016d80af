"""Each result says which algorithm and recogniser made it, and stays until the user brings it up to date."""

import json
import shutil

import pytest

from crosscut import CrosscutError, Progress, Recipe
from crosscut.base.downloads import fetch_model
from crosscut.domain.versions import VERSIONS
from material import TINY_WHISPER, copy_samples, narration, stored_files
from synthetic_media import Audio, write_media


def stages(collection, video):
    return collection.videos.get(video).entry.stages


def speak(folder, name, seconds):
    folder.mkdir(exist_ok=True)
    write_media(folder / f"{name}.m4a", Audio(narration()[: seconds * 16_000], rate=16_000))
    return folder


def test_version_1_gives_the_keys_of_format_1(empty, stored, monkeypatch):
    for stage in VERSIONS:
        monkeypatch.setitem(VERSIONS, stage, 1)
    copy_samples(empty.videos, "fruit_citrus")
    empty.ingest()
    ours, theirs = stages(empty.collection, "fruit_citrus"), stages(stored, "fruit_citrus")
    for stage in ("probe", "keyframes", "voice", "written"):  # Old words are found by their stored name instead.
        assert ours[stage] == theirs[stage]


@pytest.mark.parametrize(("stage", "named"), [("written", "the words' times"), ("keyframes", "keyframes")])
def test_a_newer_analysis_waits_for_an_update(archive, cli, monkeypatch, stage, named):
    root, before = archive.collection.folder.root, stored_files(archive.collection, "analysis/*/*")
    old = stages(archive.collection, "fruit_citrus")[stage]
    monkeypatch.setitem(VERSIONS, stage, VERSIONS[stage] + 1)
    assert len(archive.ingest().unchanged) == 3 and stored_files(archive.collection, "analysis/*/*") == before
    copy_samples(archive.videos, "music_radio")
    assert archive.ingest().added == ["music_radio"]

    (outdated,) = cli("status", "--json", "-c", root)["out_of_date"]
    assert (outdated["videos"], outdated["needs_files"]) == (3, True) and 0 < outdated["hours"] < 0.1
    assert f"{named}, for 3 videos" in cli("doctor", "-c", root, status=1).out
    assert [step.action for step in archive.collection.writer.plan(update=True)].count("update") == 3
    assert "3 updated, 1 unchanged" in cli("ingest", "--update", "-c", root).err
    assert stages(archive.collection, "fruit_citrus")[stage] != old
    assert not archive.collection.videos.outdated() and len(archive.ingest().unchanged) == 4


def test_vectors_of_a_newer_algorithm_never_join_the_old_and_need_no_file(archive, monkeypatch):
    collection, old = archive.collection, stored_files(archive.collection, "analysis/*/speech*")
    monkeypatch.setitem(VERSIONS, "speech", 2)
    assert len(archive.ingest().unchanged) == 3 and collection.search("lemon").hits
    assert [(one.videos, one.needs_files) for one in collection.videos.outdated()] == [(3, False)]
    copy_samples(archive.videos, "music_radio")
    with pytest.raises(CrosscutError, match="ingest --update"):
        archive.ingest()
    shutil.rmtree(archive.videos)
    collection.ingest(update=True)
    new = stored_files(collection, "analysis/*/speech*")
    assert len(new) == 4 and not set(new) & set(old) and not collection.videos.outdated()


def test_each_video_names_its_own_recogniser_and_changed_weights_are_refused(empty, tmp_path, cli):
    collection, own = empty.collection, tmp_path / "own-whisper"
    shutil.copytree(whisper := fetch_model(TINY_WHISPER, Progress()), own)
    empty.ingest(speak(tmp_path / "first", "first", 5), text_encoder="word2vec")
    empty.ingest(speak(tmp_path / "second", "second", 6), recogniser=str(own), text_encoder="word2vec")
    provenance = json.loads(collection.study.provenance(Recipe()))
    assert provenance["recogniser"] is None
    assert {one["name"]: one["videos"] for one in provenance["recognisers"]} == {
        TINY_WHISPER: ["first"],
        str(own): ["second"],
    }
    status = cli("status", "--json", "-c", collection.folder.root)
    assert status["videos"][0]["recogniser"] == {"name": TINY_WHISPER, "revision": whisper.name, "version": 2}
    assert [one.origin for one in collection.segments()] == ["recognised by whisper-tiny", "recognised by own-whisper"]
    assert [one["videos"] for one in status["out_of_date"]] == [1]

    (own / "config.json").write_text((own / "config.json").read_text() + "\n")
    assert collection.ingest(tmp_path / "second").unchanged == ["second"]
    with pytest.raises(CrosscutError, match="own-whisper has changed"):
        collection.ingest(speak(tmp_path / "third", "third", 4))
    assert collection.ingest(update=True).updated == ["first", "second"]
    assert {one.revision for one in collection.videos.recognisers().values()} == {
        collection.models.manifest().recogniser_revision
    }
