"""What the page should show now, and waiting for that to change."""

import threading
from collections.abc import Mapping

from crosscut.base.strings import printable
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span


class View:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._panes: dict[str, object] = {"anchor": None, "target": None}
        self._version = 0
        self._closed = False

    def set(self, anchor: Segment, target: Segment | None, ids: Mapping[Span, str]) -> None:
        panes: dict[str, object] = {"anchor": _pane(anchor, ids), "target": target and _pane(target, ids)}
        with self._changed:
            if panes != self._panes:
                self._panes = panes
                self._version += 1
                self._changed.notify_all()

    def after(self, version: str, timeout: float) -> dict[str, object] | None:
        """Waits up to `timeout` seconds for a version other than `version`. Returns the view, or None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or str(self._version) != version, timeout)
            return None if self._closed else {"version": self._version, **self._panes}

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def _pane(segment: Segment, ids: Mapping[Span, str]) -> dict[str, str]:
    span = segment.span
    words = printable(segment.text) or ("(no speech)" if segment.speech == "absent" else "(no words)")
    return {"id": ids[span], "name": printable(span.video), "times": span.times, "words": words}
