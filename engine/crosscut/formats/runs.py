"""Reads and writes runs, which rank spans (MediaEval's linking and search tasks) or ids (TREC)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.domain.spans import Span, whole_seconds
from crosscut.formats import fields
from crosscut.formats.fields import Target
from crosscut.formats.layouts import Layout, Row, read_rows
from crosscut.formats.locations import in_file
from crosscut.formats.submission_rules import TargetFilter, strictly_decreasing
from crosscut.formats.times import TimeParser, is_time

__all__ = ["Result", "Run", "Target", "read_run", "run_lines", "trec_order"]

_LINKING = Layout("a linking run", ("query", "Q0", "target", "start", "end", "rank", "score", "name"))
_SEARCH = Layout("a search run", ("query", "Q0", "target", "start", "end", "jump-in", "rank", "score", "name"))
_TREC = Layout("a TREC run", ("query", "Q0", "target", "rank", "score", "name"))


@dataclass(frozen=True, slots=True)
class Result:
    target: Target
    score: float
    jump_in: float | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """A named ranking for each query. Each query's results are in the order that the official scorer uses."""

    name: str
    results: dict[str, tuple[Result, ...]]


def read_run(path: Path, progress: Progress | None = None, *, seconds: bool = False) -> Run:
    """Return the file's run, which takes the first run name in the file, or else the name of the file.

    With `seconds`, the file's times are seconds and not minutes.seconds.
    """
    ranked: dict[str, list[tuple[int, Result]]] = {}
    shots: set[tuple[str, str]] = set()
    name = ""

    def add_row(row: Row, target: Target, times: TimeParser) -> None:
        nonlocal name
        jump_in = times.read(row["jump-in"], "jump-in time") if "jump-in" in row else None
        query = fields.query_id(row["query"])
        result = Result(target, fields.number(row["score"], "score"), jump_in)
        ranked.setdefault(query, []).append((fields.integer(row["rank"], "rank"), result))
        if isinstance(result.target, str):
            if (query, result.target) in shots:
                raise CrosscutError(f"{fields.shown(result.target)} is ranked twice for one query")
            shots.add((query, result.target))
        name = name or row.get("name", "")

    with in_file(path, progress) as notes:
        read_rows(read_text(path, notes=notes), (_LINKING, _SEARCH, _TREC), _guess_layout, add_row, seconds, notes)
    results = {}
    for query, pairs in ranked.items():
        by_rank = tuple(result for _, result in sorted(pairs, key=lambda pair: pair[0]))
        results[query] = trec_order(by_rank) if shots else by_rank
    name = name or Path(path.name.removesuffix(".gz")).stem
    return Run("_".join(printable(name).split()) or "run", results)


def trec_order(results: Iterable[Result]) -> tuple[Result, ...]:
    """Sort results as TREC's scorers do, ignoring the rank column: by score descending, and then by id descending."""
    return tuple(sorted(results, key=lambda result: (result.score, str(result.target)), reverse=True))


def run_lines(query: str, results: Iterable[Result], name: str, anchor: Span | None = None) -> list[str]:
    """Return one query's lines, without line ends. `results` must be best first.

    Ids make a TREC run, spans with a jump-in time a search run, and other spans a linking run.
    Results that the benchmark's rules forbid are left out, so there may be fewer lines than results.
    """
    fields.query_id(query)
    fields.identifier(name, "run name")
    given = list(results)
    if len({isinstance(result.target, Span) for result in given}) > 1:
        raise CrosscutError("one run cannot mix spans and shot ids")
    kept = list(_allowed_results(given, anchor))
    scores = strictly_decreasing(score for _, score in kept)
    return [
        f"{query} {columns} {rank} {score} {name}"
        for rank, ((columns, _), score) in enumerate(zip(kept, scores, strict=True), 1)
    ]


def _allowed_results(results: Sequence[Result], anchor: Span | None) -> Iterator[tuple[str, float]]:
    """For each result that the rules allow, yield the columns between the query and the rank, and the score."""
    linking = all(result.jump_in is None for result in results)
    targets = TargetFilter(anchor, linking=linking)
    shots: set[str] = set()
    for result in results:
        target = result.target
        if isinstance(target, str):
            if target not in shots:
                shots.add(target)
                yield f"0 {fields.identifier(target, 'shot id')}", result.score
        elif admitted := targets.admit(target):
            start, end = admitted
            times = [start, end]
            if not linking:
                times.append(min(max(whole_seconds(result.jump_in or 0), start), end))
            video = fields.identifier(target.video, "video name")
            yield " ".join(["Q0", video, *map(fields.format_minutes_seconds, times)]), result.score


def _guess_layout(cells: Sequence[str]) -> Layout:
    if len(cells) <= len(_TREC.columns):
        is_span = len(cells) > 4 and is_time(cells[3]) and not cells[3].endswith((".0", ",0"))
        return _LINKING if is_span else _TREC
    # A search run without its name has as many columns as a linking run with one.
    has_integer_jump_in = cells[5].isdigit() and len(cells) > 7 and cells[6].isdigit() and not cells[7].isdigit()
    has_jump_in = (
        is_time(cells[5]) or has_integer_jump_in or (cells[5].isdigit() and len(cells) == len(_SEARCH.columns))
    )
    return _SEARCH if has_jump_in and len(cells) > 7 and fields.is_number(cells[7]) else _LINKING
