from textual.events import Key, Paste
from textual.widgets import Input

from crosscut import Span


def grades(collection, assessor="first"):
    return {one.target: one.grade for one in collection.judgments() if one.assessor == assessor}


async def test_judging_saves_moves_on_and_is_measured(explore, topics):
    async with explore(topics) as user:
        targets = user.targets
        assert "not judged yet" in user.screen
        await user.press("2 1 0 m")
        assert grades(topics) == dict(zip(targets, (2, 1, 0, -1), strict=False)) and user.targets == targets
        assert "P@5 0.40–0.80" in user.screen and "judged 3/10" in user.screen and user.session.cursor == 4
        await user.press("u u")
        assert grades(topics).keys() == set(targets[:2]) and user.session.cursor == 2
        await user.press("U c")
        await user.answer("[/b] the same q")
        assert "your note: [/b] the same q" in user.screen and grades(topics)[targets[2]] == 0
        await user.press("g n")
        assert user.session.cursor == 3


async def test_undo_goes_back_to_the_anchor_that_it_changes(explore, topics):
    async with explore(topics) as user:
        first = user.session.anchor
        await user.press("1 J J u")
        assert user.session.anchor == first and not grades(topics) and "is unjudged" in user.screen


async def test_a_digit_in_the_what_if_pane_grades_nothing(explore, topics):
    async with explore(topics) as user:
        await user.press("w 2")
        assert not grades(topics) and "nothing was graded" in user.screen


async def test_a_pool_is_judged_blind_and_disagreements_are_stepped_through(explore, topics):
    anchors = topics.queries.segment_anchors()[:2]
    pool = topics.study.make_pool("pool", ["default"], 3, anchors).targets
    async with explore(topics, pool="pool") as user:
        assert sorted(user.targets) == pool[anchors[0].id]
        await user.press("1 1 1 1 0 0")
        assert "6 of 6 in all" in user.screen and "no target is left" in user.screen
        await user.press("@")
        await user.answer("second")
        assert not any(telling in user.screen for telling in ("score", "default", "first", "(1)", "(0)", "P@5"))
        firsts = {(one.query, one.target): one.grade for one in topics.judgments()}
        for number in range(6):
            await user.press(str(firsts[user.session.anchor.id, user.session.row.span] if number else 2))
        await user.press("escape D")
        assert "agree on 5 of 6" in user.screen and "first: " in user.screen and len(user.targets) == 1
        await user.press(str(firsts[user.session.anchor.id, user.session.row.span]))
        assert "agree on 6 of 6, kappa 1.00" in user.screen
        await user.press("escape")
        assert "Targets, by speech" in user.screen
        await user.press("@")
        await user.answer("First")
        assert "there is an assessor first" in user.messages and user.session.assessor.name == "second"


async def test_a_grade_that_cannot_be_saved_is_not_shown(explore, topics):
    async with explore(topics) as user:
        topics.storage.user_data.database.rows("PRAGMA query_only = ON")
        await user.press("1")
        assert "cannot use" in user.messages and "not judged yet" in user.screen and user.session.cursor == 0
        topics.storage.user_data.database.rows("PRAGMA query_only = OFF")
        await user.press("1")
        assert len(grades(topics)) == 1


async def test_an_anchor_is_marked_in_the_transcript_and_named(explore, stored):
    async with explore(stored) as user:
        await user.press("A f")
        await user.answer("evergreen")
        await user.press("enter a j i j o")
        assert "new anchor fruit_citrus" in user.screen
        await user.press("enter")
        await user.answer("vitamins")
        made = next(anchor for anchor in stored.queries.anchors() if anchor.name == "vitamins")
        assert user.session.anchor == made and stored.describe(made.span).text.startswith("Like other citrus")
        assert made.span.overlap(Span("fruit_citrus", 0, 5)) == 0 and ">vitamins" in user.screen


async def test_every_line_of_a_paste_is_kept_in_a_note_a_search_and_the_palette(explore, topics):
    async with explore(topics) as user:
        await user.press("c")
        user.app.post_message(Paste("\nthe same glacier\r\n\r\n  seen from\rthe sea\n"))
        user.app.post_message(Key("enter", "\r"))
        await user.until(topics.judgments)
        assert [one.note for one in topics.judgments()] == ["the same glacier seen from the sea"]
        await user.press("slash")
        user.app.post_message(Paste("glacier\nnumber3"))
        await user.until(lambda: user.session.label == "glacier number3")
        await user.press("escape :")
        user.app.post_message(Paste("Highly\nrelevant"))
        await user.until(lambda: user.app.screen.query_one(Input).value == "Highly relevant")
