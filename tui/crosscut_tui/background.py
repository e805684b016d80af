"""Runs slow work in threads, so that it never delays a keypress."""

import threading
from collections.abc import Callable
from typing import TypeVar

from textual.timer import Timer
from textual.widget import Widget

T = TypeVar("T")
StillNeeded = Callable[[], bool]  # A job calls this to learn whether it should go on.


class Background:
    """Only the latest job of each name counts: an older one is told to stop, and its result is dropped.

    Textual's own exclusive workers still deliver a stale result, and make quitting wait for them.
    """

    def __init__(self, owner: Widget, on_error: Callable[[Exception], None]) -> None:
        self._owner, self._on_error = owner, on_error
        self._latest: dict[str, object] = {}
        self._timers: dict[str, Timer] = {}

    @property
    def idle(self) -> bool:
        return not self._latest

    def is_running(self, name: str) -> bool:
        return name in self._latest

    def start(
        self, name: str, work: Callable[[StillNeeded], T], then: Callable[[T], None], after: float = 0.01
    ) -> None:
        """Runs `work` in a thread, then gives its result to `then` on the app's thread.

        It starts after `after` seconds, so that a key which is held down replaces each job before it has begun.
        """
        self.cancel(name)
        self._latest[name] = token = object()

        def still_needed() -> bool:
            return self._latest.get(name) is token

        def deliver(result: Callable[[], None]) -> None:
            if still_needed():
                del self._latest[name]
                try:
                    result()
                except Exception as error:
                    self._on_error(error)

        def run() -> None:
            try:
                value = work(still_needed)
            except Exception as error:
                failure = error
                self._owner.call_later(deliver, lambda: self._on_error(failure))
            else:
                self._owner.call_later(deliver, lambda: then(value))

        self._timers[name] = self._owner.set_timer(after, threading.Thread(target=run, daemon=True).start)

    def cancel(self, name: str) -> None:
        self._latest.pop(name, None)
        if timer := self._timers.pop(name, None):
            timer.stop()

    def cancel_all(self) -> None:
        for name in list(self._latest):
            self.cancel(name)
