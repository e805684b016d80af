"""Seeded properties of the collection's own measures, against brute force and against ir_measures."""

from itertools import combinations, pairwise

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import RR, P, Success, nDCG

from crosscut import Span
from crosscut.evaluation.documents import Documents
from crosscut.evaluation.freezing import with_frozen_ranks
from crosscut.evaluation.ideal import best_without_overlaps, dcg, highest
from crosscut.evaluation.measures import Rules, measure

spans = st.builds(
    lambda video, start, length: Span(video, start, start + length),
    st.sampled_from("ab"),
    st.integers(0, 12).map(lambda step: step * 5),
    st.sampled_from([10, 15, 20, 30]),
)
judgments = st.dictionaries(spans, st.integers(0, 3), min_size=1, max_size=9)
TREC = {"p5": P @ 5, "p10": P @ 10, "ndcg": nDCG @ 10, "s1": Success @ 1, "s5": Success @ 5, "mrr": RR}


def stand_together(chosen):
    return not any(a.overlap(b) for a, b in combinations(chosen, 2))


def allowed(ranked, anchor=None):
    """What the ranker does with an order: it drops what overlaps the anchor or a better target."""
    kept = []
    for span in ranked:
        if not any(span.overlap(other) for other in [*kept, *filter(None, [anchor])]):
            kept.append(span)
    return kept


def every_allowed_list(judged, most=10):
    for size in range(min(len(judged), most) + 1):
        for chosen in filter(stand_together, combinations(judged, size)):
            yield sorted(chosen, key=judged.get, reverse=True)


def by_ir_measures(documents, targets):
    run = {id: float(-rank) for rank, id in enumerate(documents.ids(targets))}
    assert len(run) == len(targets)
    values = ir_measures.calc_aggregate(TREC.values(), {"q": documents.grades}, {"q": run})
    return {name: values[theirs] for name, theirs in TREC.items()}


def ours(measures):
    return {name: getattr(measures, name) for name in TREC}


@given(judgments, spans)
def test_the_best_ranking_that_the_rules_allow_scores_1(judged, anchor):
    returnable = {span: grade for span, grade in judged.items() if not span.overlap(anchor)}
    lists = list(every_allowed_list(returnable))
    best = max(dcg(map(judged.get, one)) for one in lists)
    for one in lists:
        expected = dcg(map(judged.get, one)) / best if best else 0
        assert measure(one, judged, Rules(anchor)).ndcg == pytest.approx(expected)


@given(judgments, st.integers(1, 3))
def test_the_ideal_is_the_best_list_at_any_depth(judged, depth):
    relevant = Rules().relevant(judged)
    best = max(dcg(map(relevant.get, one)) for one in every_allowed_list(relevant, depth))
    assert dcg(best_without_overlaps(relevant, depth)) == pytest.approx(best)


@given(judgments, st.lists(spans, max_size=12))
def test_no_ranking_scores_above_1(judged, ranked):
    assert 0 <= measure(ranked, judged).ndcg <= 1 + 1e-12


def test_one_span_does_not_keep_two_better_ones_out_of_the_ideal():
    judged = {Span("a", 10, 50): 3, Span("a", 0, 30): 2, Span("a", 30, 60): 2}
    assert Rules().ideal(judged) == (2, 2) and Rules(may_overlap=True).ideal(judged) == (3, 2, 2)


def test_shots_that_share_a_frame_all_belong_in_the_ideal():
    shots = {Span("a", start, end + 0.04): 1 for start, end in pairwise(range(0, 20, 4))}
    assert Rules().ideal(shots) == (1, 1, 1, 1) and measure(list(shots)[:2], shots).ndcg < 1


@given(judgments, st.lists(spans, min_size=1, max_size=14), st.randoms(use_true_random=False), st.booleans())
def test_a_trec_scorer_agrees_on_the_documents(judged, segments, random, may_overlap):
    order = list(dict.fromkeys(judged if may_overlap else [*judged, *segments]))
    random.shuffle(order)
    rules, targets = Rules(may_overlap=may_overlap), order if may_overlap else allowed(order)
    documents = Documents(judged, rules, lambda video: [span for span in segments if span.video == video])
    theirs, expected = by_ir_measures(documents, targets), ours(measure(targets, judged, rules))
    assert ours(documents.measure(targets)) == pytest.approx(theirs)
    if documents.ideal != rules.ideal(judged):  # no qrels can hold such an ideal, and the export says so
        assert not may_overlap and theirs.pop("ndcg") <= expected.pop("ndcg") + 1e-12
    assert theirs == pytest.approx(expected)


@given(st.dictionaries(spans, st.integers(0, 1), min_size=1, max_size=25))
def test_with_one_relevant_grade_and_every_segment_judged_a_trec_scorer_has_the_same_ideal(judged):
    documents = Documents(judged, Rules(), lambda video: [span for span in judged if span.video == video])
    assert documents.ideal == Rules().ideal(judged)
    assert documents.ideal == highest([1] * sum(documents.grades.values()), 10)


def test_freezing_gives_no_credit_for_a_marked_target_and_full_credit_for_the_others():
    a, b, c, d, e = (Span(video, 0, 30) for video in "abcde")
    beside_d = Span("d", 20, 50)
    assert with_frozen_ranks([a, b, c], [c, d, e, a, b], {c}) == [d, e, c]
    assert with_frozen_ranks([a, b, c], [beside_d, e, c, b, a], {d, a}) == [a, e, c]
