from crosscut.formats.studies.reading import parse_study


async def test_the_recipes_screen_saves_a_study_with_the_changes_that_are_in_use(explore, topics, tmp_path):
    async with explore(topics) as user:
        await user.press("1 0 I r j s")
        await user.answer(str(file := tmp_path / "idea.toml"))
        await user.until(lambda: "wrote" in user.screen)
    study = parse_study(file.read_text(), "")
    assert {name: recipe.per_video for name, recipe in study.recipes.items()} == {"speech": 0, "default+": 1}
    assert [sorted(grades.values()) for grades in study.judged.values()] == [[0, 1]]
    assert topics.studies.names() == ["idea"]
