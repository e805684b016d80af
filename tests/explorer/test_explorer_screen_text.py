"""The explorer shows text on screen as what it is."""

from crosscut import Span
from crosscut.domain.screen_text import ScreenLine
from crosscut_tui.pictures import Picture
from crosscut_tui.state.screen_text import text_in_paragraphs


def words_of(user, pane):
    return " ".join(" ".join(user.text(pane)).replace("▒", "").split())


async def test_a_hit_shows_its_strap_and_the_frame_in_which_it_was_read(explore, on_screen):
    line = on_screen.screen_text.lines("interview")[1]
    async with explore(on_screen, recipe="screen") as user:
        await user.press("slash")
        await user.answer("bergen")
        assert "(on screen) Port of Bergen" in "\n".join(user.text("targets"))
        target = words_of(user, "target")
        assert "on screen: Harbour Master / Port of Bergen" in target and "“Port" not in target
        frame = user.app.screen.query_one("#target").query_one(Picture).frame
        assert (frame.line, frame.moment) == (line, line.seen_at) and frame.image().size == (320, 180)
        assert any(row.strip().startswith("screen ") and "▇" in row for row in user.text("modalities"))
        await user.press("v")
        assert user.app.screen.query_one(Picture).frame == frame
        await user.press("escape V")
        assert "(on screen) Harbour Master / Port of Bergen" in "\n".join(user.text("transcript"))


async def test_a_link_gives_the_words_that_both_sides_show(explore, on_screen):
    async with explore(on_screen, recipe="screen") as user:
        assert user.session.anchor.span == Span("interview", 0, 10)
        assert "(on screen) Harbour Master" in "\n".join(user.text("targets"))
        assert "on screen in both: Harbour, Master" in words_of(user, "target")
        await user.resize((120, 38))
        assert "on screen: Harbour Master" in words_of(user, "target")


async def test_its_weight_ranks_as_on_the_command_line_or_else_says_how_to_get_it(explore, on_screen, cli):
    async with explore(on_screen) as user:
        await user.set(screen=3)
        (linked,) = cli("link", "interview", 0, 10, "--set", "screen=3", "--json", "-c", on_screen.folder.root)
        assert user.session.ranking.weights["screen"] == 3
        assert [row.hit.score for row in user.session.rows] == [hit["score"] for hit in linked["targets"]]
        await user.press("R")
    on_screen.ingest(screen_text=False)
    async with explore(on_screen) as user:
        await user.choose("screen")
        await user.press("right")
        assert "ingest --screen-text" in user.messages and "screen" not in user.session.ranking.weights


def test_a_subtitle_never_comes_between_the_lines_of_a_strap():
    def line(text, start, end, left, top):
        return ScreenLine(text, start, end, 1, (left, top, left + 0.2, top + 0.08), 1, start)

    subtitles = [line("We need to address", 0, 1.7, 0.3, 0.76), line("renewable energy,", 0, 1.7, 0.3, 0.84)]
    strap = [line("STACEY", 0.5, 3.7, 0.7, 0.48), line("GIFFORD", 0.5, 4, 0.7, 0.56), line("IBM", 1.2, 4, 0.7, 0.64)]
    lines, said = [*subtitles, *strap], "We need to address / renewable energy,"
    for matched in strap:
        assert text_in_paragraphs(lines, matched) == f"STACEY / GIFFORD / IBM · {said}"
    assert text_in_paragraphs(lines) == f"{said} · STACEY / GIFFORD / IBM"

    page = [line(f"The long line number {number} of a page", 0, 9, 0.1, number * 0.08) for number in range(9)]
    assert text_in_paragraphs(page, page[6]).startswith(f"{page[6].text} / {page[7].text}")
