"""Finds the frames and the words that matched, for the rows in view."""

from collections.abc import Sequence

from crosscut_tui.background import StillNeeded
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row


class EvidenceLoader:
    """The anchor and the target come first, then the other rows in view, and last the grid's next page."""

    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout) -> None:
        self._session, self._screen, self._panes = session, screen, panes

    def update(self) -> None:
        self._screen.background.after_paint("evidence", self._find_what_lacks)

    def _find_what_lacks(self) -> None:
        book, panes = self._session.evidence, self._panes
        in_hand = [row for row in (panes.target_detail.row, panes.anchor_detail.row) if row]
        if panes.focused is panes.grid:
            groups = [in_hand, panes.grid.wanted_rows(), panes.grid.next_rows()]
        else:
            groups = [in_hand, panes.targets.wanted_rows()]
        lacking: Sequence[Row] = next(
            filter(None, ([row for row in rows if not book.known(row)] for rows in groups)), []
        )
        if not lacking:
            return
        is_urgent = lacking[0] in in_hand

        def find(still_needed: StillNeeded) -> None:
            for row in lacking:
                if is_urgent or still_needed():
                    book.of(row)

        self._screen.background.start("evidence", find, lambda _: self._screen.update(), after=0.001)
