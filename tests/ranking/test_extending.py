"""A new channel or reranker is one module and one line, and then works everywhere."""

import shutil
from dataclasses import fields, replace

import numpy as np
import pytest
from toy_channel import WordCount
from toy_reranker import Openings

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.ranking import channels, rerankers
from crosscut.ranking.registry import Registry
from crosscut_tui.launch import Start, prepare
from material import SMALL, ranker_with, save_features, topical

ANCHOR = Span("t0_00000", 0, 20)


@pytest.fixture(scope="module")
def wordy_folder(tmp_path_factory):
    """Segments of 2 to 6 words. The anchor has 2."""
    folder, arrays = tmp_path_factory.mktemp("wordy"), topical(videos=40)
    arrays["text"] = np.array([" ".join(["ice", *["more"] * (1 + row % 5)]) for row in range(120)])
    Collection(folder / "made").import_features(save_features(folder / "features.npz", arrays), **SMALL)
    return folder / "made"


@pytest.fixture
def wordy(wordy_folder, tmp_path, monkeypatch):
    channels.CHANNELS.append(WordCount())
    rerankers.RERANKERS.append(Openings())
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(shutil.copytree(wordy_folder, tmp_path / "wordy")))
    yield Collection(tmp_path / "wordy")
    channels.CHANNELS.pop()
    rerankers.RERANKERS.pop()


@pytest.mark.parametrize("command", [("link", "t0_00000", 0, 20), ("search", "ice more")])
def test_link_and_search_take_them_from_set_and_list_them_in_help(wordy, cli, command):
    def targets(*settings, k=8):
        options = [part for setting in settings for part in ("--set", setting)]
        return cli(*command, "-k", k, *options, "--json")[0]["targets"]

    assert {len(hit["text"].split()) for hit in targets("word_count=1000")} == {2}
    plain, raised = targets("word_count=1"), targets("word_count=1", "openings=2")
    assert raised[0]["start"] == 0 and raised[0]["shares"]["openings"] == 2
    assert [hit["video"] for hit in plain] != [hit["video"] for hit in raised]
    assert targets("word_count=1", "openings=2", k=30)[:8] == raised
    assert "openings must be from 0 to 2" in cli(*command, "--set", "openings=3", status=2).err
    assert "did you mean openings?" in cli(*command, "--set", "opening=1", status=2).err
    assert all(name in cli(command[0], "--help").out for name in ("word_count", "first segment gains"))


def test_a_saved_recipe_keeps_them_and_the_index_never_serves_it(wordy, cli):
    cli("recipe", "save", "toy", "--set", "openings=1")
    assert "openings = 1.0" in cli("recipe", "export", "toy").out
    ranker = ranker_with(wordy, 5)
    assert ranker.rank(ANCHOR, Recipe(), 3).indexed
    assert not ranker.rank(ANCHOR, wordy.recipes.get("toy"), 3).indexed
    assert not ranker.rank(ANCHOR, wordy.recipes.adjusted(Recipe(), ["word_count=1"]), 3).indexed


@pytest.mark.parametrize("topics", [False, True])
def test_fitting_weighs_the_channel_with_the_reranker_in_place(wordy, topics):
    segments = list(wordy.segments())
    for words in (2, 3, 4, 5):
        own = segments[words - 2]
        question = wordy.save_topic(" ".join(["more"] * words)) if topics else own.span
        for target in segments[6:36]:
            wordy.assessor("first").judge(question, target.span, int(len(target.text.split()) == words))
    start = Recipe(weights={"keywords": 1, "word_count": 0.1})
    plain = wordy.study.fit(start, topics)
    assert plain.recipe.weights["word_count"] > 0.3 and plain.after > 0.95
    raised = wordy.study.fit(replace(start, extra={"openings": 2.0}), topics)
    assert raised.recipe.extra == {"openings": 2.0} and raised.after < plain.after  # openings are no more relevant


async def test_the_what_if_pane_offers_them(wordy):
    app = prepare(wordy, Start())
    async with app.run_test(size=(160, 48)) as pilot:
        await pilot.press("w")
        groups = app.session.settings.groups(app.session.recipe)
        names = [control.name for heading, controls in groups.items() for control in controls if heading != "Common"]
        await pilot.press(*"j" * names.index("word_count"), "right")
        await pilot.press(*"j" * (names.index("openings") - names.index("word_count")), "right")
        first = app.session.rows[0].hit
        assert first.span.start == 0 and first.shares["openings"] == 1 and first.shares["word_count"] > 0


def test_what_one_collection_adds_is_unknown_to_another(wordy_folder):
    ours, other, recipe = Collection(wordy_folder), Collection(wordy_folder), Recipe(weights={"word_count": 1})
    ours.registry.add(WordCount())
    assert ours.link(ANCHOR, 1, recipe).hits[0].score == 1
    with pytest.raises(CrosscutError, match="there is no channel 'word_count'"):
        other.link(ANCHOR, 1, recipe)
    with pytest.raises(CrosscutError, match="already named word_count"):
        ours.registry.add(WordCount())


def test_every_field_of_a_recipe_is_a_declared_control():
    not_controls = {"name", "model", "weights", "extra", "fit"}
    """The ranker decides from these declarations whether a control applies, and whether the index may serve."""
    assert set(Registry().controls) == {field.name for field in fields(Recipe)} - not_controls


def test_a_reranker_that_is_on_by_default_sees_the_rows_of_the_whole_collection(wordy_folder):
    collection, always = Collection(wordy_folder), Openings()
    always.controls = (replace(always.controls[0], default=1.0),)
    collection.registry.add(always)
    hits = ranker_with(collection, 5).rank(ANCHOR, Recipe(), 5).hits
    assert [(hit.span.start, hit.shares["openings"]) for hit in hits] == [(0, 1)] * 5


def test_a_reranker_adds_nothing_where_it_gives_nan(wordy_folder):
    collection, unsure = Collection(wordy_folder), Openings()
    unsure.rerank = lambda top: np.full(len(top.rows), np.nan)
    collection.registry.add(unsure)
    plain, same = (collection.link(ANCHOR, 5, Recipe(extra={"openings": value})).hits for value in (0.0, 1.0))
    assert [(hit.span, hit.score) for hit in same] == [(hit.span, hit.score) for hit in plain]


def test_a_reranker_needs_a_name_of_its_own_and_a_default_among_its_steps():
    clashing, odd = Openings(), Openings()
    clashing.name, odd.controls = "keywords", (replace(odd.controls[0], steps=(10, 20)),)
    with pytest.raises(CrosscutError, match="already named keywords"):
        Registry().add(clashing)
    with pytest.raises(CrosscutError, match="openings must be from 10 to 20"):
        Registry().add(odd)
