"""The XML of the LIMSI and Vocapia recognisers."""

from collections import Counter
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException, ElementTree

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript, Word
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.times import seconds, span
from crosscut.speech.transcripts.words import cue_of_tokens, sentences


def parse(text: str) -> Transcript:
    root = _load(text)
    segments = [element for element in root.iter() if _name(element) == "speechsegment"]
    if not segments and _name(root) != "audiodoc":
        raise NotATranscript("XML, but not a LIMSI AudioDoc")
    cues = []
    languages: Counter[str | None] = Counter()
    for number, segment in enumerate(segments, 1):
        words = [_word(child, f"speech segment {number}") for child in segment if _name(child) == "word"]
        cues += [cue_of_tokens(sentence) for sentence in sentences(words)]
        languages[language_code(segment.get("lang"))] += len(words)
    if languages.total() != sum(_name(element) == "word" for element in root.iter()):
        raise TranscriptError("a Word is not directly inside a SpeechSegment")
    return Transcript("limsi", tuple(cues), max(languages, key=languages.__getitem__, default=None))


def _load(text: str) -> Element:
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


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _word(element: Element, where: str) -> Word:
    start = seconds(element.get("stime"), where)
    end = start + seconds(element.get("dur"), where)
    return Word(*span(start, end, where), element.text or "")
