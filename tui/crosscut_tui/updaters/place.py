"""Saves where the assessor is, so that the explorer opens there next time."""

from contextlib import suppress
from dataclasses import replace

from crosscut import CrosscutError
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.training import TrainingWatcher


class PlaceSaver:
    def __init__(self, session: Session, screen: BaseScreen, training: TrainingWatcher) -> None:
        self._session, self._screen, self._training = session, screen, training
        self._latest = ""

    def update(self) -> None:
        """Saves in the background once the keys have paused."""
        if (place := self._place()) != self._latest:
            self._latest = place
            self._screen.background.start("place", lambda _: self._save(place), lambda _: None, after=0.4)

    def save_now(self) -> None:
        self._save(self._place())

    def _place(self) -> str:
        place = replace(self._session.place(), theme=self._screen.app.theme, training_seen=self._training.seen_run)
        return place.to_json()

    def _save(self, place: str) -> None:
        with suppress(CrosscutError):  # A collection that cannot be written can still be browsed.
            self._session.assessor.place = place
