"""A topic's pool, qrels and run score each other without any option."""

from pathlib import Path

import pytest

from crosscut import Recipe, Span

RUN = ("search", "--recipe", "keywords", "--run", "mine.run")


@pytest.fixture
def asked(stored, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(stored.folder.root))
    Path("topics.txt").write_text("t1 citrus fruit\nt2 violin strings\n")
    cli("import", "topics", "topics.txt")
    return stored


def judge_pool(collection):
    queue = collection.study.pool_queue("pool", "ann")
    for topic in collection.queries.topics():
        for target in queue.targets.get(topic.id, ()):
            collection.assessor("ann").judge(topic, target, 1)


def ranks_shots(cli, *options):
    cli(*RUN, *options)
    return " shot" in Path("mine.run").read_text()


def test_what_was_pooled_and_judged_scores_the_default_run(asked, cli):
    assert ranks_shots(cli, "--topics", "topics.txt") and not ranks_shots(cli, "--stored")
    cli("pool", "keywords", "--topics")
    judge_pool(asked)
    cli("export", "qrels", "--assessor", "ann", "-o", "mine.qrels")
    compared = asked.study.compare(["keywords"], topics=True).contenders[0].mean
    for options in (["--stored"], ["--topics", "topics.txt"]):
        cli(*RUN, *options)
        assert cli("eval", "mine.qrels", "mine.run", "--json")["all"]["P_10"] == pytest.approx(compared.p10)
    assert compared.p10 > 0.1 and compared.judged == 1

    assert ranks_shots(cli, "--stored", "--shots")
    assert "--segments" in cli("eval", "mine.qrels", "mine.run", status=2).err
    asked.assessor("bob").judge(asked.queries.topics()[0], Span("fruit_citrus", 0, 45), 1)
    error = cli("export", "qrels", "--assessor", "bob", "--shots", "-o", "mine.qrels", status=2).err
    assert "no graded target is a shot" in error and Path("mine.qrels").read_text()


def test_judged_shots_score_the_default_run_too(asked, cli):
    asked.recipes.save(Recipe("by-shots", weights={"keywords": 1}, unit="shots"))
    cli("pool", "by-shots", "--topics")
    judge_pool(asked)
    topic, ann = asked.queries.topics()[0], asked.assessor("ann")
    shots = asked.models.ranker().shots()
    row = next(row for row in range(len(shots)) if shots.span(row) not in asked.grading.merged()[topic.id])
    shot = shots.span(row)
    ann.judge(topic, Span(shot.video, shot.start, shot.end - shot.length / 10), 2)
    ann.judge(topic, Span(shot.video, shot.start, shot.start + shot.length / 10), 0)

    assert "left out 1 of" in cli("export", "qrels", "--assessor", "ann", "--shots", "-o", "mine.qrels").err
    assert f"{topic.id} 0 {shots.id(row)} 2\n" in Path("mine.qrels").read_text()
    assert ranks_shots(cli, "--stored")
    compared = asked.study.compare(["by-shots"], topics=True).contenders[0].mean
    assert cli("eval", "mine.qrels", "mine.run", "--json")["all"]["P_10"] == pytest.approx(compared.p10)


def test_a_master_shot_reference_makes_a_run_of_unjudged_topics_rank_shots(asked, cli):
    Path("shots.csv").write_text("video,start,end\nfruit_citrus,0,20\nfruit_citrus,20,50\n")
    cli("import", "shots", "shots.csv")
    assert ranks_shots(cli, "--stored")
