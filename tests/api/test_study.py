import numpy as np
import pytest
from scipy.stats import ttest_rel

from crosscut import CrosscutError, Recipe, Span
from crosscut.api.pool_queue import shuffled
from crosscut.evaluation.fitting import Example, fit_weights, held_out_weights
from crosscut.evaluation.significance import paired_p
from material import topic_of


@pytest.fixture
def judged(topics):
    """Eight anchors, whose pooled targets are relevant when they share the anchor's numbered word."""
    anchors = [anchor for anchor in topics.queries.segment_anchors() if topics.describe(anchor.span).text][::30][:8]
    pool = topics.study.make_pool("pool", ["default", "keywords", "visual"], 10, anchors)
    with topics.storage.user_data.database.transaction():
        for anchor in anchors:
            for target in pool.targets[anchor.id]:
                same = topics.describe(target).text == topics.describe(anchor.span).text
                topics.assessor("first").judge(anchor, target, int(same))
    return topics


def test_a_pool_is_the_union_of_the_tops_in_an_order_that_tells_nothing(judged):
    anchor = judged.queries.anchors()[0]
    pooled = judged.study.pool("pool").targets[anchor.id]
    tops = {hit.span for name in ("default", "keywords", "visual") for hit in judged.link(anchor, 10, name).hits}
    assert set(pooled) == tops and len(pooled) == len(tops)
    order = shuffled(pooled, anchor.id, "first")
    assert order == shuffled(pooled[::-1], anchor.id, "first") != shuffled(pooled, anchor.id, "second")


def test_compare_counts_wins_and_tests_them(judged):
    first, second = judged.study.compare(["default", "keywords"]).contenders
    gains = [second.anchors[id] - first.anchors[id] for id in first.anchors]
    assert (first.mean.judged, second.mean.judged) == (1, 1) and second.mean.p10 > first.mean.p10
    assert (second.wins, second.losses) == (sum(g > 1e-9 for g in gains), sum(g < -1e-9 for g in gains))
    assert second.p == pytest.approx(ttest_rel(list(second.anchors.values()), list(first.anchors.values())).pvalue)
    assert paired_p([0.1, 0.1]) is None


def test_compare_over_seeds_varies_only_what_is_trained_and_keeps_no_model(judged):
    before = judged.models.manifest()
    trained, plain = judged.study.compare(["bidnn", "visual"], "ndcg", seeds=3).contenders
    assert trained.seeds == 3 and trained.deviation > 0 and plain.deviation == 0
    assert judged.models.manifest() == before and len(list(judged.folder.models.iterdir())) == 1


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(weights={"keywords": 1, "bidnn_visual": 1, "concat": 1})])
def test_reranking_a_pool_gives_the_scores_of_ranking_the_collection(judged, recipe):
    anchor = judged.queries.anchors()[0]
    reranked = {hit.span: hit.score for hit in next(judged.study.reranked([anchor], recipe, 100)).hits}
    both = [hit for hit in judged.link(anchor, 300, recipe).hits if hit.span in reranked]
    assert reranked.keys() == {judgment.target for judgment in judged.judgments(anchor.id)} and len(both) > 10
    assert [reranked[hit.span] for hit in both] == pytest.approx([hit.score for hit in both], abs=1e-5)


def test_a_pool_may_hold_spans_that_are_not_segments_and_that_overlap(topics):
    anchor = topics.queries.anchor_at(Span("t0_00000", 0, 20))
    for target in (Span("t1_00001", 3, 33), Span("t0_00006", 5, 45), Span("t0_00006", 10, 50), Span("gone", 0, 9)):
        topics.assessor("first").judge(anchor, target, 0)
    ranking = next(topics.study.reranked([anchor], Recipe(), 10))
    assert [topic_of(hit.span) for hit in ranking.hits] == ["t0", "t0", "t1"] and "left out" in ranking.notes[0]


def test_a_recipes_own_targets_lead_the_pool_and_anothers_fall_lower(judged):
    def ranks(name):
        return {id: [one.rank for one in own] for id, own in judged.study.places_in_pool(name, Recipe(), 5).items()}

    own, other = (ranks(name) for name in ("default", "keywords"))
    assert all(len(ranks) == 5 and ranks[0] == 1 for ranks in own.values())
    assert np.mean(list(other.values())) > np.mean(list(own.values())) + 2


def test_fitting_finds_the_channel_that_the_grades_follow(judged):
    fitted = judged.study.fit(Recipe())
    assert max(fitted.recipe.weights, key=fitted.recipe.weights.get) == "keywords"
    assert fitted.anchors == 8 and fitted.after > fitted.before + 0.1


def test_the_reported_gain_is_not_that_of_fitting_noise():
    random, start, gains = np.random.default_rng(0), np.ones(12), []
    for _ in range(12):
        noise = [Example(3 * random.normal(size=(8, 12)), np.arange(8) % 2, np.ones((8, 12), bool)) for _ in range(4)]
        before = np.mean([one.ndcg(start) for one in noise])
        after = np.mean(
            [noise[fold].ndcg(weights) for fold, weights in held_out_weights(noise, range(4), start).items()]
        )
        gains.append((after - before, np.mean([one.ndcg(fit_weights(noise, start)) for one in noise]) - before))
    held_out, in_sample = np.mean(gains, axis=0)
    assert abs(held_out) < 0.05 < in_sample


def test_fitting_needs_judgments(topics):
    with pytest.raises(CrosscutError, match="fitting needs 3 anchors"):
        topics.study.fit(Recipe())


def test_a_source_that_ranked_nothing_is_refused_by_name(judged, tmp_path):
    judged.recipes.save(Recipe("narrow", videos="t0_00006.mp4"))
    (tmp_path / "other.run").write_text("elsewhere Q0 t0_00000 0.00 0.20 1 0.5 theirs\n")
    for name, cause in (("narrow", "the nearest is t0_00006"), (str(tmp_path / "other.run"), "lists for elsewhere")):
        with pytest.raises(CrosscutError, match=f"{name} ranked nothing for any anchor .*{cause}"):
            judged.study.compare(["default", name])
        with pytest.raises(CrosscutError, match=f"{name} ranked nothing"):
            judged.study.make_pool("second", ["default", name], 5)
    judged.assessor("first").judge(judged.queries.topic_for("glacier"), Span("t0_00000", 0, 20), 1)
    with pytest.raises(CrosscutError, match=r"bidnn ranked nothing for any topic \(no channel"):
        judged.study.compare(["default", "bidnn"], topics=True)
