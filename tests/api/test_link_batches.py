"""Long lists of anchors are ranked by child processes."""

import psutil
import pytest

from crosscut import CrosscutError, Recipe, Span
from crosscut.api import rankings
from crosscut.ranking.ranker import Ranker


@pytest.fixture
def ranked_here(monkeypatch):
    """Makes 300 anchors enough for two children. Lists the anchors that this process ranks itself."""
    monkeypatch.setattr(rankings, "_ANCHORS_FOR_A_PROCESS", 100)
    monkeypatch.setattr(rankings, "cores", lambda: 2)
    asked, rank = [], Ranker.rank
    monkeypatch.setattr(Ranker, "rank", lambda self, span, *a, **k: asked.append(span) or rank(self, span, *a, **k))
    return asked


def test_children_give_the_rankings_of_link_in_order_and_then_end(topics, ranked_here):
    anchors, recipe, before = (
        topics.queries.segment_anchors(),
        Recipe(weights={"bidnn": 2, "keywords": 0.5}, per_video=1),
        psutil.Process().children(),
    )
    together = list(topics.links(anchors, 7, recipe))
    assert len(ranked_here) == 1 and set(psutil.Process().children()) <= set(before)
    assert together == [topics.link(anchor, 7, recipe) for anchor in anchors]


def test_a_bad_anchor_is_reported_after_those_before_it(topics, ranked_here):
    spans, found = [anchor.span for anchor in topics.queries.segment_anchors()], []
    spans[200] = Span("absent", 0, 1)
    with pytest.raises(CrosscutError, match="no video named absent"):
        found.extend(ranking.anchor.span for ranking in topics.links(spans))
    assert found == spans[:200] and 1 < len(ranked_here) < 100


def test_children_that_find_another_model_leave_the_work_to_the_caller(topics, ranked_here, monkeypatch):
    anchors, ranker = topics.queries.segment_anchors(), topics.models.ranker()
    expected = [topics.link(anchor) for anchor in anchors]
    topics.train(seed=5)
    monkeypatch.setattr(topics.models, "ranker", lambda _: ranker)  # as if the training had ended just after the call
    assert list(topics.links(anchors)) == expected
