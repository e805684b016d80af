"""A video is hidden from the moment that it is marked as removed, before any model is rebuilt."""

import io

import numpy as np
import pytest

from crosscut import CrosscutError, Recipe, Span
from material import ranker_with, save_features, topical

RECIPES = [
    # The default also has keywords, whose statistics rightly leave out a hidden video.
    Recipe(weights={"speech": 1, "visual": 1, "bidnn": 1}),
    Recipe(weights={"visual": 1}, frames="best"),
    Recipe(weights={"bidnn_speech": 1, "concat": 1}, context=0.5),
]


@pytest.mark.parametrize("gone", ["fruit_citrus", "fruit_slideshow", "music_strings"])
def test_the_other_videos_keep_their_words_frames_and_scores(stored, gone):
    anchor = Span("fruit_orchard", 0, 20)

    def seen():
        model, shots = stored.models.get(), stored.models.ranker().shots()
        ranges = zip(*shots.frame_ranges, strict=True)
        links = [hit for recipe in RECIPES for hit in stored.link(anchor, 50, recipe).hits]
        frames = [model.keyframes[first:last][["start", "end"]].tolist() for first, last in ranges]
        return [
            *((segment.span.video, segment) for segment in stored.segments()),
            *((hit.span.video, hit.segment, pytest.approx(hit.score, abs=1e-5)) for hit in links),
            *((shots.span(row).video, shots.id(row), frames[row]) for row in range(len(shots))),
            *(
                (model.span(row).video, model.span(row))
                for row in model.text.postings(model.text.keywords("the")[0]).rows
            ),
            *((name, model.entry(name)) for name in model.names),
        ]

    expected = [item for item in seen() if item[0] != gone]
    stored.storage.user_data.identities.set_removed(gone, True)
    assert seen() == expected
    with pytest.raises(CrosscutError, match="no video named"):
        stored.describe(Span(gone, 0, 10))
    stored.exchange.export_features(features := io.BytesIO())
    assert gone not in np.load(io.BytesIO(features.getvalue()))["video"]


def test_the_index_proposes_no_hidden_row_in_any_shard(topics, tmp_path):
    topics.import_features(save_features(tmp_path / "more.npz", topical(videos=6, first=100, seed=1)))
    anchor, gone = Span("t0_00048", 0, 20), {"t0_00006", "t0_00102"}
    before = [hit.span for hit in topics.link(anchor, 40).hits]
    assert gone <= {span.video for span in before}
    for video in gone:
        topics.storage.user_data.identities.set_removed(video, True)
    ranking = ranker_with(topics, 27).rank(anchor, Recipe(), 10)
    assert ranking.indexed and [hit.span for hit in ranking.hits] == [s for s in before if s.video not in gone][:10]


def test_with_every_video_hidden_nothing_is_found(stored):
    for video in stored.models.get().names:
        stored.storage.user_data.identities.set_removed(video, True)
    assert list(stored.segments()) == [] and stored.captions() == []
    for unit in ("segments", "shots"):
        assert stored.search("lemon", 5, Recipe(weights={"keywords": 1}, unit=unit)).hits == []
