"""The subcommands of `recipe`, and the options that change a recipe for one command."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from crosscut.domain.controls import Kind
from crosscut_cli import options
from crosscut_cli.extending import LabelsName
from crosscut_cli.output import print_table, say, write_text

if TYPE_CHECKING:
    from crosscut import Collection, Recipe

app = typer.Typer()
Name = Annotated[str, typer.Argument(metavar="NAME")]
Base = Annotated[str, typer.Option("--from", metavar="NAME", help="The recipe to start from.")]
Topics = Annotated[bool, typer.Option("--topics", help="The weights are for searches, not for anchors.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a weight or a control, such as speech=2. Repeatable."),
]


class ListsSettings(TyperCommand):
    """A command whose `--help` ends with all that `--set` takes. The tables are imported only when help is asked."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)  # help is printed before any other option is read
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from crosscut.api.help import registry_for_help

        given, _, _ = self.make_parser(ctx).parse_args(list(ctx.meta.get("arguments", ())))
        folder = Path(given.get("folder") or os.environ.get("CROSSCUT_COLLECTION") or options.DATA)
        registry, problems = registry_for_help(folder)
        for title, controls in (("Channels", registry.weight_controls()), ("Controls", registry.controls.values())):
            with formatter.section(f"{title} for --set"):
                formatter.write_dl([(control.name, control.description) for control in controls])
        if problems:
            with formatter.section("Not usable"):
                formatter.write_dl(list(problems.items()))


def adjusted(collection: "Collection", name: str, settings: list[str] | None, kind: Kind = "anchor") -> "Recipe":
    """Returns the named recipe, with any changes from `--set`. A changed one has a + after its name."""
    recipe = collection.recipes.get(name)
    if not settings:
        return recipe
    return replace(collection.recipes.adjusted(recipe, settings, kind), name=f"{recipe.name[:63]}+")


@app.command("list")
def list_recipes(folder: options.Folder = options.DATA) -> None:
    """List the recipes, with what sets each apart."""
    from crosscut.formats.recipes import recipe_summary

    book = options.reading(folder).recipes
    print_table(["recipe", "settings"], ((name, recipe_summary(book.get(name))) for name in book.names()))


@app.command(cls=ListsSettings)
def save(
    name: Name,
    base: Base = "default",
    settings: Settings = None,
    topics: Topics = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Save a recipe under a name."""
    collection = options.reading(folder)
    _save(collection, replace(adjusted(collection, base, settings, "search" if topics else "anchor"), name=name))


@app.command(cls=ListsSettings)
def fit(
    name: Name,
    base: Base = "default",
    settings: Settings = None,
    topics: Topics = False,
    labels: LabelsName = None,
    folder: options.Folder = options.DATA,
) -> None:
    """Fit the weights to the judgments so far, and save them under a name."""
    collection = options.open_with_progress(folder)
    start = adjusted(collection, base, settings, "search" if topics else "anchor")
    fitted = collection.study.fit(start, topics, labels)
    _save(collection, replace(fitted.recipe, name=name))
    say(fitted.summary)
    if labels:
        say(f"fitted to a sample of the {collection.labels.describe(labels)}")


def _save(collection: "Collection", recipe: "Recipe") -> None:
    from crosscut.formats.recipes import recipe_summary

    if replaced := collection.recipes.save(recipe):
        settings = recipe_summary(replaced)
        say(f"replaced the recipe {recipe.name}, which had {settings}; `crosscut undo` takes that back")
    else:
        say(f"saved the recipe {recipe.name}")


@app.command("export")
def export_recipe(name: Name, output: options.Output = None, folder: options.Folder = options.DATA) -> None:
    """Write a recipe as TOML, with the settings of its model."""
    write_text(options.reading(folder).recipes.export(name), output)


@app.command("import")
def import_recipe(
    file: Path,
    name: Annotated[str | None, typer.Option(help="In place of the name in the file.")] = None,
    own_model: Annotated[
        bool, typer.Option("--own-model", help="Use your model of that name, even if its settings differ.")
    ] = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Save the recipe of a TOML file."""
    imported = options.reading(folder).recipes.import_with_notes(file, name, own_model=own_model)
    for line in (f"saved the recipe {imported.recipe.name}", *imported.notes):
        say(line)


@app.command()
def delete(name: Name, folder: options.Folder = options.DATA) -> None:
    """Delete a saved recipe."""
    options.reading(folder).recipes.delete(name)
