"""`import vectors` makes a channel that ranks as the file says, and lasts as long as the user wants it."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.base.vectors import unit
from crosscut.index.pooled_vectors import SpanVectors
from crosscut.pipeline import vector_upkeep
from crosscut.store.vector_store import StoredVectors, vector_files
from material import SMALL, save_features, topic_of, topical

ANCHOR = Span("t0_00000", 0, 20)
MINE = Recipe("mine", weights={"mine": 1})


def vectors_for(spans, seed=0):
    """Arrays for `import vectors`, in which each vector lies near the direction of its video's topic."""
    noise = np.random.default_rng(seed).normal(size=(len(spans), 8))
    return {
        "video": np.array([span.video for span in spans]),
        "start": np.array([span.start for span in spans]),
        "end": np.array([span.end for span in spans]),
        "vectors": 3 * np.eye(8)[[int(span.video[1]) for span in spans]] + 0.3 * noise,
    }


@pytest.fixture
def arrays(topics):
    return vectors_for([segment.span for segment in topics.segments()])


@pytest.fixture
def bring(topics, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))

    def call(arrays, *options, name="mine", status=0):
        file = save_features(tmp_path / "mine.npz", arrays)
        return cli("import", "vectors", file, "--name", name, *options, status=status).err

    return call


def ranked(collection, asked=ANCHOR, recipe=MINE, k=10):
    ranking = collection.search(asked, k, recipe) if isinstance(asked, str) else collection.link(asked, k, recipe)
    return [(hit.span, hit.score) for hit in ranking.hits]


def test_links_are_ranked_by_the_cosine_of_the_files_vectors(topics, arrays, bring, cli):
    assert "covers 300 of 300 segments" in bring(arrays)
    spans = list(map(Span, arrays["video"].tolist(), arrays["start"], arrays["end"]))
    cosines = dict(zip(spans, unit(arrays["vectors"]) @ unit(arrays["vectors"][spans.index(ANCHOR)]), strict=True))
    hits = ranked(topics)
    assert [score for _, score in hits] == pytest.approx([cosines[span] for span, _ in hits], abs=1e-5)
    assert hits[0][0] == max((span for span in spans if span.video != ANCHOR.video), key=cosines.get)
    (record,) = cli("link", "t0_00000", 0, 20, "--set", "mine=1", "--json")
    assert record["targets"][0]["shares"]["mine"] > 0
    assert "imported from mine.npz" in cli("link", "--help").out
    assert "mine" not in topics.link(ANCHOR).weights


_SPANS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12), st.integers(1, 8)), min_size=1, unique=True)


@given(_SPANS, _SPANS)
def test_a_span_takes_its_own_vector_or_else_the_mean_of_those_that_overlap_it(given, asked):
    theirs, ours = (
        [Span("abc"[v], start, start + length) for v, start, length in one] for one in (sorted(given), asked)
    )
    vectors = unit(np.random.default_rng(0).normal(size=(len(theirs), 5)))
    rows = np.array([[v, 1000 * start, 1000 * (start + length)] for v, start, length in sorted(given)])
    pooled = SpanVectors(StoredVectors(list("abc"), rows, vectors, [], vectors[:0])).for_spans(ours)
    weights = [[float(one == span) if span in theirs else span.overlap(one) for one in theirs] for span in ours]
    expected = unit(np.array(weights) @ vectors)
    assert pooled.vectors() == pytest.approx(expected, abs=1e-5)
    assert pooled.cosines(vectors[0]) == pytest.approx(expected @ vectors[0], abs=1e-5)
    assert pooled.covered.tolist() == [any(row) for row in weights]


def test_frames_serve_segments_shots_pools_and_any_anchor_of_ingested_videos(stored, tmp_path):
    videos = stored.models.get().names
    frames = [
        (n, t) for n, name in enumerate(videos) for t in np.arange(0, stored.models.get().entry(name).duration, 2)
    ]
    number, time = map(np.array, zip(*frames, strict=True))
    arrays = {"video": np.array(videos)[number], "start": time, "end": time, "vectors": np.eye(2)[number % 2]}
    arrays |= {"query": np.array(["the odd ones"]), "query_vectors": np.array([[0, 1]])}
    stored.vectors.import_file(save_features(tmp_path / "frames.npz", arrays), "mine")
    anchor, odd = Span(videos[1], 3.5, 9), {videos[1], videos[3]}
    assert ranked(stored, anchor, k=1)[0][0].video == videos[3]
    shots = stored.search("the  odd ones", 2, replace(MINE, unit="shots")).hits
    assert [hit.score for hit in shots] == [1, 1] and {hit.span.video for hit in shots} <= odd
    pool = [Span(videos[0], 1, 5), Span(videos[3], 2.5, 7)]
    hits = stored.models.ranker().rank(anchor, MINE, 5, pool=pool).hits
    assert [(hit.span, hit.score) for hit in hits] == [(pool[1], 1), (pool[0], 0)]


def test_a_topic_is_served_by_its_id_or_text_and_any_other_search_is_told_why_not(topics, arrays, bring):
    bring(arrays, name="plain")
    note = topics.search("ice", 5, Recipe(weights={"plain": 1, "keywords": 1})).notes[0]
    assert note.startswith("plain is left out: it has no vectors for searches")
    topics.save_topic("never given", "663")
    said = bring(arrays | {"query": np.array(["661", "the third"]), "query_vectors": np.eye(8)[[2, 3]]})
    assert "has no vector for 1 topic: 663" in said
    assert "mine is left out: its file has no vector for this search" in topics.search("the second", 5, MINE).notes[1]
    topics.save_topic("the second", "661")
    topics.history.apply(topics.history.plan_rename("topic", "661", "662"))
    for text, topic in (("the second", "t2"), ("the third", "t3")):
        assert {topic_of(span) for span, _ in ranked(topics, text)} == {topic}


def test_vectors_in_the_space_of_the_collections_encoder_serve_any_search(stored, tmp_path):
    with (tmp_path / "own.npz").open("wb") as file:
        stored.exchange.export_features(file)
    own = dict(np.load(tmp_path / "own.npz"))
    file = save_features(tmp_path / "mine.npz", own | {"vectors": own["speech"]})
    stored.vectors.import_file(file, "mine", space="speech")
    row = int(np.flatnonzero(own["text"] != "")[-1])
    assert ranked(stored, str(own["text"][row]))[0][0].video == own["video"][row]
    narrow = save_features(tmp_path / "narrow.npz", own | {"vectors": own["speech"][:, :3]})
    with pytest.raises(CrosscutError, match="vectors has 3 columns, but"):
        stored.vectors.import_file(narrow, "narrow", space="speech")


def test_what_is_not_covered_is_named_and_is_neither_lifted_nor_sunk(topics, arrays, bring):
    kept = ~np.isin(arrays["video"], ["t0_00006", "t1_00001"])
    arrays = {name: values[kept] for name, values in arrays.items()}
    arrays["video"][-1], arrays["vectors"] = "t3_0999", arrays["vectors"] + 5  # so all cosines are near 1
    said = bring(arrays)
    assert "kept for later 1 row of 1 video not in the collection: t3_0999" in said
    assert "nothing of 2 videos: t0_00006, t1_00001" in said
    assert "t0_00006" not in {span.video for span, _ in ranked(topics, k=300)}
    mixed = ranked(topics, recipe=Recipe(weights={"mine": 1, "visual": 1}), k=100)
    assert "t0_00006" in {span.video for span, _ in mixed}
    assert topics.link(Span("t0_00006", 0, 20), 5, MINE).notes[1].endswith("its vectors do not cover this anchor")


def test_feedback_moves_the_query(topics, arrays, bring):
    bring(arrays)
    topics.assessor().mark(ANCHOR, Span("t1_00001", 0, 20), True)
    assert {topic_of(span) for span, _ in ranked(topics, recipe=replace(MINE, feedback=2))} == {"t1"}


def test_bad_input_is_refused_and_loses_nothing(topics, arrays, bring):
    bring(arrays)
    before, nan = ranked(topics), arrays["vectors"].copy()
    nan[7, 2] = np.nan
    for changed, cause in (
        ({"vectors": nan}, "vectors[7] holds NaN"),
        ({"vectors": arrays["vectors"][:, 0]}, "must be numbers in rows and columns"),
        ({"vectors": arrays["vectors"][:9]}, "differ in length"),
        ({"vectors": arrays["vectors"][:, :0]}, "nothing but zeros"),
        ({"video": arrays["video"].astype(object)}, "holds Python objects"),
        ({"video": np.char.add("x", arrays["video"])}, "no row is of a video in this collection"),
        ({"start": arrays["start"] * 25, "end": arrays["end"] * 25}, "the times may be frames"),
        ({"start": arrays["end"], "end": arrays["start"]}, "row 0: a span must"),
        ({"start": np.full(300, np.nan)}, "row 0: a span must"),
        ({"start": np.zeros(300), "end": np.ones(300)}, "is also row 0"),
        ({"query": np.array(["a"])}, "no array named query_vectors"),
        ({"query": np.array(["a"]), "query_vectors": np.ones((1, 3))}, "query_vectors has 3 columns"),
        ({"query": np.array(["a", "a"]), "query_vectors": np.ones((2, 8))}, "is both row 0 and row 1"),
    ):
        assert cause in bring(arrays | changed, "--replace", status=2)
    for name in ("speech", "per_video", "weights", "diversity", "default", "cross_encoder"):
        assert "choose another name" in bring(arrays, name=name, status=2)
    assert "cannot name a channel" in bring(arrays, name="../My-Own", status=2)
    assert "no speech encoder that reads text" in bring(arrays, "--space", "speech", name="other", status=2)
    assert "give --replace" in bring(arrays | {"vectors": -arrays["vectors"]}, status=2)
    assert ranked(topics) == before and len(vector_files(topics.folder)) == 1


def test_the_hash_is_of_the_content_in_any_order(topics, arrays, bring):
    bring(arrays)
    bring({name: values[::-1] for name, values in arrays.items()}, name="reversed")
    arrays["vectors"][5, 5] += 0.001
    bring(arrays, name="touched")
    hashes = {name: record.hash for name, record in topics.vectors.all().items()}
    assert hashes["mine"] == hashes["reversed"] != hashes["touched"]
    assert [(one.kind, one.version) for one in topics.registry.additions(MINE)] == [("vectors", hashes["mine"])]


def test_it_is_replaced_renamed_deleted_and_brought_back(topics, arrays, bring, cli):
    bring(arrays)
    first = ranked(topics)
    assert "replaced" in bring(arrays | {"vectors": arrays["vectors"][::-1]}, "--replace")
    assert ranked(topics) != first
    cli("undo")
    topics.recipes.save(MINE)
    assert "choose another name" in cli("rename", "channel", "mine", "visual", status=2).err
    cli("rename", "channel", "mine", "ours")
    assert ranked(topics, recipe=topics.recipes.get("mine")) == first
    assert [item["name"] for item in cli("list", "channels", "--json")] == ["ours"]
    assert cli("status", "--json")["channels"][0]["covered"] == 300
    cli("delete", "channel", "ours")
    assert "import vectors FILE --name ours" in cli("link", "t0_00000", 0, 20, "--recipe", "mine", status=2).err
    cli("undo")
    assert ranked(topics, recipe=topics.recipes.get("mine")) == first


def test_it_outlasts_new_videos_removals_and_training(topics, tmp_path, bring):
    later = topical(videos=1, first=102)
    spans = [segment.span for segment in topics.segments()]
    arrays = vectors_for([*spans, *map(Span, later["video"].tolist(), later["start"], later["end"])])
    arrays["vectors"][-1] = arrays["vectors"][spans.index(ANCHOR)]
    bring(arrays)
    first = ranked(topics)
    topics.import_features(save_features(tmp_path / "later.npz", later))
    assert ranked(topics)[0] == (Span("t0_00102", 40, 60), 1)
    topics.remove(["t0_00102"])
    topics.train("second", **SMALL)
    assert ranked(topics) == ranked(topics, recipe=replace(MINE, model="second")) == first
    assert b"t0_00102" not in vector_files(topics.folder)[0].read_bytes()
    assert "left out 3 rows of 1 removed video" in bring(arrays)


def test_clean_up_deletes_only_what_the_history_shows_to_be_long_unused(topics, arrays, bring, monkeypatch):
    bring(arrays)
    (first,) = vector_files(topics.folder)
    stray = shutil.copy(first, first.with_stem("0" * 64))
    bring(arrays | {"vectors": -arrays["vectors"]}, "--replace")
    topics.train(**SMALL)
    assert len(vector_files(topics.folder)) == 3
    assert any(str(stray) in finding.message and finding.fix for finding in topics.doctor())
    monkeypatch.setattr(vector_upkeep, "KEPT_DAYS", -1)
    topics.train(**SMALL)
    assert not first.exists() and stray.exists() and ranked(topics)


def test_damage_is_found_and_importing_again_mends_it(topics, arrays, bring, cli):
    bring(arrays)
    (file,), first = vector_files(topics.folder), ranked(topics)
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    assert any("--name mine" in (finding.fix or "") for finding in topics.doctor())
    for content in (file.read_bytes()[:-40], b""):
        file.write_bytes(content)
        assert "is damaged" in cli("link", "t0_00000", 0, 20, "--set", "mine=1", status=2).err
    assert "is damaged" in cli("status").err and cli("link", "t0_00000", 0, 20).out
    bring(arrays)
    assert ranked(topics) == first


def test_a_backup_names_the_vectors_and_keeps_two_channels_apart(topics, imported_topics, tmp_path, arrays, bring):
    bring(arrays)
    topics.recipes.save(MINE)
    (tmp_path / "backup.json").write_text(topics.exchange.export_judgments())
    with Collection(shutil.copytree(imported_topics, tmp_path / "other")) as other:
        other.vectors.import_file(
            save_features(tmp_path / "b.npz", arrays | {"vectors": arrays["vectors"][::-1]}), "mine"
        )
        other.exchange.import_judgments(tmp_path / "backup.json")
        with pytest.raises(CrosscutError, match=r"crosscut import vectors \S+mine.npz --name mine_2"):
            ranked(other, recipe=other.recipes.get("mine"))
        other.vectors.import_file(tmp_path / "mine.npz", "mine_2")
        assert ranked(other, recipe=other.recipes.get("mine")) == ranked(topics)
