"""The lines above and below the panes."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from crosscut.base.strings import counted
from crosscut.evaluation.measures import DEPTH, Measures, measure
from crosscut_tui.lines import Line, Lines, cell, plain
from crosscut_tui.state.scores import RecipeScores
from crosscut_tui.state.session import Session


class TopBar(Lines):
    """The collection and the recipe, then the measures for this anchor and for all judged anchors."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="top-bar")
        self._session = session
        self.scores: tuple[RecipeScores, RecipeScores] | None = None  # of the recipe and of the baseline
        self.progress: Mapping[str, tuple[int, int]] = {}  # by anchor: targets graded, and targets in all
        self.recipe_name = self.agreement = ""

    def draw(self, width: int, height: int) -> Iterator[Line]:
        session, model = self._session, self._session.model
        what = {"ranked": f"recipe {self.recipe_name}", "blind": f"blind: {session.pool}", "disputes": "disagreements"}
        right = plain(f" {what[session.mode]} · {session.assessor.name} ")
        counts = counted(len(model.names), "video"), counted(len(model), "segment")
        size = " · ".join([session.collection.folder.root.name, *counts])
        yield Text.assemble(
            (" crosscut ", "bold"), cell(size, max(width - 10 - right.cell_len, 0)), right, style="reverse"
        )
        if session.mode != "ranked":
            done, count = self.progress.get(session.anchor.id, (0, 0))
            all_done, all_count = (sum(pair[side] for pair in self.progress.values()) for side in (0, 1))
            yield Text(f" you have graded {done} of {count} for this anchor, and {all_done:,} of {all_count:,} in all")
            yield cell(f" {self.agreement}" if session.mode == "disputes" else "", width)
            return
        targets, judged = [row.span for row in session.rows[:DEPTH]], session.grades.merged
        changed, kind = session.recipe != session.baseline, "topic" if session.is_search else "anchor"
        if judged:
            now = measure(targets, judged)
            before = measure(session.baseline_targets, judged) if changed else None
            yield measures_line(
                f"this {kind}", now, before, f"{round(now.judged * len(targets))}/{len(targets)}", width
            )
        else:
            yield Text(f" this {kind:<8}not judged yet (0/{len(targets)})", "dim")
        if not self.scores:
            yield Text(f" all {kind}s  …", "dim")
        elif mean := self.scores[0].mean:
            label = counted(len(self.scores[0].measures), kind)
            yield measures_line(label, mean, self.scores[1].mean if changed else None, f"{mean.judged:.0%}", width)


def measures_line(label: str, now: Measures, before: Measures | None, judged: str, width: int) -> Text:
    """One line of measures, with their changes since `before`.

    With unjudged targets, a precision is shown as a range: from none of them being relevant to all of them.
    """
    line = Text(f" {label:<12}", "bold")
    wide = width >= 110

    def number(value: float) -> str:
        return f"{_rounded(value):.2f}".replace("0.", "0." if wide else ".")

    for name, field, unjudged_share in (("P@5", "p5", now.open5), ("P@10", "p10", now.open10), ("nDCG", "ndcg", 0.0)):
        value = getattr(now, field)
        shown = number(value) + (f"–{number(value + unjudged_share)}" if unjudged_share else "")
        part = Text.assemble((f" {name} ", "dim not bold"), (shown, "not bold"))
        if before:
            change = round(_rounded(value) - _rounded(getattr(before, field)), 2) + 0.0
            # A change gets a question mark if the unjudged targets could account for it.
            if field == "ndcg":
                unsure = bool(change) and (now if change < 0 else before).judged < 1
            else:
                could_add = unjudged_share if change < 0 else getattr(before, f"open{field[1:]}")
                unsure = 0 < abs(change) <= round(could_add, 2)
            style = "yellow" if unsure else "green" if change > 0 else "red" if change < 0 else "dim"
            signed = ("+" if change >= 0 else "-") + number(abs(change)) + ("?" if unsure else "")
            part.append(f" ({signed})" if wide else f" {signed}", style)
        part.pad_right(max(0, 25 - part.cell_len) if wide else 0)
        line.append(part)
    return line.append(" judged " if wide or not before else " ✓", "dim not bold").append(judged, "not bold")


def _rounded(value: float) -> float:
    """Halves go up, so that a change is the difference between the numbers that are shown."""
    return round(value + 1e-9, 2)


class BottomBar(Lines):
    """The latest message, or else the keys that matter most."""

    def __init__(self) -> None:
        super().__init__(id="bottom-bar")
        self.message = ""  # shown alone until the next key
        self.notice = ""  # shown before the hints for as long as it applies
        self.hints: list[tuple[str, str]] = []

    def say(self, message: str) -> None:
        self.message = message

    def draw(self, width: int, height: int) -> Iterator[Line]:
        if self.message:
            yield cell(f" {self.message}", width, "bold")
            return
        line = plain(f" {self.notice} ", "reverse yellow") if self.notice else Text()
        line = Text.assemble(line)
        for keys, what in self.hints:
            hint = Text.assemble((f" {keys}", "bold cyan"), f" {what} ")
            if line.cell_len + hint.cell_len <= width:
                line.append(hint)
        yield line
