"""Keeps the main screen right when people's work is renamed, corrected or deleted, here or in another terminal."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crosscut import CrosscutError
from crosscut_tui.panes.bars import BottomBar
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.changes import ChangesSince, has_grades, kind_of, subject, title
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.measures import MeasuresTracker
from crosscut_tui.updaters.ranking import REACTION_SECONDS


class HistoryWatcher:
    def __init__(self, session: Session, screen: BaseScreen, bar: BottomBar, measures: MeasuresTracker) -> None:
        self._session, self._screen, self._bar, self._measures = session, screen, bar, measures
        self._cursor_moved_at = 0.0
        self.words_changed = False  # set when the model has been opened again with other corrections
        self.assessor_moved_to: str | None = None  # set until the user has said under which name to go on judging

    @property
    def is_behind(self) -> bool:
        return self.words_changed or self._session.collection.history.version != self._session.history_version

    @property
    def has_just_moved_cursor(self) -> bool:
        """Whether a key pressed now was probably meant for what was under the cursor before."""
        return time.monotonic() - self._cursor_moved_at < REACTION_SECONDS

    def poll(self) -> None:
        """Redraws the screen if another process has changed something."""
        with suppress(CrosscutError):  # The next key reports it.
            if self._screen.is_active and self.is_behind:
                self._screen.update()

    def catch_up(self, expected: bool = False) -> bool:
        """Applies new changes to the session, and returns whether something else is now under the cursor.

        `expected` says that the user has just made the changes, and so knows that the cursor may move. If the changes
        cannot be applied, the user can still move about, but `writing` refuses.
        """
        try:
            return self.is_behind and self._apply_changes(expected)
        except (CrosscutError, OSError) as error:
            self._bar.say(str(error))
            return False

    def _apply_changes(self, expected: bool) -> bool:
        session, before = self._session, self._session.location
        changes = ChangesSince(session.collection, session.history_version)
        session.apply_changes(changes)
        self.words_changed = False
        self._measures.invalidate()
        self._measures.grades_changed()
        if (name := changes.assessor(session.assessor.name)) != session.assessor.name:
            self.assessor_moved_to = name
        elif self.assessor_moved_to and has_grades(session.collection, name):  # The move has been undone.
            self.assessor_moved_to = None

        old, new = before.anchor, changes.question(before.anchor)
        if session.mode == "blind" and not session.queue:
            self._bar.say(f"the pool {session.pool} is gone: {self._screen.hint_text({'close': 'leaves it'})}")
        elif new is None:
            self._bar.say(f"the {kind_of(old)} {title(old)} was deleted")
        elif subject(new) != subject(old):
            self._bar.say(f"the {kind_of(old)} {title(old)} was corrected")
        elif title(new) != title(old):
            self._bar.say(f"the {kind_of(old)} {title(old)} is now named {title(new)}")
        moved = new != session.anchor or subject(session.anchor) != subject(old)
        moved = moved or session.location.target != before.target
        if moved and not expected:
            self._cursor_moved_at = time.monotonic()
        return moved

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction in which the session's anchor is certain to be alive and to have its current id."""
        if self.assessor_moved_to:
            hint = self._screen.hint_text({"assessor": "chooses a name"})
            raise CrosscutError(
                f"nothing was saved, because your grades were moved to {self.assessor_moved_to}: {hint}"
            )
        with self._session.collection.storage.user_data.database.transaction():
            if self.is_behind:
                raise CrosscutError("nothing was saved, because the collection has just been changed: try again")
            yield
