"""Runs slow work in threads, so that it never delays a keypress."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from textual.widget import Widget

T = TypeVar("T")
StillNeeded = Callable[[], bool]  # A job calls this to learn whether it should go on.
_LONGEST_WAIT_FOR_PAINT = 0.3  # seconds
_PAUSE_AFTER_KEY = 0.04  # seconds in which the answer to a key has the processor to itself


class Background:
    """Only the latest job of each name counts: an older one is told to stop, and its result is dropped.

    Textual's own exclusive workers still deliver a stale result, and make quitting wait for them.
    """

    def __init__(self, owner: Widget, on_error: Callable[[Exception], None]) -> None:
        self._owner, self._on_error = owner, on_error
        self._latest: dict[str, object] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._paused_until = 0.0

    @property
    def idle(self) -> bool:
        return not self._latest

    def is_running(self, name: str) -> bool:
        return name in self._latest

    def note_keypress(self) -> None:
        """Makes long jobs pause at their next check, since Python's threads take turns with the one that paints."""
        self._paused_until = time.monotonic() + _PAUSE_AFTER_KEY

    def later(self, name: str, then: Callable[[], None], after: float) -> None:
        """Calls `then` on the app's thread, once `after` seconds have passed with no newer job of this name."""
        self.cancel(name)
        self._latest[name] = token = object()
        self._timers[name] = self._set_timer(after, lambda: self._deliver(name, token, then))

    def after_paint(self, name: str, then: Callable[[], None]) -> None:
        """Calls `then` once what a key has changed is on screen.

        Textual forgets such a call if the screen on top closes first, so a timer stands behind it.
        """
        self.later(name, then, _LONGEST_WAIT_FOR_PAINT)
        token = self._latest[name]
        self._set_timer(0.001, lambda: self._owner.call_after_refresh(self._deliver, name, token, then))

    def start(
        self, name: str, work: Callable[[StillNeeded], T], then: Callable[[T], None], after: float = 0.01
    ) -> None:
        """Runs `work` in a thread, then gives its result to `then` on the app's thread.

        It starts after `after` seconds, so that a key which is held down replaces each job before it has begun.
        """
        self.cancel(name)
        self._latest[name] = token = object()

        def still_needed() -> bool:
            while (pause := self._paused_until - time.monotonic()) > 0:
                time.sleep(pause)
            return self._latest.get(name) is token

        def run() -> None:
            try:
                value = work(still_needed)
            except Exception as error:
                failure = error
                self._owner.call_later(self._deliver, name, token, lambda: self._on_error(failure))
            else:
                self._owner.call_later(self._deliver, name, token, lambda: then(value))

        self._timers[name] = self._set_timer(after, threading.Thread(target=run, daemon=True).start)

    def cancel(self, name: str) -> None:
        self._latest.pop(name, None)
        if timer := self._timers.pop(name, None):
            timer.cancel()

    def cancel_all(self) -> None:
        for name in list(self._latest):
            self.cancel(name)

    def _set_timer(self, seconds: float, then: Callable[[], object]) -> asyncio.TimerHandle:
        """Textual's own timer never fires if it is already late when it starts, as happens on a busy machine."""
        return asyncio.get_running_loop().call_later(seconds, self._owner.call_next, then)

    def _deliver(self, name: str, token: object, result: Callable[[], None]) -> None:
        if self._latest.get(name) is token:
            del self._latest[name]
            try:
                result()
            except Exception as error:
                self._on_error(error)
