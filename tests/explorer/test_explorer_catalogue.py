"""Titles and fields in the explorer, and the key that filters by them."""

import pytest

from catalogues import recent_sport, video, write_catalogue
from crosscut_tui.state.where_completion import WhereCompleter


@pytest.fixture
def catalogued(topics, tmp_path):
    topics.fields.import_catalogue(write_catalogue(tmp_path / "catalogue.csv"))
    return topics


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("d", ["date", "description"]),
        ("date>2018 and lacks:ti", ["date>2018 and lacks:title", "date>2018 and lacks:description"]),
        ("series=n", ["series=Nature", 'series="Evening News"']),
        ('Series != "evening n', ['Series != "Evening News"']),
        ("series=evening ne", ['series="Evening News"']),
        ("series=sport|ev", ['series=sport|"Evening News"']),
        ("nothing=", []),
    ],
)
def test_names_and_values_are_completed(catalogued, typed, expected):
    assert [one.text for one in WhereCompleter(catalogued.fields).completions(typed)] == expected


async def test_the_key_filters_with_completion_and_survives_an_undo(explore, catalogued):
    async with explore(catalogued, (120, 38)) as user:
        await user.press("ampersand s e tab equals_sign")
        assert "Evening News  30 videos" in user.screen
        await user.press("s p tab")
        await user.type(" dat>=2018")
        await user.press("enter")
        assert "did you mean date?" in user.messages and not user.session.recipe.where
        await user.press("left left left left left left e enter")
        assert user.session.recipe.where == "series=Sport date>=2018"
        assert {span.video for span in user.targets} == recent_sport() and "6 videos where" in user.screen
        catalogued.history.apply(catalogued.history.plan_undo(1))
        await user.until(lambda: not user.session.recipe.where)
        await user.press("ampersand")
        assert "There is no catalogue" in user.screen and "Programme" not in user.screen


async def test_titles_are_shown_as_text_and_found_by_the_filter(explore, catalogued):
    async with explore(catalogued, (120, 38)) as user:
        await user.press("f")
        await user.answer("groves")
        assert user.session.anchor.span.video == video(2)
        for pane in ("anchors", "anchor"):
            assert "[/b] Lemon" in "".join(user.text(pane))
        assert "Programme" in "".join(user.text("targets")) and "\x1b" not in user.screen
        await user.press("V f")
        await user.answer("REZ")
        assert "Racing the Rez" in "".join(user.text("videos"))
        assert {"series: Evening News", "date: 2011-06-25"} <= {line.strip() for line in user.text("fields")}
