"""The panes of the main screen: which are visible, and which has the focus."""

from textual.app import ComposeResult
from textual.geometry import Size

from crosscut_tui.frames import Pictures
from crosscut_tui.lines import Lines, place
from crosscut_tui.panes.anchors import AnchorsPane
from crosscut_tui.panes.arrangement import Situation, arrange
from crosscut_tui.panes.bars import BottomBar, TopBar
from crosscut_tui.panes.detail import AnchorPane, DetailPane, TargetPane
from crosscut_tui.panes.expansion import ExpansionPane
from crosscut_tui.panes.grid import GridPane
from crosscut_tui.panes.modalities import ModalitiesPane
from crosscut_tui.panes.pane import Pane
from crosscut_tui.panes.strips import AnchorStrip, ExpansionStrip, ModalitiesStrip
from crosscut_tui.panes.sweep import SweepPane
from crosscut_tui.panes.targets import TargetsPane
from crosscut_tui.panes.what_if import WhatIfPane
from crosscut_tui.state.session import Session


class PaneLayout:
    """It keeps the focus itself and places the panes in code, since restyling a screen would take longer than a key."""

    def __init__(self, session: Session, pictures: Pictures, grid: bool) -> None:
        self._session, self._pictures = session, pictures
        self.top_bar = TopBar(session)
        self.bottom_bar = BottomBar()
        self.anchors = AnchorsPane(session)
        self.targets = TargetsPane(session)
        self.grid = GridPane(session)
        self.what_if = WhatIfPane(session)
        self.sweep = SweepPane(session, self.what_if)
        self.anchor_detail = AnchorPane(session)
        self.target_detail = TargetPane(session)
        self.modalities = ModalitiesPane(session)
        self.expansion = ExpansionPane(session)
        self._anchor_strip = AnchorStrip(session)
        self._insight_strips = ModalitiesStrip(session), ExpansionStrip(self.expansion)
        self._main_panes: list[Pane] = [
            *(self.anchors, self.targets, self.grid, self.what_if, self.sweep),
            *(self.anchor_detail, self.target_detail),
        ]
        self.size = Size(0, 0)
        self.grid_is_open, self.what_if_is_open, self.zoomed = grid, False, False
        self.shows_pictures = pictures != "none"
        self.focused: Pane = self.target_list
        self._comparing: bool | None = None  # None leaves it to the width and the what-if pane
        self._situation: Situation | None = None

    @property
    def detail_in_hand(self) -> DetailPane:
        """The pane whose video the keys act on: the anchor's or the target's, according to the focus."""
        on_anchor = self.focused in (self.anchor_detail, self.anchors) or not self.target_detail.row
        return self.anchor_detail if on_anchor and self.anchor_detail.row else self.target_detail

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._anchor_strip, *self._main_panes, self.modalities, self.expansion)
        yield from (*self._insight_strips, self.bottom_bar)

    @property
    def target_list(self) -> Pane:
        """The pane in which targets are chosen: the list or the grid."""
        return self.grid if self.grid_is_open else self.targets

    @property
    def tab_order(self) -> list[Pane]:
        last = self.what_if if self.what_if_is_open else self.anchors
        return [self.target_list, self.anchor_detail, self.target_detail, self.modalities, self.expansion, last]

    @property
    def pictures(self) -> Pictures:
        """How pictures are drawn at the moment, since a key turns them on and off."""
        if not self.shows_pictures:
            return "none"
        return "blocks" if self._pictures == "none" else self._pictures

    @property
    def comparing(self) -> bool:
        """Whether the baseline's list is shown beside the targets."""
        session = self._session
        if session.mode != "ranked" or session.recipe == session.baseline:
            return False
        return self.what_if_is_open and self.size.width >= 110 if self._comparing is None else self._comparing

    @property
    def shows_target(self) -> bool:
        """False while another pane is zoomed, or has a cursor of its own on some other span."""
        if self.zoomed:
            return self.focused in (self.target_list, self.target_detail)
        return self.focused is not self.expansion

    def toggle_comparing(self) -> None:
        self._comparing = not self.comparing
        if self._comparing and self.focused is self.grid:
            self.grid_is_open, self.focused = False, self.targets

    def focus_targets(self) -> None:
        self.focused = self.target_list

    def open_what_if(self) -> None:
        self.what_if_is_open, self.focused = True, self.what_if

    def close_what_if(self) -> None:
        self.what_if_is_open, self._comparing = False, None
        self.focus_targets()

    def update(self) -> None:
        """Draws what a key must be answered with at once."""
        self._arrange()
        for pane in self._main_panes:
            pane.sync()
        if self.focused in (self.modalities, self.expansion):
            self.focused.sync()
        self.top_bar.sync()
        self._anchor_strip.redraw_for(self._session.revision)
        self.bottom_bar.sync()

    def update_insight(self) -> None:
        """Draws Modalities and Expansion, which can wait until the keys pause."""
        self.modalities.sync()
        self.expansion.sync()
        for strip in self._insight_strips:
            strip.redraw()

    def _arrange(self) -> None:
        session = self._session
        situation = Situation(
            self.size,
            str(self.focused.id),
            self.zoomed,
            session.is_search,
            self.what_if_is_open,
            self.comparing,
            self.shows_pictures and session.model.has_frames,
        )
        if situation == self._situation:
            return
        self._situation, self.targets.comparing = situation, situation.comparing
        regions = arrange(situation)
        for pane in (*self._main_panes, self.modalities, self.expansion):
            pane.active, pane.shows_pictures = pane is self.focused, situation.pictures
            pane.place(regions.get(str(pane.id)))
        others: list[Lines] = [self.top_bar, self._anchor_strip, *self._insight_strips, self.bottom_bar]
        for lines in others:
            place(lines, regions.get(str(lines.id)))
        self.update_insight()
