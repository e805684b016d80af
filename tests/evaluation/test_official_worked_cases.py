import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span
from crosscut.evaluation.official import evaluate
from crosscut.formats.qrels import Qrel
from crosscut.formats.runs import Result, Run


def run_of(**rankings):
    return Run(
        "r",
        {
            query: tuple(Result(target, -rank) for rank, target in enumerate(targets))
            for query, targets in rankings.items()
        },
    )


def scored(judged, ranking):
    qrels = [Qrel("a", Span("v", start, end), grade) for start, end, grade in judged]
    return evaluate(qrels, run_of(a=[Span("v", *times) for times in ranking])).all


def check(values, **expected):
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_touching_counts_and_relevant_spans_are_merged():
    values = scored([(10, 20, 1), (20, 30, 1), (100, 110, 0)], [(110, 120), (30, 40), (50, 60), (0, 10)])
    check(values, num_rel=1, P_5=2 / 5, Judged_5=3 / 5, map=1 / 2 + 2 / 4)


def test_bins_have_exclusive_ends_and_count_once():
    values = scored([(290, 300, 1), (600, 610, 0)], [(590, 610), (0, 10), (20, 30)])
    check(values, num_rel_bin=1, num_ret_bin=3, map_bin=1 / 3, Judged_5_bin=2 / 5)


def test_tolerance_needs_relevance_early_and_unwatched():
    values = scored([(15, 100, 1)], [(0, 60), (1, 11), (90, 110), (100, 120)])
    check(values, num_rel_ret_tol=1, map_tol=1 / 2, Judged_5_tol=2 / 5)


def test_a_target_of_no_length_touches_but_fills_no_bin_at_an_edge():
    check(scored([(290, 300, 1)], [(300, 300.001)]), P_5=1 / 5, num_ret_bin=0, num_ret_secs=0)


def test_maisp_follows_a_relevant_span_past_the_target():
    # Ten seconds are wasted, so the best precision is 4/14, at the last of the points 0 to 4.
    check(scored([(10, 14, 1)], [(0, 12)]), maisp=(1 + 4 * 4 / 14) / 5, num_ret_secs=14, num_rel_ret_secs=4)


def test_ndcg_credits_each_span_once():
    values = scored([(0, 50, 1), (100, 150, 2)], [(0, 20), (20, 40), (100, 120)])
    check(values, ndcg=(1 + 2 / math.log2(4)) / (2 + 1 / math.log2(3)))


def test_a_query_with_nothing_relevant_scores_zero():
    check(scored([(0, 50, 0)], [(0, 20)]), map=0, map_bin=0, maisp=0, ndcg=0, Judged_5=1 / 5)
    check(evaluate([Qrel("q", "s", -1, "1")], run_of(q=["s"])).all, map=0, infAP=0, Judged_5=0)


def test_infap_weights_a_sampled_shot_by_its_stratum():
    pool = [("a", 1, "1"), ("b", 0, "1"), ("c", 1, "2"), ("d", -1, "2")]
    values = evaluate([Qrel("q", *entry) for entry in pool], run_of(q="abcd")).all
    check(values, inum_rel=3, infAP=(1 + 2 * 2 / 3) / 3, map=(1 + 2 / 3) / 2, Judged_5=3 / 4)


def test_the_mean_leaves_out_queries_that_either_side_lacks():
    evaluation = evaluate([Qrel("a", "s", 1), Qrel("b", "s", 1)], run_of(a="s", c="s"))
    assert (evaluation.missing_from_run, evaluation.missing_from_qrels) == (("b",), ("c",))
    check(evaluation.all, map=1, num_q=1)
    assert "left out" in evaluation.note


@pytest.mark.parametrize(("judged", "ranked"), [("1661", "661"), ("661", "1661")])
def test_trecvid_topic_numbers_match_with_or_without_the_leading_one(judged, ranked):
    evaluation = evaluate([Qrel(judged, "s", 1)], run_of(**{ranked: "s"}))
    assert (list(evaluation.queries), evaluation.missing_from_qrels) == ([judged], ())


def test_topic_numbers_are_taken_as_written_when_some_match():
    evaluation = evaluate([Qrel("1661", "s", 1), Qrel("1662", "s", 1)], run_of(**{"1661": "s", "662": "s"}))
    assert (evaluation.missing_from_run, evaluation.missing_from_qrels) == (("1662",), ("662",))


@pytest.mark.parametrize(
    ("qrels", "message"),
    [
        ([Qrel("a", Span("v", 0, 1), 1)], "the qrels judge spans but the run ranks shot ids"),
        ([Qrel("b", "s", 1)], "no query in common: the qrels have 'b' and the run has 'a'"),
        ([], "nothing to score in the qrels"),
    ],
)
def test_files_that_do_not_belong_together(qrels, message):
    with pytest.raises(CrosscutError, match=message):
        evaluate(qrels, run_of(a="s"))


times = st.builds(lambda start, length: (start, start + length), st.integers(0, 700), st.integers(1, 120))
judgments = st.lists(st.builds(lambda span, grade: (*span, grade), times, st.integers(0, 2)), min_size=1)


@given(judgments, st.lists(times, min_size=1))
def test_span_measures_agree_with_brute_force(judged, ranking):
    values = scored(judged, ranking)
    relevant = [(start, end) for start, end, grade in judged if grade]
    hits = sum(any(start <= last and first <= end for start, end in relevant) for first, last in ranking)
    assert values["num_rel_ret"] == hits
    assert values["num_rel_secs"] == len({second for span in relevant for second in range(*span)})
    assert values["num_rel_ret_secs"] <= values["num_rel_secs"]
    assert all(0 <= values[name] <= 1 for name in ("ndcg", "maisp", "map_bin", "P_5_tol"))
    assert scored(judged[::-1], ranking) == values
