"""Finds the targets whose footage is also in the anchor or in a better target."""

from crosscut.base.errors import DamagedError
from crosscut.domain.reuse import Repeat
from crosscut_tui.background import StillNeeded
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session


class RepeatsLoader:
    """Only rankings are marked, since in a blind pool a mark could sway the assessor."""

    def __init__(self, session: Session, screen: BaseScreen) -> None:
        self._session, self._screen = session, screen
        self._loaded_for: object = None

    def update(self) -> None:
        session = self._session
        if (revision := session.revision) == self._loaded_for:
            return
        self._loaded_for = revision
        targets = [row.span for row in session.rows if row.hit]
        anchor = session.segment.span if session.segment else None

        def find(_: StillNeeded) -> list[list[Repeat]]:
            try:
                return session.collection.reuse.repeats(targets, anchor)
            except DamagedError:  # `doctor` reports it, as does folding. Browsing goes on without marks.
                return []

        def show(found: list[list[Repeat]]) -> None:
            if session.revision == revision and any(found):
                session.repeats = {span: repeats for span, repeats in zip(targets, found, strict=True) if repeats}
                self._screen.update()

        self._screen.background.start("repeats", find, show)
