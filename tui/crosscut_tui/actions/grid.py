"""Judging a page of pictures at a time."""

from crosscut import CrosscutError
from crosscut.base.strings import counted
from crosscut_tui.actions.judging import JudgingActions
from crosscut_tui.keys import spare_key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.ranking import RankingLoader

KEYS = [
    spare_key("# o", "grid", "The targets as a grid of pictures, or a list"),
    spare_key("d", "finish_page", "Done: the rest of this page is not relevant"),
]


class GridActions:
    def __init__(
        self, session: Session, screen: BaseScreen, panes: PaneLayout, judging: JudgingActions, loader: RankingLoader
    ) -> None:
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._judging, self._loader = judging, loader

    def grid(self) -> None:
        panes = self._panes
        panes.grid_is_open = panes.focused is not panes.grid
        panes.close_what_if()
        if panes.grid_is_open:
            self._loader.show_when_ready()

    async def finish_page(self) -> None:
        session, grid = self._session, self._panes.grid
        if self._panes.focused is not grid:
            raise CrosscutError(f"pages are graded in the grid: {self._screen.hint_text({'grid': 'opens it'})}")
        if not await self._judging.may_grade():
            return
        if not (page := [row.span for row in grid.wanted_rows()]):
            raise CrosscutError("there is no target to judge")
        if not grid.is_loaded:
            self._bar.say("nothing was graded: this page is still being drawn")
            return
        graded = self._judging.grade_rest(page)
        said = f"{counted(graded, 'target')}: not relevant"
        if grid.turn_page(1):
            self._bar.say(f"{said}; {self._screen.hint_text({'undo': 'takes the page back'})}")
        elif session.mode == "blind":
            self._judging.next_unjudged()
        else:
            self._bar.say(f"{said}; that was the last page")
