"""Keeps track of how much output is still on its way to the terminal.

SSH and the kernel buffer seconds of output, so a write that returns proves nothing. Each write therefore ends with a
request for the terminal's status. The answer is a receipt: it shows that all before it has been drawn.
"""

import threading
from collections import deque
from dataclasses import dataclass
from statistics import median_high

ASK_FOR_RECEIPT = "\x1b[5n"
RECEIPTS = ("\x1b[0n", "\x1b[3n")

_QUEUE_SECONDS = 0.05  # how long a key's paint may have to wait behind pictures
_SMALLEST_WINDOW, _FIRST_WINDOW, _LARGEST_WINDOW = 6_000, 32_000, 500_000  # bytes
_SMALLEST_SAMPLE = 4_000  # Fewer bytes than this say more about the delay than about the speed.
_SLOW = 500_000  # bytes a second
LOST_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class _Write:
    time: float
    size: int
    in_flight: int  # this write's bytes, and all that were ahead of it
    since: float  # when the first of those bytes began to arrive, as the receipts would show it


class Link:
    """`received` is called from the input thread. With a terminal that gives no receipts, there is always room."""

    def __init__(self) -> None:
        self.gives_receipts = False
        self._changed = threading.Condition()
        self._writes: deque[_Write] = deque()
        self._speeds: deque[float] = deque(maxlen=6)
        self._round_trip = LOST_SECONDS
        self._last_news = self._arriving_since = 0.0

    def sent(self, size: int, now: float) -> None:
        """Records a write that ended with ASK_FOR_RECEIPT."""
        with self._changed:
            if not self._writes:
                self._last_news, self._arriving_since = now, now + self._round_trip
            self._writes.append(_Write(now, size, self._in_flight() + size, self._arriving_since))

    def received(self, now: float) -> None:
        with self._changed:
            self.gives_receipts, self._last_news = True, now
            self._arriving_since = now
            if self._writes:
                write = self._writes.popleft()
                self._round_trip = min(self._round_trip, now - write.time)
                if write.in_flight >= _SMALLEST_SAMPLE and now > write.since:
                    self._speeds.append(write.in_flight / (now - write.since))
            self._changed.notify_all()

    def room(self, now: float) -> int:
        """The bytes that can be sent without making the next key wait. It is negative if too many have been."""
        with self._changed:
            if now - self._last_news > LOST_SECONDS:
                self._writes.clear()  # A receipt that was lost must not freeze the screen.
            return self.window - self._in_flight() if self.gives_receipts else _LARGEST_WINDOW

    @property
    def window(self) -> int:
        """The bytes that may be on their way at once."""
        with self._changed:
            if not self._speeds:
                return _FIRST_WINDOW
            window = self._speed() * (self._round_trip + _QUEUE_SECONDS)
            return int(min(max(window, _SMALLEST_WINDOW), _LARGEST_WINDOW))

    @property
    def is_slow(self) -> bool:
        with self._changed:
            return bool(self._speeds) and self._speed() < _SLOW

    def wait_for_receipts(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._writes, timeout)

    def _speed(self) -> float:
        """The median, since a busy machine makes some receipts late, and the ones after them seem early."""
        return median_high(self._speeds)

    def _in_flight(self) -> int:
        return sum(write.size for write in self._writes)
