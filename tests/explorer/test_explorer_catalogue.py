"""Titles and fields in the explorer, and the key that filters by them."""

import pytest

from catalogues import recent_sport, video, write_catalogue
from crosscut import Recipe
from crosscut_tui.state.place import Place
from crosscut_tui.state.session import Session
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


@pytest.mark.parametrize("size", [(120, 38), (80, 24)])
async def test_a_filter_stays_on_screen_and_the_expansion_says_that_it_ignores_it(explore, catalogued, size):
    async with explore(catalogued, size) as user:
        await user.press("ampersand")
        await user.answer("series=sport")
        await user.press("j")
        assert "where series=sport" in user.text("top-bar")[0]
        await user.until(lambda: "not filtered" in user.panes.expansion.summary().plain)
        await user.press("R")
        assert "where" not in user.text("top-bar")[0] and "not filtered" not in user.screen


def test_a_catalogue_that_arrives_later_is_not_taken_as_switched_off(topics, tmp_path):
    def reopened(place):
        return Session(topics, topics.assessor("first"), Place.from_json(place.to_json()))

    def set_weight(session, name, weight):
        control = next(one for one in topics.registry.weight_controls() if one.name == name)
        session.rerank(session.settings.with_value(session.recipe, control, weight))

    running = reopened(Place())
    set_weight(running, "visual", 5)
    left, weights = running.place(), running.recipe.weights
    topics.recipes.save(own := Recipe("own", weights=weights))
    topics.fields.import_catalogue(write_catalogue(tmp_path / "catalogue.csv"))
    running.rerank()
    assert running.recipe.weights == reopened(left).recipe.weights == weights | {"catalogue": 1}
    assert reopened(Place(recipe=left.recipe)).recipe == running.recipe  # as an earlier version left it
    assert reopened(Place(recipe=own)).recipe == own
    set_weight(running, "catalogue", 0)
    assert reopened(running.place()).recipe.weights == weights
