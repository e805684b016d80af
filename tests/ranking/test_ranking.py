from dataclasses import replace
from itertools import combinations

import hnswlib
import numpy as np
import pytest

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.base import graph as graph_module
from crosscut.base.graph import Graph
from crosscut.domain.recipe import BUILT_IN
from crosscut.models.fusion import smoothing
from material import SMALL, Recorder, ranker_with, save_features, topic_of, topical

ANCHOR = Span("t0_00000", 0, 20)
SILENT = Span("t2_00002", 20, 50)


def spans(ranking):
    return [hit.span for hit in ranking.hits]


def imported(tmp_path, arrays, **settings):
    collection = Collection(tmp_path / "made")
    collection.import_features(save_features(tmp_path / "made.npz", arrays), **SMALL | settings)
    return collection


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    arrays = topical(videos=500, each=10, gaps=True)
    noise = np.random.default_rng(0).normal(size=(5000, 300))  # more columns than the index keeps
    arrays["visual"] = np.hstack([arrays["visual"], noise * arrays["visual"].any(axis=1)[:, None]])
    return imported(tmp_path_factory.mktemp("large"), arrays, epochs=3)


def test_the_index_finds_what_an_exact_scan_finds(large):
    ranker, found = large.models.ranker(), []
    for segment in list(large.segments())[::97]:
        quick, exact = (ranker.rank(segment.span, Recipe(), 100, exact=exact) for exact in (False, True))
        assert quick.indexed and not exact.indexed
        scores = {hit.span: hit.score for hit in exact.hits}
        assert all(hit.score == pytest.approx(scores.get(hit.span, hit.score), abs=2e-6) for hit in quick.hits)
        found.append(len(set(spans(quick)) & scores.keys()) / 100)
    assert np.mean(found) >= 0.99


def test_the_mapped_graph_is_searched_as_well_as_hnswlib_searches_it(tmp_path):
    vectors = unit(np.random.default_rng(0).normal(size=(20_000, 12))).astype(np.float32)
    index = hnswlib.Index("ip", 12)
    index.init_index(len(vectors), 8, 40)
    index.add_items(vectors, np.arange(len(vectors))[::-1])
    index.save_index(str(tmp_path / "graph"))
    graph, found = Graph(tmp_path / "graph", 12), []
    for vector in vectors[:50]:
        exact = set(np.argsort(-vectors[::-1] @ vector)[:50])
        found.append(
            [len(exact & set(labels)) for labels in (graph.nearest(vector, 50)[0], index.knn_query(vector, 50)[0][0])]
        )
    ours, theirs = np.mean(found, axis=0)
    assert ours >= theirs - 0.5 and ours > 48


def test_the_index_is_not_used_for_a_score_that_it_does_not_hold(large):
    for recipe in (BUILT_IN["speech"], Recipe(videos="t1_*"), Recipe(context=0.5), Recipe(missing="zero")):
        assert not large.link(ANCHOR, recipe=recipe).indexed


def test_a_scan_takes_over_when_the_candidates_run_out(topics):
    few = ranker_with(topics, 5).rank(ANCHOR, Recipe(per_video=1), 99)
    assert few.indexed and len({span.video for span in spans(few)}) == 99
    assert [hit.score for hit in few.hits] == sorted((hit.score for hit in few.hits), reverse=True)


def test_many_copies_of_one_segment_do_not_break_the_index(tmp_path):
    arrays = topical(videos=150, each=2)
    arrays["speech"][:280], arrays["visual"][:280] = arrays["speech"][0], arrays["visual"][0]
    arrays["text"][:280] = arrays["text"][0]
    ranking = ranker_with(imported(tmp_path, arrays), 20).rank(ANCHOR, Recipe(), 50)
    assert [hit.score for hit in ranking.hits] == pytest.approx([1] * 50, abs=1e-5)


def test_smoothing_by_graph_agrees_with_smoothing_by_scan(large, monkeypatch):
    model = large.models.get()
    rows = np.arange(0, len(model), 10)
    monkeypatch.setattr(smoothing, "_EXACT_UP_TO", 0)
    owners = smoothing.video_hashes(model.names[video] for video in model.videos[rows])
    approximate = model.space.smoother.smooth(model.take("fused", rows), owners)
    assert np.einsum("ij,ij->i", approximate, model.take("smoothed", rows)).mean() > 0.999


class CountedRows(np.ndarray):
    """A reference that can only be read a few rows at a time."""

    taken = 0

    def take(self, rows, axis):
        self.taken += rows.size
        return np.asarray(self).take(rows, axis)

    def __array_ufunc__(self, *arguments, **options):
        raise AssertionError("the whole reference was read")


def test_an_anchor_that_is_not_stored_is_smoothed_without_a_scan(tmp_path, monkeypatch):
    monkeypatch.setattr(smoothing, "_EXACT_UP_TO", 1000)
    monkeypatch.setattr(graph_module, "_ENTRIES", 50)
    folder = imported(tmp_path, topical(videos=500, each=10), epochs=1).folder.root
    walking, scanning = Collection(folder), Collection(folder)
    space, reference = walking.models.get().space, walking.models.get().space.smoother.reference.view(CountedRows)
    walking.models.get().space = replace(space, smoother=replace(space.smoother, reference=reference))
    scanning.models.get().space = replace(space, smoother=replace(space.smoother, links=None))
    asked = [(Span("t0_00000", 5, 45), Recipe()), (ANCHOR, Recipe(hide="speech")), (ANCHOR, Recipe(context=0.5))]
    for span, recipe in asked:
        ours, exact = (one.link(span, 20, recipe).hits for one in (walking, scanning))
        assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in exact], abs=1e-3)
    assert 0 < reference.taken < len(asked) * len(reference) / 3


NEEDING_MORE = ("paper", "w2vv", "joined", "boosted", "crossmodal", "screen")  # than the two vectors that `topics` has


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in NEEDING_MORE])
def test_every_built_in_recipe_finds_the_topic_with_targets_that_never_overlap(topics, name):
    ranking = topics.link(ANCHOR, 60, name)
    assert [topic_of(span) for span in spans(ranking)[:3]] == ["t0"] * 3
    assert all(span.video != ANCHOR.video for span in spans(ranking))
    assert not any(a.overlap(b) for a, b in combinations(spans(ranking), 2))
    assert all(hit.score == pytest.approx(sum(hit.shares.values()), abs=2e-6) for hit in ranking.hits)
    assert spans(topics.link(ANCHOR, 7, name)) == spans(ranking)[:7]


def test_scores_are_the_cosines_that_the_manual_defines(topics):
    arrays = topical(gaps=True)
    rows = {
        Span(*key): row for row, key in enumerate(zip(arrays["video"], arrays["start"], arrays["end"], strict=True))
    }
    sides = []
    for raw in (unit(arrays["speech"]), unit(arrays["visual"])):
        there = raw.any(axis=1)[:, None]
        sides.append(unit((raw - raw.sum(axis=0) / (there.sum() + 2)) * there))
    joined, spreads = unit(np.hstack(sides)), topics.models.get().learnt.spreads
    a, b = 3 / spreads["speech"], 1 / spreads["visual"]
    for recipe, expected in (
        ("speech", sides[0] @ sides[0][0]),
        ("concat", joined @ joined[0]),
        (
            Recipe(weights={"speech": 3, "visual": 1}),
            (a * sides[0] @ sides[0][0] + b * sides[1] @ sides[1][0]) / (a + b),
        ),
    ):
        for hit in topics.link(ANCHOR, 300, recipe).hits:
            assert hit.score == pytest.approx(expected[rows[hit.span]], abs=1e-5)


def test_an_anchor_without_speech_is_ranked_by_what_it_has(topics):
    assert topics.describe(SILENT).speech == "absent"
    ranking = topics.link(SILENT)
    assert list(ranking.weights) == ["visual", "bidnn"] and {topic_of(span) for span in spans(ranking)} == {"t2"}
    assert topics.link(SILENT, recipe="speech").notes == ("no channel with a weight applies to this anchor",)
    expanded = topics.link(SILENT, 5, Recipe(weights={"speech": 1}, missing="expand"))
    assert {topic_of(span) for span in spans(expanded)} == {"t2"}


def test_each_missing_rule_scores_only_incomplete_segments_differently(topics):
    rules = ("translate", "double", "zero")
    rankings = [topics.link(ANCHOR, 300, replace(BUILT_IN["bidnn"], missing=rule)) for rule in rules]
    scores = [{hit.segment: hit.score for hit in ranking.hits} for ranking in rankings]
    common = scores[0].keys() & scores[1].keys() & scores[2].keys()
    assert any(segment.speech == "absent" for segment in common)
    for segment in common:
        differ = [abs(a[segment] - b[segment]) > 2e-6 for a, b in combinations(scores, 2)]
        assert differ == [segment.speech != segment.visual] * 3


def test_any_span_can_be_an_anchor_and_targets_keep_clear_of_it(topics):
    anchor = Span("t0_00000", 15, 25.5)
    own = [span for span in spans(topics.link(anchor, 300, Recipe(same_video=True))) if span.video == anchor.video]
    assert own == [Span("t0_00000", 40, 60)]
    with pytest.raises(CrosscutError, match="after the video's end at 1:00"):
        topics.link(Span("t0_00000", 60, 70))
    with pytest.raises(CrosscutError, match="no video named other"):
        topics.link(Span("other", 0, 10))


@pytest.mark.parametrize(
    ("controls", "holds"),
    [
        ({"videos": "T1_* t2_* !t2_00002"}, lambda s: topic_of(s.span) in ("t1", "t2") and s.span.video != "t2_00002"),
        ({"shortest": 25}, lambda s: s.span.length == 30),
        ({"longest": 25}, lambda s: s.span.length == 20),
        ({"needs": "speech"}, lambda s: s.speech == "present"),
        ({"needs": "both"}, lambda s: s.speech == s.visual == "present"),
    ],
)
def test_filters(topics, controls, holds):
    assert not all(holds(hit.segment) for hit in topics.link(ANCHOR, 300).hits)
    hits = topics.link(ANCHOR, 300, Recipe(**controls)).hits
    assert len(hits) > 40 and all(holds(hit.segment) for hit in hits)


def test_the_folder_filter_goes_by_where_the_videos_lie(stored):
    anchor = next(stored.segments()).span
    counts = [len(stored.link(anchor, 3, Recipe(folder=f)).hits) for f in ("/unmounted", "videos/", "/videos", "vid")]
    assert counts == [3, 3, 0, 0]


def test_diversity_picks_targets_that_are_less_alike_and_scores_still_fall(topics):
    def explain(ranking):
        vectors = topics.models.get().take(
            "visual", np.array([topics.models.get().row_at(span) for span in spans(ranking)])
        )
        return (vectors @ vectors.T).mean()

    varied = topics.link(ANCHOR, 10, Recipe(diversity=1))
    assert explain(varied) < explain(topics.link(ANCHOR)) - 0.05
    assert [hit.score for hit in varied.hits] == sorted((hit.score for hit in varied.hits), reverse=True)
    assert varied.hits[-1].shares["diversity"] < 0


def test_collapsing_keeps_one_of_a_repeated_title_sequence(tmp_path):
    arrays = topical(videos=30)
    arrays["speech"][::3], arrays["visual"][::3] = arrays["speech"][0], arrays["visual"][0]
    arrays["text"][::3] = arrays["text"][0]
    collection = imported(tmp_path, arrays)
    titles = [sum(s.start == 0 for s in spans(collection.link(ANCHOR, 20, Recipe(collapse=c)))) for c in (False, True)]
    assert titles == [20, 1]


def test_full_context_gives_a_videos_segments_one_score(topics):
    by_video = {}
    for hit in topics.link(ANCHOR, 100, Recipe(weights={"bidnn": 1}, context=1)).hits:
        by_video.setdefault(hit.span.video, []).append(hit.score)
    assert max(map(len, by_video.values())) > 1 and all(len(set(scores)) == 1 for scores in by_video.values())


def test_feedback_steers_the_ranking_says_so_and_is_no_judgment(topics):
    topics.assessor("a").mark(ANCHOR, Span("t3_00003", 40, 70), True)
    topics.assessor("a").mark(ANCHOR, Span("t0_00006", 0, 20), False)
    steered = topics.link(ANCHOR, 5, Recipe(feedback=2), "a")
    assert {topic_of(span) for span in spans(steered)} == {"t3"} and steered.notes == ("uses 2 feedback marks",)
    assert spans(topics.link(ANCHOR, 5, assessor="a")) == spans(topics.link(ANCHOR, 5, Recipe(feedback=2), "b"))
    assert topics.judgments() == []


def test_hiding_a_modality_is_the_same_as_not_having_it(topics):
    hidden = topics.link(ANCHOR, 10, Recipe(weights={"speech": 1, "keywords": 1, "bidnn": 1}, hide="speech"))
    assert list(hidden.weights) == ["bidnn"]
    assert spans(hidden) != spans(topics.link(ANCHOR, 10, Recipe(weights={"bidnn": 1})))


def test_keywords_are_bm25_as_a_share_of_the_anchors_own(topics):
    texts = [text.split() for text in topical(gaps=True)["text"] if text]
    rarity = {w: np.log(1 + (len(texts) - (n := sum(w in t for t in texts)) + 0.5) / (n + 0.5)) for w in texts[0]}
    for hit in topics.link(ANCHOR, 300, "keywords").hits:  # every text has three words, so lengths cancel
        expected = sum(rarity.get(word, 0) for word in hit.segment.text.split()) / sum(rarity.values())
        assert hit.score == pytest.approx(expected, abs=1e-5) and expected > 0


def test_the_best_frame_is_the_closest_of_a_targets_keyframes(stored):
    model, anchor = stored.models.get(), next(stored.segments()).span
    query = model.take("visual", np.array([model.row_at(anchor)]))[0]
    for hit in stored.link(anchor, 10, Recipe(weights={"visual": 1}, frames="best")).hits:
        video = model.video(hit.span.video)
        frames = model.space.centre_visual(video.keyframe_vectors(model.keys))[list(video.keyframes_in(hit.span))]
        assert hit.score == pytest.approx((frames @ query).max(), abs=1e-5)


def test_one_video_links_within_itself_and_says_so(tmp_path):
    ranking = imported(tmp_path, topical(videos=1, each=9)).link(ANCHOR)
    assert len(ranking.hits) >= 4 and not any(ANCHOR.overlap(span) for span in spans(ranking))
    assert ranking.basis == "speech 1 + visual 1 + keywords 1"
    assert "only one video" in ranking.notes[0] and "the anchor's own" in ranking.notes[1]


def test_with_no_paired_segment_each_modality_links_to_its_own_kind(tmp_path):
    arrays = topical(videos=24, each=2)
    arrays["visual"][::2], arrays["speech"][1::2] = 0, 0
    collection = imported(tmp_path, arrays)
    ranking = collection.link(ANCHOR, 3)
    assert ranking.basis == "speech 1 + keywords 1"
    assert ranking.notes == ("no BiDNN: no segment has both speech and pictures",)
    assert {(topic_of(hit.span), hit.segment.speech) for hit in ranking.hits} == {("t0", "present")}
    assert collection.expand(ANCHOR).unavailable == "no segment has both speech and pictures"


def test_expansion_predicts_the_topics_words_from_other_videos(topics):
    expansion = topics.expand(SILENT)
    assert set(expansion.words[:2]) == {"orchard", "apples"} and not expansion.frames
    assert all(one.segment.span.video != SILENT.video and one.segment.text for one in expansion.transcripts)
    assert {topic_of(one.segment.span) for one in topics.expand(ANCHOR).frames} == {"t0"}


def test_adding_videos_keeps_the_model_and_every_score_until_it_is_outgrown(topics, tmp_path):
    learnt = Recipe(weights=topics.models.get().learnt.weights)  # not keywords, whose idf follows the collection
    before, recorder = topics.link(ANCHOR, 50, learnt), Recorder()
    writer = Collection(topics.folder.root, progress=recorder)
    writer.import_features(save_features(tmp_path / "few.npz", topical(videos=6, first=100, seed=1)))
    assert not any("training" in stage for stage in recorder.stages) and len(topics.models.get().record.shards) == 2
    after = ranker_with(topics, 28).rank(ANCHOR, Recipe(), 60)
    assert after.indexed and "t0_00102" in {span.video for span in spans(after)}
    scores = {hit.span: hit.score for hit in topics.link(ANCHOR, 60, learnt).hits}
    assert [scores[hit.span] for hit in before.hits[:20]] == pytest.approx(
        [h.score for h in before.hits[:20]], abs=2e-6
    )

    writer.import_features(save_features(tmp_path / "many.npz", topical(videos=60, first=106, seed=2)))
    assert "outgrown its model (498 segments" in recorder.notes[-1] and topics.models.get().learnt.segments == 498


@pytest.mark.parametrize(
    ("controls", "note"),
    [
        ({"videos": "fruit_citrus.mp4"}, "no video with fruit_citrus.mp4: the nearest is fruit_citrus"),
        ({"videos": "fruit_* !Musik_radio"}, "no video with Musik_radio: the nearest is music_radio"),
        ({"folder": "video"}, "no video's folder with video: the nearest is videos"),
    ],
)
def test_a_filter_that_names_no_video_says_so_and_offers_the_nearest(stored, controls, note):
    for question in (Span("fruit_orchard", 0, 20), stored.queries.topic_for("lemon")):
        assert f"the filter names {note}" in stored.link(question, 5, Recipe(weights={"keywords": 1}, **controls)).notes
        sound = Recipe(weights={"keywords": 1}, videos="FRUIT_*", folder="videos")
        assert not any("filter" in said for said in stored.link(question, 5, sound).notes)


def test_a_span_of_imported_rows_says_why_it_has_no_keywords(topics):
    whole, part = topics.link(ANCHOR), topics.link(Span(ANCHOR.video, 5, 15))
    assert "keywords" in whole.weights and not whole.notes
    assert "keywords" not in part.weights and part.anchor.without_words == "(no words)"
    assert part.notes == ("keywords is left out: no text was imported for exactly this span",)
