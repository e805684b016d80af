"""Says in plain words what a change affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from crosscut.base.strings import counted
from crosscut.formats.backup import Edit, Row
from crosscut.store.user_data.rows import HEADER, TABLES, edited_row

_MOST_NAMED = 5


def latest_steps(steps: Iterable[Row]) -> dict[Row, Row]:
    """Of these rows of `judgments`, the latest for each query, target and assessor."""
    return {step[1:6]: step for step in sorted(steps, key=lambda step: step[9])}


def says_something(step: Row) -> bool:
    """False for a step that left neither a grade nor a note."""
    return step[6] is not None or bool(step[7])


def listed(words: Sequence[str], most: int = _MOST_NAMED) -> str:
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def describe_rows(rows: Mapping[str, Sequence[Row]]) -> str:
    """Such as `1 anchor, 3 grades (2 by ann and 1 by bob) and targets in the pool first`."""
    phrases = [phrase for table in TABLES if rows.get(table) for phrase in _phrases(table, rows[table])]
    return listed(phrases, len(phrases))


def describe_edits(edits: Iterable[Edit]) -> list[str]:
    """One clause each for what is removed, changed and added."""
    groups: dict[str, dict[str, list[Row]]] = {verb: defaultdict(list) for verb in ("removes", "changes", "adds")}
    for edit in edits:
        verb = "removes" if edit.after is None else "adds" if edit.before is None else "changes"
        groups[verb][edit.table].append(edit.before or edited_row(edit))
    return [f"{verb} {things}" for verb, rows in groups.items() if (things := describe_rows(rows))]


def _phrases(table: str, rows: Sequence[Row]) -> list[str]:
    layout = TABLES[table]
    if table == "judgments":
        steps = latest_steps(rows).values()
        grades = [step[5] for step in steps if step[6] is not None]
        return _by_assessor("grade", grades) + _by_assessor("note", [step[5] for step in steps if step[7]])
    if table == "marks":
        return _by_assessor("mark", [row[4] for row in rows])
    if layout.split_field:
        whole = [row[0] for row in rows if row[1] == HEADER]
        partly = sorted({row[0] for row in rows}.difference(whole))
        phrases = [_named(layout.noun, whole)] if whole else []
        return [*phrases, f"targets in {_named(layout.noun, partly)}"] if partly else phrases
    if layout.names[0] == "video":
        return [f"the {layout.noun} of {counted(len(rows), 'video')}"]
    return [counted(len(rows), layout.noun)]


def _named(noun: str, names: Sequence[str]) -> str:
    return f"the {noun} {names[0]}" if len(names) == 1 else f"{counted(len(names), noun)} ({listed(names)})"


def _by_assessor(noun: str, assessors: list[str]) -> list[str]:
    counts = Counter(sorted(assessors)).most_common()
    if len(counts) < 2:
        return [f"{counted(count, noun)} by {name}" for name, count in counts]
    return [f"{counted(len(assessors), noun)} ({listed([f'{count:,} by {name}' for name, count in counts])})"]
