"""Taking things back from the explorer, and following what another terminal takes back."""

import json

import pytest

from crosscut import Anchor, Collection, Recipe, Span
from crosscut_tui.keys import keys_file

SMALL_SCREEN = (80, 24)
ICE, PORT = Span("t0_00000", 0, 20), Span("t1_00001", 0, 20)


@pytest.fixture
def study(topics):
    """Two anchors and a topic with a grade each by bob, and a pool of the anchors."""
    anchors = [Anchor("a1", ICE, made=True), Anchor("a2", PORT, "[/b] port", made=True)]
    for anchor in anchors:
        topics.storage.user_data.questions.keep(anchor)
    for question in (*anchors, topics.save_topic("glacier", "601")):
        topics.assessor("bob").judge(question, topics.link(ICE).hits[0].span, 1)
    topics.study.make_pool("wave", ["default"], 3, anchors)
    return topics


@pytest.fixture
def elsewhere(study, cli):
    """Runs a command as if in another terminal."""
    return lambda *words: cli(*words, "-c", study.folder.root)


def grades(collection):
    return sorted((one.query, one.assessor, one.grade) for one in collection.judgments())


def names(collection, kind):
    return [item.name for item in collection.history.items(kind)]


async def answer_and_confirm(user, keys, text):
    await user.press(keys)
    await user.answer(text)
    assert "Make this change?" in user.screen, user.messages
    await user.press("y")


async def test_the_anchor_under_the_cursor_is_deleted_only_after_a_yes_and_comes_back(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("1 X")
        assert "Delete the anchor a1" in user.screen and "2 grades" in user.screen and "pool wave" in user.screen
        before = grades(study)
        await user.press("enter n")
        assert grades(study) == before and user.session.anchor.id == "a1"
        await user.press("X y")
        assert names(study, "anchor") == ["a2"] and user.session.anchor.id == "a2" and user.session.cursor == 0
        assert "done: delete the anchor a1" in user.screen and "1 anchor " in user.screen
        await user.press("H u y escape")
        assert grades(study) == before and "2 anchors" in user.screen and len(user.session.anchors) == 3


async def test_a_rename_changes_what_the_list_shows_and_grades_follow(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("N")
        await user.answer("a2")
        assert "already in use" in user.messages
        await user.press("escape")
        await answer_and_confirm(user, "N", "ice")
        await user.press("2")
        assert ("ice", "first", 2) in grades(study) and "Anchor: ice " in user.screen
        await answer_and_confirm(user, "J N", "[red] the [/x]")
        assert user.session.anchor == Anchor("a2", PORT, "[red] the [/x]", True)
        await user.press("H")
        assert "[red] the [/x]" in user.screen


async def test_a_segment_that_nobody_stored_cannot_be_deleted(explore, topics):
    async with explore(topics) as user:
        await user.press("X")
        assert "nothing to change" in user.messages
        await user.press("H d")
        assert "There are no anchors" in user.screen and "this list is empty" in user.messages


async def test_an_anchor_is_corrected_in_the_marker_with_or_without_its_grades(explore, stored):
    anchor = stored.make_anchor(Span("fruit_citrus", 0, 30), "fruit")
    stored.assessor("bob").judge(anchor, stored.link(anchor).hits[0].span, 1)
    async with explore(stored, SMALL_SCREEN) as user:
        await user.press("f")
        await user.answer("fruit_citrus@0-30")
        await user.press("E L L i enter")
        assert "keeps 1 grade by bob" in user.screen
        await user.press("g")
        assert "removes 1 grade by bob" in user.screen
        await user.press("g y")
        assert user.session.anchor.span == Span("fruit_citrus", 2, 30) and user.session.anchor.name == "fruit"
        assert [one.assessor for one in user.session.grades.judgments] == ["bob"] and "Targets, by" in user.screen
        await user.press("E L i enter g y")
        assert user.session.anchor.span.start == 3 and not user.session.grades.judgments


async def test_every_list_fits_a_small_screen_with_its_counts(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("H")
        shown = ["a1 t0_00000 0:00-0:20 1 1 0 1", "601 glacier 1 1 0 0", "no runs", "wave default 2 6", "no imports"]
        for text in (*shown, "bob 3 3 0", "no recipes", "u undo f filter"):
            assert text in " ".join(user.screen.split()) and "f filter" in user.screen and "History" in user.screen
            await user.press("l")
        await user.press("f")
        await user.answer("PORT")
        assert "1 of 1 with PORT" in user.screen and ">a2" in user.screen


async def test_a_topic_is_corrected_a_pool_renamed_and_an_earlier_step_undone(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await answer_and_confirm(user, "H l c", "harbour")
        await answer_and_confirm(user, "l l r", "round1")
        assert study.queries.topics()[0].text == "harbour" and ">round1" in user.screen
        await user.press("l l l l j u")
        assert "Undo (replace the topic 601" in user.screen
        await user.press("y")
        assert study.queries.topics()[0].text == "glacier" and names(study, "pool") == ["round1"]
        assert "(undone by" in user.screen


async def test_grades_are_moved_and_the_user_says_under_which_name_to_go_on(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("2 H m")
        await user.answer("bob")
        await user.answer("carol")
        await user.press("y")
        assert ("a1", "carol", 1) in grades(study) and ("a2", "bob", 1) in grades(study)
        await answer_and_confirm(user, "h h h j j m", "ann")
        await user.press("escape 0")
        assert "were moved to ann" in user.screen and "first" not in names(study, "assessor")
        await user.press("enter 0")
        assert [one[2] for one in grades(study) if one[1] == "ann"] == [0, 2]


async def test_imported_qrels_are_replaced_with_a_file_and_withdrawn(explore, study, tmp_path):
    (wrong := tmp_path / "wrong.txt").write_text("a1 Q0 t0_00006 0.00 0.20 0\na1 Q0 t0_00012 0.00 0.20 0\n")
    (right := tmp_path / "right.txt").write_text("a1 Q0 t0_00006 0.00 0.20 1\n")
    before = grades(study)
    study.exchange.import_qrels(wrong, "nist")
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("H l l l l c")
        await user.answer(str(right))
        assert "1 changed" in user.screen and grades(study).count(("a1", "nist", 0)) == 2
        await user.press("y")
        assert grades(study) == sorted([*before, ("a1", "nist", 1)]) and "done: replace the import" in user.screen
        await user.press("u y d y escape")
        assert grades(study) == before and {one.assessor for one in user.session.grades.judgments} == {"bob"}


async def test_a_run_is_replaced_with_a_file_and_a_bad_file_changes_nothing(explore, study, tmp_path):
    lines = [f"a1 Q0 t0_{video:05} 0.00 0.20 {rank} {1 / rank} theirs\n" for rank, video in enumerate((6, 12), 1)]
    for name, text in {"short": lines[0], "long": "".join(lines), "bad": "[/b] nonsense"}.items():
        (tmp_path / name).write_text(text)
    study.exchange.import_run(tmp_path / "short", "rival")
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("H l l c")
        await user.answer(str(tmp_path / "bad"))
        assert "bad" in user.messages and study.history.items("run")[0].counts["targets"] == 1
        await answer_and_confirm(user, "c", str(tmp_path / "long"))
        assert [(item.name, item.counts["targets"]) for item in study.history.items("run")] == [("rival", 2)]


async def test_captions_are_replaced_and_a_recipe_that_needs_withdrawn_ones_gives_way(explore, study, tmp_path):
    for name in ("ice", "snow"):
        lines = [json.dumps({"video": video, "caption": name}) for video in ("t0_00000", "t0_00006")]
        (tmp_path / name).write_text("\n".join(lines))
    study.import_captions(tmp_path / "ice")
    async with explore(study, recipe="boosted") as user:
        assert "caption, imported: ice" in user.screen
        await answer_and_confirm(user, "H l l l l c", str(tmp_path / "snow"))
        await user.press("escape")
        assert "caption, imported: snow" in user.screen and user.session.recipe.name == "boosted"
        await user.press("H u y l l l l d y escape")
        assert study.captions() == [] and user.session.recipe == Recipe() and "caption," not in user.screen


async def test_a_grade_follows_a_rename_in_another_terminal_and_never_revives_a_deleted_anchor(explore, study):
    history = Collection(study.folder.root).history
    async with explore(study) as user:
        history.apply(history.plan_rename("anchor", "a1", "ice"))
        await user.press("2")
        assert ("ice", "first", 2) in grades(study) and names(study, "anchor") == ["ice", "a2"]
        history.apply(history.plan_delete("anchor", "ice"))
        await user.press("2")
        assert names(study, "anchor") == ["a2"] and "first" not in names(study, "assessor")
        assert user.session.anchor.id == "a2"

        await user.press("c")
        history.apply(history.plan_delete("anchor", "a2"))
        await user.answer("too late")
        assert "note was not saved" in user.messages and "too late" in user.screen and names(study, "anchor") == []


async def test_the_screen_follows_another_terminal_with_no_key_pressed(explore, study, elsewhere):
    async with explore(study) as user:
        await user.press("enter")
        elsewhere("rename", "anchor", "a1", "ice")
        await user.until(lambda: " ice " in user.screen)
        await user.press("backspace")
        assert user.session.anchor.id == "ice"


async def test_the_saved_place_follows_what_happened_while_the_explorer_was_closed(explore, study):
    history = study.history
    async with explore(study, pool="wave") as user:
        await user.press("J j")
        target = user.session.row.span
    history.apply(history.plan_rename("pool", "wave", "round1"))
    history.apply(history.plan_rename("anchor", "a2", "port"))
    async with explore(study) as user:
        assert "blind: round1" in user.screen and (user.session.anchor.id, user.session.row.span) == ("port", target)
        await user.press("escape")
    history.apply(history.plan_delete("anchor", "port"))
    async with explore(study) as user:
        await user.press("1")
        assert names(study, "anchor") == ["a1"] and ("a1", "first", 1) in grades(study)


async def test_a_blind_pool_reveals_nothing_even_when_it_is_deleted(explore, study):
    history = Collection(study.folder.root).history
    async with explore(study, pool="wave") as user:
        for key in "HX":
            await user.press(key)
            assert len(user.app.screen_stack) == 1 and "blind pool hides" in user.messages
        for key in "NE":
            await user.press(key)
            assert "in a blind pool" in user.screen and "what you type is ignored" in user.screen
            await user.press("escape")
        history.apply(history.plan_delete("anchor", "a1"))
        await user.until(lambda: "0 of 3 in all" in user.screen)
        assert user.session.anchor.id == "a2" and "a1 was deleted" in user.screen
        history.apply(history.plan_delete("pool", "wave"))
        await user.until(lambda: "the pool wave is gone" in user.screen)
        await user.press("1 n J")
        assert not any(telling in user.screen for telling in ("bob", "default", "score", "(1)", "P@5"))
        assert "first" not in names(study, "assessor")
        history.undo()
        await user.until(lambda: len(user.targets) == 3)


async def test_help_lists_the_keys_as_the_user_has_changed_them(explore, study):
    keys_file().parent.mkdir(parents=True)
    keys_file().write_text('delete_item = "x"\n')
    async with explore(study, (80, 140)) as user:
        await user.press("?")
        assert "H             People's work" in user.screen and "x             Delete it" in user.screen
        await user.press("escape H x")
        assert "Delete the anchor a1" in user.screen


async def test_an_export_that_would_make_a_file_of_the_collection_is_refused_with_a_message(explore, topics):
    async with explore(topics) as user:
        await user.press("r x")
        await user.answer(str(topics.folder.captions))
        assert "never writes over" in user.messages and not topics.folder.captions.exists()


async def test_undo_and_redo_follow_the_order_of_grades_and_changes(explore, study):
    async with explore(study, SMALL_SCREEN) as user:

        def seen():
            return names(study, "anchor"), grades(study)

        states = [seen()]
        await user.press("2")
        states.append(seen())
        await answer_and_confirm(user, "N", "ice")
        states.append(seen())
        await user.press("0")
        states.append(seen())
        await user.press("H d y escape")
        states.append(seen())
        await user.press("X y")
        states.append(seen())
        for key, expected in [("u", states[-2::-1]), ("U", states[1:]), ("u", states[-2::-1])]:
            for state in expected:
                await user.press(key)
                assert seen() == state, user.messages


async def test_moving_ones_last_grades_from_an_anchor_asks_for_a_name_and_undo_brings_the_name_back(explore, study):
    async with explore(study, SMALL_SCREEN) as user:
        await user.press("2 H m")
        await user.answer("first")
        await user.answer("ann")
        await user.press("y escape 0")
        assert "were moved to ann" in user.screen
        await user.press("enter u")
        assert user.session.assessor.name == "first" and ("a1", "first", 2) in grades(study)
        await user.press("u")
        assert {assessor for _, assessor, _ in grades(study)} == {"bob"}


async def test_the_list_and_the_top_bar_count_the_same_targets_for_a_new_anchor(explore, stored):
    stored.make_anchor(Span("fruit_citrus", 0, 30), "fruit")
    async with explore(stored) as user:
        await user.press("f")
        await user.answer("fruit_citrus@0-30")
        assert len(user.targets) < 10 and user.screen.count(f"0/{len(user.targets)}") == 2
