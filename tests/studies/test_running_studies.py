"""Saving a study, and running its file here and elsewhere."""

import shutil
import subprocess
from pathlib import Path

import ir_measures
import numpy as np
import pytest
from study_parts import Earlier, contents, edit, means, tables

from crosscut import CrosscutError, Progress, Recipe, run_study
from material import save_features

GRID = {"mine": {"sound": [0, 1, 4], "model.seed": [0]}}


def elsewhere(folder, monkeypatch, *names):
    """Moves to an empty folder that gets copies of these files."""
    folder.mkdir()
    for name in names:
        shutil.copy(name, folder)
    monkeypatch.chdir(folder)


def test_a_study_with_a_grid_seeds_a_channel_and_a_plugin_gives_the_same_tables_in_an_empty_folder(
    author, tmp_path, monkeypatch
):
    author.train("small", hidden=8, central=4, epochs=2)
    author.recipes.save(Recipe("network", model="small", weights={"bidnn": 1}))
    grids = {"mine": {"sound": [0, 1, 4]}, "network": {"model.central": [2, 4]}}
    author.studies.save("idea", ["default", "mine", "network"], grids=grids, seeds=2, data="features.npz")
    before = contents(author.folder.root)
    ours = author.studies.run("idea.toml")
    assert contents(author.folder.root) == before
    expected, figures = tables(ours.folder), {path.name: path.read_bytes() for path in ours.folder.glob("*.p[dn][fg]")}

    elsewhere(tmp_path / "colleague", monkeypatch, "idea.toml", "features.npz", "sound.npz")
    theirs = run_study("idea.toml", plugins=[Earlier()])
    assert tables(theirs.folder) == expected and theirs.differences == []
    assert {name: (theirs.folder / name).read_bytes() for name in figures} == figures
    assert {"gains-by-query.pdf", "grid-mine-sound.png", "grid-network-model.central.pdf"} <= figures.keys()
    assert {"results.tex", "grid-mine.csv", "runs/mine.seed1.run", "runs/qrels"} <= expected.keys()

    rows = {one.name: one for one in theirs.comparison.contenders}
    assert list(rows) == ["default", "mine", "network", "mine, tuned", "network, tuned"]
    assert expected["runs/network.seed0.run"] != expected["runs/network.seed1.run"]
    assert len(set(means(theirs.grids["mine"], "ndcg").values())) == 3
    assert "The BiDNN of default and mine is solved in closed form" in expected["results.tex"]


def test_a_study_scores_as_compare_does_with_its_verdicts_and_as_a_trec_scorer_does(author, no_figures):
    anchor = author.queries.anchors()[0]
    best = author.link(anchor, 1, "mine").hits[0].span
    without = means(author.study.compare(["mine"]), "ndcg")
    author.assessor("second").give_verdict(anchor, best, 2 - 2 * author.grading.merged()[anchor.id][best])
    author.recipes.save(
        Recipe("fitted", **{k: getattr(author.study.fit(Recipe()).recipe, k) for k in ("weights", "fit")})
    )
    Path("theirs.run").write_text(f"{anchor.id} Q0 t0_00006 0.00 0.20 1 0.5 theirs\n")
    systems = ["theirs.run", "speech", "mine", "fitted"]
    result = author.studies.run(author.studies.save("idea", systems))
    scores = means(result.comparison, "ndcg")
    assert list(scores.values()) == list(means(author.study.compare(systems), "ndcg").values())
    assert scores["mine"] != without["mine"] and next(iter(scores)) == "theirs"
    runs = result.folder / "runs"
    qrels, run = ir_measures.read_trec_qrels(str(runs / "qrels")), ir_measures.read_trec_run(str(runs / "mine.run"))
    scored = ir_measures.calc_aggregate([ir_measures.P @ 10], qrels, run)
    assert scored[ir_measures.P @ 10] == pytest.approx(means(result.comparison)["mine"])


def test_a_trec_scorer_counts_the_anchors_whose_label_nothing_else_has(author, no_figures):
    videos = author.models.get().names
    records = (
        f'{{"video": "{one}", "label": "{one if number < 6 else one[:2]}"}}' for number, one in enumerate(videos)
    )
    Path("some.jsonl").write_text("\n".join(records))
    author.labels.import_file("some.jsonl", "some")
    result = author.studies.run(author.studies.save("idea", ["speech"], labels="some"))
    runs = result.folder / "runs"
    qrels, run = ir_measures.read_trec_qrels(str(runs / "qrels")), ir_measures.read_trec_run(str(runs / "speech.run"))
    (theirs,) = ir_measures.calc_aggregate([ir_measures.P @ 10], qrels, run).values()
    assert theirs == pytest.approx(means(result.comparison)["speech"]) and theirs > 0
    assert "Nothing is relevant to 12 of the anchors" in (result.folder / "results.md").read_text()


def test_a_study_takes_the_marks_of_the_person_at_the_keyboard_and_names_an_idle_grid(
    author, cli, no_figures, monkeypatch
):
    anchor = author.queries.anchors()[0]
    author.assessor("second").mark(anchor, author.link(anchor).hits[3].span, True)
    author.recipes.save(Recipe("steered", feedback=1))
    assert "no feedback marks to use" in cli("compare", "steered").err
    monkeypatch.setenv("CROSSCUT_ASSESSOR", "second")
    cli("study", "save", "idea", "steered", "speech", "--grid", "shortest=1,2")
    result = author.studies.run("idea.toml")
    main, grid = ((result.folder / name).read_text() for name in ("results.md", "grid-speech.md"))
    assert "frozen: steered" in main and "steered" not in grid
    assert "tunes nothing" in main and "tunes nothing" in grid


class Stopping(Progress):
    """Stops the work, as Ctrl-C does, when a stage begins for the second time."""

    def __init__(self, stage):
        self.stage, self.seen = stage, 0

    def begin(self, stage, total=None):
        self.seen += self.stage in stage
        if self.seen == 2:
            raise KeyboardInterrupt


@pytest.mark.parametrize(("stage", "left"), [("writing vectors", (1, 4)), ("ranking by mine", (0, 1))])
def test_a_stopped_study_goes_on_and_repeats_no_finished_work(author, no_figures, stage, left):
    file = author.studies.save("idea", ["speech", "mine"], seeds=2, data="features.npz")
    with pytest.raises(KeyboardInterrupt):
        run_study(file, plugins=[Earlier()], progress=Stopping(stage))
    resumed = run_study(file, plugins=[Earlier()])
    assert (resumed.trained, resumed.ranked) == (left if "ranking" in stage else (1, 2))
    assert tables(resumed.folder) == tables(run_study(file, "whole", plugins=[Earlier()]).folder)


def test_an_edited_study_does_only_what_is_new_and_drops_the_results_that_it_no_longer_has(author, no_figures):
    file = author.studies.save("idea", ["speech", "visual"], seeds=2)
    first = author.studies.run(file)
    assert (first.trained, first.ranked) == (2, 4)
    assert "The seed changes nothing in speech and visual." in first.comparison.caveats
    (first.folder / "runs" / "own.run").write_text("mine")
    edit(file, "[recipes.visual.weights]\nvisual = 1", "[recipes.wordy.weights]\nkeywords = 1")
    second = author.studies.run(file)
    assert (second.trained, second.ranked) == (0, 2)
    kept = ["own.run", "qrels", "speech.seed0.run", "speech.seed1.run", "wordy.seed0.run", "wordy.seed1.run"]
    assert sorted(path.name for path in (second.folder / "runs").iterdir()) == kept
    again = author.studies.run(second.folder / "as-run.toml", second.folder)
    assert (again.trained, again.ranked, again.comparison) == (0, 0, second.comparison)


def test_a_plugin_that_was_changed_under_the_same_version_is_run_again(author, no_figures):
    class Changing(Earlier):
        def __init__(self, sign):
            self.sign = sign

        def rerank(self, query, targets, scores):
            return self.sign * scores

    file = author.studies.save("idea", ["speech", "mine"], data="features.npz")
    assert [run_study(file, plugins=[Changing(sign)]).ranked for sign in (1, -1, 1)] == [2, 1, 0]


def test_the_best_of_a_grid_is_scored_on_queries_that_did_not_choose_it(author, no_figures):
    result = author.studies.run(author.studies.save("idea", ["mine"], grids={"mine": {"sound": [0, 2, 50]}}, by="ndcg"))
    points, tuned = result.grids["mine"].contenders, result.comparison.contenders[-1]
    anchors = list(tuned.anchors)
    folds = {anchor: sorted(anchors).index(anchor) % 5 for anchor in anchors}  # each has a video of its own
    for anchor in anchors:
        others = [other for other in anchors if folds[other] != folds[anchor]]
        best = max(points, key=lambda point: sum(point.anchors[other] for other in others))
        assert tuned.anchors[anchor] == best.anchors[anchor]
    grid = (result.folder / "grid-mine.md").read_text()
    assert "which flatters it" in grid and "**" not in grid


def other_features():
    arrays = dict(np.load("features.npz"))
    arrays["speech"][0] += 1
    save_features("features.npz", arrays)


def fewer_videos():
    save_features("features.npz", {name: values[2:] for name, values in np.load("features.npz").items()})


def other_vectors():
    arrays = dict(np.load("sound.npz"))
    save_features("sound.npz", arrays | {"vectors": arrays["vectors"][::-1]})


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (other_features, "the data has other content for 1 video (t0"),
        (fewer_videos, "the data lacks 1 video (t0"),
        (other_vectors, "the hash of the channel sound is"),
        (lambda: edit("idea.toml", 'earlier = "1"', 'earlier = "2"'), "the plug-in earlier is version 1 here, and 2"),
    ],
)
def test_a_difference_is_refused_or_named_in_the_tables(author, no_figures, change, named):
    file = author.studies.save("idea", ["speech", "mine"], data="features.npz")
    change()
    with pytest.raises(CrosscutError, match="--allow-differences") as refusal:
        run_study(file, plugins=[Earlier()])
    assert named in str(refusal.value) and not list(Path("idea-results").glob("results.*"))
    result = run_study(file, plugins=[Earlier()], allow_differences=True)
    assert all(named in (result.folder / name).read_text() for name in ("results.md", "results.tex", "notes.md"))
    assert run_study(result.folder / "as-run.toml", result.folder, plugins=[Earlier()]).differences == []


def test_videos_that_were_added_since_are_left_out(author, no_figures):
    file = author.studies.save("idea", ["speech", "default"])
    before = tables(author.studies.run(file, "before").folder)
    arrays = dict(np.load("features.npz"))
    author.import_features(save_features("more.npz", arrays | {"video": np.char.add("new_", arrays["video"])}))
    assert tables(author.studies.run(file, "after").folder) == before


def test_a_folder_with_other_files_and_an_edited_study_are_not_written_over(author):
    file = author.studies.save("idea", ["speech"])
    for folder, cause in ((".", "holds other files"), ("crosscut-data/models/new", "part of a collection")):
        with pytest.raises(CrosscutError, match=cause):
            author.studies.run(file, folder)
    author.studies.save("idea", ["visual"])
    edit(file, "visual = 1", "visual = 2")
    with pytest.raises(CrosscutError, match="--replace"):
        author.studies.save("idea", ["speech"])
    assert "visual = 2" in file.read_text() and "[recipes.visual" in author.studies.export("idea")


def test_the_manual_goes_from_an_idea_to_a_table_that_compiles(author, cli, no_figures):
    from material import ROOT

    page = (ROOT / "docs/studies.md").read_text().partition("\n## Give it to a colleague")[0]
    for line in (line for line in page.splitlines() if line.startswith("crosscut ")):
        cli(*line.split()[1:])
    assert "tuned" in Path("idea-results/results.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    Path("paper.tex").write_text(page.partition("```latex\n")[2].partition("```")[0])
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    assert Path("paper.pdf").stat().st_size
