"""Judging a page at a time."""

import random
from collections import deque

import pytest

from crosscut import Collection
from material import TOPICS


def grades(collection):
    return {one.target: one.grade for one in collection.judgments()}


def fewest_arrows(start, wanted, tiles, columns):
    """The shortest way to any wanted tile, on a page round which the arrows wrap."""
    ways = deque([(start, "")])
    while ways[0][0] not in wanted:
        tile, keys = ways.popleft()
        ways += [
            ((tile + step) % tiles, keys + key) for key, step in zip("lhjk", (1, -1, columns, -columns), strict=True)
        ]
    return ways[0]


@pytest.mark.parametrize(("size", "tiles", "columns"), [((80, 24), 6, 3), ((120, 38), 12, 4)])
async def test_100_shots_of_which_15_are_relevant_are_graded_in_under_70_keys(explore, topics, size, tiles, columns):
    relevant = set(random.Random(tiles).sample(range(100), 15))
    async with explore(topics, size) as user:
        await user.press("slash")
        await user.answer(" ".join(TOPICS))
        await user.press("B")
        shots = user.targets
        assert len(shots) == 100 and user.session.row.hit.id.startswith("shot")

        pressed = "#"
        await user.press("#")
        for first in range(0, 100, tiles):
            keys, cursor, wanted = "", 0, {position - first for position in relevant if 0 <= position - first < tiles}
            while wanted:
                tile, arrows = fewest_arrows(cursor, wanted, tiles, columns)
                keys, cursor, wanted = f"{keys}{arrows}1", (tile + 1) % tiles, wanted - {tile}
            await user.type(keys + "d")
            await user.until(lambda first=first: user.session.cursor >= first + tiles)
            await user.until(lambda: user.panes.grid.is_loaded)
            pressed += keys + "d"

        assert len(pressed) < 70
        saved = grades(Collection(topics.folder.root))
        assert [saved[shot] for shot in shots] == [int(position in relevant) for position in range(100)]
        assert user.targets[:100] == shots and len(user.targets) == 200


async def test_a_page_is_one_step_to_undo_and_earlier_grades_are_kept(explore, topics):
    async with explore(topics, (80, 24)) as user:
        page = user.targets[:6]
        await user.press("m c")
        await user.answer("look again")
        before = grades(topics)
        await user.press("# l 2")
        assert grades(topics)[page[2]] == 2, "a mark is saved at once"
        await user.press("d")
        done = grades(topics)
        assert (
            done == dict(zip(page, (-1, 0, 2, 0, 0, 0), strict=True)) and "7-12 of the top 100, 6 graded" in user.screen
        )
        await user.press("u")
        assert grades(topics) == before and "1-6 of the top 100, 1 graded" in user.screen
        await user.press("U")
        assert grades(topics) == done and [one.note for one in topics.judgments() if one.note] == ["look again"]
    async with explore(topics, (80, 24)) as user:
        assert "1-6 of the top 100, 6 graded" in user.screen
        await user.press("pagedown 0 0 0 0 0 0 1")
        assert [grades(topics)[target] for target in user.targets[6:13]] == [0, 0, 0, 0, 0, 0, 1]


async def test_a_page_is_saved_whole_or_not_at_all_and_never_unseen(explore, topics):
    async with explore(topics, (80, 24)) as user:
        await user.press("d")
        assert "graded in the grid" in user.messages and not grades(topics)
        await user.press("#")
        database, fourth = topics.storage.user_data.database, user.targets[3]
        refusal = "SELECT raise(ABORT, 'the disk is full')"
        database.rows(
            f"CREATE TEMP TRIGGER f BEFORE INSERT ON judgments WHEN new.video = '{fourth.video}' BEGIN {refusal}; END"
        )
        await user.press("d")
        assert "the disk is full" in user.messages and not grades(topics) and user.session.cursor == 0
        database.rows("DROP TRIGGER f")
        await user.press("pagedown pagedown")
        assert not grades(topics) and user.session.cursor == 12

        await user.app.screen.action_delegate("Move", "move(1000000000)")  # No key has come, so nothing is drawn.
        await user.press("d")
        assert "still being drawn" in user.screen and not grades(topics)
