"""Opens the screen that corrects words, on those of the target or the anchor."""

from crosscut import CrosscutError
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.correcting import CORRECT, Start, WordsScreen
from crosscut_tui.state.session import Session

KEYS = [CORRECT]


class CorrectingActions:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout) -> None:
        self._session, self._screen, self._panes = session, screen, panes

    async def correct_words(self) -> None:
        pane = self._panes.detail_in_hand
        if not (row := pane.row):
            raise CrosscutError("there is no video on screen")
        start = Start(row.span.video, row.span.start)
        if evidence := pane.evidence:
            quote = evidence.match.quote if evidence.match else None
            start = Start(row.span.video, quote.start if quote else row.span.start, row.span.end, evidence.terms)
        await self._screen.app.push_screen(WordsScreen(self._session, start))
