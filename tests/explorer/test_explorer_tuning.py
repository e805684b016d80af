from dataclasses import replace
from operator import attrgetter

from crosscut import Recipe, Span
from crosscut.ranking.registry import Registry
from crosscut_tui.panes.bars import TopBar
from material import topic_of

WHAT_IF = [*Registry().weight_controls(), *Registry().controls.values()]


def shown(user):
    return [(row.span, row.hit.score) for row in user.session.rows]


def printed(cli, user, recipe):
    span = user.session.anchor.span
    options = ("-k", 100, "--recipe", recipe, "--assessor", "first", "-c", user.app.collection.folder.root)
    (linked,) = cli("link", span.video, span.start, span.end, "--json", *options)
    return [(Span(hit["video"], hit["start"], hit["end"]), hit["score"]) for hit in linked["targets"]]


async def test_the_explorer_ranks_as_the_command_line_does_with_every_control(explore, samples, cli, tmp_path):
    lines = (
        f"{span.video},{span.start},{span.end},{topic_of(span)} too"
        for span in map(attrgetter("span"), samples.segments())
    )
    (tmp_path / "captions.csv").write_text("\n".join(["video,start,end,caption", *lines]))
    samples.import_captions(tmp_path / "captions.csv")
    videos = sorted({segment.span.video for segment in samples.segments()})
    rows = (f"{video},{2000 + number}" for number, video in enumerate(videos))
    (tmp_path / "catalogue.csv").write_text("\n".join(["file,year", *rows]))
    samples.fields.import_catalogue(tmp_path / "catalogue.csv")
    typed = {"searcher": "other", "videos": "!birds_coast", "folder": "sample_data", "longest": "40"}
    typed["where"] = f"year<{2000 + len(videos) - 1}"
    async with explore(samples) as user:
        await user.press("j + w")
        # The samples' text on screen is not read, so test_explorer_screen_text.py has that weight.
        for number, control in enumerate(one for one in WHAT_IF if "anchor" in one.kinds and one.name != "screen"):
            await user.choose(control.name)
            before = user.session.recipe
            if control.name in typed:
                await user.press("enter")
                await user.answer(typed[control.name])
            else:
                await user.pilot.press("right")
            assert user.session.recipe != before, control.name
            await user.type(f"Sr{number}")
            await user.pilot.press("enter")
            assert shown(user) == printed(cli, user, f"r{number}") != [], control.name


async def test_a_change_shows_moves_and_measures_against_the_pinned_baseline(explore, topics):
    async with explore(topics) as user:
        before = user.targets
        await user.press("1 " * 10 + "g")
        await user.set(**{name: int(name == "visual") for name in ["visual", *user.session.ranking.weights]})
        assert user.session.ranking.basis == "visual 1" and user.targets == [
            hit.span for hit in topics.link(user.session.anchor, 100, "visual").hits
        ]
        known = len(set(user.targets[:10]) & set(before[:10]))
        assert known < 10 and f"P@10 {known / 10:.2f}–1.00 (-{1 - known / 10:.2f}?)" in user.screen
        assert (
            " ".join(user.text("top-bar")).count("P@10") == 2
            and "▲" in user.screen
            and "recipe default*" in user.screen
        )
        await user.press("R")
        assert user.targets == before and "▲" not in user.screen
        await user.set(visual=5)
        await user.press("p")
        assert user.targets != before and "▲" not in user.screen


async def test_feedback_is_no_judgment_and_the_ranking_says_that_it_used_it(explore, topics):
    async with explore(topics) as user:
        before = user.targets
        await user.press("G +")
        assert user.targets.index(before[-1]) < 90 and "uses 1 feedback mark" in user.screen
        assert topics.judgments() == []


async def test_a_marked_target_rises_on_screen_but_not_in_the_measures(explore, topics):
    async with explore(topics) as user:
        await user.press("g" + " j" * 10)
        eleventh = user.session.row.span
        await user.press("1 k +")
        scores = user.app.screen.query_one(TopBar).scores[0]
        assert eleventh in user.targets[:10] and scores.mean.p10 == 0 and "marks frozen" in user.screen


async def test_recipes_are_compared_exported_imported_and_used(explore, topics, tmp_path):
    async with explore(topics) as user:
        await user.press("1 0 r j")
        assert "in use" in user.screen and user.screen.count("P@10") == 2 and "only here" in user.screen
        await user.press("x")
        await user.answer(str(file := tmp_path / "r.toml"))
        file.write_text(file.read_text().replace('"speech"', '"theirs"'))
        await user.press("i")
        await user.answer(str(file))
        await user.press("enter")
        assert user.session.recipe == Recipe("theirs", weights={"speech": 1}) == topics.recipes.get("theirs")
        assert "recipe theirs vs default" in user.screen


async def test_one_key_fits_the_weights(explore, topics):
    for anchor in topics.queries.segment_anchors()[:90:18]:
        for hit in (*topics.link(anchor, 8).hits, *topics.link(anchor, 4, "keywords").hits):
            topics.assessor("first").judge(anchor, hit.span, int(hit.segment.text == topics.describe(anchor.span).text))
    async with explore(topics) as user:
        await user.press("F")
        assert user.session.recipe == topics.study.fit(Recipe()).recipe != Recipe()
        assert "anchors left out in turn" in user.messages
        held_out = topics.study.compare([user.session.recipe]).contenders[0].mean
        assert "held out" in user.screen and user.app.screen.query_one(TopBar).scores[0].mean == held_out


async def test_training_outlives_the_explorer_and_is_offered_when_it_is_done(explore, topics):
    async with explore(topics) as user:
        await user.press("T j right right s")
    async with explore(topics) as user:
        await user.until(lambda: "trial is trained: y takes it up" in user.screen)
        assert user.session.recipe.model == "default"
        await user.press("T")
        assert "held-out loss" in user.screen and "█" in user.screen
        await user.press("escape y")
        assert user.session.recipe == replace(Recipe(), model="trial") and "on trial" in user.screen
        assert user.session.model.learnt.settings.training.fusion == "untied"
