"""The folder that a study's run writes: its tables, figures and runs, and the work that lets it go on."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from crosscut.api.studies.scoring import GridScores, Scores
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.evaluation.comparison import Comparison
from crosscut.evaluation.reports import figures
from crosscut.evaluation.reports.tables import Style, query_table, results_table
from crosscut.outputs.protection import why_protected
from crosscut.outputs.saving import saving

AS_RUN = "as-run.toml"
_LOCK, _WRITTEN = "study.lock", "written"
_STYLES: dict[str, Style] = {"md": "markdown", "tex": "latex", "csv": "csv"}


class OutputFolder:
    """It remembers which files it wrote, and deletes only those, once a later run has no more use for them."""

    def __init__(self, root: Path) -> None:
        self.root, self.work = root, root / "work"
        self._written: list[str] = []

    def require_own(self) -> None:
        """Refuses a folder with other people's files in it, whose names might be those of the results."""
        if what := why_protected(self.root.resolve()):
            raise CrosscutError(f"{printable(self.root)} is {what}: choose another folder with -o")
        is_free = not self.root.exists() or (self.root.is_dir() and not any(self.root.iterdir()))
        is_begun = self.root.is_dir() and [*self.root.iterdir()] == [self.work] and not any(self.work.iterdir())
        if not (is_free or is_begun or (self.work / _LOCK).exists()):
            raise CrosscutError(f"{printable(self.root)} holds other files: choose a new or empty folder with -o")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.work.mkdir(parents=True, exist_ok=True)
        with (self.work / _LOCK).open("ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CrosscutError(f"another study is running in {printable(self.root)}") from None
            yield

    def write(self, name: str, text: str) -> None:
        with saving(self._path(name)) as file:
            file.write(text.encode())

    def write_report(self, scores: Scores) -> None:
        comparison = scores.comparison
        for suffix, style in _STYLES.items():
            self.write(f"results.{suffix}", results_table(comparison, style))
            self.write(f"queries.{suffix}", query_table(comparison, style))
            for name, grid in scores.grids.items():
                self.write(f"grid-{name}.{suffix}", results_table(grid.comparison, style, marked=False))
        self._written += (path.name for path in figures.save_figures(comparison, self.root))
        for name, grid in scores.grids.items():
            for setting, line in _lines_through_best(grid):
                values = [grid.points[position][setting] for position in line]
                held = ", ".join(f"{key}={value}" for key, value in grid.points[grid.best].items() if key != setting)
                figure = figures.sweep(
                    _only(grid.comparison, line), f"{setting}, at {held}" if held else setting, values
                )
                for suffix in figures.FORMATS:
                    figures.save(figure, self._path(f"grid-{name}-{setting}.{suffix}"))

    def finish(self, spared: Path) -> None:
        """Deletes the results of earlier runs that this one did not write again, except for the file `spared`."""
        record, root = self.work / _WRITTEN, self.root.resolve()
        for name in set(record.read_text().splitlines() if record.exists() else ()).difference(self._written):
            path = (root / name).resolve()
            if path.parent in (root, root / "runs") and path != spared.resolve():
                path.unlink(missing_ok=True)
        with saving(record) as file:
            file.write("\n".join(self._written).encode())

    def _path(self, name: str) -> Path:
        self._written.append(name)
        (self.root / name).parent.mkdir(exist_ok=True)
        return self.root / name


def _lines_through_best(grid: GridScores) -> Iterator[tuple[str, list[int]]]:
    """Yields each setting that varies, with the positions of the points that have the best point's other settings."""
    best = grid.points[grid.best]
    for setting in best:
        line = [place for place, point in enumerate(grid.points) if {**point, setting: best[setting]} == best]
        if len(line) > 1:
            yield setting, line


def _only(comparison: Comparison, positions: list[int]) -> Comparison:
    return replace(comparison, contenders=[comparison.contenders[position] for position in positions])
