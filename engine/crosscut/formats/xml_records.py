"""Flat records from XML, each with its line. Tags match in any case and any namespace."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from crosscut.base.errors import CrosscutError
from crosscut.formats.locations import LineError


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)

    def get(self, *tags: str) -> str:
        """The text of the first of these tags that the record has."""
        for tag in tags:
            found = {value for value in self.values.get(tag.lower(), ()) if value}
            if len(found) > 1:
                raise CrosscutError(f"<{tag}> is given more than once")
            if found:
                return found.pop()
        raise CrosscutError(f"<{tags[0]}> is missing or empty")


def read_records(text: str, tag: str) -> list[Record]:
    body = text.lstrip()  # XML allows nothing before its declaration
    if not body.startswith("<"):
        raise CrosscutError(f"is not XML with <{tag}> elements" if body else "is empty")
    skipped = text.count("\n", 0, len(text) - len(body))
    collector = _Collector(tag, skipped)
    try:
        collector.parser.feed(body)
        collector.parser.close()
    except ParseError as error:
        raise LineError(error.position[0] + skipped, f"not valid XML: {ErrorString(error.code)}") from error
    except DefusedXmlException as error:
        raise LineError(collector.line(), "declares an XML entity: write its text in place") from error
    if not collector.records:
        raise CrosscutError(f"has no <{tag}> elements")
    return collector.records


class _Collector:
    """A parser target in place of a tree, whose elements would not know their lines."""

    def __init__(self, tag: str, skipped: int) -> None:
        self._tag = tag
        self._skipped = skipped
        self._open: Record | None = None
        self._texts: list[list[str]] = []
        self.records: list[Record] = []
        self.parser = DefusedXMLParser(target=self)

    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber) + self._skipped

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._texts.append([])
        if _plain(tag) == self._tag:
            self._open = Record(self.line(), {_plain(key): [text.strip()] for key, text in attributes.items()})
            self.records.append(self._open)

    def data(self, text: str) -> None:
        self._texts[-1].append(text)

    def end(self, tag: str) -> None:
        text = "".join(self._texts.pop()).strip()
        if _plain(tag) == self._tag:
            self._open = None
        elif self._open:
            self._open.values.setdefault(_plain(tag), []).append(text)


def _plain(tag: str) -> str:
    return tag.rpartition("}")[2].lower().replace("_", "").replace("-", "")
