"""Enlarged frames, playing in the terminal, and marking."""

import pytest

from crosscut import Span
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.viewer import ViewerScreen

SMALL_SCREEN = (80, 24)


def reversed_text(user):
    strips = user.app.screen._compositor.render_strips()
    return [part.text for strip in strips for part in strip if part.style and part.style.reverse and part.style.bold]


async def enlarge(user):
    collection, span = user.app.collection, Span("fruit_citrus", 0, 30)
    await user.app.push_screen(ViewerScreen(collection, collection.videos.get(span.video), span, "auto", 0))
    await user.press("l")


@pytest.mark.parametrize(
    ("collection", "height", "note"), [("samples", 270, "from the video, at 0:"), ("stored", 224, "keyframe only: ")]
)
async def test_an_enlarged_frame_is_the_video_s_own_or_says_that_it_is_not(explore, request, collection, height, note):
    async with explore(request.getfixturevalue(collection), SMALL_SCREEN) as user:
        await enlarge(user)
        assert note in user.screen and ("offline" in user.screen) == (collection == "stored")
        assert user.app.screen.query_one(Picture).drawing.image.height == height


async def test_of_frames_that_follow_each_other_at_once_only_the_last_is_read(explore, stored, monkeypatch):
    video, read, image_of = stored.videos.get("fruit_citrus"), [], Frame.image
    frames = [Frame.of_keyframe(video, position) for position in range(len(video.keyframes))]
    async with explore(stored, SMALL_SCREEN) as user:
        await enlarge(user)
        monkeypatch.setattr(Frame, "image", lambda frame: read.append(frame) or image_of(frame))
        for frame in frames:
            user.app.screen.query_one(Picture).show(frame)
        await user.settle()
        assert len(frames) > 3 and read == frames[-1:]


async def test_playing_starts_at_the_hit_with_the_source_s_clock_and_the_word_that_is_said(
    explore, stored, monkeypatch
):
    video, span = stored.videos.get("fruit_citrus"), Span("fruit_citrus", 0, 30)
    video.timecode = Timecode.parse("10:00:00:00", FrameRate(25))
    word = next(word for word in video.words_in(span) if word.start < 12.2 < word.end)
    monkeypatch.setattr("crosscut_tui.screens.viewer.monotonic", lambda: 0)
    async with explore(stored, SMALL_SCREEN) as user:
        await user.app.push_screen(ViewerScreen(stored, video, span, "auto", None, jump_in=12.2))
        await user.settle()
        assert "playing at 0:12 (10:00:12:05)" in user.screen and reversed_text(user) == [word.text.strip()]


async def test_the_marker_moves_by_word_and_plays_what_is_marked(explore, stored):
    stored.make_anchor(Span("fruit_citrus", 0, 30), "fruit")
    words = stored.videos.get("fruit_citrus").words_in(Span("fruit_citrus", 0, 30))
    async with explore(stored, SMALL_SCREEN) as user:
        await user.press("f")
        await user.answer("fruit_citrus@0-30")
        await user.press("E l l i l l l o")
        assert reversed_text(user) == ["trees,"]
        await user.press("space")
        assert user.app.screen._span == Span("fruit_citrus", words[1].start, words[4].end)
        assert user.screen.rstrip().endswith("grow on evergreen trees,")


async def test_a_picture_shows_behind_a_dialog_but_not_through_another_screen(explore, stored):
    async with explore(stored) as user:
        picture = next(one for one in user.app.screen.query(Picture) if one.placement())
        await user.press("c")
        assert picture.placement()
        await user.press("escape v")
        assert not picture.placement()
