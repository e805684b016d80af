"""What an ingest is going to do. `planning` makes it; a dry run prints it, and `ingesting` carries it out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from crosscut.pipeline.analysis.analyser import Analysed
from crosscut.pipeline.executors import Job
from crosscut.store.catalog import Choices, Listing, SeenFile

Action = Literal["analyse", "update", "relink", "keep", "skip", "fail"]


@dataclass(frozen=True, slots=True)
class Step:
    path: Path
    action: Action
    reason: str


@dataclass(frozen=True, slots=True)
class Work:
    """What is to be done with the files that have one content. Their `video` is None if it is a new one.

    `result` is their analysis if all of it is stored. Otherwise `job` makes the job that analyses them, and reads
    the transcripts again to do so, since those of a whole archive would not fit in memory.
    With neither, the files are only recorded. `forgotten` are the video's paths that no longer matter.
    """

    files: tuple[SeenFile, ...]
    action: Action
    reason: str
    choices: Choices = field(default_factory=Choices)
    result: Analysed | None = None
    job: Callable[[], Job] | None = None
    forgotten: tuple[Path, ...] = ()

    @property
    def video(self) -> str | None:
        return self.files[0].video


@dataclass(frozen=True, slots=True)
class Plan:
    """`known` and `listings` are what the catalog had when the plan was made.

    `other` files are neither media nor transcripts in use.
    """

    known: dict[Path, SeenFile]
    listings: dict[str, Listing]
    work: list[Work]
    forgotten: list[Path] = field(default_factory=list)
    other: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def steps(self) -> list[Step]:
        """One for each file."""
        steps = [self._step(work, file) for work in self.work for file in work.files]
        steps.sort(key=lambda step: step.path)
        return steps + [Step(path, "skip", "neither media nor a transcript in use") for path in self.other]

    def _step(self, work: Work, file: SeenFile) -> Step:
        is_copy = work.action in ("analyse", "update") and file is not work.files[0]
        if work.action != "keep" and not is_copy:
            return Step(file.path, work.action, work.reason)
        detail = "" if is_copy else work.reason
        if file.video and file.video == self.known.get(file.path, SeenFile(file.path)).video:
            return Step(file.path, "keep", f"analysed as {file.video}{detail}")
        return Step(file.path, "relink", f"the same content as {file.video or work.files[0].path.name}{detail}")
