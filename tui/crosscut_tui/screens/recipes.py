"""Lists the recipes, and compares the one under the cursor with the one in use."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Recipe
from crosscut.base.strings import counted
from crosscut.evaluation.measures import DEPTH
from crosscut.formats.recipes import recipe_summary
from crosscut.outputs.saving import saving
from crosscut_tui.background import StillNeeded
from crosscut_tui.keys import CLOSE, DOWN, UP, key
from crosscut_tui.lines import Line, cell, fit, plain
from crosscut_tui.panes.bars import measures_line
from crosscut_tui.panes.pane import Canvas, cursor_line, heading
from crosscut_tui.panes.rows import Columns, found_only_by
from crosscut_tui.paths import new_file, typed_path
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.scores import RecipeScores, score_recipe
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row, rows_of


class RecipesScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(CLOSE, DOWN, UP),
        key("enter", "open", "Use it"),
        key("p", "pin", "Pin it as the baseline"),
        key("x", "export", "Export it as TOML"),
        key("i", "import_recipe", "Import a TOML file"),
        key("s", "save_study", "Save a study of the recipe in use against it"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._book = session, session.collection.recipes
        self._names = self._book.names()
        self._cursor = self._names.index(session.recipe.name) if session.recipe.name in self._names else 0
        self._lines = Canvas(self._draw).add_class("framed")
        self._scores: dict[str | None, RecipeScores] = {}  # by name; None stands for the recipe in use
        self._message = ""

    def compose(self) -> ComposeResult:
        yield self._lines

    def on_mount(self) -> None:
        labels = {"open": "use", "pin": "pin", "export": "export", "import_recipe": "import"}
        labels |= {"save_study": "study", "close_screen": "close"}
        self._lines.border_title, self._lines.border_subtitle = "Recipes", plain(self.hint_text(labels))
        self.update()

    @property
    def _recipe(self) -> Recipe:
        return self._book.get(self._names[self._cursor])

    def action_move(self, rows: int) -> None:
        self._cursor, self._message = max(0, min(self._cursor + rows, len(self._names) - 1)), ""

    async def action_open(self) -> None:
        self._session.rerank(self._recipe)
        await self.action_close()

    async def action_pin(self) -> None:
        self._session.baseline = self._recipe
        self._session.rerank()
        await self.action_close()

    async def action_export(self) -> None:
        def write(typed: str) -> None:
            with saving(path := new_file(typed)) as file:
                file.write(self._book.export(self._recipe.name).encode())
            self._message = f"wrote {path.absolute()}"

        await self.ask("Export to", write, f"{self._recipe.name}.toml")

    async def action_import_recipe(self) -> None:
        def read(typed: str) -> None:
            with self._session.undoable():
                imported = self._book.import_with_notes(typed_path(typed))
            self._names = self._book.names()
            self._cursor = self._names.index(imported.recipe.name)
            if imported.notes:
                self.app.notify("; ".join(imported.notes), markup=False, timeout=30)

        await self.ask("Import the TOML file", read)

    async def action_save_study(self) -> None:
        session, chosen = self._session, self._recipe
        in_use = session.recipe
        if in_use.name in self._names and self._book.get(in_use.name) != in_use:  # it has changes that are not saved
            in_use = replace(in_use, name=f"{in_use.name[:63]}+")

        def show(path: Path) -> None:
            self._message = f"wrote {path}; `crosscut study run {path.name}` runs it"
            self._lines.redraw()

        def save(typed: str) -> None:
            path, studies = new_file(typed), session.collection.studies
            name, topics = "_".join(path.stem.split()), session.is_search
            self._message = f"saving {path.name}…"
            self._lines.redraw()
            self.background.start("study", lambda _: studies.save(name, [chosen, in_use], path, topics=topics), show)

        await self.ask(f"Save a study of {in_use.name} against {chosen.name} as", save, "study.toml")

    def update(self) -> None:
        session, recipes = self._session, {None: self._session.recipe, self._names[self._cursor]: self._recipe}
        if lacking := {name: recipe for name, recipe in recipes.items() if name not in self._scores}:
            collection, question, assessor = session.collection, session.anchor, session.assessor.name

            def work(still_needed: StillNeeded) -> dict[str | None, RecipeScores]:
                for recipe in lacking.values():
                    collection.link(question, DEPTH, recipe, assessor)
                return {k: score_recipe(collection, r, assessor, question, still_needed) for k, r in lacking.items()}

            self.background.start("scores", work, self._show_scores, after=0.1)
        self._lines.redraw()

    def _show_scores(self, scores: dict[str | None, RecipeScores]) -> None:
        self._scores |= scores
        self._lines.redraw()

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        session, name = self._session, self._names[self._cursor]
        for position in self._lines.window(self._cursor, len(self._names), max(height - DEPTH - 5, 3)):
            one = self._names[position]
            line = Text.assemble(cell(one, 20), " ", cell(recipe_summary(self._book.get(one)), width - 22, "dim"))
            yield cursor_line(line, position == self._cursor, True, width)
        yield cell(self._message, width, "bold")
        ours, theirs = (self._scores[key].mean if key in self._scores else None for key in (None, name))
        for label, mean, against in (("in use", ours, None), (name[:12], theirs, ours)):
            waiting = "…" if name not in self._scores else "nothing is judged yet"
            yield (
                measures_line(label, mean, against, f"{mean.judged:.0%}", width)
                if mean
                else plain(f" {label:<13}{waiting}", "dim")
            )
        kind = "judged topic" if session.is_search else "judged anchor"
        judged = counted(len(self._scores[None].measures), kind) if None in self._scores else f"{kind}s"
        yield plain(f" above: over {judged}. Below: {session.label}", "dim")
        half, used, other = width // 2, self._top_rows(session.recipe), self._top_rows(self._recipe)
        columns = [self._column("in use", used, other, half), self._column(name, other, used, half)]
        yield from (Text.assemble(*pair) for pair in zip_longest(*columns, fillvalue=Text(" " * half)))

    def _top_rows(self, recipe: Recipe) -> list[Row]:
        """A preview is not the recipe's list, and so gives none."""
        session = self._session
        ranking = session.collection.link(session.anchor, DEPTH, recipe, session.assessor.name, wait=False)
        return [] if ranking.provisional else rows_of(ranking)

    def _column(self, name: str, rows: list[Row], others: list[Row], width: int) -> list[Text]:
        only = found_only_by(rows, others) if others else set()
        columns = Columns(self._session, rows, width - 1, only=only)
        title = heading(name, f"◆ {len(only)} only here" if only else "", False, width - 1)
        return [fit(line, width) for line in (title, *(columns.line(row, None) for row in rows))]
