"""Shows the stage and the time left: a bar on a terminal, and a line now and then in a log."""

import json
import sys
import time

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.spans import clock
from crosscut_cli.output import say

_LOG_EVERY = 15.0  # seconds


class ProgressBar(Progress):
    def __init__(self) -> None:
        self._bar: bars.Progress | None = None
        self._stage, self._total = "", 0.0
        self._began = self._logged = 0.0

    def begin(self, stage: str, total: float | None = None) -> None:
        self.end()
        self._stage, self._total = stage, total or 0.0
        self._began = self._logged = time.monotonic()
        self.advance_to(0)

    def advance_to(self, done: float, detail: str = "") -> None:
        now, left = time.monotonic(), ""
        if done and self._total and now - self._began > 2:
            left = f"{clock((now - self._began) * max(self._total - done, 0) / done)} left"
        if sys.stderr.isatty():
            bar = self._bar or self._start_bar()
            bar.update(bar.task_ids[0], completed=done, left=left, detail=printable(detail))
        elif now - self._logged >= _LOG_EVERY and self._total:
            self._logged = now
            say(", ".join(filter(None, [f"{self._stage} {done / self._total:.0%}", left, detail])))

    def end(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def note(self, message: str) -> None:
        self.end()
        say(message)

    def _start_bar(self) -> bars.Progress:
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(20),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[left]}", markup=False),
            bars.TextColumn("{task.fields[detail]}", "dim", markup=False, table_column=Column(ratio=1, no_wrap=True)),
            console=Console(stderr=True),
            expand=True,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._bar.add_task(self._stage, total=self._total or None, left="", detail="")
        self._bar.start()
        return self._bar


class JsonLines(Progress):
    """Prints progress as JSON Lines, for programs that follow a training, such as the explorer."""

    def begin(self, stage: str, total: float | None = None) -> None:
        print(json.dumps({"stage": stage}), flush=True)

    def loss(self, value: float) -> None:
        print(json.dumps({"loss": value}), flush=True)

    def note(self, message: str) -> None:
        say(message)
