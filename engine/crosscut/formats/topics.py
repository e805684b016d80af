"""Reads ad-hoc search topics, from TRECVID's lines of number and text, from a table, or from MediaEval's XML."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.base.wording import listed
from crosscut.formats import fields
from crosscut.formats.locations import LineError, in_file
from crosscut.formats.table_reading import Table, TableFormat
from crosscut.formats.xml_records import read_records

_TOPIC_NUMBER = re.compile(r"(?=.*\d)[^\s,;|]+")
_HEADINGS = {
    "id": "topicid queryid qid topicnumber id number num no topic query",
    "text": "querytext topictext text query title topic description",
}


def read_topics(path: Path, progress: Progress | None = None) -> dict[str, str]:
    """Return each topic's text by its id."""
    topics: dict[str, str] = {}
    with in_file(path, progress) as notes:
        text = read_text(path, notes=notes)
        entries = _from_xml(text) if text.lstrip().startswith("<") else _from_table(text, notes)
        for line, name, words in entries:
            try:
                words = " ".join(printable(words).split())
                if not words:
                    raise CrosscutError(f"the topic {fields.shown(name)} has no text")
                if topics.setdefault(fields.query_id(name, "topic id"), words) != words:
                    raise CrosscutError(f"the topic id {fields.shown(name)} already names another text")
            except CrosscutError as error:
                raise LineError(line, error) from error
        if not topics:
            raise CrosscutError("has no topics (one a line: number text)")
        if phrases := [id for id, words in topics.items() if re.fullmatch('"[^"]+"', words)]:
            notes.append(f"quotes ask for those exact words, and are kept in the topic {listed(phrases)}")
    return topics


def _from_xml(text: str) -> Iterator[tuple[int, str, str]]:
    for record in read_records(text, "top"):
        try:
            yield record.line, record.get("queryId", "itemId"), record.get("queryText")
        except CrosscutError as error:
            raise LineError(record.line, error) from error


def _from_table(text: str, notes: list[str]) -> Iterator[tuple[int, str, str]]:
    table = Table(text, TableFormat(_HEADINGS, ("id", "text"), _is_row, _is_title, holds_queries=True), notes)
    for number, row in table.rows(table.columns or ("id", "text")):
        name = row.get("id", "")
        has_own_cell = "\t" in table.lines[number - 1].strip() or (table.header and table.separator != " ")
        # Otherwise a list of bare queries would lose each one's first word to its id.
        if not has_own_cell and not _TOPIC_NUMBER.fullmatch(name):
            raise LineError(number, "no topic number before the text (start a title or a comment with #)")
        yield number, name.rstrip(".:)"), row.get("text", "")


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and _TOPIC_NUMBER.fullmatch(cells[0]) is not None


def _is_title(line: str) -> bool:
    """Return whether the line has no id and mentions topics or queries.

    Any other line without an id may be a topic that has lost it, and is reported.
    """
    has_id = "\t" in line or re.match(r"[^\s,;|]*\d", line)
    return not has_id and re.search(r"(?i)\b(?:topics|queries)\b", line) is not None
