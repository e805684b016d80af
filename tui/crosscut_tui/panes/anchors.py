"""The anchors, and how far each is judged."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from crosscut import Anchor, Topic
from crosscut.domain.judging import Question
from crosscut.domain.spans import clock
from crosscut.evaluation.measures import DEPTH
from crosscut_tui.lines import Line, cell, fit, name_cell
from crosscut_tui.panes.pane import Pane, cursor_line
from crosscut_tui.state.session import Session

_WIDTH_WITHOUT_WORDS = 60


class AnchorsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "anchors")
        self.counts: Mapping[str, tuple[int, int]] | None = None  # None while they are being worked out
        self.segments_hint = ""  # says which key lists the segments too

    def state(self) -> object:
        session = self.session
        return session.revision, session.grades_version, session.anchors, session.anchor_index, id(self.counts)

    def update(self) -> None:
        filtered = f" with {self.session.anchor_filter}" if self.session.anchor_filter else ""
        self.set_titles(f"Anchors{filtered}", f"{len(self.session.anchors):,}")

    def move(self, rows: int) -> None:
        self.session.step(rows)

    def body(self, width: int, height: int) -> Iterator[Line]:
        session = self.session
        shown = [session.anchors[one] for one in self.window(session.anchor_index, len(session.anchors), height)]
        for anchor in shown:
            line = self._line(anchor, min(width, _WIDTH_WITHOUT_WORDS) - 1)
            if width > _WIDTH_WITHOUT_WORDS and isinstance(anchor, Anchor):
                line.append("  ").append(
                    cell(session.model.describe(anchor.span).text[:width], width - line.cell_len - 1)
                )
            yield cursor_line(line, anchor.id == session.anchor.id, self.active, width)
        if len(shown) < height and session.mode == "ranked" and not session.anchors.has_segments:
            yield fit(Text(f" {self.segments_hint}", "muted"), width)

    def _line(self, anchor: Question, width: int) -> Text:
        facts = Text.assemble(self._lacks(anchor), self._progress(anchor))
        if isinstance(anchor, Topic):
            return Text.assemble(cell(f"/ {anchor.text}", width - facts.cell_len), facts)
        facts = Text.assemble((f" {clock(anchor.span.start)}", "time"), facts)
        name = anchor.name or (anchor.span.video if "@" in anchor.id else anchor.id)
        return Text.assemble(name_cell(name, width - facts.cell_len), facts)

    def _lacks(self, anchor: Question) -> Text:
        """The anchor's modalities, if it lacks one."""
        if isinstance(anchor, Topic):
            return Text()
        segment = self.session.model.describe(anchor.span)
        states = zip("SV", (segment.speech, segment.visual), strict=True)
        letters = "".join({"present": letter, "failed": "×"}.get(state, "·") for letter, state in states)
        return Text("" if letters == "SV" else f" {letters}", "muted")

    def _progress(self, anchor: Question) -> Text:
        """An anchor that nobody has judged is ranked only while it is on screen, so otherwise it has no count."""
        session = self.session
        done, count = (self.counts or {}).get(anchor.id, (0, 0))
        if not count and anchor.id == session.anchor.id and self.counts is not None:
            count = len(session.rows[:DEPTH])
        progress = f"{done}/{count}" if count else ""
        return Text(f" {progress:>5}", "good" if done == count else "" if done else "muted")
