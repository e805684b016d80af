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
GLOSSARY_TERMS = (
    "anchor target topic hit span segment shot keyframe channel spread weight recipe control reranker model judgment "
    "assessor pool run qrels bidnn expansion"
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_options(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.M) if heading else []
        assert not heading or heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    for line in re.findall(r"^(?:\.venv/bin/)?crosscut (.*)", page.read_text(), re.M):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        options.add("--help")
        assert {word for word in words if word.startswith("-")} <= options, line


def test_every_command_control_and_built_in_recipe_is_described():
    commands, recipes = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "recipes.md"))
    assert [name for name in typer.main.get_command(app).commands if f"`{name}" not in commands] == []
    names = [*BUILT_IN, *(field.name for field in fields(Recipe)[1:] if field.name not in ("weights", "extra"))]
    assert [name for name in names if f"`{name}`" not in recipes] == []
    assert parse_recipe(blocks(ROOT / "docs/recipes.md", "toml")[0], "").per_video == 1


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in table] == []


def test_the_glossary_explains_each_term_with_an_example():
    entries = re.findall(r"^### ([^\n]+)\n(.*?)(?=^#|\Z)", (ROOT / "docs/glossary.md").read_text(), re.S | re.M)
    assert set(GLOSSARY_TERMS.split()) <= {term.lower() for term, _ in entries}
    assert [term for term, text in entries if "Example:" not in text] == []


def test_the_calls_that_the_python_page_lists_for_each_part_exist(stored):
    table = (ROOT / "docs/python.md").read_text().partition("| part |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table, re.M)
    assert rows
    for part, calls in rows:
        names = re.findall(r"`([a-z_]+)[(`]", calls)
        assert names and [name for name in names if not hasattr(getattr(stored, part), name)] == []


@pytest.mark.parametrize(
    "pages",
    [["docs/python.md", "docs/scoring.md"], ["tests/fixtures/manual_0.1.0.md"]],
    ids=["this manual", "the released manual"],
)
def test_the_python_examples_run(pages, samples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    samples.folder.root.rename("lectures")
    copy_samples(tmp_path / "videos", "fruit_citrus")
    (tmp_path / "linking.qrels").write_text("a1 Q0 talk 0.10 0.40 1\na2 Q0 talk 1.10 1.40 1\n")
    (tmp_path / "mine.run").write_text("a1 Q0 talk 0.10 0.40 1 0.9 mine\n")
    for page in pages:
        for code in blocks(ROOT / page, "python"):
            exec(code, {})
    printed = capsys.readouterr().out
    assert printed.count(" fruit_") >= 3 and (tmp_path / "model.safetensors").exists()
    scores = printed.splitlines()[-1]
    assert scores.startswith("0.1 ") and "a2" in scores
