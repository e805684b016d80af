"""Parses JSON and XML, which several formats are written in."""

import json
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException, ElementTree

from crosscut.base.errors import TranscriptError


def parse_json(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise TranscriptError(f"line {error.lineno}: not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise TranscriptError("JSON that is nested too deeply, or has too long a number") from error


def parse_xml(text: str) -> Element:
    """Return the root element. No entity is expanded, and nothing is fetched."""
    document = text.lstrip()  # XML allows nothing before its declaration
    try:
        root: Element = ElementTree.fromstring(document)
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(document))
        raise TranscriptError(f"line {line}: not valid XML: {ErrorString(error.code)}") from error
    except DefusedXmlException as error:
        raise TranscriptError("the XML declares entities, which are never expanded") from error
    except ValueError as error:
        raise TranscriptError("not valid XML: it holds characters that XML forbids") from error
    return root


def tag_name(element: Element) -> str:
    """Return the element's tag in lower case, without its namespace."""
    return element.tag.rpartition("}")[2].lower()
