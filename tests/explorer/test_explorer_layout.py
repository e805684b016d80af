"""Where things are at each size of terminal."""

import os
from itertools import combinations, product
from pathlib import Path

import pytest
from textual.geometry import Size

from crosscut import Collection
from crosscut.domain.spans import clock
from crosscut_tui.keys import keys_file
from crosscut_tui.panes.arrangement import Situation, arrange
from crosscut_tui.panes.excerpts import excerpt, highlighted
from material import SMALL, save_features, topical

SIZES = [(80, 24), (120, 38), (160, 48)]
PANES = ["targets", "anchor", "target", "modalities", "expansion", "anchors"]


async def compare_with_snapshots(user, name):
    """Run with UPDATE_SNAPSHOTS=1 after a change that is meant."""
    for size in SIZES:
        await user.resize(size)
        snapshot = Path(__file__).with_name("snapshots") / "{}-{}x{}.txt".format(name, *size)
        if os.environ.get("UPDATE_SNAPSHOTS"):
            snapshot.write_text(user.screen + "\n")
        assert user.screen + "\n" == snapshot.read_text(), snapshot.name


async def test_each_screen_is_as_it_was(explore, stored):
    async with explore(stored) as user:
        for name, keys in {"links": "J", "grid": "# l 1 l", "what-if": "# w h", "videos": "V J enter j"}.items():
            await user.press(keys)
            await compare_with_snapshots(user, name)


async def test_a_search_is_as_it_was(explore, topics):
    async with explore(topics) as user:
        await user.press("slash")
        await user.answer("glacier number3")
        await compare_with_snapshots(user, "search")


def test_no_panes_overlap_and_none_of_the_needed_ones_is_ever_missing():
    sizes = [*SIZES, (60, 18), (109, 60), (110, 32), (156, 44), (250, 30), (300, 90)]
    for size, focus, *flags in product(sizes, [*PANES, "grid", "what-if"], *[(False, True)] * 4):
        search, what_if, comparing, pictures = flags
        situation = Situation(Size(*size), focus, False, search, what_if or focus == "what-if", comparing, pictures)
        regions = arrange(situation)
        assert focus in regions and ("targets" in regions or "grid" in regions), situation
        assert all((id in regions) != (f"{id}-strip" in regions) for id in ("modalities", "expansion")), situation
        assert all(region in situation.size.region for region in regions.values()), situation
        assert not any(first.overlaps(second) for first, second in combinations(regions.values(), 2)), situation


async def test_the_first_screen_has_a_large_picture_of_the_frame_that_matched(explore, stored):
    async with explore(stored) as user:
        await user.press("J")
        row, model = user.session.row, user.session.model
        matched = user.session.evidence.of(row).explanation.frames.target
        for size, columns, count in [((80, 24), 32, 1), ((120, 38), 56, 2), ((160, 48), 56, 2)]:
            await user.resize(size)
            (region, picture), *_ = [one for one in user.pictures.items() if one[0] in user.region("target")]
            assert min(region.width, region.height * 32 / 9) >= columns
            assert picture.frame.keyframe.picture == model.video(row.span.video).keyframes[matched].picture
            assert sum(region in user.region(id) for region in user.pictures for id in ("anchor", "target")) == count


async def test_every_pane_can_be_reached_and_zoomed_on_a_small_screen(explore, stored):
    async with explore(stored, (80, 24)) as user:
        for id in PANES:
            assert user.text(id)[0].startswith(f"━ {id.capitalize()}") and user.region(id).height < 15
            await user.press("z")
            assert user.region(id).size == (80, 20) and user.screen.count("─ ") == 0
            await user.press("escape tab")


async def test_a_target_that_is_out_of_view_is_not_graded(explore, topics):
    async with explore(topics) as user:
        await user.press("j tab z 1")
        assert not topics.judgments() and "nothing was graded" in user.screen
        await user.press("tab 1 z")
        assert len(topics.judgments()) == 1 and user.text("targets")[1].split()[0] == "1"


async def test_ten_targets_show_with_the_words_that_matched_and_idle_columns_give_way(explore, tmp_path):
    arrays = topical(videos=30, each=1)
    padding = [" ".join(f"w{row}x{number}" for number in range(30)) for row in range(30)]
    arrays["text"] = [f"{words} puffin {words}" for words in padding]
    with Collection(tmp_path / "wordy") as collection:
        collection.import_features(save_features(tmp_path / "f.npz", arrays), **SMALL)
        async with explore(collection, (120, 38)) as user:
            assert user.highlighted("targets")[1:11] == [["puffin"]] * 10
            first = user.text("targets")[1].split()
            assert first[:6] == [">", "1", f"{user.session.row.hit.score:.3f}", "·", user.targets[0].video, "0:00-0:20"]
            assert first[6].startswith("…w")
            await user.resize((80, 24))
            assert f"{user.targets[0].video} 0:00-0:20 …w" in user.text("targets")[1]
            assert user.highlighted("targets")[1] == ["puffin"]


async def test_a_hit_shows_its_words_beside_the_time_at_which_they_are_said(explore, stored):
    async with explore(stored, (80, 24), recipe="keywords") as user:
        await user.press("p slash")
        await user.answer("vitamin zest")
        assert len(user.targets) > 1
        for span, line, marked in zip(
            user.targets, user.text("targets")[1:], user.highlighted("targets")[1:], strict=False
        ):
            time, first_word = line.split("▸")[1].replace("…", "").split()[:2]
            words = stored.videos.get(span.video).words_in(span)
            assert (time, first_word) in [(clock(word.start), word.text.strip()) for word in words]
            assert marked and set(marked) <= {"vitamin", "zest"}


async def test_weak_hits_are_marked_and_a_list_with_no_strong_one_says_so(explore, topics):
    async with explore(topics, (80, 24)) as user:
        await user.press("slash")
        await user.answer("glacier ice number3")
        await user.press("z")
        strengths = [row.hit.strength for row in user.session.rows[:19]]
        assert [" weak " in line for line in user.text("targets")[1:]] == [one == "weak" for one in strengths]
        assert set(strengths) == {"strong", "weak"}
        await user.press("z slash")
        await user.answer("glacier zebra giraffe lion hyena")
        assert "nothing is close" in user.text("targets")[0]


@pytest.mark.parametrize(
    ("text", "terms", "marked"),
    [
        ("Cats scatter; a cat sat", ["cat"], ["cat"]),
        ("the US and us", ["US"], ["US"]),
        ("C++ and C", ["C++"], ["C++"]),
        ("これは氷河です", ["氷河"], ["氷河"]),
        ("[b]x[/b] X", ["x"], ["x", "X"]),
    ],
)
def test_only_whole_words_are_highlighted(text, terms, marked):
    line = highlighted(text, terms)
    assert [line.plain[span.start : span.end] for span in line.spans] == marked


def test_an_excerpt_is_the_part_with_the_most_terms():
    text = "ice " + "filler " * 30 + "the sea and the ice " + "filler " * 30
    assert "the sea and the ice" in excerpt(text, ["ice", "sea"], 40).plain
    assert excerpt(text, [], 40).plain.startswith("ice filler") and excerpt(text, ["sea"], 40).cell_len == 40


async def test_the_strips_say_what_is_missing_and_what_is_predicted(explore, stored):
    async with explore(stored, (80, 24)) as user:
        await user.press("A f")
        await user.answer("slideshow")
        assert "anchor speech absent: the file has no audio track" in user.text("modalities-strip")[0]
        assert stored.expand(user.session.anchor.span).words[0] in user.text("expansion-strip")[0]


async def test_a_keymap_that_uses_the_key_of_a_later_action_still_works(explore, topics):
    keys_file().parent.mkdir(parents=True)
    keys_file().write_text('undo = "z"\ngrade_2 = "V"\n')
    async with explore(topics) as user:
        await user.press("V V z")
        assert [one.grade for one in topics.judgments()] == [2] and len(user.app.screen_stack) == 1
        await user.press("ctrl+f")
        assert user.panes.zoomed and "ctrl+f unzoom" in user.screen and "videos  " not in user.text("bottom-bar")[0]
