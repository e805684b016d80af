"""Finds the Expansion pane's previews, for the anchor or the search on screen."""

from crosscut import CrosscutError
from crosscut_tui.background import StillNeeded
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.previews import Previews, find_previews
from crosscut_tui.state.session import Session


class ExpansionLoader:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout) -> None:
        self._session, self._screen, self._panes, self._pane = session, screen, panes, panes.expansion
        self._loaded_for: object = None

    def update(self) -> None:
        session = self._session
        collection, anchor, model = session.collection, session.anchor, session.recipe.model
        if session.mode == "blind":  # The previews are neighbours of the anchor, and so a ranking in disguise.
            self._withhold("hidden in a blind pool")
            return
        if (session.model, anchor) == self._loaded_for:
            return
        if session.is_search and self._uses_keywords_alone() and self._panes.focused is not self._pane:
            self._withhold(f"this recipe loads no model: {self._screen.hint_text({'next_pane': 'to this pane does'})}")
            return

        def find(_: StillNeeded) -> Previews:
            try:
                return find_previews(collection, anchor, model)
            except CrosscutError as error:
                return Previews(problem=str(error))

        self._loaded_for = session.model, anchor
        self._pane.show(None)
        self._screen.background.start("expansion", find, self._show, after=0.3 if session.is_search else 0.12)

    def _uses_keywords_alone(self) -> bool:
        weights, channels = self._session.recipe.weights or {}, self._session.collection.registry.channels
        used = [name for name, channel in channels.items() if weights.get(name) and "search" in channel.kinds]
        return used == ["keywords"]

    def _withhold(self, why: str) -> None:
        self._screen.background.cancel("expansion")
        self._loaded_for = None
        if self._pane.previews != Previews(problem=why):
            self._show(Previews(problem=why))

    def _show(self, previews: Previews) -> None:
        self._pane.show(previews)
        self._panes.update_insight()
