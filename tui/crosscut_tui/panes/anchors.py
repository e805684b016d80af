"""The anchors, and how far each is judged."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from crosscut import Topic
from crosscut.domain.judging import Question
from crosscut.domain.segments import Segment
from crosscut.domain.spans import clock
from crosscut.evaluation.measures import DEPTH
from crosscut_tui.lines import Line, cell, fit, video_cell
from crosscut_tui.panes.pane import Pane, cursor_line
from crosscut_tui.state.session import Session

_WIDTH_WITHOUT_WORDS = 60


class AnchorsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "anchors")
        self.counts: Mapping[str, tuple[int, int]] | None = None  # None while they are being worked out
        self.segments_hint = ""  # says which key lists the segments too
        self._lines: dict[object, Text] = {}  # those that were drawn last, since a move changes only two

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
        earlier, self._lines = self._lines, {}
        titles = session.collection.fields.titles()
        for anchor in shown:
            here, progress = anchor.id == session.anchor.id, self._progress(anchor)
            title = None if isinstance(anchor, Topic) else titles.get(anchor.span.video)
            key = (anchor, title, session.model, width, progress.plain, here, self.active)
            self._lines[key] = earlier.get(key) or cursor_line(
                self._line(anchor, title, progress, width - 1), here, self.active, width
            )
            yield self._lines[key]
        if len(shown) < height and session.mode == "ranked" and not session.anchors.has_segments:
            yield fit(Text(f" {self.segments_hint}", "muted"), width)

    def _line(self, anchor: Question, title: str | None, progress: Text, width: int) -> Text:
        """A wide pane has room for the start of each anchor's words."""
        room = min(width, _WIDTH_WITHOUT_WORDS)
        if isinstance(anchor, Topic):
            return Text.assemble(cell(f"/ {anchor.text}", room - progress.cell_len), progress)
        segment = self.session.model.describe(anchor.span)
        facts = Text.assemble(_lacks(segment), (f" {clock(anchor.span.start)}", "time"), progress)
        name = anchor.name or (anchor.span.video if "@" in anchor.id else anchor.id)
        words = cell(f"  {segment.text[:width]}", width - room)
        label = video_cell(name, title if name == anchor.span.video else None, room - facts.cell_len)
        return Text.assemble(label, facts, words)

    def _progress(self, anchor: Question) -> Text:
        """An anchor that nobody has judged is ranked only while it is on screen, so otherwise it has no count."""
        session = self.session
        done, count = (self.counts or {}).get(anchor.id, (0, 0))
        if not count and anchor.id == session.anchor.id and self.counts is not None:
            count = len(session.rows[:DEPTH])
        progress = f"{done}/{count}" if count else ""
        return Text(f" {progress:>5}", "good" if done == count else "" if done else "muted")


def _lacks(segment: Segment) -> Text:
    """An anchor's modalities, if it lacks one."""
    states = zip("SV", (segment.speech, segment.visual), strict=True)
    letters = "".join({"present": letter, "failed": "×"}.get(state, "·") for letter, state in states)
    return Text("" if letters == "SV" else f" {letters}", "muted")
