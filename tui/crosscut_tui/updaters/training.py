"""Tells the user when another process has trained a model or changed the collection's videos."""

from crosscut import CrosscutError
from crosscut_tui.panes.bars import BottomBar
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.state.training_run import read_training


class TrainingWatcher:
    """It only shows a notice. The list on screen changes when the user asks."""

    def __init__(self, session: Session, screen: BaseScreen, bar: BottomBar, seen_run: str) -> None:
        self._session, self._screen, self._bar = session, screen, bar
        self.seen_run = seen_run  # the id of the last training whose end the user has dealt with

    def mark_seen(self, run_id: str) -> None:
        self.seen_run = run_id
        self.check()

    def check(self) -> None:
        session, notice = self._session, ""
        try:
            run, models = read_training(session.collection), session.collection.models.manifest().models
        except (CrosscutError, OSError):
            return
        if run and run.running:
            notice = f"{run.model}: {run.stage}"
        elif run and run.id != self.seen_run and run.done and run.model in models:
            notice = f"{run.model} is trained: {self._screen.hint_text({'take_model': 'takes it up'})}"
        elif run and run.id != self.seen_run and not run.done:
            self.seen_run = run.id
            self._screen.show_error(CrosscutError(f"training {run.model} failed: {run.message or 'it was stopped'}"))
        elif (published := models.get(session.recipe.model)) and published.index != session.model.record.index:
            notice = "the collection changed; the next ranking uses it"
        if notice != self._bar.notice:
            self._bar.notice = notice
            self._bar.redraw()
