"""The manual, held to the code."""

import re
import shlex
from dataclasses import fields

import pytest
import typer

from crosscut import Recipe
from crosscut.domain.recipe import BUILT_IN
from crosscut.formats.recipes import parse_recipe
from crosscut_cli.main import app
from material import ROOT, copy_samples

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_options(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.M) if heading else []
        assert not heading or heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    for line in re.findall(r"^crosscut (.*)", page.read_text(), re.M):
        command, words = typer.main.get_command(app), shlex.split(line.replace("[--json]", ""), comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if word.startswith("-")} <= options, line


def test_every_command_control_and_built_in_recipe_is_described():
    commands, recipes = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "recipes.md"))
    assert [name for name in typer.main.get_command(app).commands if f"`{name}" not in commands] == []
    names = [*BUILT_IN, *(field.name for field in fields(Recipe)[1:] if field.name not in ("weights", "extra"))]
    assert [name for name in names if f"`{name}`" not in recipes] == []
    assert parse_recipe(blocks(ROOT / "docs/recipes.md", "toml")[0], "").per_video == 1


def test_the_python_examples_run(samples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    samples.folder.root.rename("lectures")
    copy_samples(tmp_path / "videos", "fruit_citrus")
    for code in blocks(ROOT / "docs/python.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.count(" fruit_") >= 3 and (tmp_path / "model.safetensors").exists()
