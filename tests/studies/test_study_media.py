"""Studies of videos and of transcripts, which a colleague's run has to analyse."""

import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from study_parts import edit, means, tables

from crosscut import Collection, CrosscutError, run_study
from material import LIGHT, TOPICS, Recorder
from synthetic_media import write_clip

TINY = {"epochs": 1, "hidden": 4, "central": 2}


def transcript(path, text):
    path.write_text(f"WEBVTT\n\n00:00:00.200 --> 00:00:01.800\n{text}\n")


def judge_neighbours(collection):
    segments = [one.span for one in collection.segments()]
    for anchor, target in pairwise(segments):
        collection.assessor("first").judge(anchor, target, 1)


@pytest.fixture
def talks(tmp_path, monkeypatch):
    """A judged collection of four transcripts, in which one word has been corrected."""
    monkeypatch.chdir(tmp_path)
    Path("talks").mkdir()
    for number, words in enumerate(["glacier ice", "glasher cliff", "harbour cliff ships", "harbour ships"]):
        transcript(Path("talks", f"talk{number}.vtt"), f"We look at the {words} today.")
    with Collection("crosscut-data") as collection:
        collection.import_transcripts("talks", text_encoder="word2vec")
        judge_neighbours(collection)
        collection.corrections.correct("glasher", "glacier")
        yield collection


def test_transcripts_are_imported_and_corrected_as_they_were(talks, no_figures):
    file = talks.studies.save("idea", ["keywords"], measures=["mrr"])
    result = run_study(file)
    assert means(result.comparison, "mrr") == means(talks.study.compare(["keywords"], measures=["mrr"]), "mrr")
    file.write_text(file.read_text().partition("# What people brought")[0])
    assert means(run_study(file).comparison, "mrr") != means(result.comparison, "mrr")


def test_removing_a_video_erases_its_words_from_the_studies_that_are_kept(talks):
    talks.studies.save("idea", ["keywords"])
    talks.studies.save("idea", ["speech"])
    backup = Path("backup.json")
    backup.write_text(talks.exchange.export_judgments())
    assert "cliff today" in talks.studies.export("idea")
    talks.remove(["talk1"])
    talks.exchange.import_judgments(backup)
    assert "cliff today" not in talks.exchange.export_judgments() and "[recipes.speech" in talks.studies.export("idea")


def test_videos_are_found_by_content_and_other_words_or_weights_are_refused(tmp_path, monkeypatch, no_figures):
    monkeypatch.chdir(tmp_path)
    Path("videos").mkdir()
    for number in range(3):
        write_clip(Path("videos", f"clip{number}.mp4"), seeds=(number,))
        transcript(Path("videos", f"clip{number}.vtt"), TOPICS[number])
    progress = Recorder()
    with Collection("crosscut-data", progress=progress) as collection:
        collection.ingest("videos", use_transcript="always", **LIGHT | TINY)
        judge_neighbours(collection)
        file = collection.studies.save("idea", ["visual", "speech"])
        progress.stages.clear()
        expected = tables(collection.studies.run(file, "ours").folder)
        assert not [stage for stage in progress.stages if "pictures" in stage or "analys" in stage.partition(": ")[0]]

    theirs = Path("theirs")
    theirs.mkdir()
    for path in Path("videos").iterdir():
        shutil.copy(path, theirs / path.name.replace("clip", "copy_"))
    write_clip(theirs / "unrelated.mp4", seeds=(9,))
    assert tables(run_study(file, data=theirs).folder) == expected

    transcript(theirs / "copy_1.vtt", "something else")
    with pytest.raises(CrosscutError, match=r"the same file but other words or keyframes for 1 video \(clip1\)"):
        run_study(file, data=theirs)
    (theirs / "copy_2.mp4").unlink()
    with pytest.raises(CrosscutError, match=r"the data lacks 1 video \(clip2\)"):
        run_study(file, "early", data=theirs)
    assert not list(Path("early").rglob("*.zip"))

    monkeypatch.setattr("crosscut.base.downloads._hub_commit", lambda name, revision: None)
    edit(file, 'visual_revision = "', 'visual_revision = "0')
    with pytest.raises(CrosscutError, match=r"the revision of resnet18:\S+ is \w+ here, and 0\w+ in the study"):
        run_study(file)
