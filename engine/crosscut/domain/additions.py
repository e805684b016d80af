"""What users add to the built-in ways to rank and to judge: vectors, plug-ins and labels."""

import re
import shlex
from dataclasses import dataclass
from typing import Literal

from crosscut.base.errors import CrosscutError
from crosscut.domain.analysis import Modality
from crosscut.domain.spans import Span


def require_setting_name(kind: str, name: object) -> None:
    """Refuses a name that `--set` could not be given. It ignores case, and reads a hyphen as an underscore."""
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name)):
        raise CrosscutError(f"{name!r} cannot name a {kind}: use up to 40 small letters, digits and _, a letter first")


@dataclass(frozen=True, slots=True)
class Addition:
    """A part of a recipe that is not built in. `version` is a plug-in's own, or the hash of imported vectors."""

    name: str
    kind: Literal["vectors", "channel", "reranker"]
    version: str


@dataclass(frozen=True, slots=True)
class ImportedVectors:
    """What people.sqlite keeps of a channel that was imported. The vectors are in a file that is named by `hash`.

    `file` is the path that was imported. `queries` is the number of searches that have a vector of their own.
    `space` names the model's encoder that can give a vector for any other search.
    """

    hash: str
    file: str
    rows: int
    width: int
    queries: int = 0
    space: Modality | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9a-f]{64}", self.hash):  # it comes from backups too, and becomes a path
            raise CrosscutError("the hash of imported vectors must be 64 hexadecimal digits")

    def import_command(self, name: str) -> str:
        space = f" --space {self.space}" if self.space else ""
        return f"`crosscut import vectors {shlex.quote(self.file)} --name {name}{space}`"


@dataclass(frozen=True, slots=True)
class Label:
    """The label of a span or, with no times, of a whole video."""

    video: str
    label: str
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        if (self.start is None) != (self.end is None):
            raise CrosscutError("a label needs both a start and an end, in seconds, or neither")
        _ = self.span  # refuses impossible times

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.video, self.start, self.end)


@dataclass(frozen=True, slots=True)
class LabelSet:
    """Labels, and how they become grades.

    The anchors are all that is labelled, or a `sample` of that many which `seed` draws. Targets from an anchor's own
    video are graded only with `same_video`.
    """

    labels: list[Label]
    sample: int | None = None
    seed: int = 0
    same_video: bool = False
