"""Follows corrections of words without making a key wait: their text in a thread, and their vectors in a process."""

import sys
import threading
import time
from contextlib import suppress
from subprocess import DEVNULL, Popen

from crosscut import CrosscutError
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.history import HistoryWatcher

_QUIET_SECONDS = 5.0  # Loading the encoders is slow, so corrections that follow each other closely share one process.
_RETRY_SECONDS = 60.0  # after a failure, such as another writer's lock


class CorrectionFollower:
    def __init__(self, session: Session, screen: BaseScreen, history: HistoryWatcher) -> None:
        self._session, self._screen, self._history = session, screen, history
        self._process: Popen[bytes] | None = None
        self._due = time.monotonic() + _QUIET_SECONDS
        session.collection.models.waits_for_corrections = False

    def update(self) -> None:
        """Opens the model again if words have been corrected, and then has the list drawn from it."""
        models, name = self._session.collection.models, self._session.recipe.model
        if models.lacks_corrections(name) and not self._screen.background.is_running("corrections"):
            self._screen.background.start("corrections", lambda _: models.reopen(name), lambda _: self._show(), after=0)

    def poll(self) -> None:
        with suppress(CrosscutError, OSError):  # The next key reports it.
            self.update()
            if time.monotonic() >= self._due:
                self.finish()

    def finish(self) -> None:
        """Starts `crosscut correct --finish` if there is work for it. The process outlives the explorer."""
        if self._process and self._process.returncode is None:
            return
        collection = self._session.collection
        failed, self._process = bool(self._process and self._process.returncode), None
        self._due = time.monotonic() + (_RETRY_SECONDS if failed else _QUIET_SECONDS)
        with suppress(CrosscutError, OSError):  # The corrections are saved, and `doctor` reports unfinished ones.
            has_any = collection.models.correction_digests() or self._session.model.corrected_videos
            if failed or not (has_any and collection.corrections.unfinished()):
                return
            command = [sys.executable, "-P", "-m", "crosscut_cli", "correct", "--finish"]
            self._process = Popen(
                [*command, f"--collection={collection.folder.root}"],
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
                start_new_session=True,
            )
            threading.Thread(target=self._process.wait, daemon=True).start()

    def _show(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._history.words_changed = True
        self._history.poll()
