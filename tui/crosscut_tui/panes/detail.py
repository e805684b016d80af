"""The picture and the words of the anchor or the target."""

from collections.abc import Iterator

from rich.text import Text
from textual.geometry import Region

from crosscut import Span, Topic
from crosscut.domain.spans import clock
from crosscut_tui.lines import Line, fit, plain
from crosscut_tui.panes.excerpts import best_start, highlighted, with_corrections_marked
from crosscut_tui.panes.pane import Pane, PlacedFrame, indented, scrolled
from crosscut_tui.panes.reasons import reasons, remarks
from crosscut_tui.panes.repeats import repeat_lines
from crosscut_tui.panes.targets import notes_of
from crosscut_tui.panes.tiles import COLUMNS_PER_ROW
from crosscut_tui.pictures import Picture
from crosscut_tui.state.evidence import Evidence
from crosscut_tui.state.screen_text import text_in_paragraphs
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

_LINES_BELOW = 5  # the fewest lines under a picture: one for its caption, and the rest for words
_TALL = 25  # a pane with more lines than this gives a third of them to the words and the reasons
_COLUMNS_BESIDE = 36  # the fewest columns for words beside a picture
_CHARACTERS = 20_000  # of a target's words; a span of a pool or an anchor can be hours long


def picture_region(width: int, height: int) -> Region:
    """Where a pane of this size has its picture. The words go beside it, unless that would make it much smaller."""
    below = height // 3 if height > _TALL else _LINES_BELOW
    above = min(round((width - 2) / COLUMNS_PER_ROW), height - 1 - below)
    beside = min(int((width - 3 - _COLUMNS_BESIDE) / COLUMNS_PER_ROW), height - 1)
    if beside > 0.8 * above:
        return Region(1, 1, max(round(beside * COLUMNS_PER_ROW), 0), max(beside, 0))
    return Region(1, 1, max(width - 2, 0), max(above, 0))


class DetailPane(Pane):
    """One row's frames and words. Until the user scrolls, it shows the words that matter most and the main reasons."""

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(session, id, [Picture(session.collection.videos)])
        self._chosen_for: object = None
        self._shot: int | None = None  # None until the user steps to another
        self._scrolled: int | None = None

    @property
    def row(self) -> Row | None:
        raise NotImplementedError

    @property
    def evidence(self) -> Evidence | None:
        return self.session.evidence.known(self.row) if self.row else None

    @property
    def selected(self) -> int:
        """The position of the shot on screen."""
        self._forget_choices_for_another_row()
        if self._shot is not None or not self.row:
            return self._shot or 0
        return self.session.evidence.of(self.row).first_shot

    def move(self, rows: int) -> None:
        self._forget_choices_for_another_row()
        self._scrolled = 0 if self._scrolled is None else self._scrolled + rows

    def step(self, direction: int) -> None:
        if self.row:
            last = len(self.session.evidence.of(self.row).shots) - 1
            self._shot = max(0, min(self.selected + direction, last))

    def state(self) -> object:
        session, row = self.session, self.row
        known = self.evidence is not None
        return session.revision, session.grades_version, row and row.span, known, self._shot, self._scrolled

    def update(self) -> None:
        self._forget_choices_for_another_row()
        name, row = str(self.id).capitalize(), self.row
        self.set_titles(f"{name}: {row.span}" if row else name, row.segment.origin if row else "")

    def frames(self) -> list[PlacedFrame]:
        if not (region := self._picture_region()):
            return []
        return [PlacedFrame(region, self.evidence.frame(self.selected) if self.evidence else None)]

    def body(self, width: int, height: int) -> Iterator[Line]:
        if not self.row:
            return
        picture = self._picture_region()
        if picture.width and picture.right + _COLUMNS_BESIDE <= width:
            yield from indented(self._text_lines(width - picture.right - 2, height), picture.right + 1)
        else:
            yield from [Text()] * picture.height
            yield from indented(self._text_lines(width - 2, height - picture.height))

    def remarks(self) -> list[Text]:
        """What comes before the words."""
        return []

    def reasons(self) -> list[Text]:
        """What comes after them."""
        return []

    def _forget_choices_for_another_row(self) -> None:
        subject = self.session.anchor, self.row and self.row.span
        if subject != self._chosen_for:
            self._chosen_for, self._shot, self._scrolled = subject, None, None

    def _picture_region(self) -> Region:
        row, evidence = self.row, self.evidence
        has_picture = bool(evidence.shots) if evidence else bool(row and row.segment.visual == "present")
        return picture_region(*self.room) if has_picture and self.shows_pictures else Region()

    def _text_lines(self, width: int, height: int) -> Iterator[Text]:
        assert self.row
        evidence = self.evidence or Evidence()
        if evidence.problem:
            yield from self.wrapped([plain(evidence.problem, "bad")], width)
            return
        yield fit(self._caption(evidence), width)
        words = highlighted(self.row.segment.text[:_CHARACTERS], evidence.terms, evidence.passage)
        words = with_corrections_marked(words, evidence)
        if evidence.no_speech:
            words = plain(f"({evidence.no_speech})", "muted")
        before, middle, reasons = self.remarks(), self.wrapped([words], width), list(self.reasons())
        if title := self.session.collection.fields.titles().get(self.row.span.video):
            before = [*before, Text.assemble(("title: ", "accent"), plain(title, "name"))]
        after = [*reasons[:1], *self._extras(evidence), *reasons[1:]]  # a small pane shows only the first of these
        if on_screen := self._on_screen(evidence):  # It can be a whole page, so it comes last unless it matched.
            (before if self.selected == evidence.matched_shot and evidence.matched_line else after).append(on_screen)
        everything = [*self.wrapped(before, width), *middle, *self.wrapped(after, width)]
        if self._scrolled is not None or len(everything) < height:
            self._scrolled, lines = scrolled(everything, self._scrolled, width, height - 1)
            yield from lines
            return
        before = [fit(line, width) for line in before[: (height - 1) // 2]]
        after = self.wrapped(after, width) if height > 9 else [fit(line, width) for line in after]
        after = after[: max((height - 1 - len(before)) // 3, height - 1 - len(before) - len(middle))]
        yield from before
        yield from self._best_lines(middle, evidence, width, height - 1 - len(before) - len(after))
        yield from after

    def _best_lines(self, lines: list[Text], evidence: Evidence, width: int, count: int) -> list[Text]:
        """`count` of the wrapped words, starting where they match."""
        plain_lines = [line.plain.rstrip() + " " for line in lines]
        text = "".join(plain_lines)
        offset = text.find(evidence.passage) if evidence.passage else -1
        if offset < 0:
            offset = best_start(text, evidence.terms, width * max(count - 1, 1))
        first = 0
        while first < len(lines) - count and offset >= len(plain_lines[first]):
            offset -= len(plain_lines[first])
            first += 1
        return scrolled(lines, first, width, count)[1]

    def _caption(self, evidence: Evidence) -> Text:
        if not evidence.shots:
            return plain(f"({evidence.no_pictures})" if evidence.no_pictures else "", "muted")
        selected = self.selected
        shot = evidence.shots[selected]
        times = clock(shot.line.seen_at) if shot.line else shot.times
        caption = Text.assemble((f"frame {selected + 1}/{len(evidence.shots)} ", "muted"), (times, "time"))
        return caption.append(" · the frame that matched" if selected == evidence.matched_shot else "", "muted")

    def _on_screen(self, evidence: Evidence) -> Text | None:
        """The text in the frame that is shown, starting with the paragraph that matched."""
        if not evidence.shots:
            return None
        shot = evidence.shots[self.selected]
        start, end = (shot.line.seen_at, shot.line.seen_at + 0.001) if shot.line else (shot.start, shot.end)
        lines = [line for line in evidence.on_screen if line.start < end and start < line.end]
        text = text_in_paragraphs(lines, evidence.matched_line)
        shown = highlighted(text, evidence.both_show or evidence.terms)
        return Text.assemble(("on screen: ", "name"), shown) if lines else None

    def _extras(self, evidence: Evidence) -> Iterator[Text]:
        """What was written about the span, and was not said in it."""
        assert self.row
        if evidence.translation:
            language, text = evidence.translation
            yield Text.assemble(
                plain(f"translation ({language}), not what was said: ", "warning"), plain(text, "italic")
            )
        shot = evidence.shots[self.selected] if evidence.shots else self.row.span
        span = Span(self.row.span.video, shot.start, max(shot.end, shot.start + 0.001))
        for origin, text in dict.fromkeys(
            (one.origin, one.text) for one in evidence.captions if one.span.overlap(span)
        ):
            yield Text.assemble(plain(f"caption, {origin}: ", "name"), plain(text, "italic"))


class AnchorPane(DetailPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "anchor")

    @property
    def row(self) -> Row | None:
        return Row(self.session.segment) if self.session.segment else None

    def update(self) -> None:
        super().update()
        if isinstance(topic := self.session.anchor, Topic):
            is_saved = self.session.collection.storage.user_data.questions.stored(topic.id)
            self.set_titles(f"Topic {topic.id}" if is_saved else "Search")

    def body(self, width: int, height: int) -> Iterator[Line]:
        session = self.session
        if not isinstance(session.anchor, Topic):
            yield from super().body(width, height)
            return
        notes = [plain(note, "warning") for note in (notes_of(session.ranking) if session.ranking else ())]
        lines = self.wrapped([plain(session.anchor.text, "bold"), *notes], width - 2)
        self._scrolled, lines = scrolled(lines, self._scrolled, width - 2, height)
        yield from indented(lines)

    def remarks(self) -> list[Text]:
        if self.session.ranking and self.session.recipe.hide != "nothing":
            return [Text(f"Its {self.session.recipe.hide} modality is hidden from the ranking.", "warning")]
        return []


class TargetPane(DetailPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "target")

    @property
    def row(self) -> Row | None:
        return self.session.row

    def state(self) -> object:
        return super().state(), len(self.session.repeats)

    def remarks(self) -> list[Text]:
        return [*remarks(self.session, self.row), *repeat_lines(self.session, self.row)] if self.row else []

    def reasons(self) -> list[Text]:
        return list(reasons(self.session, self.row, self.evidence)) if self.row else []
