"""Where the current videos have speech and pictures, why one is missing, and where their words came from."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from rich.text import Text

from crosscut import Span
from crosscut.api.models import IndexedModel
from crosscut.api.screen_text import screen_timeline
from crosscut.api.videos import Video
from crosscut.domain.analysis import MODALITIES, STATES, Coverage, Modality, VideoEntry
from crosscut.domain.intervals import Interval
from crosscut.domain.mentions import SCREEN
from crosscut.domain.segments import Segment
from crosscut.domain.spans import clock
from crosscut.domain.transcript_choice import source_lines
from crosscut_tui.lines import Line, cell, plain
from crosscut_tui.panes.pane import Pane, indented, scrolled
from crosscut_tui.state.session import Session

LABEL_WIDTH = 8
_COLOURS = {"speech": "time", "visual": "name"}
_LEGEND = "▇ present  ▂ partly  · absent  × failed"


class ModalitiesPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "modalities")
        self._scrolled = 0
        self.set_titles("Modalities")

    def state(self) -> object:
        return self.session.model, self.session.segment, self.session.row and self.session.row.segment, self._scrolled

    def move(self, rows: int) -> None:
        self._scrolled += rows

    def body(self, width: int, height: int) -> Iterator[Line]:
        session, width = self.session, width - 2
        lines = list(self._video_lines("anchor", session.segment, width)) if session.segment else []
        lines += self._video_lines("target", session.row.segment, width) if session.row else ()
        lines += self.wrapped([Text(_totals(session.model)), Text(_LEGEND, "muted")], width)
        shown = [session.segment, session.row.segment if session.row else None]
        for name in dict.fromkeys(segment.span.video for segment in shown if segment):
            lines += self.wrapped(_sources(session.model.video(name).entry), width)
        offset, lines = scrolled(lines, self._scrolled, width, height)
        self._scrolled = offset or 0
        yield from indented(lines)

    def _video_lines(self, role: str, segment: Segment, width: int) -> Iterator[Text]:
        video = self.session.model.video(segment.span.video)
        yield Text.assemble(
            (f"{role:<{LABEL_WIDTH}}", "bold"),
            cell(f"{video.entry.name}, {clock(video.entry.duration)}", width - LABEL_WIDTH),
        )
        *bars, marks = timelines(video, segment.span, width)
        yield from bars
        if self.session.collection.screen_text.is_on and video.entry.pictures:
            yield _screen_timeline(video, max(width - LABEL_WIDTH, 1))
        yield marks
        missing = [(name, state) for name in MODALITIES if (state := getattr(segment, name)) != "present"]
        reasons = [f"{name} {state}: {video.why_missing(segment.span, name)}" for name, state in missing]
        if reasons := list(filter(None, [*reasons, *video.entry.problems, video.entry.screen_failure])):
            yield from self.wrapped([plain("; ".join(reasons), "warning")], width)


@lru_cache(32)
def _screen_timeline(video: Video, cells: int) -> Text:
    label = (f"{SCREEN:<{LABEL_WIDTH}}", "muted")
    if SCREEN not in video.entry.stages:
        return Text.assemble(label, cell("its text has not been read", cells, "warning"))
    return Text.assemble(label, (_drawn(video, screen_timeline(video), Coverage(), cells), "name"))


def _sources(entry: VideoEntry) -> list[Text]:
    """Which sound and transcript were chosen and why, and what became of the others."""
    lines = [plain(line) for line in (*source_lines(entry.audio, entry.transcripts), *entry.passed_over)]
    return [plain(f"words of {entry.name}", "bold"), *lines] if lines else []


def timelines(video: Video, span: Span | None, width: int, playhead: float | None = None) -> Iterator[Text]:
    """A line for each modality, and one that marks the span and the playhead under them."""
    cells = max(width - LABEL_WIDTH, 1)

    def column(seconds: float) -> int:
        return min(int(seconds / video.entry.duration * cells), cells - 1)

    for modality in MODALITIES:
        yield Text.assemble((f"{modality:<{LABEL_WIDTH}}", "muted"), (_bar(video, modality, cells), _COLOURS[modality]))
    marks = [" "] * cells
    if span:
        first, last = column(span.start), column(span.end - 0.001)
        marks[first : last + 1] = "▔" * (last + 1 - first)
    if playhead is not None:
        marks[column(playhead)] = "▲"
    yield Text(" " * LABEL_WIDTH + "".join(marks), "match")


@lru_cache(32)
def _bar(video: Video, modality: Modality, cells: int) -> str:
    """A character for each equal part of the video, which shows how much of that part has the modality."""
    return _drawn(video, video.timeline(modality), getattr(video.entry, modality), cells)


def _drawn(video: Video, timeline: Sequence[Interval], coverage: Coverage, cells: int) -> str:
    edges = np.linspace(0, video.entry.duration, cells + 1)
    times = np.array(timeline or [(0, 0)])
    before = np.concatenate([[0], np.cumsum(times[:, 1] - times[:, 0])])
    covered = np.interp(edges, times.ravel(), np.column_stack([before[:-1], before[1:]]).ravel())
    return "".join(
        "▇" if share > 0.75 else "▂" if share > 1e-6 else "×" if coverage.failure and end > coverage.end else "·"
        for share, end in zip(np.diff(covered) / np.diff(edges), edges[1:], strict=True)
    )


@lru_cache(1)
def _totals(model: IndexedModel) -> str:
    speech, visual = (model.table[name] == STATES.index("present") for name in MODALITIES)
    failed = np.logical_or(*(model.table[name] == STATES.index("failed") for name in MODALITIES))
    counts = {"both": speech & visual, "speech only": speech & ~visual, "pictures only": ~speech & visual}
    counts |= {name: mask for name, mask in (("neither", ~speech & ~visual), ("failed", failed)) if mask.any()}
    return "all segments: " + ", ".join(f"{int(mask.sum()):,} {name}" for name, mask in counts.items())
