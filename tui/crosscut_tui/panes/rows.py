"""Draws a list of targets as columns. A column that says nothing is left out, and so is one that crowds the words."""

from collections.abc import Callable, Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text

from crosscut import Span
from crosscut.domain.analysis import State
from crosscut.evaluation.grades import grade_of
from crosscut.evaluation.measures import DEPTH
from crosscut_tui.lines import cell, video_cell
from crosscut_tui.panes.excerpts import matched_words
from crosscut_tui.panes.repeats import REPEAT_SIGN
from crosscut_tui.state.evidence import Evidence
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

_STATE_MARKS: dict[State, str] = {"present": " ", "absent": "○", "failed": "×"}
_GRADE_STYLES = {None: "muted", 0: "bad", -1: "warning"}
_FEEDBACK_MARKS = {True: "+", False: "-", None: ""}
_WORDS = 40  # columns that the words should have, before the score and the video's name give way
_SHORTEST_NAME, _LONGEST_NAME = 12, 22


def grade_label(session: Session, row: Row) -> Text:
    """A target's grade, followed by the signs for a feedback mark and for a note."""
    label, grade = session.grades.label(row.span, session.mode == "blind")
    own = session.grades.own.get(row.span)
    mark = _FEEDBACK_MARKS[session.marks.get(row.span) if row.hit else None]
    return Text(label + mark + ("*" if own and own.note else ""), _GRADE_STYLES.get(grade, "good"))


def ranks_of(rows: Sequence[Row]) -> dict[Span, int]:
    return {row.span: rank for rank, row in enumerate(rows, 1)}


def found_only_by(rows: Sequence[Row], others: Sequence[Row]) -> set[Span]:
    """The top ten targets that the other top ten lack. As with grades, nearly equal spans count as one."""
    theirs = ranks_of(others[:DEPTH])
    return {row.span for row in rows[:DEPTH] if not grade_of(row.span, theirs)}


def _is_weak(row: Row) -> bool:
    return row.hit is not None and row.hit.strength == "weak"


class Columns:
    """The columns for one list at one width.

    With `before`, each row shows its move against those ranks. The spans in `only` are marked as this list's alone.
    """

    def __init__(
        self,
        session: Session,
        rows: Sequence[Row],
        width: int,
        before: Mapping[Span, int] | None = None,
        only: set[Span] | None = None,
    ) -> None:
        self._session, self._width, self._before = session, width, before or {}
        self._repeats = session.repeats if rows is session.rows else {}
        is_ranked = any(row.hit for row in rows)
        times = max((len(row.span.times) for row in rows), default=0)
        titles = session.collection.fields.titles()
        labels = (titles.get(row.span.video, row.span.video) for row in rows)
        name = min(max(map(cell_len, labels), default=0), max(_LONGEST_NAME, width // 4))
        self._left: list[Callable[[Row], Text]] = []
        if is_ranked:
            digits = max(len(str(len(rows))), 2)
            self._left.append(lambda row: Text(f"{row.hit.rank if row.hit else '':>{digits}}", "muted"))
        if only is not None:
            self._left.append(lambda row: Text("◆" if row.span in only else " ", "warning"))
        if before is not None:
            self._left.append(self._move)
        score_position = len(self._left)
        # If every row is weak, a note says so. Two lists side by side have no room for the column.
        if len({_is_weak(row) for row in rows}) > 1 and only is None and not session.provisional:
            self._left.append(lambda row: cell("weak" if _is_weak(row) else "", 4, "muted"))
        if any(session.kept.overlaps(row.span) for row in rows):
            self._left.append(lambda row: cell("kept" if session.kept.overlaps(row.span) else "", 4, "accent"))
        self._left.append(self._grade)
        self._right: list[Callable[[Row], Text]] = [lambda row: cell(row.span.times, times, "time")]
        if any(row.segment.visual != "present" for row in rows) and session.model.has_frames:
            self._right.append(lambda row: Text(_STATE_MARKS[row.segment.visual], "muted"))

        spare = width - _WORDS - name - 1 - (self._facts(rows[0], [*self._left, *self._right]).cell_len if rows else 0)
        if is_ranked and spare >= 0:
            scores = max(len(f"{row.hit.score:.3f}") for row in rows if row.hit)
            self._left.insert(
                score_position, lambda row: Text(f"{row.hit.score if row.hit else 0:>{scores}.3f}", "muted")
            )
            spare -= scores + 1
        name = max(name + min(spare, 0), min(name, _SHORTEST_NAME))
        self._right.insert(0, lambda row: video_cell(row.span.video, titles.get(row.span.video), name, "name"))

    def line(self, row: Row, evidence: Evidence | None) -> Text:
        facts = self._facts(row, [*self._left, *self._right])
        if row.span in self._repeats:
            facts.append(f"{REPEAT_SIGN} ", "warning")
        return facts.append(matched_words(row, evidence, self._width - facts.cell_len))

    def _facts(self, row: Row, columns: Sequence[Callable[[Row], Text]]) -> Text:
        return Text.assemble(*(part for column in columns for part in (column(row), " ")))

    def _grade(self, row: Row) -> Text:
        label = grade_label(self._session, row)
        return cell(label.plain if label.plain[0] in "(~!" else f" {label.plain}", max(3, len(label)), str(label.style))

    def _move(self, row: Row) -> Text:
        assert row.hit
        if not (before := grade_of(row.span, self._before)):  # A rank is inherited from a nearly equal span.
            return Text("new", "accent")
        rise = before.value - row.hit.rank
        return (
            Text("   ")
            if not rise
            else Text(f"{'▲' if rise > 0 else '▼'}{abs(rise):<2}", "good" if rise > 0 else "bad")
        )
