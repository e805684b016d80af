"""Reads the XML that the LIMSI and Vocapia speech recognisers write."""

from collections import Counter
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException, ElementTree

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript, Word
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.times import checked_times, read_seconds
from crosscut.speech.transcripts.word_times import cue_from_words, split_at_pauses


def parse(text: str) -> Transcript:
    root = _parse_xml(text)
    segments = [element for element in root.iter() if _tag_name(element) == "speechsegment"]
    if not segments and _tag_name(root) != "audiodoc":
        raise NotATranscript("XML, but not a LIMSI AudioDoc")
    cues = []
    languages: Counter[str | None] = Counter()
    for number, segment in enumerate(segments, 1):
        words = [_word(child, f"speech segment {number}") for child in segment if _tag_name(child) == "word"]
        cues += [cue_from_words(group) for group in split_at_pauses(words)]
        languages[language_code(segment.get("lang"))] += len(words)
    if languages.total() != sum(_tag_name(element) == "word" for element in root.iter()):
        raise TranscriptError("a Word is not directly inside a SpeechSegment")
    main_language = max(languages, key=lambda language: languages[language], default=None)
    return Transcript("limsi", tuple(cues), main_language)


def _parse_xml(text: str) -> Element:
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


def _tag_name(element: Element) -> str:
    """Return the element's tag in lower case, without its namespace."""
    return element.tag.rpartition("}")[2].lower()


def _word(element: Element, where: str) -> Word:
    start = read_seconds(element.get("stime"), where)
    end = start + read_seconds(element.get("dur"), where)
    return Word(*checked_times(start, end, where), element.text or "")
