"""Reads flat records from XML, each with its line number. Tags match in any case and any namespace."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from crosscut.base.errors import CrosscutError
from crosscut.formats.locations import LineError


@dataclass(frozen=True, slots=True)
class Record:
    """One element.

    `values` has the texts of its attributes and of the elements inside it, by their normalised names.
    """

    line: int
    values: dict[str, list[str]] = field(default_factory=dict)

    def get(self, *tags: str) -> str:
        """Return the text of the first of these tags that the record has.

        A missing tag or conflicting texts are errors.
        """
        for tag in tags:
            found = {value for value in self.values.get(tag.lower(), ()) if value}
            if len(found) > 1:
                raise CrosscutError(f"<{tag}> is given more than once")
            if found:
                return found.pop()
        raise CrosscutError(f"<{tags[0]}> is missing or empty")


def read_records(text: str, tag: str) -> list[Record]:
    """Return a record for each element with this tag."""
    body = text.lstrip()  # XML allows nothing before its declaration
    if not body.startswith("<"):
        raise CrosscutError(f"is not XML with <{tag}> elements" if body else "is empty")
    skipped_lines = text.count("\n", 0, len(text) - len(body))
    collector = _Collector(tag, skipped_lines)
    try:
        collector.parser.feed(body)
        collector.parser.close()
    except ParseError as error:
        raise LineError(error.position[0] + skipped_lines, f"not valid XML: {ErrorString(error.code)}") from error
    except DefusedXmlException as error:
        raise LineError(collector.line(), "declares an XML entity: write its text in place") from error
    if not collector.records:
        raise CrosscutError(f"has no <{tag}> elements")
    return collector.records


class _Collector:
    """Collects records as the parser reads. A tree is not used, because its elements do not know their line numbers."""

    def __init__(self, tag: str, skipped_lines: int) -> None:
        self._tag = tag
        self._skipped_lines = skipped_lines
        self._current: Record | None = None
        self._texts: list[list[str]] = []
        self.records: list[Record] = []
        self.parser = DefusedXMLParser(target=self)

    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber) + self._skipped_lines

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._texts.append([])
        if _normalised_tag(tag) == self._tag:
            self._current = Record(
                self.line(), {_normalised_tag(key): [text.strip()] for key, text in attributes.items()}
            )
            self.records.append(self._current)

    def data(self, text: str) -> None:
        self._texts[-1].append(text)

    def end(self, tag: str) -> None:
        text = "".join(self._texts.pop()).strip()
        if _normalised_tag(tag) == self._tag:
            self._current = None
        elif self._current:
            self._current.values.setdefault(_normalised_tag(tag), []).append(text)


def _normalised_tag(tag: str) -> str:
    return tag.rpartition("}")[2].lower().replace("_", "").replace("-", "")
