"""Keeping selects from the lists, and the bins screen."""

import csv
from pathlib import Path

import pytest

from crosscut import Recipe, Span
from crosscut_tui.pictures.originals import Originals
from numbered_footage import CUTS, FRAMES, SENTENCES, footage_collection, number_in, numbers_in

SIZE = (120, 38)


@pytest.fixture
def footage(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with footage_collection(tmp_path_factory, tmp_path) as collection:
        yield collection


def frames_of(entry):
    return entry.footage.frames(entry.span, entry.footage.grid())


async def test_a_search_goes_to_an_edl_and_a_log(footage, explore):
    footage.recipes.save(Recipe("words", weights={"keywords": 1}))
    async with explore(footage, SIZE, recipe="words", pictures="none") as user:
        await user.press("/")
        await user.answer('"old lighthouse"')
        row = next(number for number, span in enumerate(user.targets) if span.video == "pal")
        targets = user.targets
        await user.press("j " * row + "e e")
        assert "already number 1 in selects" in user.screen and user.targets == targets
        assert ["kept" in line for line in user.text("targets")[1:4]] == [number == row for number in range(3)]
        await user.press("L x enter x enter")
    assert "10:00:02:12 10:00:04:13" in Path("selects.edl").read_text()
    assert [row["words"] for row in csv.DictReader(Path("selects.csv").read_text().splitlines())] == [SENTENCES[1][2]]
    assert footage.judgments() == [] and footage.queries.anchors() == []


async def test_links_the_grid_and_the_videos_keep_sentences_and_shots(footage, explore):
    footage.make_anchor(Span("pal", 2.5, 4.5))
    async with explore(footage, SIZE) as user:
        row = next(number for number, span in enumerate(user.targets) if span.video == "midnight")
        await user.press("j " * row + "e # e")
        sentence, shot = footage.selects.log()
        assert (sentence.span.video, sentence.text) == ("midnight", SENTENCES[1][2])
        assert frames_of(shot) in (range(CUTS[0]), range(*CUTS), range(CUTS[1], FRAMES))
        assert "kept" in "".join(user.text("grid"))
        await user.press("u u")
        assert footage.selects.all() == [] and "kept" not in "".join(user.text("grid"))
        await user.press("V enter G e l h e")
        sentence, shot = footage.selects.log()
        assert (sentence.text, frames_of(shot)) == (SENTENCES[2][2], range(*CUTS))
        assert "kept Nobody" in user.screen


async def test_a_shot_that_is_still_being_found_is_kept_on_quitting(footage, explore):
    footage.make_anchor(Span("pal", 2.5, 4.5))
    async with explore(footage, SIZE, pictures="none") as user:
        await user.pilot.press("#", "e")
    assert len(footage.selects.all()) == 1


async def test_trimming_shows_the_very_first_and_last_frame(footage, explore):
    footage.selects.add(footage.queries.span("drop", "01:00:59;29", "01:01:03;21"))
    originals = Originals(footage.videos)
    async with explore(footage, SIZE) as user:
        await user.press("L . o .")
        assert "First frame 01:01:00;02" in user.screen and "Last frame 01:01:03;21" in user.screen
        assert "from the video, at 0:03 (01:01:00;02)" in user.screen
        pictures = [user.pictures[region] for region in sorted(user.pictures)]
        shown = [number_in(originals.read("drop", one.frame.moment, lambda: True)) for one in pictures]
        originals.close()
        assert shown == [90, FRAMES - 1]
        await user.press("n")
        await user.answer("the end")
        await user.press("x")
        await user.answer("clips/")
    assert numbers_in(Path("clips/the end.mp4")) == list(range(90, FRAMES))


async def test_selects_are_trimmed_noted_ordered_moved_removed_and_brought_back(footage, explore):
    for start, end, _ in SENTENCES:
        footage.selects.add(Span("pal", start, end))

    def listed():
        return [(one.select.bin, one.text.split()[0], one.text.split()[-1]) for one in footage.selects.log()]

    first = listed()
    async with explore(footage, (80, 24), pictures="none") as user:
        await user.press("L l o h h [ [ c")
        await user.answer("[/bold] good")
        assert listed()[0] == ("selects", "has", "island") and "note: [/bold] good" in user.screen
        await user.press("j m")
        await user.answer("spare")
        await user.press("d")
        last = listed()
        assert last == [("selects", "has", "island"), ("spare", "The", "morning.")]
        await user.press("u " * 8)
        assert listed() == first
        await user.press("U " * 8)
        assert listed() == last
        await user.press("e")
        await user.answer("day 2")
        await user.press("n")
        await user.answer("uuu")  # The new bin is empty, and the name that was meant for a select must undo nothing.
        await user.press("escape V e")
    assert footage.selects.bins() == {"day 2": 1, "selects": 1, "spare": 1}


async def test_a_bin_of_two_rates_goes_to_two_edls_with_one_more_key_and_shows_titles(footage, explore):
    Path("titles.csv").write_text("file,title\npal,The Lighthouse\n")
    footage.fields.import_catalogue("titles.csv")
    for video in ("pal", "film"):
        footage.selects.add(Span(video, 1, 2))
    async with explore(footage, SIZE, pictures="none") as user:
        await user.press("L")
        assert "1 The Lighthouse" in user.screen
        await user.press("x enter enter x enter")
    written = sorted(path.name for path in Path().glob("selects*"))
    assert written == ["selects-23.976.edl", "selects-25.edl", "selects.csv"]


async def test_a_small_screen_names_the_way_out_and_shows_a_long_message_whole(footage, explore):
    footage.selects.add(Span("pal", 1, 2), note="a long note " * 30)
    path = f"{'a_long_name_' * 6}.csv"
    async with explore(footage, (80, 24), pictures="none") as user:
        await user.press("L")
        assert "escape close" in user.screen and "25 fps" in user.screen
        assert user.text("words")[-1].endswith("…")
        await user.press("x ctrl+u")
        await user.answer(f"the {path}")
        assert [line.strip() for line in user.screen.splitlines()[-2:]] == ["wrote the", path]
        await user.press("j")
        assert "escape close" in user.screen.splitlines()[-1] and path not in user.screen
