"""Changing one video costs one video, and gives what writing every row anew would give."""

import numpy as np
import pytest

from crosscut import Collection, Recipe, Span
from crosscut.pipeline import building
from material import Recorder, ranker_with, save_features, stored_files, topical

ANCHOR = Span("t0_00048", 0, 20)


def change(collection, path, number, seed):
    """Gives one video other vectors and other words, as if it were the video `seed`."""
    arrays = topical(videos=1, first=seed * 6, seed=seed)
    arrays["video"] = np.array([f"t{number % 6}_{number:05}"] * 3)
    arrays["text"] = np.array([f"glacier ice number{row + 3} corrected{seed}" for row in range(3)])
    collection.import_features(save_features(path / "one.npz", arrays))


def seen(collection):
    recipes = (Recipe(), Recipe(weights={"keywords": 1, "concat": 1}, context=0.3))
    scores = [{hit.span: hit.score for hit in collection.link(ANCHOR, 300, recipe).hits} for recipe in recipes]
    return list(collection.segments()), [pytest.approx(one, abs=1e-5) for one in scores]


def test_no_old_file_is_written_again_and_the_old_words_are_gone(topics, tmp_path):
    before, recorder = stored_files(topics, "models/*/**/*.*"), Recorder()
    change(Collection(topics.folder.root, progress=recorder), tmp_path, 1, 7)
    after = stored_files(topics, "models/*/**/*.*")
    assert [path.name for path in before if after.get(path) != before[path]] == ["manifest.json"]
    assert "indexing" not in recorder.stages and len(topics.models.get().shards[-1].table) == 3
    assert {hit.span.video for hit in topics.search("corrected7").hits} == {"t1_00001"}
    assert "t1_00001" not in {hit.span.video for hit in topics.search("harbour", 300).hits}
    assert len(list(topics.segments())) == 300


@pytest.mark.parametrize(("most_recent", "most_shards"), [(4096, 32), (7, 32), (4096, 3), (7, 3)])
def test_after_many_changes_the_index_and_the_scores_are_those_of_a_fresh_copy(
    topics, tmp_path, monkeypatch, most_recent, most_shards
):
    monkeypatch.setattr(building, "_MOST_RECENT", most_recent)
    monkeypatch.setattr(building, "_MOST_SHARDS", most_shards)
    for seed, number in enumerate([1, 6, 1, 100, 2, 100, 12], 1):
        change(topics, tmp_path, number, seed)
        assert len(topics.models.get().shards) <= most_shards
        ranker = ranker_with(topics, 26)
        quick, exact = (ranker.rank(ANCHOR, Recipe(), 12, exact=exact) for exact in (False, True))
        assert quick.indexed and [hit.span for hit in quick.hits] == [hit.span for hit in exact.hits]
    assert {"t1_00001", "t4_00100", "t2_00002"} & {hit.span.video for hit in quick.hits}  # they are now on its topic
    appended = seen(topics)
    monkeypatch.setattr(building, "_MOST_REPLACED", 0)
    change(topics, tmp_path, 12, 99)
    change(topics, tmp_path, 12, 7)
    assert len(topics.models.get().shards) == 1
    segments, scores = seen(topics)
    assert (segments, [one.expected for one in scores]) == appended


def test_a_lost_index_and_a_lost_catalog_come_back_with_the_later_rows(topics, tmp_path):
    change(topics, tmp_path, 1, 7)
    before = seen(topics)
    topics.close()
    for path in (topics.folder.catalog, topics.folder.catalog_copy, *topics.folder.models.glob("*/*.recent")):
        path.unlink()
    topics.repair()
    segments, scores = seen(topics)
    assert (segments, [one.expected for one in scores]) == before and ranker_with(topics, 26).rank(
        ANCHOR, Recipe(), 5
    ).indexed
