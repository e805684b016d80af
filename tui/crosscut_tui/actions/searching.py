"""Searching. The hits are updated as the user types."""

from contextlib import suppress

from crosscut import CrosscutError, Topic
from crosscut_tui.actions.guards import ignoring_text_if_refused, refuse_typing
from crosscut_tui.keys import key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.prompt import LivePrompt
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.measures import MeasuresTracker

KEYS = [
    key("/", "search", "Search for what is shown or said"),
    key("s", "save_topic", "Keep this search as a topic"),
]
_HELP = 'Search: words, "a phrase", -without, more^2, image:FILE, this -> then this'


class SearchActions:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout, measures: MeasuresTracker) -> None:
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._measures = measures

    async def search(self) -> None:
        if self._session.mode != "ranked":
            await refuse_typing(self._session, self._screen, "You cannot search")
            return
        session, start = self._session, self._session.location

        def preview(text: str) -> None:
            with suppress(CrosscutError):  # A query that is half typed may not be valid yet.
                session.show(session.collection.queries.topic_for(text))
                self._screen.update()

        def typed(text: str) -> None:
            self._screen.background.later("typing", lambda: preview(text), after=0.08)

        def accept(text: str) -> None:
            self._screen.background.cancel("typing")
            with session.jumping(start):
                session.show(session.collection.queries.topic_for(text))
            self._panes.focus_targets()

        def cancel() -> None:
            self._screen.background.cancel("typing")
            session.show(start.anchor, start.target, depth=start.depth)

        text = start.anchor.text if isinstance(start.anchor, Topic) else ""
        await self._screen.app.push_screen(LivePrompt(_HELP, accept, text, typed, cancel))

    async def save_topic(self) -> None:
        session, topic = self._session, self._session.anchor
        if session.mode != "ranked":
            await refuse_typing(session, self._screen, "A topic cannot be saved")
            return
        async with ignoring_text_if_refused(self._screen):
            if not isinstance(topic, Topic):
                hint = self._screen.hint_text({"search": "starts one"})
                raise CrosscutError(f"only a search can be kept as a topic: {hint}")

        def save(id: str) -> None:
            with session.undoable():
                saved = session.collection.save_topic(topic.text, id)
            session.show(saved, session.location.target, depth=session.depth)
            session.filter_anchors("")
            self._measures.invalidate()
            self._bar.say(f"kept as the topic {session.anchor.id}")

        await self._screen.ask("The topic's id", save, topic.id)
