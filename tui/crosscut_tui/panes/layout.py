"""The panes of the main screen: where they are, which are visible and which has the focus."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.screen import Screen

from crosscut_tui.frames import Pictures
from crosscut_tui.panes.anchors import AnchorsPane
from crosscut_tui.panes.bars import BottomBar, TopBar
from crosscut_tui.panes.detail import AnchorPane, TargetPane
from crosscut_tui.panes.expansion import ExpansionPane
from crosscut_tui.panes.modalities import ModalitiesPane
from crosscut_tui.panes.pane import Pane
from crosscut_tui.panes.targets import TargetsPane
from crosscut_tui.panes.what_if import WhatIfPane
from crosscut_tui.state.session import Session

_ALL_PANES_FIT = Size(120, 38)


class PaneLayout:
    """It shows and hides panes by setting CSS classes on the screen; explorer.tcss has their rules."""

    def __init__(self, screen: Screen[None], session: Session, pictures: Pictures) -> None:
        self._screen, self._pictures = screen, pictures
        self.top_bar = TopBar(session)
        self.bottom_bar = BottomBar()
        self.anchors = AnchorsPane(session)
        self.targets = TargetsPane(session)
        self.what_if = WhatIfPane(session)
        self.anchor_detail = AnchorPane(session, "anchor", pictures)
        self.target_detail = TargetPane(session, "target", pictures)
        self.modalities = ModalitiesPane(session)
        self.expansion = ExpansionPane(session, pictures)
        screen.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield self.top_bar
        with Horizontal(id="body"):
            yield self.what_if
            with Vertical():
                yield Horizontal(self.anchors, self.targets, id="lists")
                yield Horizontal(self.anchor_detail, self.target_detail, id="details")
                yield Horizontal(self.modalities, self.expansion, id="insight")
        yield self.bottom_bar

    @property
    def focused(self) -> Pane:
        return self._screen.focused if isinstance(self._screen.focused, Pane) else self.targets

    @property
    def tab_order(self) -> list[Pane]:
        left = self.what_if if self.what_if_is_open else self.anchors
        return [self.targets, self.anchor_detail, self.target_detail, self.modalities, self.expansion, left]

    @property
    def what_if_is_open(self) -> bool:
        return self._screen.has_class("tuning")

    @property
    def pictures(self) -> Pictures:
        """How pictures are drawn at the moment, since a key turns them on and off."""
        if self._screen.has_class("text-only"):
            return "none"
        return "blocks" if self._pictures == "none" else self._pictures

    def focus(self, pane: Pane) -> None:
        """On a small screen, this also brings the pane into view in place of the other lower panes."""
        for lower in (self.modalities, self.expansion):
            self._screen.set_class(pane is lower, f"on-{lower.id}")
        self._screen.set_focus(pane, scroll_visible=False)

    def open_what_if(self) -> None:
        self._screen.add_class("tuning")
        self.focus(self.what_if)

    def close_what_if(self) -> None:
        self._screen.remove_class("tuning")
        self.focus(self.targets)

    def toggle_pictures(self) -> None:
        self._screen.toggle_class("text-only")

    def fit(self, size: Size) -> None:
        self._screen.set_class(size.width < _ALL_PANES_FIT.width or size.height < _ALL_PANES_FIT.height, "compact")

    def update(self) -> None:
        for pane in self.tab_order:
            pane.update()
        self.top_bar.redraw()
        self.bottom_bar.redraw()
