"""Defines and reads the JSON document that `export judgments` writes. docs/format.md describes it."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import TypeAdapter, ValidationError

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.text_files import read_text
from crosscut.domain.corrections import Correction
from crosscut.domain.judging import Anchor, Judgment, Verdict
from crosscut.domain.selects import Select
from crosscut.domain.spans import Span
from crosscut.formats.locations import in_file

VERSION: Final = 2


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
    """A stored run. `results` has each anchor id's targets, best first, and `origin` says where the run came from."""

    results: dict[str, list[Span]]
    origin: str


@dataclass(frozen=True, slots=True)
class Pool:
    """The targets to be judged, by query, and the recipes and runs that they came from."""

    targets: dict[str, list[Span]]
    sources: tuple[str, ...]
    depth: int


@dataclass(frozen=True, slots=True)
class PooledTarget:
    """A target as a pool stores it.

    `ranks` are its ranks in the two sources that the pool decides between, with 0 for one that lacks it. `apart` is
    True if one source ranked it together with a nearly equal span, so that each must be judged itself.
    """

    video: str
    start: float
    end: float
    ranks: tuple[int, int] = (0, 0)
    apart: bool = False

    def __post_init__(self) -> None:
        Span(self.video, self.start, self.end)  # refuses impossible times

    @property
    def span(self) -> Span:
        return Span(self.video, self.start, self.end)


@dataclass(frozen=True, slots=True)
class SavedPool:
    """A `Pool` as it is stored.

    `deciding` names the two sources that it is to decide between, if any, and `cutoff` is the k of the P@k that counts.
    """

    targets: dict[str, list[PooledTarget]]
    sources: tuple[str, ...]
    depth: int
    deciding: tuple[str, str] | tuple[()] = ()
    cutoff: int = 0

    def to_json(self) -> str:
        """Leaves out default values, so that a pool of format 1 keeps its text, by which a merge recognises it."""
        return _exact_adapter(SavedPool).dump_json(self, exclude_defaults=True).decode()


Row = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Edit:
    """One row of people.sqlite before and after a change. `position` is the row's place in its list."""

    table: str
    before: Row | None
    after: Row | None
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Rename:
    """A change of name. `kind` is `query` for an anchor or a topic, and otherwise `run`, `pool` or `recipe`."""

    kind: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class SavedChange:
    """One entry in the history of changes. `undoes` is the `uid` of an earlier entry."""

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
class Backup:
    """The whole document, which holds everything that users made or imported.

    `crosscut_judgments` is the format's version. `judgments` includes those that were later changed, and `recipes` are
    TOML. The store checks the values whose type is `Any`.
    """

    crosscut_judgments: Literal[1, 2]
    videos: list[KnownVideo]
    anchors: list[Anchor]
    judgments: list[Judgment]
    marks: list[Mark] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    recipes: dict[str, str] = field(default_factory=dict)
    runs: dict[str, SavedRun] = field(default_factory=dict)
    pools: dict[str, SavedPool] = field(default_factory=dict)
    shots: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    captions: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    models: dict[str, Any] = field(default_factory=dict)
    searchers: dict[str, Any] = field(default_factory=dict)
    studies: dict[str, str] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    selects: list[Select] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    exported_transcripts: dict[str, list[str]] = field(default_factory=dict)
    fields: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    channels: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)
    changes: list[SavedChange] = field(default_factory=list)


def read_backup(path: Path) -> Backup:
    """Read an export of judgments.

    A file with a key that this version does not know is refused, since reading only the rest would lose data.
    """
    with in_file(path):
        try:
            archive: Backup = load_exactly(Backup, read_text(path, limits.MAX_BULK_TEXT_BYTES))
        except ValidationError as error:
            for problem in error.errors():
                if problem["loc"] == ("crosscut_judgments",):
                    is_newer = isinstance(problem["input"], int) and problem["input"] > VERSION
                    if is_newer:
                        raise CrosscutError("written by a newer Crosscut: upgrade to read it") from error
                    raise CrosscutError("not an export of judgments") from error
            raise CrosscutError(first_problem(error)) from error
        return archive


def load_exactly(kind: Any, text: str, strict: bool = False) -> Any:
    """Parse JSON like `serial.load`, except that an unknown key at any depth is an error."""
    return _exact_adapter(kind).validate_json(text, strict=strict, extra="forbid")


def first_problem(error: ValidationError) -> str:
    """Return one line that says where the first validation error is, and what it is."""
    first = error.errors()[0]
    unknown = first["type"] in ("unexpected_keyword_argument", "extra_forbidden")
    cause = "an unknown key, perhaps from a newer Crosscut" if unknown else first["msg"]
    return f"{'.'.join(map(str, first['loc'])) or 'not readable'}: {cause}"


@cache
def _exact_adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
