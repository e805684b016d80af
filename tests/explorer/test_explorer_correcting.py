import pytest

from crosscut.speech.transcripts import read_transcripts
from crosscut_tui.panes.pane import Pane
from crosscut_tui.updaters import corrections


def underlined(user, id):
    pane = user.app.screen.query_one(f"#{id}", Pane)
    lines = map(pane.render_line, range(pane.size.height))
    return [part.text for line in lines for part in line if part.style and part.style.underline]


@pytest.fixture
def started(monkeypatch):
    """The commands that would have made the vectors."""
    commands = []

    class Process:
        returncode = None

        def __init__(self, command, **_):
            commands.append(command)

        def wait(self):
            pass

    monkeypatch.setattr(corrections, "Popen", Process)
    return commands


async def test_a_hit_is_corrected_everywhere_and_taken_back_without_any_writing_of_models(topics, explore, started):
    revision = topics.models.manifest().revision
    async with explore(topics, size=(120, 38)) as user:
        await user.press("slash")
        await user.answer("ships")
        await user.until(lambda: user.session.rows and not user.session.provisional)
        await user.settle()
        await user.press("equals_sign")
        assert "“ships”" in user.screen
        await user.press("enter")
        await user.answer("[boats]")
        everywhere = len(topics.mentions("ships"))
        assert "only here (1)" in user.screen and f"everywhere ({everywhere})" in user.screen
        assert "harbour ships → [boats] number" in user.screen
        await user.press("enter")
        assert not topics.corrections.all()
        await user.press("tab tab y")
        assert "done: correct 'ships' to '[boats]'" in user.screen and "harbour [boats]" in user.screen
        await user.press("escape slash")
        await user.answer("harbour")
        await user.until(lambda: user.session.row and "[boats]" in user.session.row.segment.text)
        await user.settle()
        assert "imported + corrected" in user.screen and underlined(user, "target")

        await user.press("u")
        await user.until(lambda: "ships" in user.session.row.segment.text)
        await user.press("U")
        await user.until(lambda: "[boats]" in user.session.row.segment.text)
        assert topics.models.manifest().revision == revision
    assert [command[-3:-1] for command in started] == [["correct", "--finish"]]


async def test_a_phrase_is_corrected_in_the_transcript_which_is_then_exported(stored, explore, started, tmp_path):
    async with explore(stored, size=(80, 24)) as user:
        await user.press("V f")
        await user.answer("citrus")
        await user.press("enter equals_sign l l l L")
        assert "“evergreen trees”" in user.screen
        await user.press("enter")
        await user.answer("bushes")
        await user.press("y u")
        assert "grow on evergreen trees, in" in user.screen
        await user.press("L enter")
        await user.answer("bushes")
        await user.press("y escape")
        assert "grow on bushes, in" in user.screen and underlined(user, "transcript") == ["bushes,"]

        await user.press("x")
        await user.answer(str(tmp_path / "citrus.doc"))
        assert "does not say a format" in user.messages
        await user.press("escape x")
        await user.answer(str(tmp_path / "citrus.srt"))
        assert read_transcripts(tmp_path / "citrus.srt")[0].text.startswith("Oranges grow on bushes, in places")
