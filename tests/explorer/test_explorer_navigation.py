"""The view of the videos, and going back."""

from crosscut import Span
from crosscut.domain.spans import clock


async def test_a_video_is_read_and_a_sentence_leads_to_its_links_and_back(explore, stored):
    async with explore(stored, (120, 38)) as user:
        start = user.session.location
        await user.press("V f")
        await user.answer("ORCHARD")
        video = stored.videos.get("fruit_orchard")
        assert [picture.frame.keyframe.picture for picture in user.pictures.values()] == list(
            dict.fromkeys(keyframe.picture for keyframe in video.keyframes)
        )
        assert f"{clock(video.words[0].start)} The apple is the best known fruit" in user.screen
        await user.press("enter G")
        last = next(line for line in user.text("transcript") if line.startswith(">"))
        await user.press("enter")
        assert user.session.anchor.span == list(stored.segments("fruit_orchard"))[-1].span
        await user.press("backspace")
        assert last in user.text("transcript")
        await user.press("h backspace")
        assert user.session.location == start and "Targets, by" in user.screen


async def test_a_video_with_no_words_or_no_pictures_can_be_browsed(explore, stored):
    async with explore(stored, (80, 24)) as user:
        await user.press("V g j j")
        assert "fruit_slideshow" in user.text("sheet")[0] and "(no speech)" in user.screen and user.pictures
        await user.press("tab tab z l J")
        assert "Welcome to a short talk" in user.screen and not user.pictures


async def test_making_the_first_anchor_keeps_the_segments_in_the_list(explore, topics):
    async with explore(topics) as user:
        count = len(user.session.anchors)
        await user.press("V enter a enter")
        await user.answer("mine")
        assert user.session.anchor.name == "mine" and len(user.app.screen_stack) == 1
        assert len(user.session.anchors) == count and "t0_00006" in " ".join(user.text("anchors"))
    async with explore(topics) as user:
        assert len(user.session.anchors) == count


async def test_backspace_retraces_every_kind_of_move(explore, topics):
    topics.study.make_pool("pool", ["default"], 3, topics.queries.segment_anchors()[:1])
    moves = [("enter", None), ("slash", "glacier"), ("J", None), ("slash", "harbour"), ("enter", None)]
    moves += [("f", "t4_00010"), ("P", "pool"), ("escape", None)]
    async with explore(topics, (120, 38)) as user:
        left = []
        for key, answer in moves:
            user.panes.focus_targets()
            await user.press("j")
            left.append((user.session.location, user.targets))
            await user.press(key)
            if answer:
                await user.answer(answer)
        for key, (location, targets) in reversed(list(zip((key for key, _ in moves), left, strict=True))):
            await user.press("backspace")
            if key == "P":  # Backspace never brings up a ranking from a blind pool.
                assert user.session.mode == "blind" and "escape leaves it" in user.screen
                user.session.go_back()
            assert (user.session.location, user.targets) == (location, targets), key
        await user.press("backspace")
        assert "nothing to go back to" in user.screen


async def test_anchors_that_were_only_passed_through_are_one_step_back(explore, topics):
    async with explore(topics) as user:
        await user.press("slash")
        await user.answer("glacier")
        await user.press("j")
        search = user.session.location
        await user.press("J J J backspace")
        assert user.session.location == search and isinstance(search.target, Span)
