"""The lines above and below the panes."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from crosscut.base.strings import counted
from crosscut.evaluation.measures import DEPTH, Measures, Rules, measure
from crosscut_tui.lines import Line, Lines, cell, cut_to, fit, plain
from crosscut_tui.state.queues import position_in, standing_line
from crosscut_tui.state.scores import RecipeScores, is_flattered
from crosscut_tui.state.session import Session

_WIDE_MEASURES = 108  # the columns from which numbers are written in full
_NARROW_MEASURES = 78
_MOST_MESSAGE_ROWS = 3


class TopBar(Lines):
    """The collection and the recipe, then the measures for this anchor and for all judged anchors."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="top-bar", classes="bar")
        self._session = session
        self.scores: tuple[RecipeScores, RecipeScores] | None = None  # of the recipe and of the baseline
        self.progress: Mapping[str, tuple[int, int]] = {}  # by anchor: targets graded, and targets in all
        self.recipe_name = self.agreement = ""

    def sync(self) -> None:
        session = self._session
        cursor = session.cursor if session.mode == "disputes" else None
        own = self.scores is None, self.recipe_name, self.agreement
        self.redraw_for((session.revision, session.grades_version, session.assessor.name, cursor, own))

    def draw(self, width: int, height: int) -> Iterator[Line]:
        """With two lines, the names are beside the measures. With three, they are above them."""
        session = self._session
        what = {"ranked": f"recipe {self.recipe_name}", "blind": f"blind: {session.pool}", "disputes": "disagreements"}
        judging = Text.assemble(plain(f" {what[session.mode]}", "bold"), plain(f" · {session.assessor.name} ", "muted"))
        if height > 2:
            yield Text.assemble(self._collection(width - judging.cell_len), judging)
            yield from self._numbers(width)
            return
        room = _WIDE_MEASURES if width >= _WIDE_MEASURES + 50 else _NARROW_MEASURES
        for names, numbers in zip((self._collection(width - room - 1), judging), self._numbers(room), strict=True):
            yield Text.assemble(fit(names, width - room - 1), " ", numbers)

    def _collection(self, width: int) -> Text:
        """Its name, and those of its counts that fit. A filter takes the place of the counts, or of everything."""
        model, name = self._session.model, self._session.collection.folder.root.name
        line = Text.assemble((" crosscut ", "logo"), plain(f" {name}", "bold"))
        if filters := self._session.filters:
            shown = plain(f" {filters} ", "reverse yellow")
            return fit(Text.assemble(line, " ", shown) if line.cell_len + shown.cell_len < width else shown, width)
        for count in (counted(len(model.names), "video"), counted(len(model), "segment")):
            if line.cell_len + len(count) + 3 <= width:
                line.append(f" · {count}", "muted")
        return fit(line, width)

    def _numbers(self, width: int) -> list[Text]:
        session = self._session
        if session.mode == "ranked":
            return [self._this_anchor(width), self._all_anchors(width)]
        done, count = self.progress.get(session.anchor.id, (0, 0))
        all_done, all_count = (sum(pair[side] for pair in self.progress.values()) for side in (0, 1))
        if session.mode == "blind":
            graded = f" you have graded {done} of {count} for this anchor, and {all_done:,} of {all_count:,} in all"
            if standing := standing_line(session.pool_queue):
                return [Text(graded), cell(f" {standing}", width, "muted" if standing.startswith("open") else "bold")]
            return [Text(graded), Text(" ranks and other people's grades are hidden", "muted")]
        number, count = position_in(session.queue, session.anchor.id, session.cursor)
        position = f" disagreement {number:,} of {count:,}" if count else " no disagreement is left"
        return [Text(position, "bold"), cell(f" {self.agreement}", width)]

    def _this_anchor(self, width: int) -> Text:
        session = self._session
        targets, judged = [row.span for row in session.rows[:DEPTH]], session.grades.merged
        label = f"this {'topic' if session.is_search else 'anchor'}"
        if session.provisional:  # The list is not yet the named recipe's.
            return Text(f" {label:<13}not measured until the full ranking is shown", "muted")
        if not judged:
            return Text(f" {label:<13}not judged yet (0/{len(targets)})", "muted")
        lists = []
        for side, (recipe, own) in enumerate(((session.recipe, targets), (session.baseline, session.baseline_targets))):
            if not is_flattered(recipe, session.anchor, session.marks):
                lists.append(own)
            elif self.scores and session.anchor.id in self.scores[side].fair_lists:
                lists.append(self.scores[side].fair_lists[session.anchor.id])
                label = "held out" if recipe.fit else "marks frozen"
            else:
                return Text(f" {label:<13}…", "muted")
        now, before = (measure(one, judged, Rules.of(session.anchor)) for one in lists)
        count = len(lists[0])
        changed = session.recipe != session.baseline
        return measures_line(label, now, before if changed else None, f"{round(now.judged * count)}/{count}", width)

    def _all_anchors(self, width: int) -> Text:
        session, kind = self._session, "topic" if self._session.is_search else "anchor"
        if not (self.scores and (mean := self.scores[0].mean)):
            why = "…" if not self.scores else "no targets" if self.scores[0].measures else "none is judged yet"
            return Text(f" {f'all {kind}s':<13}{why}", "muted")
        before = self.scores[1].mean if session.recipe != session.baseline else None
        count = len(self.scores[0].measures)
        label = f"{count:,} held out" if session.recipe.fit and self.scores[0].fair_lists else counted(count, kind)
        return measures_line(label, mean, before, f"{mean.judged:.0%}", width)


def measures_line(label: str, now: Measures, before: Measures | None, judged: str, width: int) -> Text:
    """One line of measures, with their changes since `before`.

    With unjudged targets, a precision is shown as a range: from none of them being relevant to all of them.
    """
    line = Text.assemble((f" {label:<12}", "bold"))
    wide = width >= _WIDE_MEASURES

    def number(value: float) -> str:
        return written(value, in_full=wide)

    for name, field, unjudged_share in (("P@5", "p5", now.open5), ("P@10", "p10", now.open10), ("nDCG", "ndcg", 0.0)):
        value = getattr(now, field)
        shown = number(value) + (f"–{number(value + unjudged_share)}" if unjudged_share else "")
        part = Text.assemble((f" {name} ", "muted"), shown)
        if before:
            change = round(_rounded(value) - _rounded(getattr(before, field)), 2) + 0.0
            # A change gets a question mark if the unjudged targets could account for it.
            if field == "ndcg":
                unsure = bool(change) and (now if change < 0 else before).judged < 1
            else:
                could_add = unjudged_share if change < 0 else getattr(before, f"open{field[1:]}")
                unsure = 0 < abs(change) <= round(could_add, 2)
            style = "warning" if unsure else "good" if change > 0 else "bad" if change < 0 else "muted"
            signed = ("+" if change >= 0 else "-") + number(abs(change)) + ("?" if unsure else "")
            part.append(f" ({signed})" if wide else f" {signed}", style)
        part.pad_right(max(0, 25 - part.cell_len) if wide else 0)
        line.append(part)
    return line.append(" judged " if wide or not before else " ✓", "muted").append(judged)


def written(value: float, in_full: bool) -> str:
    """A measure as `0.60`, or as `.60`."""
    text = f"{_rounded(value):.2f}"
    return text if in_full else text.removeprefix("0")


def _rounded(value: float) -> float:
    """Halves go up, so that a change is the difference between the numbers that are shown."""
    return round(value + 1e-9, 2)


class BottomBar(Lines):
    """The latest message, or else the keys that matter most. A long message grows upwards, until the next key."""

    def __init__(self) -> None:
        super().__init__(id="bottom-bar", classes="bar")
        self.message = ""  # shown alone until the next key
        self.notice = ""  # shown before the hints for as long as it applies
        self.hints: list[tuple[str, str]] = []
        self._rows = 1

    def say(self, message: str) -> None:
        self.message = message

    def sync(self) -> None:
        self._make_room()
        self.redraw_for((self.message, self.notice, self.hints))

    def redraw(self) -> None:
        self._make_room()
        super().redraw()

    def _make_room(self) -> None:
        if not (self.is_attached and self.size):
            return
        width, height = self.screen.size
        rows = min(len(self._message_lines(width)), _MOST_MESSAGE_ROWS)
        if rows > 1 or self._rows > 1:
            self._rows = self.styles.height = rows
            if self.styles.position == "absolute":
                self.styles.offset = 0, height - rows

    def _message_lines(self, width: int) -> list[Text]:
        message = plain(self.message, "bold")
        return [message] if message.cell_len < width else self.wrapped([message], width - 1)

    def draw(self, width: int, height: int) -> Iterator[Line]:
        if self.message:
            yield from (Text.assemble(" ", line) for line in cut_to(self._message_lines(width), height, width - 1))
            return
        line = plain(f" {self.notice} ", "reverse yellow") if self.notice else Text()
        line = Text.assemble(line)
        for keys, what in self.hints:
            hint = Text.assemble((f" {keys}", "key"), (f" {what} ", "muted"))
            if line.cell_len + hint.cell_len - 1 <= width:  # The last one needs no space after it.
                line.append(hint)
        yield line
