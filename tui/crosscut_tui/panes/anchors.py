"""The anchors, with their modalities and how far each is judged."""

from collections.abc import Iterator, Mapping

from rich.text import Text
from textual.app import ComposeResult

from crosscut import Topic
from crosscut.domain.spans import clock
from crosscut.evaluation.measures import DEPTH
from crosscut_tui.lines import Line, cell, name_cell
from crosscut_tui.panes.pane import Canvas, Pane, cursor_line
from crosscut_tui.state.session import Session


class AnchorsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "anchors")
        self._lines = Canvas(self._draw)
        self.counts: Mapping[str, tuple[int, int]] | None = None  # None while they are being worked out

    def compose(self) -> ComposeResult:
        yield self._lines

    def update(self) -> None:
        filtered = f" with {self.session.anchor_filter}" if self.session.anchor_filter else ""
        self.set_titles(f"Anchors{filtered}", f"{len(self.session.anchors):,}")
        self._lines.redraw()

    def move(self, rows: int) -> None:
        self.session.go_to(self.session.anchor_index + rows)

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        session = self.session
        for position in self._lines.window(session.anchor_index, len(session.anchors), height):
            anchor = session.anchors[position]
            done, count = (self.counts or {}).get(anchor.id, (0, 0))
            # An anchor that nobody has judged is ranked only while it is on screen, so its count is unknown otherwise.
            if not count and anchor.id == session.anchor.id:
                count = len(session.rows[:DEPTH])
            progress = f"{done}/{count}" if count else str(done)
            counted = session.mode != "ranked" or isinstance(anchor, Topic) == session.is_search
            facts = f" {'' if not counted else '…' if self.counts is None else progress:>5}"
            if isinstance(anchor, Topic):
                label = cell(f"/ {anchor.text}", width - 1 - len(facts))
            else:
                segment = session.model.describe(anchor.span)
                states = zip("SV", (segment.speech, segment.visual), strict=True)
                letters = "".join({"present": letter, "failed": "×"}.get(state, "·") for letter, state in states)
                facts = f" {clock(anchor.span.start):>5} {letters}{facts}"
                label = name_cell(
                    anchor.name or (anchor.span.video if "@" in anchor.id else anchor.id), width - 1 - len(facts)
                )
            line = Text.assemble(label, (facts, "" if done else "dim"))
            yield cursor_line(line, anchor.id == session.anchor.id, self.has_focus, width)
