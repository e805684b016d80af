"""Reads and writes qrels, which are relevance judgments of spans, of TREC documents or of TRECVID's sampled shots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.text_files import read_text
from crosscut.base.wording import listed
from crosscut.domain.spans import Span
from crosscut.formats import fields
from crosscut.formats.fields import Target
from crosscut.formats.layouts import Layout, Row, read_rows
from crosscut.formats.locations import in_file
from crosscut.formats.table_reading import Table, TableFormat
from crosscut.formats.times import TimeParser, is_time

# trec_eval allocates a counter for every grade up to the highest.
MAX_GRADE = 1000

_SPANS = Layout("linking qrels", ("query", "Q0", "target", "start", "end", "grade"))
_SAMPLED = Layout("TRECVID qrels", ("query", "Q0", "target", "stratum", "grade"))
_TREC = Layout("TREC qrels", ("query", "Q0", "target", "grade"))
_ASSESSOR_HEADINGS = (
    "assessor assessorid assessorname judge judgeid judgedby annotator annotatorid rater raterid worker workerid"
)
_ASSESSOR_COLUMN = TableFormat(
    {"assessor": _ASSESSOR_HEADINGS}, ("assessor",), is_row=lambda cells: len(cells) > 3, is_title=lambda _: False
)


@dataclass(frozen=True, slots=True)
class Qrel:
    """One judgment. A grade above 0 is relevant. With a stratum, a grade below 0 means pooled but not sampled."""

    query: str
    target: Target
    grade: int
    stratum: str | None = None


def read_qrels(path: Path, progress: Progress | None = None, *, seconds: bool = False) -> list[Qrel]:
    """Return the file's judgments. With `seconds`, its times are seconds and not minutes.seconds."""
    qrels: list[Qrel] = []
    shots: dict[tuple[str, str], Qrel] = {}

    def add_row(row: Row, target: Target, _: TimeParser) -> None:
        qrel = _qrel(row, target)
        if isinstance(qrel.target, str) and shots.setdefault((qrel.query, qrel.target), qrel) != qrel:
            raise CrosscutError(f"{fields.shown(qrel.target)} is judged differently on an earlier line")
        qrels.append(qrel)

    with in_file(path, progress) as notes:
        text = read_text(path, notes=notes)
        _require_one_assessor(text)
        read_rows(text, (_SPANS, _SAMPLED, _TREC), _guess_layout, add_row, seconds, notes)
    return qrels


def qrels_lines(qrels: Iterable[Qrel]) -> list[str]:
    """Return the lines of a qrels file, without line ends. The layout follows from the kind of judgments."""
    target_cells = cache(_target_cells)  # many queries share their targets
    table = [[fields.query_id(qrel.query), *target_cells(qrel.target, qrel.stratum), str(qrel.grade)] for qrel in qrels]
    if len({len(cells) for cells in table}) > 1:
        raise CrosscutError("one qrels file cannot mix spans, shots with a stratum and shots without")
    return [" ".join(cells) for cells in table]


def _require_one_assessor(text: str) -> None:
    """Refuse a table that names several assessors, whose grades would otherwise be merged into one person's."""
    table = Table(text, _ASSESSOR_COLUMN, notes=[])
    if not table.header:
        return
    names = sorted({row.get("assessor", "") for _, row in table.rows(table.columns)} - {""})
    if len(names) > 1:
        heading = table.header[table.columns.index("assessor")]
        raise CrosscutError(
            f"the column {fields.shown(heading)} names {len(names):,} assessors "
            f"({listed([fields.shown(name) for name in names])}), but a qrels file is one assessor's: "
            "save each one's rows as a file, and import that with --assessor NAME"
        )


def _guess_layout(cells: Sequence[str]) -> Layout:
    if len(cells) <= len(_TREC.columns):
        return _TREC
    return _SAMPLED if len(cells) == len(_SAMPLED.columns) and not is_time(cells[3]) else _SPANS


def _qrel(row: Row, target: Target) -> Qrel:
    grade = fields.integer(row["grade"], "grade")
    if abs(grade) > MAX_GRADE:
        raise CrosscutError(f"the grade {grade} is not between -{MAX_GRADE} and {MAX_GRADE}")
    stratum = fields.identifier(row["stratum"], "stratum") if "stratum" in row else None
    return Qrel(fields.query_id(row["query"]), target, grade, stratum)


def _target_cells(target: Target, stratum: str | None) -> list[str]:
    if isinstance(target, Span):
        times = map(fields.format_minutes_seconds, fields.rounded(target))
        return ["Q0", fields.identifier(target.video, "video name"), *times]
    cells = ["0", fields.identifier(target, "shot id")]
    return cells if stratum is None else [*cells, fields.identifier(stratum, "stratum")]
