"""Opens the history screen, and deletes, renames or corrects the anchor under the cursor."""

from crosscut import CrosscutError
from crosscut_tui.actions.guards import ignoring_text_if_refused, refuse_in_blind_pool, refuse_typing
from crosscut_tui.keys import spare_key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.editing import Editor
from crosscut_tui.screens.history import HistoryScreen
from crosscut_tui.state.changes import kind_of
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.history import HistoryWatcher

KEYS = [
    spare_key("H", "history", "People's work: list, delete, correct, undo"),
    spare_key("X", "delete_anchor", "Delete this anchor or topic"),
    spare_key("N", "rename_anchor", "Rename this anchor or topic"),
    spare_key("E", "correct_anchor", "Correct this anchor's span or topic's text"),
]


class HistoryActions:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout, watcher: HistoryWatcher) -> None:
        self._session, self._screen, self._panes, self._watcher = session, screen, panes, watcher
        self._editor = Editor(session, screen, panes.bottom_bar.say, self._report)

    async def history(self) -> None:
        refuse_in_blind_pool(self._session, self._screen)
        screen = HistoryScreen(self._session, self._panes.pictures, lambda: self._watcher.catch_up(expected=True))
        await self._screen.app.push_screen(screen)

    async def delete_anchor(self) -> None:
        await self._screen.app.push_screen(self._editor.delete(*self._stored_anchor()))

    async def rename_anchor(self) -> None:
        if self._session.mode == "blind":
            await refuse_typing(self._session, self._screen, "Nothing can be renamed")
            return
        async with ignoring_text_if_refused(self._screen):
            await self._screen.app.push_screen(self._editor.rename(*self._stored_anchor()))

    async def correct_anchor(self) -> None:
        if self._session.mode == "blind":
            await refuse_typing(self._session, self._screen, "Nothing can be corrected")
            return
        async with ignoring_text_if_refused(self._screen):
            await self._screen.app.push_screen(self._editor.correct(*self._stored_anchor(), self._panes.pictures))

    def _stored_anchor(self) -> tuple[str, str]:
        """The kind and the id of the anchor or topic on screen."""
        refuse_in_blind_pool(self._session, self._screen)
        anchor = self._session.anchor
        if not self._session.collection.storage.user_data.questions.stored(anchor.id):
            what = "search" if self._session.is_search else "segment"
            raise CrosscutError(f"this {what} has not been saved or judged, so there is nothing to change")
        return kind_of(anchor), anchor.id

    def _report(self, summary: str) -> None:
        self._watcher.catch_up(expected=True)
        self._panes.bottom_bar.say(f"done: {summary}")
