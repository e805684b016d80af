"""The what-if pane's groups, its chart and the lists side by side; and what the measures describe."""

import threading
from dataclasses import replace

from crosscut import Recipe
from crosscut.evaluation.measures import mean_of
from crosscut.ranking.channels.keywords import Keywords
from crosscut_tui.panes.bars import written
from crosscut_tui.state.settings import Settings
from crosscut_tui.state.sweep import sweep
from material import ranker_with, topic_of


def judge_by_topic(collection):
    for anchor in collection.queries.segment_anchors()[:90:30]:
        for hit in collection.link(anchor, 6, "visual").hits:
            collection.assessor("bob").judge(anchor, hit.span, int(topic_of(hit.span) == topic_of(anchor.span)))


def test_every_control_is_in_one_group(topics):
    registry = topics.registry
    for kind in ("anchor", "search"):
        listed = [control.name for controls in Settings(topics, kind).groups(Recipe()).values() for control in controls]
        wanted = [one.name for one in (*registry.weight_controls(), *registry.controls.values()) if kind in one.kinds]
        assert sorted(listed) == sorted(wanted)


async def test_the_common_controls_are_one_key_away(explore, topics):
    async with explore(topics) as user:
        for key, change in {"I": {"per_video": 1}, "O": {"same_video": True}}.items():
            await user.press(key)
            assert user.session.recipe == Recipe(**change) and user.targets == [
                hit.span for hit in topics.link(user.session.anchor, 100, Recipe(**change)).hits
            ]
            await user.press(key)
            assert user.session.recipe == Recipe()
        await user.press("B")
        assert "For searches only" in user.messages and user.session.recipe == Recipe()
        await user.press("M ] [ [")
        assert user.session.recipe.hide == "speech" and "> hits per video" in user.screen
        await user.press("M M escape slash")
        await user.answer("glacier")
        await user.press("B W")
        assert user.session.recipe == Recipe(unit="shots", cross_encoder="off") and "cross-encoder: off" in user.screen


async def test_the_measure_is_drawn_over_the_whole_range_of_the_control_in_hand(explore, topics):
    judge_by_topic(topics)
    async with explore(topics, (120, 38)) as user:
        await user.choose("visual")
        await user.settle()
        usual, steps, scores = user.session.ranking.weights, user.panes.what_if.control.steps, []
        for weight, line in zip(steps, user.text("sweep")[1:], strict=False):
            recipe = Recipe(weights=usual | {"visual": weight})
            mean = mean_of(topics.study.measures(recipe, topics.study.judged()).values())
            words = line.lstrip(" >").rstrip("*").split()
            assert [words[0], *words[-2:]] == [f"{weight:g}", written(mean.p10, False), written(mean.ndcg, False)]
            scores.append(((round(mean.p10, 6), round(mean.ndcg, 6)), line.endswith("*")))
        assert len(scores) == len(steps) and len(set(scores)) > 2
        assert all(starred == (score == max(scores)[0]) for score, starred in scores)


async def test_keys_are_answered_while_the_measure_is_worked_out(explore, topics, monkeypatch):
    allowed, started = threading.Event(), []

    def slow(*arguments):
        started.append(arguments)
        assert allowed.wait(60)
        return sweep(*arguments)

    monkeypatch.setattr("crosscut_tui.updaters.sweep.sweep", slow)
    async with explore(topics, (80, 24)) as user:
        await user.pilot.press("w")
        await user.until(lambda: started)
        await user.pilot.press("l", "l")
        assert "(was " in user.screen and "measuring…" in user.screen
        allowed.set()
        await user.settle()
        assert len(started) == 1 and "New in the top ten" in user.screen


async def test_two_lists_stand_side_by_side_with_what_only_one_found(explore, topics):
    async with explore(topics, (120, 38)) as user:
        await user.press("|")
        assert "is the baseline" in user.messages
        await user.press("escape M |")
        ours, theirs = (
            [hit.span for hit in topics.link(user.session.anchor, 10, recipe).hits]
            for recipe in (replace(Recipe(), hide="speech"), Recipe())
        )
        heading, *lines = user.text("targets")
        for own, other, columns in [(ours, theirs, slice(62)), (theirs, ours, slice(62, None))]:
            only = [all(span.iou(one) < 0.5 for one in other) for span in own]
            assert any(only) and f"◆ {sum(only)} only here" in heading[columns]
            for span, is_only, line in zip(own, only, lines[:10], strict=True):
                assert f"{span.video} {span.times}" in line[columns] and ("◆" in line[columns]) == is_only


async def test_the_baselines_list_shows_the_words_that_matched_too(explore, topics):
    async with explore(topics, (120, 38)) as user:
        await user.press("M |")
        assert all(user.session.evidence.known(row) for row in user.session.baseline_rows[:10])


async def test_only_the_weight_that_was_turned_changes_for_links_and_searches(explore, topics):
    async with explore(topics) as user:
        for_links = user.session.ranking.weights
        assert "bidnn" in for_links
        await user.press("slash")
        await user.answer("glacier")
        await user.press("w l")
        assert "does not apply" not in str(user.session.ranking.notes) and "BiDNN" not in str(user.text("what-if"))
        await user.press("h")
        assert user.session.recipe == Recipe()
        await user.set(keywords=3)
        await user.choose("speech")
        await user.press("l escape backspace")
        assert not user.session.is_search and user.session.ranking.weights == for_links | {"speech": 1.5, "keywords": 3}

        await user.press("R w l escape slash")
        await user.answer("glacier")
        assert user.session.recipe.weights["bidnn"] and "does not apply" not in str(user.session.ranking.notes)


async def test_an_empty_preview_gives_way_to_the_full_ranking_even_after_a_key(explore, topics, monkeypatch):
    loaded, scan = threading.Event(), Keywords.for_search
    monkeypatch.setattr(Keywords, "is_quick", lambda _, query, __: query.kind == "anchor")
    monkeypatch.setattr(Keywords, "for_search", lambda *arguments: loaded.wait(60) and scan(*arguments))
    async with explore(topics) as user:
        await user.type("/glacier")
        await user.until(lambda: user.session.is_search)
        await user.pilot.press("enter", "j")
        assert user.session.provisional and not user.targets
        loaded.set()
        await user.settle()
        assert user.targets and not user.session.provisional


async def test_a_preview_is_never_measured_as_if_it_were_the_recipe(explore, topics, monkeypatch):
    """The keywords stand in for a channel whose model has to load."""
    best, loaded, scan = topics.search("ice glacier").hits[0].span, threading.Event(), Keywords.for_search
    monkeypatch.setattr(Keywords, "is_quick", lambda _, query, __: query.kind == "anchor")
    monkeypatch.setattr(Keywords, "for_search", lambda *arguments: loaded.wait(60) and scan(*arguments))
    async with explore(topics) as user:
        topics.assessor("bob").judge(topics.queries.topic_for("glacier"), best, 1)
        await user.type("/glacier")
        await user.until(lambda: user.session.is_search)
        await user.pilot.press("enter")
        assert user.session.provisional and "not measured" in user.screen and "P@5" not in user.screen
        loaded.set()
        await user.settle()
        assert not user.session.provisional and user.screen.count("P@5 0.20") == 2

        # The ranker forgets a search after a few more, but the way back still leads to its whole list.
        await user.press("j j")
        search, targets = user.session.location, user.targets
        await user.press("J " * 8)
        loaded.clear()
        await user.pilot.press("backspace")
        assert (user.session.location, user.targets, user.session.provisional) == (search, targets, False)
        loaded.set()


async def test_no_key_waits_for_a_scan_of_a_large_collection(topics, explore, monkeypatch):
    monkeypatch.setattr("crosscut.ranking.scope._QUICK_ROWS", 100)
    model, threads, may_scan = topics.models.get(), set(), threading.Event()
    monkeypatch.setattr(topics.models, "_rankers", {"default": ranker_with(topics, 20)})

    def scan(matrix, vectors):
        threads.add(threading.current_thread())
        assert may_scan.wait(60)
        return matrix.dot(vectors)

    model.scan = scan
    may_scan.set()
    async with explore(topics) as user:
        await user.set(visual=5)
        may_scan.clear()
        user.session.step(1)
        user.app.screen.update()
        await user.until(lambda: "scoring every segment" in user.screen)
        usual = topics.link(user.session.anchor, 5, wait=False)
        assert user.targets[:5] == [hit.span for hit in usual.hits] and "not measured" in user.screen
        may_scan.set()
        await user.settle()
        full = topics.link(user.session.anchor, user.session.depth, user.session.recipe)
        assert full.weights["visual"] == 5 and user.targets == [hit.span for hit in full.hits]
        assert not user.session.provisional and threads and threading.main_thread() not in threads
