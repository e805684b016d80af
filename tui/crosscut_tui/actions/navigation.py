"""Moving between rows, panes and anchors."""

from collections.abc import Awaitable, Callable

from crosscut import CrosscutError, Span
from crosscut_tui.keys import DOWN, LEFT, PAGES, RIGHT, UP, key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.panes.pane import Pane
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.marker import MarkerScreen
from crosscut_tui.screens.prompt import Prompt
from crosscut_tui.state.session import Session

KEYS = [
    *(DOWN, UP, *PAGES, LEFT, RIGHT),
    key("g home", "top", "To the top", "move(-1000000000)"),
    key("G end", "bottom", "To the bottom", "move(1000000000)"),
    key("tab", "next_pane", "The next pane", "switch_pane(1)"),
    key("shift+tab", "previous_pane", "The pane before", "switch_pane(-1)"),
    key("enter", "open", "Follow the target as the new anchor"),
    key("backspace", "back", "Go back along the links"),
    key("J", "next_anchor", "The next anchor", "shift_anchor(1)"),
    key("K", "previous_anchor", "The anchor before", "shift_anchor(-1)"),
    key("f", "find", "Filter the anchors by name or by words said"),
    key("a", "make_anchor", "Make an anchor by marking in and out"),
    key("A", "all_segments", "Offer all segments too, or only anchors"),
    key("escape", "close", "Close what is open"),
]


class NavigationActions:
    def __init__(
        self, session: Session, screen: BaseScreen, panes: PaneLayout, type_control: Callable[[], Awaitable[None]]
    ) -> None:
        """`type_control` is what enter does in the what-if pane."""
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._type_control = type_control

    def move(self, rows: int) -> None:
        self._panes.focused.move(rows)

    def step(self, direction: int) -> None:
        """A list has no frames of its own, so left and right step through those of its current row."""
        panes = self._panes
        details: dict[Pane, Pane] = {panes.targets: panes.target_detail, panes.anchors: panes.anchor_detail}
        details.get(panes.focused, panes.focused).step(direction)

    def switch_pane(self, direction: int) -> None:
        order = self._panes.tab_order
        self._panes.focus(order[(order.index(self._panes.focused) + direction) % len(order)])

    async def open(self) -> None:
        if self._panes.focused is self._panes.what_if:
            await self._type_control()
        elif self._panes.focused is self._panes.anchors:
            self._panes.focus(self._panes.targets)
        elif self._session.mode == "ranked":
            self._session.follow()
        else:
            self._bar.say("links are followed from a ranking, not from this list")

    def back(self) -> None:
        if self._session.trail and self._session.mode == "ranked":
            self._session.go_back()
        else:
            self._bar.say("there is nothing to go back to")

    def shift_anchor(self, direction: int) -> None:
        self._session.go_to(self._session.anchor_index + direction)

    async def find(self) -> None:
        def apply(text: str) -> None:
            self._session.filter_anchors(text)
            self._panes.close_what_if()
            self._panes.focus(self._panes.anchors)

        await self._screen.ask("Anchors whose name or words have", apply, self._session.anchor_filter)

    async def make_anchor(self) -> None:
        session = self._session
        if session.mode != "ranked":
            raise CrosscutError("leave this list first: anchors are made from a ranking")
        target = session.row.segment if session.row else None
        if not (segment := (target if self._panes.focused is self._panes.target_detail else session.segment) or target):
            raise CrosscutError("there is no video on screen to mark")
        span = segment.span

        def ask_for_name(marked: Span, done: Callable[[], None]) -> Prompt:
            def keep(name: str) -> None:
                with session.undoable():
                    anchor = session.collection.make_anchor(marked, name)
                session.show(anchor)
                session.filter_anchors("")
                self._bar.say(f"made the anchor {name or marked}")
                done()

            return Prompt(f"A name for {marked}", keep, "")

        video = session.model.video(span.video)
        await self._screen.app.push_screen(MarkerScreen(video, span, self._panes.pictures, "new anchor", ask_for_name))

    def all_segments(self) -> None:
        self._session.all_segments = not self._session.all_segments
        self._session.filter_anchors("")
        self._bar.say(
            "offering all segments" if self._session.all_segments else "offering the anchors that were made, if any"
        )

    async def close(self) -> None:
        self._screen.app.clear_notifications()
        if self._panes.what_if_is_open:
            self._panes.close_what_if()
        elif self._session.anchor_filter:
            self._session.filter_anchors("")
        elif self._session.mode != "ranked" and self._panes.focused is self._panes.targets:
            self._session.enter("ranked")
        self._panes.focus(self._panes.targets)
