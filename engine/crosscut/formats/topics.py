"""Ad-hoc topics: TRECVID's lines of number and text, a table, or MediaEval's queries XML."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.formats import fields
from crosscut.formats.locations import LineError, in_file, listed
from crosscut.formats.table_reading import Kind, Table
from crosscut.formats.xml_records import read_records

_NUMBER = re.compile(r"(?=.*\d)[^\s,;|]+")
_HEADINGS = {
    "id": "topicid queryid qid topicnumber id number num no topic query",
    "text": "querytext topictext text query title topic description",
}


def read_topics(path: Path, progress: Progress | None = None) -> dict[str, str]:
    topics: dict[str, str] = {}
    with in_file(path, progress) as notes:
        text = read_text(path, notes=notes)
        for line, name, words in _from_xml(text) if text.lstrip().startswith("<") else _from_table(text, notes):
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
    table = Table(text, Kind(_HEADINGS, ("id", "text"), _is_row, _is_title, holds_queries=True), notes)
    for number, row in table.rows(table.named or ("id", "text")):
        name = row.get("id", "")
        in_a_cell = "\t" in table.lines[number - 1].strip() or (table.header and table.separator != " ")
        # Otherwise a list of bare queries would lose each one's first word to its id.
        if not in_a_cell and not _NUMBER.fullmatch(name):
            raise LineError(number, "no topic number before the text (start a title or a comment with #)")
        yield number, name.rstrip(".:)"), row.get("text", "")


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and _NUMBER.fullmatch(cells[0]) is not None


def _is_title(line: str) -> bool:
    """Any other line without a number may be a topic that has lost it, and is reported."""
    has_id = "\t" in line or re.match(r"[^\s,;|]*\d", line)
    return not has_id and re.search(r"(?i)\b(?:topics|queries)\b", line) is not None
