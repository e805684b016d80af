"""Keeps what is under the cursor as a select, and opens the bins."""

from collections.abc import Callable, Mapping
from functools import partial

from crosscut import CrosscutError, Span
from crosscut_tui.keys import KEEP, spare_key
from crosscut_tui.panes.detail import DetailPane
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.bins import BinsScreen
from crosscut_tui.state.previews import Preview
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.browser import BrowserFollower
from crosscut_tui.updaters.keeping import Keeper

KEYS = [KEEP, spare_key("L", "bins", "The bins: trim, order and export selects")]


class SelectActions:
    def __init__(
        self,
        session: Session,
        screen: BaseScreen,
        panes: PaneLayout,
        keeper: Keeper,
        browser: BrowserFollower,
        keymap: Mapping[str, str],
    ) -> None:
        self._session, self._screen, self._panes = session, screen, panes
        self._keeper, self._browser, self._keymap = keeper, browser, keymap

    def keep(self) -> None:
        self._keeper.keep(self._finder(), self._panes.bottom_bar.say)

    async def bins(self) -> None:
        self._keeper.finish()
        screen = BinsScreen(self._session, self._panes.pictures, self._screen.background, self._browser, self._keymap)
        await self._screen.app.push_screen(screen)

    def _finder(self) -> Callable[[], Span]:
        """Decides now what the key means. The function that it returns finds the span later."""
        session, panes = self._session, self._panes
        if panes.focused is panes.expansion and (preview := panes.expansion.chosen):
            return partial(self._previewed, preview)
        pane = panes.anchor_detail if panes.focused is panes.anchor_detail and session.segment else panes.target_detail
        if not (row := pane.row):
            raise CrosscutError("there is no target to keep")
        if (time := self._picture_chosen(pane)) is not None:
            return partial(session.collection.selects.shot, row.span.video, time)
        book = session.evidence

        def matched() -> Span:
            evidence = book.of(row)
            why = evidence.match or evidence.explanation
            return session.collection.selects.matched(row.hit, why) if row.hit and why else row.span

        return matched

    def _picture_chosen(self, pane: DetailPane) -> float | None:
        """The time of the frame on screen, if the user is choosing by pictures rather than by what matched."""
        session, panes = self._session, self._panes
        is_in_grid_of_links = panes.focused is panes.grid and not session.is_search
        if not (pane.row and (pane.evidence or is_in_grid_of_links or panes.focused is pane)):
            return None
        evidence = session.evidence.of(pane.row)
        has_stepped = pane.selected != evidence.first_shot and panes.focused is not panes.grid
        if not (evidence.video and evidence.shots and (has_stepped or is_in_grid_of_links or panes.focused is pane)):
            return None
        shown = evidence.shots[evidence.first_shot if is_in_grid_of_links else pane.selected]
        keyframe = evidence.video.keyframes[shown.position]
        return (keyframe.start + keyframe.end) / 2

    def _previewed(self, preview: Preview) -> Span:
        selects, moment = self._session.collection.selects, Span(preview.span.video, preview.time, preview.time + 0.01)
        return selects.sentence(moment) if preview.text else selects.shot(moment.video, moment.end)
