"""`compare`, `sweep` and the TREC files, on judgments that could mislead."""

import random
from dataclasses import replace

import ir_measures
import pytest
from ir_measures import P, nDCG

from crosscut import Recipe, Span
from crosscut.evaluation.measures import Rules, measure

TREC = {"p5": P @ 5, "p10": P @ 10, "ndcg": nDCG @ 10}


@pytest.fixture(autouse=True)
def in_the_collection(topics, monkeypatch, tmp_path):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))
    monkeypatch.chdir(tmp_path)


def judge_at_random(collection, seed, assessor="first", anchors=8):
    """Grades some of the top targets, some spans that are nearly targets, and some that overlap them."""
    chance, person = random.Random(seed), collection.assessor(assessor)
    with collection.storage.user_data.database.transaction():
        for anchor in collection.queries.segment_anchors()[::31][:anchors]:
            for hit in collection.link(anchor, 14).hits:
                for shift in chance.sample([0, 3, 12], chance.randint(0, 2)):
                    span = Span(hit.span.video, hit.span.start + shift, hit.span.end + shift)
                    person.judge(anchor, span, chance.randint(0, 2))


def means(cli, *arguments):
    return [one["mean"] for one in cli("compare", *arguments, "--json")["contenders"]]


def by_ir_measures():
    values = ir_measures.calc_aggregate(TREC.values(), ir_measures.read_trec_qrels("q"), ir_measures.read_trec_run("r"))
    return {name: values[theirs] for name, theirs in TREC.items()}


@pytest.mark.parametrize(("seed", "rerank"), [(0, []), (1, []), (2, ["--rerank"])])
def test_compare_agrees_with_ir_measures_on_the_trec_files(cli, topics, seed, rerank):
    judge_at_random(topics, seed)
    said = cli("export", "qrels", "--trec", *rerank, "-o", "q").err
    cli("link", "--stored", "--run", "r", "--trec", *rerank)
    (usual,), (as_trec,), theirs = (
        means(cli, "default", *rerank),
        means(cli, "default", "--trec", *rerank),
        by_ir_measures(),
    )
    assert {name: as_trec[name] for name in TREC} == pytest.approx(theirs)
    assert (usual["p5"], usual["p10"]) == pytest.approx((theirs["p5"], theirs["p10"])) and usual["p10"] > 0.1
    assert ("nDCG can be lower" in said) == (usual["ndcg"] > theirs["ndcg"] + 1e-9) == (not rerank)
    scored = cli("eval", "q", "r")
    assert "trec_eval's rule" in scored.err and f"\tall\t{theirs['p10']:.4f}" in scored.out


def test_the_trec_files_of_topics_give_the_figures_of_compare(cli, topics):
    topic = topics.save_topic("glacier", "661")
    for hit in topics.search("glacier", 4, "keywords").hits[1:]:
        topics.assessor("first").judge(topic, hit.span, hit.rank % 3)
    judge_at_random(topics, 0, anchors=1)
    cli("export", "qrels", "--trec", "--topics", "-o", "q")
    cli("search", "--stored", "--recipe", "keywords", "--run", "r", "--trec")
    (mean,) = means(cli, "keywords", "--topics")
    assert {name: mean[name] for name in TREC} == pytest.approx(by_ir_measures()) and mean["p10"] == 0.2


def test_an_assessor_is_scored_by_their_own_grades_and_only_when_named(cli, topics, monkeypatch):
    judge_at_random(topics, 0, "first")
    alone = means(cli, "default")
    judge_at_random(topics, 1, "second")
    merged = means(cli, "default")
    assert means(cli, "default", "--assessor", "first") == alone != merged
    assert "the assessors are: first, second" in cli("compare", "default", "--assessor", "nobody", status=2).err
    monkeypatch.setenv("CROSSCUT_ASSESSOR", "first")
    assert means(cli, "default") == merged


def test_a_fitted_recipe_is_scored_with_weights_that_never_saw_the_query(cli, topics):
    judge_at_random(topics, 0)
    cli("recipe", "fit", "fitted")
    fitted, judged = topics.recipes.get("fitted"), topics.study.judged()
    printed = cli("compare", "default", "fitted", "--rerank", "--format", "latex")
    assert "fitted to 8 of these queries" in printed.err and "held-out folds" in printed.out
    scores = cli("compare", "fitted", "--rerank", "--measure", "ndcg", "--json")["contenders"][0]["anchors"]

    # Fit again with one fold's grades turned upside down: that fold's weights must not move.
    fold = fitted.fit.folds[0]
    for anchor in (one for one in judged if one.id in fold.queries):
        hits = next(topics.study.reranked([anchor], Recipe(weights=fold.weights), 10)).hits
        expected = measure([hit.span for hit in hits], judged[anchor], Rules.of(anchor, True))
        assert scores[anchor.id] == pytest.approx(expected.ndcg)
        for span, grade in judged[anchor].items():
            topics.assessor("first").judge(anchor, span, 2 - grade)
    again = topics.study.fit(fitted).recipe
    assert again.fit.folds[0] == fold and again.weights != fitted.weights != fold.weights

    cli("rename", "anchor", fold.queries[0], "renamed")
    cli("recipe", "export", "fitted", "-o", "fitted.toml")
    cli("recipe", "import", "fitted.toml", "--name", "copy")
    changed = topics.recipes.adjusted(topics.recipes.get("copy"), ["speech=7"])
    raised = fold.weights["speech"] + 7 - fitted.weights["speech"]
    assert changed.held_out("renamed").weights == pytest.approx(fold.weights | {"speech": raised})
    assert changed.held_out("another") == changed


def test_marking_a_relevant_target_does_not_earn_its_credit(cli, topics):
    anchor, person = topics.queries.segment_anchors()[0], topics.assessor()
    target = topics.link(anchor, 30).hits[-1].span
    person.judge(anchor, target, 2)
    person.mark(anchor, target, True)
    topics.recipes.save(recipe := replace(Recipe("told"), feedback=2))
    assert target in [hit.span for hit in topics.link(anchor, 10, recipe).hits]
    assert [mean["p10"] for mean in means(cli, "default", "told")] == [0, 0]
    assert "keep the ranks" in cli("compare", "told").err


def test_a_sweep_scores_each_value_as_compare_does_and_figures_are_written(cli, topics, tmp_path):
    judge_at_random(topics, 0)
    cli("recipe", "save", "wordy", "--set", "speech=5")
    swept = cli("sweep", "speech", 0, 5, "--figure", "sweep.pdf", "--json")["contenders"]
    assert [one["name"] for one in swept] == ["speech=0", "speech=5"]
    assert [swept[1]["mean"]] == means(cli, "wordy") != [swept[0]["mean"]]
    assert "no weight or control" in cli("sweep", "speach", status=2).err
    assert ".pdf or .png" in cli("ranks", "default", "--figure", "ranks.gif", status=2).err
    printed = cli("compare", "default", "wordy", "--figures", "figures")
    assert max(map(len, printed.out.splitlines())) <= 80
    assert len([*(tmp_path / "figures").iterdir()]) == 4 and (tmp_path / "sweep.pdf").exists()


def test_eval_names_its_rule_and_explains_a_map_above_1(cli, tmp_path):
    (tmp_path / "q").write_text("a Q0 v 0.00 2.00 1\n")
    (tmp_path / "r").write_text("a Q0 v 0.00 0.30 1 0.9 x\na Q0 v 1.00 1.30 2 0.8 x\n")
    said = cli("eval", "q", "r").err
    assert "sh_eval's rule" in said and "map is above 1" in said


def test_piped_tables_keep_to_a_width(cli, stored, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    arguments = ("link", "--stored", "--no-explain", "-c", stored.folder.root)
    assert max(map(len, cli(*arguments).out.splitlines())) == 120
    monkeypatch.setenv("COLUMNS", "1000")
    assert max(map(len, cli(*arguments).out.splitlines())) > 120
