"""Saves where the assessor is, so that the explorer opens there next time."""

from contextlib import suppress
from dataclasses import replace

from crosscut import CrosscutError
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.place import Place
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.training import TrainingWatcher


class PlaceSaver:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout, training: TrainingWatcher) -> None:
        self._session, self._screen, self._panes, self._training = session, screen, panes, training
        self._latest: Place | None = None

    def update(self) -> None:
        """Saves in the background once the keys have paused."""
        if (place := self._place()) != self._latest:
            self._latest = place
            self._screen.background.start("place", lambda _: self._save(place), lambda _: None, after=0.4)

    def save_now(self) -> None:
        self._save(self._place())

    def _place(self) -> Place:
        theme, grid = self._screen.app.theme, self._panes.grid_is_open
        return replace(self._session.place(), theme=theme, training_seen=self._training.seen_run, grid=grid)

    def _save(self, place: Place) -> None:
        with suppress(CrosscutError):  # A collection that cannot be written can still be browsed.
            self._session.assessor.place = place.to_json()
