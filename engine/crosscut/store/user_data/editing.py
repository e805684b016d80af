"""Drafts the changes that users ask for: deleting, renaming, correcting and moving. Nothing is written here."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.spans import Span
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.store.user_data.changes import DROPS_GRADES, Draft
from crosscut.store.user_data.columns import ASSESSOR, GRADE, QUERY_AND_TARGET, TIME
from crosscut.store.user_data.effects import describe_edits, describe_rows, has_grade_or_note, latest_steps
from crosscut.store.user_data.rows import HEADER, QUESTION_TABLES, Rows, edited_row, key_of

RowsByTable = Mapping[str, Sequence[Row]]


def removals(found: RowsByTable) -> list[Edit]:
    """Returns the edits that delete these rows."""
    return [Edit(table, row, None) for table, rows in found.items() for row in rows]


def emptied_pools(rows: Rows, edits: Sequence[Edit]) -> list[Edit]:
    """Returns the edits that delete each pool which `edits` would leave without targets."""
    pool_edits = [edit for edit in edits if edit.table == "pool"]
    growth = Counter[str]()
    for edit in pool_edits:
        growth[edited_row(edit)[0]] += bool(edit.after) - bool(edit.before)
    header_edited = {edited_row(edit)[0] for edit in pool_edits if edited_row(edit)[1] == HEADER}
    pools = {name: rows.named("pool", name) for name in growth if name not in header_edited}
    # A pool with one row left has only its header.
    return [Edit("pool", pool[0], None) for name, pool in pools.items() if len(pool) + growth[name] == 1]


def deletion(rows: Rows, summary: str, found: RowsByTable) -> Draft:
    """Drafts the deletion of these rows, and of any pool that this empties."""
    edits = removals(found)
    edits += emptied_pools(rows, edits)
    return Draft(summary, "delete", edits, clauses=describe_edits(edits))


def require_free(rows: Rows, kind: str, name: str) -> None:
    """Refuses a name that is in use.

    An id counts as used even if only imported grades or targets have it, since they could not be told apart afterwards.
    """
    kinds = ("run", "recipe") if kind in ("run", "recipe") else (kind,)  # runs and recipes share their names
    for one_kind in kinds:
        found = rows.naming(one_kind, {name})
        if any(found.values()):
            raise CrosscutError(f"the name {name} is already in use, for {describe_rows(found) or 'undone grades'}")


def renaming(rows: Rows, summary: str, rename: Rename) -> Draft:
    """Drafts a rename. Everything that refers to the old name follows it."""
    require_free(rows, rename.kind, rename.new)
    following = _describe_dependents(rows, {rename.old}) if rename.kind == "query" else ""
    return Draft(summary, "rename", renames=[rename], clauses=[f"takes along {following}"] if following else [])


def question_row(question: Question) -> tuple[str, Row]:
    """Returns the table and the row in which an anchor or a topic is stored."""
    if isinstance(question, Topic):
        return "topic", (question.id, question.text)
    span = question.span
    return "anchors", (question.id, span.video, span.start, span.end, question.name, int(question.made))


def correction(rows: Rows, summary: str, questions: Sequence[Question], drop_grades: bool = False) -> Draft:
    """Drafts giving stored anchors these spans, and stored topics these texts.

    An id that was derived from the old span or text is derived again from the new one.
    """
    draft, ids = Draft(summary, DROPS_GRADES if drop_grades else "replace"), {question.id for question in questions}
    for question in questions:
        table, row = question_row(question)
        (old,) = rows.named(table, question.id)
        draft.edits.append(Edit(table, old, (*row[:4], *old[4:])))  # an anchor keeps its name
        if isinstance(question, Anchor):
            derived_id, new_id = Anchor.of(Span(*old[1:4])).id, Anchor.of(question.span).id
        else:
            derived_id, new_id = Topic.of(old[1]).id, Topic.of(question.text).id
        if question.id == derived_id != new_id:
            require_free(rows, "query", new_id)
            draft.renames.append(Rename("query", question.id, new_id))
            draft.clauses.append(f"its id becomes {new_id}")
    found = rows.naming("query", ids)
    judging = {table: found[table] for table in ("judgments", "verdicts", "marks")}
    if drop_grades:
        draft.edits += removals(judging)
    if work := describe_rows(judging):
        draft.clauses.append(f"removes {work}" if drop_grades else f"keeps {work}, given before the correction")
    return draft


def move(rows: Rows, summary: str, moving: RowsByTable, assessor: str) -> Draft:
    """Drafts giving rows of `judgments`, `verdicts` and `marks` to an assessor.

    Where both assessors have judged a target, only one's steps stay, so that undoing a grade never brings up the
    other's.
    """
    own_steps = [step for step in rows.all("judgments") if step[ASSESSOR] == assessor]
    existing = {step[QUERY_AND_TARGET]: step for step in latest_steps(own_steps).values()}
    incoming = {step[QUERY_AND_TARGET]: step for step in latest_steps(moving["judgments"]).values()}
    shared = incoming.keys() & existing.keys()
    incoming_wins = {target for target in shared if _precedence(incoming[target]) > _precedence(existing[target])}
    edits = removals({"judgments": [step for step in own_steps if step[QUERY_AND_TARGET] in incoming_wins]})
    existing_wins = shared - incoming_wins
    # The steps that win are recorded although they do not change, so that an undo can see that they took part.
    edits += [Edit("judgments", step, step) for step in own_steps if step[QUERY_AND_TARGET] in existing_wins]
    for step in moving["judgments"]:
        if step[QUERY_AND_TARGET] in existing_wins:
            edits.append(Edit("judgments", step, None))
        else:
            edits.append(Edit("judgments", step, given_to(assessor, step)))
    edits += [Edit("verdicts", row, given_to(assessor, row)) for row in moving.get("verdicts", ())]
    marks = rows.by_key("marks")
    for mark in moving["marks"]:
        edits.append(Edit("marks", mark, None))
        *query_and_target, _, liked = mark
        moved = (*query_and_target, assessor, liked)
        if key_of("marks", moved) not in marks:
            edits.append(Edit("marks", None, moved))
    clauses = [f"moves {describe_rows(moving) or 'only undone grades'}"]
    conflicts = sum(has_grade_or_note(incoming[target]) and has_grade_or_note(existing[target]) for target in shared)
    if conflicts:
        clauses.append(
            f"{assessor} has also judged {counted(conflicts, 'target')} of those, where the later grade holds"
        )
    return Draft(summary, "move", edits, clauses=clauses)


def given_to(assessor: str, step: Row) -> Row:
    """Returns a row of `judgments` or `verdicts` as another assessor's."""
    return (*step[:ASSESSOR], assessor, *step[ASSESSOR + 1 :])


def _precedence(step: Row) -> tuple[bool, bool, int]:
    """Orders two assessors' steps for one target: a grade beats a note, which beats nothing; then the later wins."""
    return step[GRADE] is not None, has_grade_or_note(step), step[TIME]


def _describe_dependents(rows: Rows, ids: Collection[str]) -> str:
    """Describes the grades, marks and targets that refer to these anchors or topics."""
    found = rows.naming("query", ids)
    return describe_rows({table: table_rows for table, table_rows in found.items() if table not in QUESTION_TABLES})
