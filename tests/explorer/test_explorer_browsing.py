import json

import pytest

from crosscut import Collection, CrosscutError
from crosscut_tui.keys import keys_file
from crosscut_tui.launch import Start, prepare
from material import SMALL, save_features, topical


async def test_links_are_followed_and_the_place_is_kept_over_a_reconnect(explore, topics):
    async with explore(topics) as user:
        start, target = user.session.anchor, user.targets[2]
        await user.press("j j enter j w right escape t")
        assert user.session.anchor.span == target
        before = user.screen
    async with explore(topics) as user:
        assert user.screen == before and not user.app.current_theme.dark
        await user.press("backspace")
        assert (user.session.anchor, user.session.row.span) == (start, target)


async def test_a_missing_modality_is_explained_and_predicted_from_other_videos(explore, stored):
    async with explore(stored) as user:
        await user.press("A f")
        await user.answer("slideshow")
        modalities, shown = (" ".join(" ".join(user.text(id)).split()) for id in ("modalities", "expansion"))
        assert "speech absent: the file has no audio track" in modalities and "(no speech to go on)" in shown
        assert "fruit_" in shown and "slideshow" not in shown
        expansion = stored.expand(user.session.anchor.span)
        assert expansion.trust and expansion.accuracy in shown

        await user.press("shift+tab j 1")
        assert "nothing was graded" in user.screen
        await user.press("enter")
        assert user.session.anchor.span == expansion.transcripts[1].span and user.panes.focused is user.panes.targets


async def test_text_shows_as_written(explore, tmp_path):
    arrays = topical(videos=2, each=1) | {"text": ["[/laughs] [b]x\x1b[2J"] * 2, "video": ["[/a]", "[red]b"]}
    with Collection(tmp_path / "[/c]") as collection:
        collection.import_features(save_features(tmp_path / "f.npz", arrays))
        async with explore(collection) as user:
            assert user.screen.count("[/laughs] [b]x [2J") == 3 and "Target: [red]b" in user.screen
            for keys in ("1", "r", "escape a", "escape v"):
                await user.press(keys)
                assert "[/a]" in user.screen or "[red]b" in user.screen


async def test_frames_are_stepped_through_enlarged_and_played(explore, samples):
    async with explore(samples) as user:
        await user.press("tab h h h h l v")
        assert "frame 2 of" in user.screen and user.screen.count("▒") > 3000
        await user.press("h space")
        await user.until(lambda: "playing at 0:00" not in user.screen)
        assert "playing at" in user.screen and "keyframes only" not in user.screen and ", for 0:" not in user.screen
        await user.press("escape i")
        assert "▒" not in user.screen and "frame 2/" in user.screen


async def test_the_list_and_a_clip_are_exported_and_no_file_is_replaced(explore, samples, tmp_path):
    async with explore(samples) as user:
        for name in ("list.json", "clip.mp4", "list.json"):
            await user.press("x")
            await user.answer(str(tmp_path / name))
        assert "already exists" in user.messages and (tmp_path / "clip.mp4").stat().st_size > 10_000
        assert len(json.loads((tmp_path / "list.json").read_text())[0]["targets"]) == len(user.targets)


async def test_the_browser_key_prints_the_address_and_the_ssh_line(explore, samples):
    async with explore(samples) as user:
        await user.press("b")
        assert user.app.screen_stack[0]._browser.start().url in user.screen and "ssh -N -L" in user.screen


async def test_keys_can_be_remapped_and_help_and_the_palette_follow(explore, topics):
    keys_file().parent.mkdir(parents=True)
    keys_file().write_text('undo = "z"\n')
    async with explore(topics) as user:
        await user.press("1 u ?")
        assert len(topics.judgments()) == 1 and "z             Undo" in user.screen
        await user.press("escape z :")
        assert topics.judgments() == []
        await user.press("h i g h l y")
        await user.until(lambda: "Highly relevant" in user.screen)
        await user.press("enter")
        await user.until(topics.judgments)
        assert [one.grade for one in topics.judgments()] == [2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [('undo = "j"', "both be on j"), ('undo = "ctrl+m"', "cannot be told"), ("redoo = 1", "no action")],
)
def test_a_keymap_that_cannot_work_is_refused(topics, line, cause):
    keys_file().parent.mkdir(parents=True)
    keys_file().write_text(line)
    with pytest.raises(CrosscutError, match=cause):
        prepare(topics, Start())


async def test_an_empty_collection_says_what_to_do_and_opens_when_that_is_done(explore, tmp_path):
    (collection := Collection(tmp_path / "new")).storage.create()
    async with explore(collection) as user:
        assert "crosscut ingest FOLDER" in user.screen
        collection.import_features(save_features(tmp_path / "f.npz", topical(videos=1)), **SMALL)
        await user.until(lambda: "Targets, by" in user.screen)
        assert "no BiDNN: only one video" in user.screen


async def test_the_explorer_lives_on_when_its_video_is_removed(explore, topics):
    async with explore(topics) as user:
        Collection(topics.folder.root).remove([user.session.anchor.span.video])
        await user.press("w right")
        assert "no video named t0_00000" in user.messages
        await user.press("escape enter")
        assert user.session.anchor.span.video != "t0_00000" and "99 videos" in user.screen


async def test_closing_before_the_first_screen_is_no_error(topics):
    async def close(pilot):
        pilot.app.exit()

    await (app := prepare(topics, Start())).run_async(headless=True, auto_pilot=close)
    assert app.return_code == 0
