"""Verdicts, deciding pools, and keys that must neither store nor show a grade."""

import re


def verdicts(collection):
    return {(one.query, one.target): one.grade for one in collection.grading.verdicts()}


async def test_verdicts_settle_the_disagreements_one_by_one(explore, topics):
    disputed = []
    for anchor in topics.queries.segment_anchors()[:2]:
        for hit in topics.link(anchor, 2).hits:
            for name, grade in (("first", 0), ("bob", 0), ("cat", 2)):
                topics.assessor(name).judge(anchor, hit.span, grade)
            disputed.append((anchor.id, hit.span))
    grades = topics.judgments()
    async with explore(topics, size=(120, 38), pictures="none") as user:

        def here():
            return user.session.anchor.id, user.session.row.span

        await user.press("D j")
        second, figures = here(), user.text("top-bar")[-1]
        await user.type("!72")
        await user.until(lambda: "disagreement 2 of 3" in user.screen)
        assert verdicts(topics) == {second: 2} and here()[0] != second[0] and "alpha" in figures
        await user.press("u")
        assert not verdicts(topics) and here() == second and "disagreement 2 of 4" in user.screen
        await user.press("! escape ! 1 ! 1 ! 1 ! 1")
        assert verdicts(topics) == dict.fromkeys(disputed, 1) and "every disagreement is settled" in user.screen
        await user.press("! 2 escape")
        assert topics.judgments() == grades and user.text("top-bar")[-1] == figures

        await user.press("escape D g")
        assert user.session.mode == "ranked" and "P@5 .40" in user.screen
        assert "!1" in user.screen and "verdict by first: relevant" in user.screen
        await user.press("! x")
        assert here() not in verdicts(topics) and "P@5 .20" in user.screen
        await user.press("u")
        assert here() in verdicts(topics) and "P@5 .40" in user.screen


async def test_a_deciding_pool_says_when_to_stop_and_not_who_leads(explore, topics):
    anchors = topics.queries.segment_anchors()[:9:3]
    topics.study.make_pool("pool", ["concat", "keywords"], 3, anchors, decide=True)
    tops = {anchor.id: {hit.span for hit in topics.link(anchor, 3, "keywords").hits} for anchor in anchors}
    expected = topics.study.pool_queue("pool", "first")
    topics.assessor("dan").give_verdict(*expected.next_target(), 2)
    async with explore(topics, size=(80, 24), pool="pool", pictures="none") as user:
        await user.press("! 2 escape")
        assert "open: it is too early" in user.screen and not topics.judgments()
        while "settled: the rest cannot change" not in user.screen:
            anchor, target = user.session.anchor, user.session.row.span
            assert (anchor, target) == expected.next_target()
            assert not re.search(r"!2|\b(dan|concat|keywords|P@\d+)\b", user.screen)
            await user.press("1" if target in tops[anchor.id] else "0")
            expected.refresh(anchor.id)
        assert topics.study.standing("pool").leader == "keywords" and expected.next_target()
        assert f"and {len(topics.judgments())} of" in user.screen
        await user.press("u")
        assert "settled" not in user.screen and (user.session.anchor, user.session.row.span) == (anchor, target)
        await user.press("n")
        assert (user.session.anchor, user.session.row.span) == expected.next_target()


async def test_a_colleagues_name_does_not_show_their_grades_in_a_blind_pool(explore, topics):
    anchor = topics.queries.segment_anchors()[0]
    for target in topics.study.make_pool("pool", ["default"], 3, [anchor]).targets[anchor.id]:
        topics.assessor("bob").judge(anchor, target, 2)
    async with explore(topics, size=(80, 24), pool="pool", pictures="none") as user:
        await user.press("@")
        await user.answer("bob")
        await user.press("escape")
        assert user.session.assessor.name == "first" and "--pool pool --assessor bob" in user.messages
        assert "graded 0 of 3" in user.screen


async def test_digits_after_a_refused_key_grade_nothing_outside_a_pool(explore, topics):
    async with explore(topics, size=(80, 24), pictures="none") as user:
        for key, cause in zip(
            "sNEP", ["only a search", "not been saved", "not been saved", "no pool yet"], strict=True
        ):
            await user.type(f"{key}2020")
            await user.until(lambda cause=cause: cause in user.messages and "is ignored" in user.screen)
            await user.press("enter")
            assert not topics.judgments() and len(user.app.screen_stack) == 1
