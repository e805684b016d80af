"""Plug-ins and imported vectors in the explorer."""

import numpy as np

from crosscut import Channel, Collection, Reranker
from crosscut.ranking.additions import Additions
from material import save_features


class Latest(Reranker):
    name, version = "latest", "1"

    def rerank(self, query, targets, scores):
        return targets.starts


class Failing(Channel):
    name, version = "failing", "1"

    def score(self, query, targets):
        raise ValueError("no luck")


async def test_what_if_offers_them_and_outlasts_their_failures(topics, explore, tmp_path, monkeypatch):
    videos = topics.models.get().names
    vectors = np.eye(2)[[int(video in (videos[0], videos[-1])) for video in videos]]
    arrays = {"video": videos, "start": [0] * len(videos), "end": [60] * len(videos), "vectors": vectors}
    topics.vectors.import_file(save_features(tmp_path / "mine.npz", arrays), "mine")
    listings, load_all = [], Additions.load_all
    monkeypatch.setattr(Additions, "load_all", lambda self: listings.append(1) or load_all(self))
    with Collection(topics.folder.root, plugins=[Latest(), Failing()]) as collection:
        async with explore(collection) as user:
            assert not listings  # which would import every installed plug-in
            await user.set(mine=100)
            assert user.targets[0].video == videos[-1]
            await user.set(latest=1)
            assert user.targets[0].start == 40
            await user.set(failing=1)
            assert "the plug-in failing failed: ValueError: no luck" in user.messages + user.screen
            await user.set(failing=0)
            assert not user.session.provisional and user.targets[0].start == 40
            topics.history.apply(topics.history.plan_delete("channel", "mine"))
            await user.press("escape j R")
            assert user.session.recipe.weights is None and user.targets
