"""Judging without a ranking: blind pools, and disagreements."""

import re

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


async def test_no_action_leads_from_a_blind_pool_to_a_ranking_or_to_other_peoples_grades(explore, topics):
    anchor = topics.queries.segment_anchors()[0]
    for target in topics.study.make_pool("pool", ["default"], 3, [anchor]).targets[anchor.id]:
        topics.assessor("ann").judge(anchor, target, 2)
        topics.assessor("bob").judge(anchor, target, 0)
    async with explore(topics, pool="pool", pictures="none") as user:
        await user.press("D")
        assert user.session.mode == "blind" and "blind pool hides" in user.messages
        main = user.app.screen
        for command in list(user.app.get_system_commands(main)):  # These are what the palette runs.
            if command.title not in ("Close what is open", "Quit", "Run any command by name", "This list of keys"):
                await command.callback()
                await user.pilot.pause()
                assert user.session.mode == "blind", command.title
                assert not re.search(r"\b(ann|bob|kappa|score|P@5|default)\b", user.screen), command.title
                if user.app.screen is not main:
                    await user.press("escape")


async def test_what_is_typed_after_a_refused_key_grades_nothing(explore, topics):
    topics.study.make_pool("pool", ["default"], 5, topics.queries.segment_anchors()[:1])
    async with explore(topics, pool="pool") as user:
        assert "/ search" not in user.screen and "V videos" in user.screen
        for key, end in zip("/sSNE", ["enter", "escape"] * 2 + ["enter"], strict=True):
            await user.type(f"{key}2020")
            await user.until(lambda: "in a blind pool" in user.screen and "is ignored" in user.screen)
            await user.press(end)
            assert not topics.judgments() and user.session.mode == "blind" and len(user.app.screen_stack) == 1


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
