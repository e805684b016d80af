"""Drafts of the changes that people ask for: deleting, renaming, correcting and moving. Nothing is written here."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.spans import Span
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.store.user_data.changes import Draft
from crosscut.store.user_data.effects import describe_edits, describe_rows, latest_steps, says_something
from crosscut.store.user_data.rows import HEADER, QUESTION_TABLES, Rows, edited_row, key_of

RowsByTable = Mapping[str, Sequence[Row]]


def removals(found: RowsByTable) -> list[Edit]:
    return [Edit(table, row, None) for table, rows in found.items() for row in rows]


def emptied_pools(rows: Rows, edits: Sequence[Edit]) -> list[Edit]:
    """The removal of each pool from which these edits take the last targets."""
    own = [edit for edit in edits if edit.table == "pool"]
    growth = Counter[str]()
    for edit in own:
        growth[edited_row(edit)[0]] += bool(edit.after) - bool(edit.before)
    headed = {edited_row(edit)[0] for edit in own if edited_row(edit)[1] == HEADER}
    pools = {name: rows.named("pool", name) for name in growth if name not in headed}
    return [Edit("pool", pool[0], None) for name, pool in pools.items() if len(pool) + growth[name] == 1]


def deletion(rows: Rows, summary: str, found: RowsByTable) -> Draft:
    edits = removals(found)
    edits += emptied_pools(rows, edits)
    return Draft(summary, "delete", edits, clauses=describe_edits(edits))


def require_free(rows: Rows, kind: str, name: str) -> None:
    """Grades or targets that were imported under an id hold it too, since they could not be told apart afterwards."""
    for held in ("run", "recipe") if kind in ("run", "recipe") else (kind,):
        if any((found := rows.naming(held, {name})).values()):
            raise CrosscutError(f"the name {name} is already in use, for {describe_rows(found) or 'undone grades'}")


def renaming(rows: Rows, summary: str, rename: Rename) -> Draft:
    require_free(rows, rename.kind, rename.new)
    following = _work_on(rows, {rename.old}) if rename.kind == "query" else ""
    return Draft(summary, "rename", renames=[rename], clauses=[f"takes along {following}"] if following else [])


def question_row(question: Question) -> tuple[str, Row]:
    """Its table and its row."""
    if isinstance(question, Topic):
        return "topic", (question.id, question.text)
    span = question.span
    return "anchors", (question.id, span.video, span.start, span.end, question.name, int(question.made))


def correction(rows: Rows, summary: str, questions: Sequence[Question], drop_grades: bool = False) -> Draft:
    """Gives stored anchors these spans, and stored topics these texts. An id that was made from the old one follows."""
    draft, ids = Draft(summary, "replace"), {question.id for question in questions}
    for question in questions:
        table, row = question_row(question)
        (old,) = rows.named(table, question.id)
        draft.edits.append(Edit(table, old, (*row[:4], *old[4:])))  # an anchor keeps its name
        if isinstance(question, Anchor):
            automatic, new_id = Anchor.of(Span(*old[1:4])).id, Anchor.of(question.span).id
        else:
            automatic, new_id = Topic.of(old[1]).id, Topic.of(question.text).id
        if question.id == automatic != new_id:
            require_free(rows, "query", new_id)
            draft.renames.append(Rename("query", question.id, new_id))
            draft.clauses.append(f"its id becomes {new_id}")
    found = rows.naming("query", ids)
    judging = {table: found[table] for table in ("judgments", "marks")}
    if drop_grades:
        draft.edits += removals(judging)
    if work := describe_rows(judging):
        draft.clauses.append(f"removes {work}" if drop_grades else f"keeps {work}, given before the correction")
    return draft


def move(rows: Rows, summary: str, moving: RowsByTable, assessor: str) -> Draft:
    """Gives rows of `judgments` and `marks` to an assessor.

    Where both have judged a target, only one's steps stay, so that undoing a grade never brings up the other's.
    """
    own_steps = [step for step in rows.all("judgments") if step[5] == assessor]
    theirs = {pair[:4]: step for pair, step in latest_steps(own_steps).items()}
    ours = {pair[:4]: step for pair, step in latest_steps(moving["judgments"]).items()}
    shared = ours.keys() & theirs.keys()
    won = {pair for pair in shared if _precedence(ours[pair]) > _precedence(theirs[pair])}
    edits = removals({"judgments": [step for step in own_steps if step[1:5] in won]})
    lost = shared - won
    for step in moving["judgments"]:
        edits.append(Edit("judgments", step, None if step[1:5] in lost else (*step[:5], assessor, *step[6:])))
    marks = rows.by_key("marks")
    for mark in moving["marks"]:
        edits.append(Edit("marks", mark, None))
        if key_of("marks", moved := (*mark[:4], assessor, mark[5])) not in marks:
            edits.append(Edit("marks", None, moved))
    clauses = [f"moves {describe_rows(moving) or 'only undone grades'}"]
    if both := sum(says_something(ours[pair]) and says_something(theirs[pair]) for pair in shared):
        clauses.append(f"{assessor} has also judged {counted(both, 'target')} of those, where the later grade holds")
    return Draft(summary, "move", edits, clauses=clauses)


def _precedence(step: Row) -> tuple[bool, bool, int]:
    return step[6] is not None, says_something(step), step[9]


def _work_on(rows: Rows, ids: Collection[str]) -> str:
    found = rows.naming("query", ids)
    return describe_rows({table: own for table, own in found.items() if table not in QUESTION_TABLES})
