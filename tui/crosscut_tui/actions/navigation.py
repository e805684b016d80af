"""Moving between rows, panes and anchors."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from crosscut import CrosscutError, Span
from crosscut_tui.actions.guards import require_ranking
from crosscut_tui.keys import DOWN, ENDS, LEFT, PAGES, RIGHT, TABS, UP, ZOOM, key, spare_key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.panes.pane import Pane
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.marker import MarkerScreen
from crosscut_tui.screens.prompt import Prompt
from crosscut_tui.screens.videos import Exits, VideosScreen
from crosscut_tui.state.place import Location
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.keeping import Keeper

KEYS = [
    *(DOWN, UP, *PAGES, LEFT, RIGHT, *ENDS, *TABS, ZOOM),
    key("enter", "open", "Follow the target as the new anchor"),
    key("backspace", "back", "Go back to where you were"),
    key("J", "next_anchor", "The next anchor", "shift_anchor(1)"),
    key("K", "previous_anchor", "The anchor before", "shift_anchor(-1)"),
    spare_key("V", "videos", "The videos: contact sheets and transcripts"),
    key("f", "find", "Filter the anchors by name or by words said"),
    key("a", "make_anchor", "Make an anchor by marking in and out"),
    key("A", "all_segments", "Offer all segments too, or only anchors"),
    key("escape", "close", "Close what is open"),
]


class NavigationActions:
    def __init__(
        self,
        session: Session,
        screen: BaseScreen,
        panes: PaneLayout,
        type_control: Callable[[], Awaitable[None]],
        keeper: Keeper,
    ) -> None:
        """`type_control` is what enter does in the what-if pane."""
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._type_control, self._keeper = type_control, keeper

    def move(self, rows: int) -> None:
        self._panes.focused.move(rows)

    def step(self, direction: int) -> None:
        """A list has no frames of its own, so left and right step through those of its current row."""
        panes = self._panes
        details: dict[Pane, Pane] = {panes.targets: panes.target_detail, panes.anchors: panes.anchor_detail}
        details.get(panes.focused, panes.focused).step(direction)

    def switch_pane(self, direction: int) -> None:
        order = self._panes.tab_order
        self._panes.focused = order[(order.index(self._panes.focused) + direction) % len(order)]

    def zoom(self) -> None:
        self._panes.zoomed = not self._panes.zoomed

    async def open(self) -> None:
        session, panes = self._session, self._panes
        if panes.focused is panes.what_if:
            await self._type_control()
        elif panes.focused is panes.anchors:
            panes.focus_targets()
        elif session.mode != "ranked":
            self._bar.say("links are followed from a ranking, not from this list")
        elif panes.focused is panes.expansion:
            if preview := panes.expansion.chosen:
                session.follow(preview.span)
                panes.focus_targets()
        elif session.row:
            session.follow(session.row.span)

    async def back(self) -> None:
        session, latest = self._session, self._session.trail.latest
        if session.mode == "blind" and not (latest and latest.mode == "blind"):
            # A ranking must not come up by a key that may have been pressed once too often.
            self._bar.say(f"nothing to go back to in this pool: {self._screen.hint_text({'close': 'leaves it'})}")
        elif not latest:
            self._bar.say("there is nothing to go back to")
        else:
            session.go_back()
            if session.mode != "ranked":
                self._panes.close_what_if()
            if latest.reading:
                await self._open_videos(latest.reading, resume=True)

    def shift_anchor(self, direction: int) -> None:
        self._session.step(direction)

    async def videos(self) -> None:
        await self._open_videos(self._span_in_hand(), resume=False)

    async def find(self) -> None:
        def apply(text: str) -> None:
            with self._session.jumping():
                self._session.filter_anchors(text)
            self._panes.close_what_if()
            self._panes.focused = self._panes.anchors

        await self._screen.ask("Anchors whose name or words have", apply, self._session.anchor_filter)

    async def make_anchor(self) -> None:
        if not (span := self._span_in_hand()):
            raise CrosscutError("there is no video on screen to mark")
        match = self._session.match(self._session.row) if self._session.row else None
        await self._mark(span, match.jump_in if match else None, self._session.location, lambda: None)

    def all_segments(self) -> None:
        self._session.all_segments = not self._session.all_segments
        self._session.filter_anchors("")
        self._bar.say(
            "offering all segments" if self._session.all_segments else "offering the anchors that were made, if any"
        )

    async def close(self) -> None:
        """Each press closes one thing, from the innermost."""
        session, panes = self._session, self._panes
        self._screen.app.clear_notifications()
        if panes.zoomed:
            panes.zoomed = False
            return
        if panes.what_if_is_open or panes.comparing:
            panes.close_what_if()
        elif session.anchor_filter:
            session.filter_anchors("")
        elif panes.focused is panes.grid:
            panes.grid_is_open = False
        elif session.mode != "ranked" and panes.focused is panes.targets:
            with session.jumping():
                session.enter("ranked")
        panes.focus_targets()

    def _span_in_hand(self) -> Span | None:
        """The anchor's span, unless this is a search or the target's pane has the focus."""
        session = self._session
        target = session.row.span if session.row else None
        anchor = session.segment.span if session.segment else None
        return (target if self._panes.focused is self._panes.target_detail else anchor) or target

    async def _open_videos(self, start: Span | None, resume: bool) -> None:
        session = self._session

        def follow(span: Span, moment: Span) -> None:
            require_ranking(session, self._screen)
            session.follow(span, replace(session.location, reading=moment))
            self._panes.focus_targets()

        async def mark(span: Span, moment: Span, done: Callable[[], None]) -> None:
            await self._mark(span, moment.start, replace(session.location, reading=moment), done)

        await self._screen.app.push_screen(
            VideosScreen(session, self._panes.pictures, start, Exits(follow, mark, self._keeper.keep), resume)
        )

    async def _mark(self, span: Span, at: float | None, origin: Location, then: Callable[[], None]) -> None:
        session = self._session
        if session.mode != "ranked":
            raise CrosscutError("leave this list first: anchors are made from a ranking")

        def ask_for_name(marked: Span, done: Callable[[], None]) -> Prompt:
            def keep(name: str) -> None:
                with session.undoable():
                    anchor = session.collection.make_anchor(marked, name)
                with session.jumping(origin):
                    session.show(anchor)
                session.filter_anchors("")
                self._bar.say(f"made the anchor {name or marked}")
                done()
                then()

            return Prompt(f"A name for {marked}", keep, "")

        video = session.model.video(span.video)
        marker = MarkerScreen(
            video, span, self._panes.pictures, "new anchor", ask_for_name, collection=session.collection, at=at
        )
        await self._screen.app.push_screen(marker)
