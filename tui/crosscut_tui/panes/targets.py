"""The ranked targets."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult

from crosscut.domain.spans import clock
from crosscut.evaluation.grades import grade_of
from crosscut_tui.lines import Line, cell, name_cell, plain
from crosscut_tui.panes.pane import STATE_MARKS, Canvas, Pane, cursor_line
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

_GRADE_STYLES = {None: "dim", 0: "red", 1: "green", 2: "bold green", -1: "yellow"}
_TITLES = {"blind": "Targets, in no order", "disputes": "Targets on which assessors differ"}


class TargetsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "targets")
        self._lines = Canvas(self._draw)
        self.waiting_for = ""  # what a provisional ranking waits for

    def compose(self) -> ComposeResult:
        yield self._lines

    def update(self) -> None:
        if ranking := self.session.ranking:
            self.set_titles(f"Targets, by {ranking.basis}", self._subtitle())
        else:
            self.set_titles(_TITLES[self.session.mode])
        self._lines.redraw()

    def move(self, rows: int) -> None:
        self.session.move_to(self.session.cursor + rows)

    def _subtitle(self) -> str:
        return (
            self.waiting_for
            if self.session.provisional
            else "; ".join(self.session.ranking.notes if self.session.ranking else ())
        )

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        session, rows = self.session, self.session.rows
        if not rows:
            if session.mode != "ranked":
                reason = "nothing is left in this list"
            elif session.is_search and not session.provisional:
                reason = "nothing matches"
            else:
                reason = self._subtitle() or "the recipe's filters leave none"
            yield from self._lines.wrapped([plain(f"No targets: {reason}.")], width)
            return
        times = max(len(row.span.times) for row in rows)
        video = max(5, min(max(cell_len(row.span.video) for row in rows), 28, width - times - 27))
        ranked = "  #   Δ  score " if session.ranking else ""
        yield Text(f" {ranked} ✓   S V {'video':<{video}} {'time':<{times}} says", "dim")
        for position in self._lines.window(session.cursor, len(rows), height - 1):
            row = rows[position]
            line = Text.assemble(
                self._rank_columns(row),
                self._grade_column(row),
                f"{STATE_MARKS[row.segment.speech]} {STATE_MARKS[row.segment.visual]} ",
                name_cell(row.span.video, video),
                f" {row.span.times:<{times}} ",
            )
            words = row.segment.text[:400] or "(no speech)"
            if match := session.match(row):
                words = f"▸{clock(match.jump_in)} {match.words if match.is_spoken else '(the frame)'}"
            said = cell(words, max(width - 1 - line.cell_len, 0))
            said.stylize("" if row.segment.text else "dim")
            yield cursor_line(line + said, position == session.cursor, self.has_focus, width)

    def _rank_columns(self, row: Row) -> Text:
        if not row.hit:
            return Text()
        ranks = {span: rank for rank, span in enumerate(self.session.baseline_targets, 1)}
        before = grade_of(row.span, ranks)  # Like a grade, a rank is inherited from a nearly equal span.
        rise = before.value - row.hit.rank if before else 0
        move = ("new", "cyan") if not before else (f"▲{rise}", "green") if rise > 0 else (f"▼{-rise}", "yellow")
        moved = (f"{move[0]:>3}", move[1]) if rise or not before else "   "
        return Text.assemble(f"{row.hit.rank:>3} ", moved, f" {row.hit.score:>6.3f} ")

    def _grade_column(self, row: Row) -> Text:
        session = self.session
        label, grade = session.grades.label(row.span, session.mode == "blind")
        own = session.grades.own.get(row.span)
        mark = {True: "+", False: "-", None: ""}[session.marks.get(row.span) if row.hit else None]
        extras = mark + ("*" if own and own.note else "")
        return Text(
            f"{label if len(label) > 1 else f' {label}'}{extras}".ljust(5), _GRADE_STYLES.get(grade, "bold green")
        )
