"""What-if, recipes, feedback and training."""

from dataclasses import replace

from crosscut import CrosscutError, Recipe
from crosscut.base.strings import counted
from crosscut.ranking.fitting import Fitted
from crosscut_tui.actions.guards import refuse_typing, require_ranking
from crosscut_tui.keys import key, spare_key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.prompt import RefusingPrompt
from crosscut_tui.screens.recipes import RecipesScreen
from crosscut_tui.screens.training import TrainingScreen
from crosscut_tui.screens.where import WherePrompt
from crosscut_tui.state.session import Session
from crosscut_tui.state.training_run import read_training
from crosscut_tui.updaters.history import HistoryWatcher
from crosscut_tui.updaters.training import TrainingWatcher

KEYS = [
    key("w", "what_if", "What if: change weights and controls"),
    spare_key("]", "next_group", "The next group of controls", "move_group(1)"),
    spare_key("[", "previous_group", "The group of controls before", "move_group(-1)"),
    spare_key("B", "shots", "Search by shots, or by segments", "switch('unit', 'shots')"),
    spare_key("I", "one_per_video", "One target from each video, or any number", "switch('per_video', 1)"),
    spare_key("M", "hide_modality", "Hide a modality: speech, pictures, neither", "switch('hide')"),
    spare_key("O", "own_video", "Targets from the anchor's own video too", "switch('same_video')"),
    spare_key("Z", "fold_reuse", "Fold away reused footage, or show it"),
    spare_key("W", "cross_encoder", "The cross-encoder off, or back", "switch('cross_encoder', 'off')"),
    spare_key("&", "where", "Only videos whose catalogue fields fit"),
    spare_key("|", "compare", "The baseline's list beside this one"),
    key("p", "pin", "Pin this ranking as the baseline"),
    key("R", "reset", "Go back to the baseline's settings"),
    key(".", "rank_again", "Rank again, with whatever has arrived"),
    key("+", "like", "Feedback: more like this target", "mark(True)"),
    key("-", "dislike", "Feedback: less like this target", "mark(False)"),
    key("F", "fit", "Fit the weights to the judgments so far"),
    key("S", "save_recipe", "Save the recipe under a name"),
    key("r", "recipes", "Recipes: compare, use, export, import"),
    key("T", "train", "Train another model"),
    key("y", "take_model", "Take up the model that was just trained"),
]


class TuningActions:
    def __init__(
        self,
        session: Session,
        screen: BaseScreen,
        panes: PaneLayout,
        training: TrainingWatcher,
        history: HistoryWatcher,
    ) -> None:
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._training, self._history = training, history

    def what_if(self) -> None:
        require_ranking(self._session, self._screen)
        if self._panes.focused is self._panes.what_if:
            self._panes.close_what_if()
        else:
            self._panes.open_what_if()

    def move_group(self, direction: int) -> None:
        require_ranking(self._session, self._screen)
        self._panes.open_what_if()
        self._panes.what_if.move_group(direction)

    def switch(self, name: str, other: int | str | None = None) -> None:
        """Switches a common control between its default and the `other` value, or else turns it to its next step."""
        require_ranking(self._session, self._screen)
        session = self._session
        control = session.collection.registry.controls[name]
        value, default = session.recipe.value(control), Recipe().value(control)
        if session.kind not in control.kinds and value == default:
            raise CrosscutError(f"{control.description} This is {'a search' if session.is_search else 'a link'}.")
        if other is None:
            value = control.turned(value, 1)
        elif value == other:
            value = default
        else:
            value = other
        session.rerank(session.recipe.with_value(control, value))
        if self._panes.what_if_is_open:
            self._panes.what_if.choose(control)
        self._bar.say(f"{control.label}: {control.shown(value)}")

    def fold_reuse(self) -> None:
        """The bottom line says what was folded, or how to find it, since the list's title may have no room for that."""
        self.switch("fold_reuse")
        notes = self._session.ranking.notes if self._session.ranking else ()
        if about_reuse := [note for note in notes if "crosscut reuse" in note or "reused footage" in note]:
            self._bar.say("; ".join(about_reuse))

    def compare(self) -> None:
        require_ranking(self._session, self._screen)
        if self._session.recipe == self._session.baseline:
            hint = self._screen.hint_text({"what_if": "changes it", "recipes": "lists other recipes"})
            raise CrosscutError(f"this ranking is the baseline: {hint}")
        self._panes.toggle_comparing()

    async def type_control(self) -> None:
        session, control = self._session, self._panes.what_if.control
        value = session.settings.value(session.recipe, control)

        def apply(typed: str) -> None:
            session.rerank(session.settings.typed(session.recipe, control, typed))

        if control.steps and isinstance(value, bool | str):
            self._panes.what_if.step(1)
        elif control.name == "where":
            await self.where()
        else:
            await self._screen.ask(control.help, apply, value if isinstance(value, str) else f"{value:g}")

    async def where(self) -> None:
        if self._session.mode != "ranked":
            await refuse_typing(self._session, self._screen, "The videos cannot be filtered")
            return
        session, fields = self._session, self._session.collection.fields
        if not fields.names():
            why = "There is no catalogue: `crosscut import catalogue FILE` brings one in"
            await self._screen.app.push_screen(RefusingPrompt(why))
            return

        def apply(typed: str) -> None:
            notes: list[str] = []
            count = counted(len(fields.matching(typed, notes)), "video")
            session.rerank(replace(session.recipe, where=typed))
            self._bar.say("; ".join([f"{count} where {typed}", *notes]) if typed else "all videos")

        await self._screen.app.push_screen(WherePrompt(fields, apply, session.recipe.where))

    def pin(self) -> None:
        require_ranking(self._session, self._screen)
        self._session.pin()
        self._bar.say("pinned: moves and measures are now against this ranking")

    def reset(self) -> None:
        require_ranking(self._session, self._screen)
        self._session.rerank(self._session.baseline)

    def rank_again(self) -> None:
        self._session.rerank()

    def mark(self, liked: bool) -> None:
        """The same key again takes the mark away."""
        require_ranking(self._session, self._screen)
        session = self._session
        if row := session.row:
            mark = None if session.marks.get(row.span) == liked else liked
            with self._history.writing():
                session.assessor.mark(session.anchor, row.span, mark)
            recipe = replace(session.recipe, feedback=session.recipe.feedback or 0.5)
            session.show(session.anchor, row.span, recipe, session.depth)
            said = {True: "more like", False: "less like", None: "no feedback from"}[mark]
            self._bar.say(f"{said} {row.span}; this is not a judgment")

    def fit(self) -> None:
        require_ranking(self._session, self._screen)
        session, recipe = self._session, self._session.recipe
        topics = session.is_search

        def apply(fitted: Fitted) -> None:
            if fitted.after < fitted.before:
                note = ". Not applied"
            elif self._screen.is_current and (session.recipe, session.mode, session.location) == asked:
                session.rerank(session.settings.after_fit(recipe, fitted.recipe))
                note = ""
            else:  # The user has moved on, and does not expect the list to change.
                note = f". Not applied, since you moved on: {self._screen.hint_text({'fit': 'fits again'})}"
            self._screen.app.notify(fitted.summary + note, timeout=30, markup=False)
            self._bar.say("")
            self._screen.update()

        asked = (recipe, session.mode, session.location)
        self._bar.say("fitting…")
        self._screen.background.start("fit", lambda _: session.collection.study.fit(recipe, topics), apply)

    async def save_recipe(self) -> None:
        if self._session.mode != "ranked":
            await refuse_typing(self._session, self._screen, "A recipe cannot be saved")
            return
        session, book = self._session, self._session.collection.recipes

        def save(name: str) -> None:
            recipe = replace(session.recipe, name=name)
            if name != session.recipe.name and book.is_saved(name):
                raise CrosscutError(f"another recipe is named {name}: choose another name")
            with session.undoable():
                book.save(recipe)
            session.baseline = recipe if session.baseline == session.recipe else session.baseline
            session.rerank(recipe)
            self._bar.say(f"saved: `crosscut link --recipe {name}` ranks this way")

        await self._screen.ask(
            "Save the recipe as", save, session.recipe.name if book.is_saved(session.recipe.name) else ""
        )

    async def recipes(self) -> None:
        require_ranking(self._session, self._screen)
        await self._screen.app.push_screen(RecipesScreen(self._session))

    async def train(self) -> None:
        await self._screen.app.push_screen(TrainingScreen(self._session))

    def take_model(self) -> None:
        require_ranking(self._session, self._screen)
        if not ((run := read_training(self._session.collection)) and run.done):
            raise CrosscutError("no training has finished")
        self._session.rerank(replace(self._session.recipe, model=run.model))
        self._training.mark_seen(run.id)
        self._bar.say(f"ranking with the model {run.model}, against the baseline")
