"""Draws the measure at every setting of the control in hand."""

from collections.abc import Iterator
from itertools import zip_longest
from math import ceil

from rich.text import Text

from crosscut.base.strings import counted
from crosscut.domain.controls import Control
from crosscut.evaluation.grades import grade_of
from crosscut.evaluation.measures import DEPTH
from crosscut_tui.lines import Line, cell, fit, plain
from crosscut_tui.panes.bars import written
from crosscut_tui.panes.pane import Pane, indented
from crosscut_tui.panes.what_if import WhatIfPane
from crosscut_tui.state.session import Session
from crosscut_tui.state.sweep import Point, Sweep

_NUMBERS = 11  # columns for P@10, nDCG and the star


def bar(share: float, possible: float, width: int, style: str) -> Text:
    """A solid bar for a share of the width, which goes on dotted up to the `possible` share."""
    whole, half = divmod(round(share * width * 2), 2)
    solid = "━" * whole + ("╸" if half else "")
    return fit(Text.assemble((solid, style), ("┄" * (round(possible * width) - len(solid)), "muted")), width)


class SweepPane(Pane):
    def __init__(self, session: Session, what_if: WhatIfPane) -> None:
        super().__init__(session, "sweep")
        self._what_if = what_if
        self.sweep: Sweep | None = None  # None while it is being worked out

    def state(self) -> object:
        return self.session.revision, self._what_if.control.name, self.sweep

    def update(self) -> None:
        label, sweep = self._what_if.control.label.strip(), self.sweep
        kind = "topic" if self.session.is_search else "anchor"
        if sweep and sweep.judged:
            self.set_titles(f"P@10 and nDCG of {counted(sweep.judged, kind)}")
        else:
            self.set_titles("New in the top ten" if sweep else label.capitalize())

    def body(self, width: int, height: int) -> Iterator[Line]:
        control, sweep = self._what_if.control, self.sweep
        notes = [plain(control.help, "muted")]
        chart = [Text("measuring…" if control.steps else "Its value is typed.", "muted")]
        if sweep:
            notes = [self._verdict(sweep, control), *notes]
            chart = self._chart(sweep, control, width - 1, max(height - 2, 1))
        if len(chart) + 4 < height:
            chart.append(Text())
        yield from indented([*chart, *self.wrapped(notes, width - 2)])

    def _chart(self, sweep: Sweep, control: Control, width: int, height: int) -> list[Text]:
        """A bar for each setting. If the pane is too low, the bars go on in another column."""
        columns = ceil(len(sweep.points) / height)
        rows, labels = ceil(len(sweep.points) / columns), max(len(control.shown(one.value)) for one in sweep.points)
        bars = [self._bar_line(sweep, point, control, labels, width // columns) for point in sweep.points]
        parts = [bars[first : first + rows] for first in range(0, len(bars), rows)]
        return [Text.assemble(*line) for line in zip_longest(*parts, fillvalue=Text())]

    def _bar_line(self, sweep: Sweep, point: Point, control: Control, labels: int, width: int) -> Text:
        session, room = self.session, width - labels - 3 - _NUMBERS
        current = session.settings.value(session.recipe, control)
        is_current, is_best = point.value == current, point in sweep.best
        style = "good" if is_best else "accent" if is_current else "time"
        label = Text(
            f"{'>' if is_current else ' '}{control.shown(point.value):>{labels}} ", "key" if is_current else ""
        )
        if point.mean:
            longest = max(one.mean.p10 + one.mean.open10 for one in sweep.points if one.mean) or 1
            drawn = bar(point.mean.p10 / longest, (point.mean.p10 + point.mean.open10) / longest, room, style)
            numbers = (written(value, in_full=False).rjust(4) for value in (point.mean.p10, point.mean.ndcg))
            number = " ".join(numbers) + ("*" if is_best else "")
        elif point.targets and not sweep.judged:
            listed = {target: 1 for one in sweep.points if one.value == current for target in one.targets}
            new = sum(not grade_of(target, listed) for target in point.targets)
            drawn, number = bar(new / DEPTH, 0, room, style), f"{new:>3}"
        else:
            drawn, number = cell("no targets", room, "muted"), ""
        return fit(Text.assemble(label, drawn, (number, "good" if is_best else "")), width)

    def _verdict(self, sweep: Sweep, control: Control) -> Text:
        if sweep.problem:
            return plain(sweep.problem, "warning")
        if not sweep.judged:
            return Text("Grade some targets to see P@10 here.")
        if not (best := sweep.best):
            return Text("Every setting scores the same.")
        verdict = f"* best: {', '.join(control.shown(one.value) for one in best)}"
        has_unjudged = any(point.mean and point.mean.open10 for point in sweep.points)
        return Text.assemble((verdict, "good"), ("  ┄ unjudged" if has_unjudged else "", "muted"))
