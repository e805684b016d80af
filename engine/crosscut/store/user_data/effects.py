"""Says in plain words what a change affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from crosscut.base.strings import counted
from crosscut.base.wording import listed_with_and
from crosscut.formats.backup import Edit, Row
from crosscut.store.user_data.columns import (
    ASSESSOR,
    GRADE,
    JUDGMENT_KEY,
    MARK_ASSESSOR,
    NOTE,
    QUERY_AND_TARGET,
    TIME,
    VERDICT_TIME,
)
from crosscut.store.user_data.rows import HEADER, TABLES, edited_row


def latest_steps(steps: Iterable[Row]) -> dict[Row, Row]:
    """Returns the latest of these rows of `judgments` for each query, target and assessor."""
    return {step[JUDGMENT_KEY]: step for step in sorted(steps, key=itemgetter(TIME))}


def standing_verdicts(rows: Iterable[Row]) -> list[Row]:
    """Returns those of these rows of `verdicts` that no later one has changed or withdrawn."""
    latest = {row[QUERY_AND_TARGET]: row for row in sorted(rows, key=lambda row: row[VERDICT_TIME])}
    return [row for row in latest.values() if row[GRADE] is not None]


def has_grade_or_note(step: Row) -> bool:
    """Tells whether a step left a grade or a note."""
    return step[GRADE] is not None or bool(step[NOTE])


def describe_rows(rows: Mapping[str, Sequence[Row]]) -> str:
    """Describes rows, as in `1 anchor, 3 grades (2 by ann and 1 by bob) and targets in the pool first`."""
    phrases = [phrase for table in TABLES if rows.get(table) for phrase in _phrases(table, rows[table])]
    return listed_with_and(phrases, len(phrases))


def describe_edits(edits: Iterable[Edit]) -> list[str]:
    """Returns one clause each for what is moved to another assessor, removed, changed and added."""
    groups: dict[str, dict[str, list[Row]]] = {verb: defaultdict(list) for verb in ("removes", "changes", "adds")}
    moved: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for edit in edits:
        table, before, after = edit.table, edit.before, edit.after
        if before is None or after is None:
            groups["removes" if after is None else "adds"][table].append(edited_row(edit))
        elif table in ("judgments", "verdicts") and before[ASSESSOR] != after[ASSESSOR]:
            moved[after[ASSESSOR]][table].append(before)
        else:
            groups["changes"][table].append(before)
    moves = [f"moves {things} to {to}" for to, rows in moved.items() if (things := describe_rows(rows))]
    return moves + [f"{verb} {things}" for verb, rows in groups.items() if (things := describe_rows(rows))]


def _phrases(table: str, rows: Sequence[Row]) -> list[str]:
    layout = TABLES[table]
    if table == "judgments":
        steps = latest_steps(rows).values()
        grades = [step[ASSESSOR] for step in steps if step[GRADE] is not None]
        return _by_assessor("grade", grades) + _by_assessor("note", [step[ASSESSOR] for step in steps if step[NOTE]])
    if table == "verdicts":
        return _by_assessor("verdict", [row[ASSESSOR] for row in standing_verdicts(rows)])
    if table == "marks":
        return _by_assessor("mark", [row[MARK_ASSESSOR] for row in rows])
    if table == "corrections":
        videos, ids = ({row[column] for row in rows} for column in (0, 1))
        return [f"{counted(len(ids), 'correction')} of words in {counted(len(videos), 'video')}"]
    if layout.split_field:
        whole = [row[0] for row in rows if row[1] == HEADER]
        partly = sorted({row[0] for row in rows}.difference(whole))
        phrases = [_named(layout.noun, whole)] if whole else []
        if partly:
            phrases.append(f"targets in {_named(layout.noun, partly)}")
        return phrases
    if table == "fields":
        return [f"{counted(len(rows), layout.noun)} of {counted(len({row[0] for row in rows}), 'video')}"]
    if layout.names[0] == "video":
        return [f"the {layout.noun} of {counted(len(rows), 'video')}"]
    return [counted(len(rows), layout.noun)]


def _named(noun: str, names: Sequence[str]) -> str:
    return f"the {noun} {names[0]}" if len(names) == 1 else f"{counted(len(names), noun)} ({listed_with_and(names)})"


def _by_assessor(noun: str, assessors: list[str]) -> list[str]:
    counts = Counter(sorted(assessors)).most_common()
    if len(counts) < 2:
        return [f"{counted(count, noun)} by {name}" for name, count in counts]
    shares = [f"{count:,} by {name}" for name, count in counts]
    return [f"{counted(len(assessors), noun)} ({listed_with_and(shares)})"]
