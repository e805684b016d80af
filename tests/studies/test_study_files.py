"""Study files as people write them, and as a collection keeps them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from study_parts import edit, means

from crosscut import Collection, CrosscutError, Recipe, run_study
from crosscut.api.studies.running import read_study
from crosscut.formats.studies.reading import parse_study
from crosscut.formats.studies.writing import study_toml
from material import ROOT, TOPICS, save_features

BY_HAND = """
crosscut_study = 1
seeds = 2

[data]
kind = "features"
path = "features.npz"

[labels]
column = "label"

[recipes.concat]

[recipes.own]
from = "visual"
model = "second"

[models.second]
centre = true

[grids.own]
per_video = [0, 1]
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = 2", "seed = 2", "seed is not a known key: did you mean seeds?"),
        ("seeds = 2", 'seeds = "two"', "seeds should be a valid integer, not 'two'"),
        ("seeds = 2", 'measures = ["p11"]', "measures: there is no measure 'p11'"),
        ("seeds = 2", 'baseline = "concta"', "baseline: there is no 'concta'"),
        ("crosscut_study = 1", "crosscut_study = 2", "written by a newer Crosscut"),
        ('kind = "features"', 'kind = "feature"', "data.kind should be 'videos', 'transcripts' or 'features'"),
        ("centre = true", "center = true", "models.second.center is not a known key: did you mean centre?"),
        ("centre = true", "dropout = 2", "models.second.dropout: dropout must be from 0 to 0.95"),
        ("centre = true", "seconds = 20", "models.second: imported features are already cut"),
        ("centre = true", 'arrays.visual = "w2v/text"', "models.second: 'w2v/text' is not ARRAY"),
        ('model = "second"', 'model = "third"', "recipes.own: the study has no [models.third]"),
        (
            'model = "second"',
            "per_vidoe = 1",
            "recipes.own: a recipe has no control 'per_vidoe': did you",
        ),
        ('model = "second"', "weights.speach = 1", "recipes.own: there is no channel 'speach'"),
        ('model = "second"', 'folder = "2020"', "recipes.own: `folder` depends on where the files lie"),
        ("[recipes.concat]", "[recipes.concta]", "recipes.concta is empty, and is not a built-in recipe"),
        ("[grids.own]", "[grids.onw]", "grids.onw is not a known key: did you mean own?"),
        ("per_video = [0, 1]", "per_video = 1", "grids.own.per_video should be a list"),
        ("per_video = [0, 1]", "model.hiden = [1]", "grids.own: model.hiden is not a known key: did you mean hidden?"),
        ("per_video = [0, 1]", 'unit = ["shots"]', "grids.own: unit does not apply to an anchor"),
        ("per_video = [0, 1]", "\n".join(f"w{n} = {[*range(10)]}" for n in range(12)), "2,000,000,000,004 runs"),
        ("[recipes.concat]", '[plugins]\nos = "1"', "it needs the plug-in os, version 1"),
        ("[recipes.concat]", '[kept]\nshots = { a = "b" }', "kept.shots.a"),
        ('[labels]\ncolumn = "label"', '[queries.a]\nspan = "t0 0 20"', "queries.a.span: 't0 0 20' is not a span"),
        ("[labels]", "[labels", "not TOML"),
    ],
)
def test_a_mistake_is_refused_by_its_key_before_any_work(tmp_path, old, new, message):
    (file := tmp_path / "study.toml").write_text(BY_HAND.replace(old, new))
    with pytest.raises(CrosscutError, match=re.escape(message)):
        run_study(file, tmp_path / "results")
    assert list(tmp_path.iterdir()) == [file]


def test_the_papers_studies_and_the_manuals_are_valid_and_are_written_back_as_they_were_read(tmp_path):
    manual = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/study-files.md").read_text(), re.S)
    (tmp_path / "labels.toml").write_text(manual[0])
    without_grid = manual[0].partition("[grids")[0].replace('[labels]\ncolumn = "label"', manual[1])
    (tmp_path / "queries.toml").write_text(without_grid + "[recipes.bidnn]\nsmooth = true\n")
    files = [*tmp_path.glob("*.toml"), *(ROOT / "studies").glob("*.toml")]
    assert len(files) == 5
    for file in files:
        study, _ = read_study(file)
        assert parse_study(study_toml(study), "other") == study


def precision_by_labels(vectors, videos, labels):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = np.where(videos[:, None] == videos, -np.inf, unit @ unit.T)
    return (labels[np.argsort(-scores)[:, :10]] == labels[:, None]).mean()


def test_a_study_by_hand_takes_labels_and_other_arrays_and_is_pinned_by_its_run(author, no_figures):
    arrays = dict(np.load("features.npz"))
    save_features("features.npz", arrays | {"end": arrays["start"] + 20})
    Path("study.toml").write_text(BY_HAND.replace("seeds = 2", "").replace("centre = true", 'arrays.visual = "other"'))
    edit("study.toml", "[models.second]", "[models.second]\nepochs = 1\nhidden = 1\ncentre = false")
    result = run_study("study.toml")
    expected = precision_by_labels(arrays["other"], arrays["video"], arrays["label"])
    assert means(result.comparison)["own"] == pytest.approx(expected)
    save_features("features.npz", arrays | {"end": arrays["start"] + 20, "other": arrays["other"] + 1})
    with pytest.raises(CrosscutError, match="the data has another array other"):
        run_study(result.folder / "as-run.toml", result.folder)


def test_a_saved_study_carries_its_labels_and_its_feedback_marks(author, no_figures):
    author.labels.import_file("features.npz", "topics", sample=5)
    by_labels = author.studies.save("labelled", ["concat", "speech"], labels="topics", data="features.npz")
    assert means(run_study(by_labels).comparison) == means(author.study.compare(["concat", "speech"], labels="topics"))
    steered = Recipe("steered", weights={"speech": 1}, feedback=2)
    for anchor in author.queries.anchors():
        author.assessor().mark(anchor, max(author.grading.merged()[anchor.id].items(), key=lambda one: one[1])[0], True)
    scores = means(
        run_study(author.studies.save("marked", ["speech", steered], data="features.npz")).comparison, "ndcg"
    )
    assert scores == means(author.study.compare(["speech", steered]), "ndcg") and len(set(scores.values())) == 2


def test_w2vv_learns_from_the_training_captions_and_is_tested_on_the_others(author, no_figures):
    arrays = np.load("features.npz")
    lines = (
        {"row": row, "split": "train" if row % 3 else "test", "captions": [f"a view of {TOPICS[int(label[1])]}"] * 2}
        for row, label in enumerate(arrays["label"].tolist())
    )
    Path("captions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    Path("study.toml").write_text("""
        crosscut_study = 1
        measures = ["s1", "mrr"]
        data = { kind = "features", path = "features.npz" }
        test_captions.path = "captions.jsonl"
        searchers.w2vv = { common = 8, gru = 4, word_size = 4, epochs = 1, min_count = 1 }
        recipes.w2vv = {}
        grids.w2vv.searcher.rate = [0.0001, 0.1]
    """)
    result = run_study("study.toml")
    assert (result.trained, len(result.comparison.names)) == (3, 12)
    runs = {path.name: path.read_text().splitlines() for path in result.folder.glob("runs/w2vv=[12]*")}
    first, second = ([line.split()[2] for line in lines] for lines in runs.values())
    assert first != second and set(first) == set(second) == result.comparison.names.keys()


def test_studies_are_listed_renamed_backed_up_and_restored(author, cli, tmp_path):
    cli("study", "save", "idea", "speech", "visual", "--grid", "smooth=true,false", "--grid", "speech:hide=visual")
    text = Path("idea.toml").read_text()
    assert parse_study(text, "").grids == {"visual": {"smooth": [True, False]}, "speech": {"hide": ["visual"]}}
    assert cli("study", "run", "idea.toml", "--dry-run").out.startswith("5 runs (5 systems with 1 seed)")
    Path("idea.toml").write_text(f"# mine\n{text}")
    assert "--replace" in cli("study", "import", "idea.toml", status=2).err
    cli("study", "import", "idea.toml", "--replace")
    cli("rename", "study", "idea", "first")
    cli("export", "judgments", "-o", "backup.json")
    cli("delete", "study", "first")
    assert cli("list", "studies", "--json") == []
    with Collection(tmp_path / "other") as other:
        other.exchange.import_judgments("backup.json")
        assert other.studies.export("first") == f"# mine\n{text}"
