"""What the page should show now, and waiting for that to change."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.strings import printable
from crosscut.domain.corrections import CorrectedWord
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.domain.timecode import Timecode
from crosscut.domain.transcripts import Word


@dataclass(frozen=True, slots=True)
class Scene:
    """A segment to play. `jump_in` is the time in its video to start at.

    `timecode` is that of the video's first frame, which is shown at the time `first_frame`.
    """

    segment: Segment
    words: Sequence[Word] = ()
    jump_in: float | None = None
    timecode: Timecode | None = None
    first_frame: float = 0.0


class View:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._panes: dict[str, object] = {"anchor": None, "target": None}
        self._version = 0
        self._closed = False

    def set(self, anchor: Scene, target: Scene | None, ids: Mapping[Span, str]) -> None:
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


def _pane(scene: Scene, ids: Mapping[Span, str]) -> dict[str, object]:
    """All times are the video's. The page takes `start` off them to get the clip's."""
    segment, span = scene.segment, scene.segment.span
    text = printable(segment.text) or segment.without_words
    return {
        "id": ids[span],
        "name": printable(span.video),
        "times": span.times,
        "words": text,
        "timed": [(word.start, word.end, printable(word.text)) for word in scene.words],
        "corrected": [number for number, word in enumerate(scene.words) if isinstance(word, CorrectedWord)],
        "start": span.start,
        "jumpIn": scene.jump_in if scene.jump_in is not None and span.start < scene.jump_in < span.end else span.start,
        "timecode": scene.timecode and _timecode(scene.timecode) | {"delay": scene.first_frame},
    }


def _timecode(first: Timecode) -> dict[str, object]:
    rate = first.rate
    return {"first": first.frames, "rate": float(rate.exact), "nominal": rate.nominal, "drops": rate.drop_frame}
