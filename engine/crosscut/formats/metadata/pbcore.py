"""Reads PBCore, the XML in which public broadcasters describe programmes. A file can hold any number of records."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from crosscut.base.errors import CrosscutError
from crosscut.domain.metadata import TITLE, field_name
from crosscut.formats.locations import LineError
from crosscut.formats.metadata.records import NotCatalogueError, Record, Verbatim

# The field that each element fills. Elements inside an instantiation describe one copy, and most are left out.
_FIELDS = {
    "pbcoreIdentifier": "identifier",
    "pbcoreAssetType": "type",
    "pbcoreSubject": "subject",
    "pbcoreDescription": "description",
    "pbcoreGenre": "genre",
    "pbcoreAudienceLevel": "audience",
    "pbcoreAudienceRating": "rating",
    "coverage": "coverage",
    "creator": "creator",
    "contributor": "contributor",
    "publisher": "publisher",
    "rightsSummary": "rights",
    "instantiationLanguage": "language",
    "instantiationPhysical": "carrier",
}
# PBCore 1 wraps these texts in an element of their own, whereas PBCore 2 does not.
_INNER_ELEMENTS = ("identifier", "title", "subject", "description", "genre", "annotation")
_RECORDS = ("pbcoredescriptiondocument", "pbcoreinstantiationdocument")
_NAMING = ("instantiationIdentifier", "formatIdentifier", "instantiationLocation", "formatLocation", "pbcoreIdentifier")
_TITLE_TYPES = ("title", "main", "program", "episode", "segment", "clip")  # best first


def read_pbcore(text: str, path: Path) -> list[Record]:
    if "pbcore" not in text.lower():
        raise NotCatalogueError("is XML, but not PBCore")
    body = text.lstrip()  # XML allows nothing before its declaration
    try:
        root = fromstring(body)
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(body))
        raise LineError(line, f"not valid XML: {ErrorString(error.code)}") from error
    except DefusedXmlException as error:
        raise CrosscutError("declares an XML entity: write its text in place") from error
    documents = [element for element in root.iter() if _tag(element).lower() in _RECORDS]
    if not documents:
        raise NotCatalogueError("has no <pbcoreDescriptionDocument>")
    if len(documents) == 1:
        return [_record(documents[0], str(path))]
    return [_record(document, f"{path}, record {number}") for number, document in enumerate(documents, 1)]


def _record(document: Element, place: str) -> Record:
    record, names = Record(place, "PBCore", [], describes_copies=True), list[str]()
    titles: list[tuple[str, str]] = []
    for element in _own_elements(document):
        tag, text = _tag(element), _text(element)
        if not text:
            continue
        if tag in _NAMING:
            names.append(text)
        if tag in _FIELDS:
            record.add(_FIELDS[tag], Verbatim(text))
        elif tag == "pbcoreTitle":
            titles.append((field_name(_qualifier(element, "titleType")) or TITLE, text))
        elif tag == "pbcoreAssetDate":
            record.add("date", text)
            if kind := field_name(element.get("dateType", "")).removesuffix("date"):
                record.add(f"{kind} date", text)
        elif tag == "pbcoreAnnotation":
            record.add(element.get("annotationType") or "annotation", Verbatim(text))
    _add_titles(record, titles)
    for name in names:
        # An identifier such as cpb-aacip/508-g44hm5390k has another character in place of its slash in a file's name.
        record.names += dict.fromkeys([name, name.replace("/", "-"), name.replace("/", "_")])
    return record


def _add_titles(record: Record, titles: list[tuple[str, str]]) -> None:
    """Each type of title, such as `series`, is a field. The one that best names the programme is also `title`."""
    by_type = dict(reversed(titles))
    if titles:
        best = next((by_type[kind] for kind in _TITLE_TYPES if kind in by_type), by_type.get("series", titles[0][1]))
        record.add(TITLE, Verbatim(best))
    for kind, text in titles:
        record.add(kind, Verbatim(text))


def _own_elements(document: Element) -> Iterator[Element]:
    """Yields the elements that describe the whole programme, and not one of its parts or a related one."""
    for child in document:
        if _tag(child) not in ("pbcorePart", "pbcoreRelation", "pbcoreExtension"):
            yield from child.iter()


def _text(element: Element) -> str:
    inner = next((child for child in element if _tag(child) in _INNER_ELEMENTS), element)
    return (inner.text or "").strip()


def _qualifier(element: Element, name: str) -> str:
    """Returns an attribute, or the inner element that PBCore 1 has in its place."""
    return element.get(name) or next((child.text or "" for child in element if _tag(child) == name), "")


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
