"""Completes a ranking that is only a preview.

A search's preview uses keywords alone, because the encoders take seconds to load. An anchor has one only while a large
collection is scanned, for a recipe that the index cannot serve.
"""

import time

from crosscut import CrosscutError
from crosscut_tui.background import StillNeeded
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session

REACTION_SECONDS = 0.4  # how long it takes to notice that a list has changed


class RankingLoader:
    """The full ranking replaces the first one by itself, unless that has rows and the user has pressed a key."""

    def __init__(self, session: Session, screen: BaseScreen) -> None:
        self._session, self._screen = session, screen
        self._loading: object = None
        self._key_was_pressed = self._is_ready = self._models_are_loaded = False
        self._reordered_at = 0.0
        self._text = ""  # A text that has just changed may still be being typed.

    @property
    def has_just_reordered(self) -> bool:
        """Whether a key pressed now was probably meant for the row that was there before."""
        return time.monotonic() - self._reordered_at < REACTION_SECONDS

    def note_keypress(self) -> None:
        self._key_was_pressed = True

    def show_when_ready(self) -> None:
        """Takes the keys so far as no reason to keep a preview."""
        self._key_was_pressed = False
        if self._session.provisional and self._is_ready:
            self._show_full_ranking()

    def update(self) -> None:
        session = self._session
        topic, recipes, assessor = session.anchor, (session.recipe, session.baseline), session.assessor.name
        depth = session.depth
        needed = (topic, recipes, session.model, session.marks, depth) if session.provisional else None
        if needed == self._loading:
            return
        is_new_text, self._text = session.is_search and session.label != self._text, session.label
        self._loading, self._key_was_pressed, self._is_ready = needed, False, False
        session.waiting_for = self._cause()

        def load(_: StillNeeded) -> CrosscutError | None:
            try:
                for recipe in recipes:
                    session.collection.link(topic, depth, recipe, assessor)
            except CrosscutError as error:
                return error
            return None

        if needed:
            self._screen.background.start("ranking", load, self._finish, after=0.25 if is_new_text else 0.03)
        else:
            self._screen.background.cancel("ranking")

    def _cause(self) -> str:
        session = self._session
        if not session.is_search:
            return "scoring every segment…"
        if session.recipe.unit == "shots" and any(row.hit and not row.hit.id for row in session.rows):
            loading = "" if self._models_are_loaded else "the models are loaded and "
            return f"segments, until {loading}the shots are scored…"
        return "the full ranking is coming…" if self._models_are_loaded else "the models are loading…"

    def _finish(self, error: CrosscutError | None) -> None:
        if error:
            self._session.waiting_for = str(error)
            self._screen.show_error(error)
        else:
            self._models_are_loaded |= self._session.is_search
            hint = self._screen.hint_text({"rank_again": "shows it"})
            self._session.waiting_for, self._is_ready = f"the full ranking is ready: {hint}", True
            if not (self._key_was_pressed and self._session.rows):
                self._show_full_ranking()
        self._screen.update()

    def _show_full_ranking(self) -> None:
        session = self._session
        if session.sought:
            session.show(session.anchor, session.sought, depth=session.depth)
        else:
            session.rerank()
        self._reordered_at = time.monotonic()
