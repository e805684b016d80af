"""The targets as pages of pictures, for judging many at once."""

from collections.abc import Iterator

from rich.text import Text

from crosscut.domain.spans import clock
from crosscut_tui.keys import PAGE
from crosscut_tui.lines import Line, fit, video_cell
from crosscut_tui.panes.excerpts import matched_words
from crosscut_tui.panes.pane import Pane, PlacedFrame, indented
from crosscut_tui.panes.repeats import REPEAT_SIGN
from crosscut_tui.panes.rows import grade_label
from crosscut_tui.panes.targets import leaving_room, list_titles, why_no_targets
from crosscut_tui.panes.tiles import Tile, Tiling
from crosscut_tui.pictures import Picture
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

_MOST_TILES = 12


class GridPane(Pane):
    """The arrows wrap round within a page, so that no tile is more than three keys from another."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "grid", [Picture() for _ in range(_MOST_TILES)])
        self._tiles: list[Tile] = []

    @property
    def tiling(self) -> Tiling:
        width, height = self.room.width, self.room.height - 1
        rows = 3 if height >= 24 else 2
        return Tiling.of(width, height, 4 if width >= 108 else 3, rows, captions=2 if height // rows >= 9 else 1)

    @property
    def page(self) -> range:
        """The positions of the targets on the cursor's page."""
        first = self.session.cursor - self.session.cursor % len(self.tiling)
        return range(first, min(first + len(self.tiling), len(self.session.rows)))

    @property
    def is_loaded(self) -> bool:
        """Whether every tile of the page shows its picture or its words."""
        is_known = all(self.session.evidence.known(row) for row in self.wanted_rows())
        return is_known and not self.has_stale_pictures and not any(picture.is_busy for picture in self.pictures)

    def wanted_rows(self) -> list[Row]:
        return self.session.rows[self.page.start : self.page.stop]

    def next_rows(self) -> list[Row]:
        return self.session.rows[self.page.stop : self.page.stop + len(self.tiling)]

    def move(self, rows: int) -> None:
        if abs(rows) == 1:
            self.step(rows * self.tiling.columns)
        elif abs(rows) == PAGE:
            self.turn_page(rows // PAGE)
        else:
            self.session.move_to(self.session.cursor + rows)

    def step(self, direction: int) -> None:
        if page := self.page:
            self.session.move_to(page[(self.session.cursor - page.start + direction) % len(page)])

    def advance(self) -> None:
        """Moves on after a grade. At the end of a finished page, going round would invite a second grade."""
        session = self.session
        if session.cursor == self.page[-1] and all(session.grades.is_graded(row.span) for row in self.wanted_rows()):
            self.turn_page(1)
        else:
            self.step(1)

    def turn_page(self, direction: int) -> bool:
        """Returns False if there is no such page."""
        first = self.page.start + direction * len(self.tiling)
        if first + len(self.tiling) > len(self.session.rows):
            self.session.deepen()
        if not 0 <= first < len(self.session.rows):
            return False
        self.session.move_to(first)
        return True

    def state(self) -> object:
        session = self.session
        known = [bool(session.evidence.known(row)) for row in self.wanted_rows()]
        return (
            session.revision,
            session.grades_version,
            session.cursor,
            known,
            session.waiting_for,
            len(session.repeats),
        )

    def update(self) -> None:
        session, page = self.session, self.page
        title, notes = list_titles(session)
        graded = sum(session.grades.is_graded(row.span) for row in session.rows)
        top = "the top " if session.ranking and len(session.rows) == session.depth else ""  # There may be more.
        progress = f"{page.start + 1}-{page.stop} of {top}{len(session.rows)}, {graded} graded" if page else ""
        if not session.provisional:  # What a preview waits for needs all the room.
            notes = "; ".join(filter(None, [progress, notes]))
        self.set_titles(leaving_room(title, notes, self.room.width), notes)
        self._tiles = [self._tile(session.rows[position], position == session.cursor) for position in page]

    def frames(self) -> list[PlacedFrame]:
        return self.tiling.frames(self._tiles, top=1)

    def body(self, width: int, height: int) -> Iterator[Line]:
        if not self._tiles:
            yield from indented(self.wrapped([why_no_targets(self.session)], width - 1))
        yield from self.tiling.lines(self._tiles, self.wrapped)

    def _tile(self, row: Row, has_cursor: bool) -> Tile:
        session, tiling = self.session, self.tiling
        evidence, width = session.evidence.known(row), tiling.width - 2
        own = session.grades.own.get(row.span)
        is_relevant = bool(own and own.grade and own.grade > 0)

        start, grade = f" {clock(row.span.start)}", grade_label(session, row)
        left = Text.assemble(">" if has_cursor else " ", grade, " ")
        if row.span in session.repeats:
            left.append(f"{REPEAT_SIGN} ", "warning")
        if session.kept.overlaps(row.span):
            left.append("kept ", "accent")
        title = self.session.collection.fields.titles().get(row.span.video)
        name = video_cell(row.span.video, title, max(width - left.cell_len - len(start), 1), "name")
        caption = Text.assemble(left, name, (start, "time"))
        if has_cursor or is_relevant:
            caption = Text(fit(caption, width).plain, "relevant" if is_relevant else "cursor")

        frame = evidence.frame(evidence.first_shot) if evidence and self.shows_pictures else None
        edge = "accent" if has_cursor else "good" if is_relevant else ""
        if frame or not evidence:
            return Tile(frame, [caption, matched_words(row, evidence, width)], edge=edge)
        words = matched_words(row, evidence, (width - 4) * (tiling.height - tiling.captions))
        return Tile(None, [caption, Text()], words, edge)
