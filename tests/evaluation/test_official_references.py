"""Crosscut's figures against those of the scorers that it follows."""

import random

import ir_measures
import pytest

from crosscut.evaluation.official import evaluate
from crosscut.formats.qrels import read_qrels
from crosscut.formats.runs import read_run

NOT_OFFERED = {"infNDCG", "iP10", "iP100"}


@pytest.mark.parametrize(
    ("qrels", "run"),
    [
        ("linking/mediaeval2014.qrels", "linking/mediaeval2014_utwente"),
        ("linking/mediaeval2014.qrels", "linking/synthetic"),
        ("adhoc/trecvid2021.qrels.gz", "adhoc/synthetic"),
    ],
)
def test_matches_what_the_official_scorer_printed(shared, qrels, run):
    folder = shared / "benchmarks"
    evaluation = evaluate(read_qrels(folder / qrels), read_run(folder / f"{run}.run.gz"))
    ours = {"all": evaluation.all, **evaluation.queries}
    printed = [line.split() for line in (folder / f"{run}.expected.tsv").read_text().splitlines()]
    expected = {(query, name): float(value) for name, query, value in printed if name not in NOT_OFFERED}
    assert set(ours) == {query for query, _ in expected}
    assert {(query, name): ours[query][name] for query, name in expected} == pytest.approx(expected, abs=1e-4)


def test_agrees_with_ir_measures_reading_the_same_files(tmp_path):
    draw = random.Random(0)
    qrels, run = tmp_path / "qrels", tmp_path / "run"
    with qrels.open("w") as judged, run.open("w") as ranked:
        for topic, size in enumerate([3, 8, 50, 150, 150]):
            for shot in draw.sample(range(200), 80):
                print(topic, 0, f"s{shot}", draw.choice([-1, 0, 0, 1, 2]) if topic else 0, file=judged)
            for rank, shot in enumerate(draw.sample(range(200), size), 1):
                print(topic, "Q0", f"s{shot}", rank, round(draw.random(), 1), "tied", file=ranked)
    names = {"AP": "map", "nDCG": "ndcg", "P@5": "P_5", "P@100": "P_100", "Judged@10": "Judged_10"}
    theirs = ir_measures.calc(
        [ir_measures.parse_measure(name) for name in names],
        list(ir_measures.read_trec_qrels(str(qrels))),
        list(ir_measures.read_trec_run(str(run))),
    )

    ours = evaluate(read_qrels(qrels), read_run(run))

    assert len(theirs.per_query) == 25
    for metric in theirs.per_query:
        assert ours.queries[metric.query_id][names[str(metric.measure)]] == pytest.approx(metric.value)
    for measure, value in theirs.aggregated.items():
        assert ours.all[names[str(measure)]] == pytest.approx(value)
