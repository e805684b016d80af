"""Judging without a ranking: blind pools, and disagreements."""

from crosscut.api.models import IndexedModel
from crosscut.base import serial
from crosscut.formats.backup import Pool
from crosscut.ranking.ranker import Ranker
from crosscut.store.videos.ingested import IngestedVideo


async def tour(user):
    """Every pane at two sizes, with its styles and its pictures."""
    seen = []
    for size, keys in [((160, 48), "j # # J"), ((80, 24), "tab tab tab tab z tab z K")]:
        await user.resize(size)
        for key in keys.split():
            await user.press(key)
            pictures = {region: picture.frame for region, picture in user.pictures.items()}
            seen.append((user.screen, user.app.screen._compositor.render_strips(), pictures))
    return seen


async def test_nothing_on_screen_in_a_blind_pool_depends_on_any_ranking(explore, stored, monkeypatch):
    anchor, topic = stored.queries.anchors()[0], stored.save_topic("bow strings", "601")
    targets = stored.study.make_pool("pool", ["keywords"], 5, [anchor, topic]).targets
    async with explore(stored, pool="pool") as user:
        first = await tour(user)
    assert any(pictures for _, _, pictures in first) and "bow strings" in first[3][0]

    # The second visit differs in the recipe, the pool's sources and order, feedback, and other people's grades.
    reordered = Pool({id: spans[::-1] for id, spans in targets.items()}, ("visual",), 50)
    stored.storage.user_data.pools.put("pool", serial.dump(reordered).decode())
    stored.assessor("first").place = "{}"
    stored.assessor("first").mark(anchor, targets[anchor.id][0], True)
    stored.assessor("bob").judge(anchor, targets[anchor.id][1], 2)
    async with explore(stored, recipe="visual") as user:
        await user.press("j M P")
        used = []
        for owner, name in [(Ranker, "rank"), (Ranker, "match"), (IngestedVideo, "keyframe_vectors")] + [
            (IndexedModel, name) for name in ("dot", "take")
        ]:
            monkeypatch.setattr(owner, name, lambda *_, name=name, **__: used.append(name))
        await user.press("enter")
        second = await tour(user)
    assert not used and [screen for screen, _, _ in second] == [screen for screen, _, _ in first] and second == first


async def test_every_disagreement_is_visited_wherever_one_starts(explore, topics):
    anchors, disputed = topics.queries.segment_anchors()[:3], []
    for anchor in anchors:
        for position, hit in enumerate(topics.link(anchor, 3).hits):
            topics.assessor("first").judge(anchor, hit.span, 1)
            topics.assessor("bob").judge(anchor, hit.span, 0 if position else 1)
            disputed += [(anchor.id, hit.span)] if position else []
    async with explore(topics) as user:
        await user.press("J")
        for key in "D0":
            visited = []
            for number in range(1, 7):
                await user.press(key if number > 1 else "D")
                assert f"disagreement {number} of 6" in user.screen
                visited.append((user.session.anchor.id, user.session.row.span))
            assert sorted(visited) == sorted(disputed)
        await user.press("0")
        assert "agree on 9 of 9" in user.screen and "that was the last disagreement" in user.screen
