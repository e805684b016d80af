"""Searches of a collection that is large enough for the index, held to an exact scan of the same collection."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from crosscut import Collection, Recipe
from crosscut.base.packed import PackedMatrix
from crosscut.index import frame_graph
from crosscut.index.frame_graph import rows_showing
from crosscut.index.model import IndexedModel
from crosscut.ranking.candidates import Candidates, Proposal
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.ranker import Ranker
from crosscut.store import shard
from material import ROOT, ranker_with, save_features

CANDIDATES = 60
PLAIN = Recipe(cross_encoder="off")
TEXTS = ("fry the onions in a pan", "pour the sauce over the noodles", "slice a tomato", "whisk the eggs")


@pytest.fixture(scope="module")
def built(shared, tmp_path_factory):
    """2,000 segments with 20,000 frames, whose graph is built in two blocks. Its encoders stay loaded."""
    folder = tmp_path_factory.mktemp("archive") / "collection"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        patch.setattr(shard, "MANY_FRAMES", 10_000)
        patch.setattr(frame_graph, "_BLOCK", 12_000)
        import archive

        archive.build(shared / "paired" / "youcook2.npz", 2000, folder)
    with Collection(folder) as collection:
        yield collection


@pytest.fixture
def ranker(built):
    return ranker_with(built, CANDIDATES)


@pytest.fixture
def changeable(built, tmp_path):
    collection = Collection(shutil.copytree(built.folder.root, tmp_path / "copy"))
    collection.models.encoders = built.models.encoders
    return collection


def recall(ranker, text, recipe, k=20):
    """It also checks that the index was used, and that each hit is scored and judged as a scan does it."""
    quick, exact = (ranker.rank(text, recipe, k, exact=exact) for exact in (False, True))
    assert quick.indexed and not exact.indexed
    wanted = {hit.span: hit for hit in exact.hits}
    found = [hit for hit in quick.hits if hit.span in wanted]
    for hit in found:
        assert hit.shares == pytest.approx(wanted[hit.span].shares, abs=2e-6)
        assert hit.strength == wanted[hit.span].strength
    return len(found) / len(wanted)


@pytest.mark.parametrize(
    "recipe",
    [
        PLAIN,
        Recipe(weights={"speech": 2, "visual": 1}),
        Recipe(weights={"visual": 1}),
        Recipe(weights={"visual": 1}, frames="mean"),
        Recipe(weights={"visual": 3, "keywords": 0.5}),
        replace(PLAIN, videos="!v0000*"),
    ],
)
def test_the_index_finds_what_a_scan_finds(ranker, recipe):
    assert np.mean([recall(ranker, text, recipe) for text in TEXTS]) >= 0.9


def test_the_cross_encoder_reads_the_same_hits(ranker):
    quick, exact = (ranker.rank(TEXTS[0], Recipe(), 5, exact=exact) for exact in (False, True))
    assert quick.indexed and any(hit.shares["cross_encoder"] for hit in quick.hits)
    assert [hit.span for hit in quick.hits] == [hit.span for hit in exact.hits]


def test_a_search_through_the_index_scans_no_vectors(ranker, monkeypatch):
    monkeypatch.setattr(ranker.model, "scan", None)
    assert len(ranker.rank(TEXTS[1], PLAIN, 20).hits) == 20


@pytest.mark.parametrize(("text", "recipe"), [('"olive oil" pan', PLAIN), (TEXTS[0], replace(PLAIN, videos="v0001*"))])
def test_where_few_rows_are_allowed_only_those_are_scored(built, ranker, monkeypatch, text, recipe):
    exact = ranker_with(built, CANDIDATES).rank(text, recipe, 1000, exact=True)
    monkeypatch.setattr(ranker.model, "scan", None)
    quick = ranker.rank(text, recipe, 1000)
    assert not quick.indexed and 0 < len(quick.hits) < 1000
    assert [hit.span for hit in quick.hits] == [hit.span for hit in exact.hits]


@pytest.mark.parametrize("kind", ["search", "anchor"])
def test_a_long_list_is_finished_by_a_scan_with_true_scores(ranker, kind):
    asked = TEXTS[2] if kind == "search" else ranker.model.span(5)
    quick, exact = (ranker.rank(asked, PLAIN, 500, exact=exact).hits for exact in (False, True))
    assert [(hit.span, hit.score) for hit in quick[150:]] == [(hit.span, hit.score) for hit in exact[150:]]
    assert all(sum(hit.shares.values()) == pytest.approx(hit.score, abs=2e-5) for hit in quick)
    assert quick[:10] == ranker.rank(asked, PLAIN, 10).hits


def test_a_frame_that_is_shown_once_is_found(built):
    model = built.models.get()
    assert model.shards[0].frame_links is not None
    for frame in range(7, 20_000, 1999):
        assert frame // 10 in rows_showing(model, model.take("frames", np.array([frame]))[0], CANDIDATES)


def test_many_frames_take_a_quarter_of_the_room_and_other_vectors_half(built):
    model = built.models.get()
    for name, share in (("frames", 0.26), ("speech", 0.51), ("visual", 0.51), ("said", 0.51)):
        path = model.path / model.record.shards[0] / f"{name}.npy"
        assert path.stat().st_size < share * 4 * np.prod(PackedMatrix(shard.mapped(path)).shape)


def test_removed_videos_are_not_found_and_added_ones_are(changeable, shared, tmp_path):
    gone = {hit.span.video for hit in changeable.search(TEXTS[0], 10, PLAIN).hits}
    real = np.load(shared / "paired" / "youcook2.npz")
    added = {name: real[name][:30] for name in ("video", "start", "end", "speech", "visual", "text")}
    added["speech_shared"] = np.load(shared / "paired" / "speech_shared.npz")["youcook2"][:30]
    changeable.import_features(save_features(tmp_path / "more.npz", added))
    model = changeable.models.get()
    hiding = IndexedModel(changeable.folder, model.record, gone)
    ranker = Ranker(hiding, changeable.models.sources, changeable.registry, CANDIDATES)
    assert len(hiding.shards) == 2
    for recipe in (PLAIN, Recipe(weights={"visual": 1})):
        assert recall(ranker, TEXTS[0], recipe) >= 0.85
        assert not gone & {hit.span.video for hit in ranker.rank(TEXTS[0], recipe, 20).hits}
    best = ranker.rank(str(added["text"][0]), Recipe(weights={"speech": 10, "visual": 1}), 1)
    assert best.indexed and best.hits[0].span.video == added["video"][0]


def test_without_waiting_a_search_uses_the_index_once_it_is_encoded(ranker):
    assert ranker.rank(TEXTS[3], PLAIN, 10, wait=False).provisional
    full = ranker.rank(TEXTS[3], PLAIN, 10)
    assert ranker.rank(TEXTS[3], PLAIN, 10, wait=False) == full
    other = ranker.rank(TEXTS[3], Recipe(weights={"visual": 2, "speech": 1}), 10, wait=False)
    assert other.indexed and not other.provisional
    assert ranker.rank(TEXTS[3], PLAIN, 500, wait=False).provisional  # the rest would take a scan


def test_without_waiting_segments_stand_in_for_the_shots_of_a_large_collection(changeable, monkeypatch):
    monkeypatch.setattr("crosscut.ranking.scope._QUICK_ROWS", 1000)
    ranker, shots = changeable.models.ranker(), Recipe(weights={"keywords": 1}, unit="shots")
    for text in TEXTS[:2]:  # before the shots are listed, and after
        preview = ranker.rank(text, shots, 5, wait=False)
        assert preview.provisional and preview.recipe == shots and [hit.id for hit in preview.hits] == [None] * 5
        full = ranker.rank(text, shots, 5)
        assert full.hits[0].id and ranker.rank(text, shots, 5, wait=False) == full


def test_a_row_that_the_index_missed_comes_late_with_a_share_that_says_so(ranker, monkeypatch):
    best = ranker.rank(TEXTS[1], PLAIN, 1, exact=True).hits[0]
    others = np.delete(np.arange(2000), ranker.model.row_at(best.span))
    monkeypatch.setattr(Candidates, "propose", lambda *_: Proposal(others, 5))
    *first, late = ranker.rank(TEXTS[1], PLAIN, 6).hits
    assert (late.span, late.score) == (best.span, first[-1].score)
    assert late.shares == pytest.approx(best.shares | {"found_late": late.score - best.score}, abs=2e-6)


def test_a_phrase_that_is_never_said_has_no_hits(ranker):
    assert not ranker.rank('"pan the onions sideways" fry', Recipe(), 10).hits


@pytest.mark.parametrize("recipe", [PLAIN, replace(PLAIN, collapse=True)])
def test_the_scan_takes_over_after_the_first_hits(ranker, monkeypatch, recipe):
    monkeypatch.setattr(SearchQuery, "most_from_index", 7)
    exact = ranker.rank(TEXTS[1], recipe, 30, exact=True).hits
    others = np.delete(np.arange(2000), ranker.model.row_at(exact[0].span))
    monkeypatch.setattr(Candidates, "propose", lambda *_: Proposal(others, 400))
    found = [hit.span for hit in ranker.rank(TEXTS[1], recipe, 30).hits]
    assert found == [hit.span for hit in (*exact[1:8], exact[0], *exact[8:])]


@pytest.mark.parametrize("unit", ["segments", "shots"])
def test_a_ranking_of_spans_only_differs_in_nothing_but_the_words(built, unit):
    asked = [built.queries.topic_for(TEXTS[0])], 50, Recipe(weights={"keywords": 1}, unit=unit)
    full, bare = next(built.links(*asked)), next(built.links(*asked, spans_only=True))
    assert len(full.hits) == 50 and any(hit.segment.text for hit in full.hits)
    assert [(hit.span, hit.segment.text) for hit in bare.hits] == [(hit.span, "") for hit in full.hits]
    hits = [replace(hit, segment=other.segment) for hit, other in zip(bare.hits, full.hits, strict=True)]
    assert replace(bare, hits=hits) == full
