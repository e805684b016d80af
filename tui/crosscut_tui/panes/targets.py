"""The ranked targets, alone or beside the baseline's."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from crosscut.domain.hits import Ranking
from crosscut.ranking.strength import NOTHING_CLOSE
from crosscut_tui.lines import Line, cell, plain
from crosscut_tui.panes.pane import Pane, cursor_line, heading, indented
from crosscut_tui.panes.rows import Columns, found_only_by, ranks_of
from crosscut_tui.state.evidence import Evidence
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

_TITLES = {"blind": "Targets, in no order", "disputes": "Targets on which assessors differ"}
_NOTE_WIDTH = 44  # the most columns that the notes take from the title
_AHEAD = 3  # rows beyond those in view whose evidence is found before the cursor gets there


def notes_of(ranking: Ranking) -> list[str]:
    """That nothing is close comes first, since a line seldom has room for every note."""
    return sorted(ranking.notes, key=lambda note: note != NOTHING_CLOSE)


def list_titles(session: Session) -> tuple[str, str]:
    """The title of the targets, and what their reader should know."""
    if not session.ranking:
        return _TITLES[session.mode], ""
    notes = session.waiting_for if session.provisional else "; ".join(notes_of(session.ranking))
    return f"Targets, by {session.ranking.basis}", notes


def leaving_room(title: str, notes: str, width: int) -> str:
    """The title, cut if need be, since the notes beside it matter more than the last of the weights."""
    room = max(width - (min(len(notes), _NOTE_WIDTH) + 8 if notes else 4), len("Targets…"))
    return cell(title, room).plain.rstrip()


def why_no_targets(session: Session) -> Text:
    if session.mode != "ranked":
        reason = "nothing is left in this list"
    elif session.is_search and not session.provisional:
        reason = "nothing matches"
    else:
        reason = list_titles(session)[1] or "the recipe's filters leave none"
    return plain(f"No targets: {reason}.")


class _List:
    """The lines of one list. Each is made once, so that a move of the cursor costs two lines."""

    def __init__(self, rows: Sequence[Row], columns: Columns, width: int) -> None:
        self._rows, self._columns, self._width = rows, columns, width
        self._lines: dict[int, tuple[Evidence | None, Text, Text]] = {}

    def line(self, position: int, session: Session, has_cursor: bool, focused: bool) -> Text:
        if position >= len(self._rows):
            return Text(" " * self._width)
        row = self._rows[position]
        evidence = session.evidence.known(row)
        if position not in self._lines or self._lines[position][0] is not evidence:
            line = self._columns.line(row, evidence)
            self._lines[position] = evidence, line, cursor_line(line, False, False, self._width)
        _, line, without_cursor = self._lines[position]
        return cursor_line(line, True, focused, self._width) if has_cursor else without_cursor


class TargetsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "targets")
        self.comparing = False
        self._lists: list[_List] = []
        self._lists_made_for: object = None

    def wanted_rows(self) -> list[Row]:
        """Those in view and just beyond."""
        session = self.session
        if not self.room:
            return []
        shown = self.window(session.cursor, self._line_count(), self.room.height - 1)
        near = slice(max(shown.start - _AHEAD, 0), shown.stop + _AHEAD)
        return session.rows[near] + (session.baseline_rows[near] if self.comparing else [])

    def state(self) -> object:
        session = self.session
        return self._contents(), session.cursor, len(session.evidence), session.waiting_for

    def update(self) -> None:
        title, notes = list_titles(self.session)
        self.set_titles(leaving_room(title, notes, self.room.width), notes)

    def move(self, rows: int) -> None:
        self.session.move_to(self.session.cursor + rows)

    def draw(self, width: int, height: int) -> Iterator[Line]:
        session = self.session
        if (self._contents(), width) != self._lists_made_for:
            self._lists_made_for, self._lists = (self._contents(), width), self._make_lists(width)
        yield self._compared_headings(width) if self.comparing else heading(*self.titles, self.active, width)
        count = self._line_count()
        if not count:
            yield from indented(self.wrapped([why_no_targets(session)], width - 1))
        for position in self.window(session.cursor, count, height - 1):
            line = self._lists[0].line(position, session, position == session.cursor, self.active)
            if self.comparing:
                line = Text.assemble(line, " ", self._lists[1].line(position, session, False, False))
            yield line

    def _line_count(self) -> int:
        return max(len(self.session.rows), len(self.session.baseline_rows) if self.comparing else 0)

    def _contents(self) -> object:
        session = self.session
        return session.revision, session.grades_version, len(session.repeats), self.comparing

    def _make_lists(self, width: int) -> list[_List]:
        session, ours, theirs = self.session, self.session.rows, self.session.baseline_rows
        has_moved = session.ranking and [row.span for row in ours] != session.baseline_targets
        before = ranks_of(theirs) if has_moved else None
        if not self.comparing:
            return [_List(ours, Columns(session, ours, width - 1, before), width)]
        left, right = _halves(width)
        return [
            _List(ours, Columns(session, ours, left - 1, before, found_only_by(ours, theirs)), left),
            _List(theirs, Columns(session, theirs, right - 1, None, found_only_by(theirs, ours)), right),
        ]

    def _compared_headings(self, width: int) -> Text:
        session, (left, right) = self.session, _halves(width)
        ours, theirs = session.rows, session.baseline_rows
        counts = [len(found_only_by(ours, theirs)), len(found_only_by(theirs, ours))]
        only = [f"◆ {count} only here" if count else "" for count in counts]
        if not any(counts):
            only = ["", "the same top ten"]
        if session.provisional:
            only = [session.waiting_for, ""]
        return Text.assemble(
            heading(leaving_room(list_titles(session)[0], only[0], left), only[0], self.active, left),
            " ",
            heading(f"Baseline: {session.baseline.name}", only[1], False, right),
        )


def _halves(width: int) -> tuple[int, int]:
    return width // 2 + 2, width - width // 2 - 3
