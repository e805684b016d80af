"""Everything that people made, as one JSON document. docs/format.md describes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from crosscut import limits, serial
from crosscut.errors import CrosscutError
from crosscut.formats.places import in_file
from crosscut.formats.text import read_text
from crosscut.judging import Anchor, Judgment
from crosscut.spans import Span


@dataclass(frozen=True, slots=True)
class KnownVideo:
    name: str
    duration: float | None
    removed: bool
    contents: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Mark:
    query: str
    target: Span
    assessor: str
    liked: bool


@dataclass(frozen=True, slots=True)
class SavedRun:
    """Each anchor id's targets, best first. `origin` says where the run came from."""

    results: dict[str, list[Span]]
    origin: str


@dataclass(frozen=True, slots=True)
class Pool:
    targets: dict[str, list[Span]]
    sources: tuple[str, ...]
    depth: int


Row = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Edit:
    """One row of people.sqlite before and after a change. `position` is where it stood in its list."""

    table: str
    before: Row | None
    after: Row | None
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Rename:
    """`kind` is `query` for an anchor or a topic, or else `run`, `pool` or `recipe`."""

    kind: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class SavedChange:
    """One step of the history of changes. `undoes` is the `uid` of an earlier one."""

    uid: str
    time: int
    author: str
    kind: str
    summary: str
    effect: str
    source: str | None
    undoes: str | None
    renames: list[Rename]
    edits: list[Edit]


@dataclass(frozen=True, slots=True)
class Archive:
    """`judgments` is the whole history. `recipes` are TOML."""

    crosscut_judgments: Literal[1]
    videos: list[KnownVideo]
    anchors: list[Anchor]
    judgments: list[Judgment]
    marks: list[Mark] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    recipes: dict[str, str] = field(default_factory=dict)
    runs: dict[str, SavedRun] = field(default_factory=dict)
    pools: dict[str, Pool] = field(default_factory=dict)
    shots: dict[str, list[tuple[float, float]]] = field(default_factory=dict)


def read_archive(path: Path) -> Archive:
    with in_file(path):
        try:
            return serial.load(Archive, read_text(path, limits.MAX_BULK_TEXT_BYTES))
        except ValidationError as error:
            first = error.errors()[0]
            if first["loc"] == ("crosscut_judgments",):
                newer = isinstance(first["input"], int)
                raise CrosscutError("written by a newer Crosscut" if newer else "not an export of judgments") from error
            raise CrosscutError(f"{'.'.join(map(str, first['loc'])) or 'not readable'}: {first['msg']}") from error
