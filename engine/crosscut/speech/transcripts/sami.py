"""Reads SAMI subtitles (.smi), a loose kind of HTML in which each class of paragraph is a language.

pysubs2 and FFmpeg are not used, because both run the languages together.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import NotATranscript, quoted
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import plain_text
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.times import open_end

HEADER = re.compile(r"\A\s*<SAMI>", re.IGNORECASE)

_COMMENT = re.compile(r"<!--(?:(?!<!--|</style).)*?-->", re.IGNORECASE | re.DOTALL)
_SYNC = re.compile(r"<\s?sync\b([^<>]*)>?", re.IGNORECASE)
_PARAGRAPH = re.compile(r"<p\b([^<>]*)>", re.IGNORECASE)
_END_OF_CUES = re.compile(r"</(?:body|sami)\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(start|end|class|id)\s*=\s*["']?([^\s"']*)""", re.IGNORECASE)
_MILLISECONDS = re.compile(r"(-?\d{1,12}(?:\.\d{1,9})?)(?:ms)?", re.ASCII | re.IGNORECASE)
_CLASS_RULE = re.compile(r"\.([\w-]{1,40})\s{0,9}\{([^{}]*)\}")
_LANGUAGE = re.compile(r"\blang\s*:\s*([\w-]+)", re.IGNORECASE)
_BREAK = re.compile(r"</?br\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<r[tp]>[^<]*|</?[a-z][^<>]*>", re.IGNORECASE)
_BLANK = re.compile(r"&nbsp;?", re.IGNORECASE)
_MAX_CLASSES = 100


@dataclass(frozen=True, slots=True)
class _Paragraph:
    """What one language shows from `start` on. With no lines, it clears the screen."""

    start: float
    end: float | None
    lines: tuple[str, ...]
    line_number: int


def parse(text: str) -> list[Transcript]:
    """Return a transcript for each language, in the file's order."""
    if not _SYNC.search(text):
        if "<smil" in text.lower():
            raise NotATranscript("a SMIL playlist, and not SAMI subtitles")
        raise TranscriptError("no cues: it has no tag such as <SYNC Start=1000>")
    rules = ((name, _LANGUAGE.search(rule)) for name, rule in _CLASS_RULE.findall(text))
    languages = {name.lower(): language_code(language[1]) for name, language in rules if language}
    transcripts = [
        Transcript("sami", to_cues(subtitles), languages.get(name) or language_code(name.removesuffix("cc")))
        for name, paragraphs in _paragraphs_by_class(text).items()
        if (subtitles := list(_subtitles(paragraphs)))
    ]
    return transcripts or [Transcript("sami", ())]


def _paragraphs_by_class(text: str) -> dict[str, list[_Paragraph]]:
    """A paragraph with no class goes on in the language of the one before it, and a blank one clears all of those."""
    by_class: dict[str, list[_Paragraph]] = defaultdict(list)
    recent = [""]
    for number, attributes, body in _syncs(text):
        start = _seconds(attributes.get("start", ""), number)
        end = _seconds(attributes["end"], number) if "end" in attributes else None
        paragraphs = list(_paragraphs(body)) or [("", ())]
        recent = list(dict.fromkeys(name for name, _ in paragraphs if name)) or recent
        current = recent[0]
        for name, lines in paragraphs:
            current = name or current
            for owner in [current] if name or lines else recent:
                by_class[owner].append(_Paragraph(start, end, lines, number))
            if len(by_class) > _MAX_CLASSES or len(recent) > _MAX_CLASSES:
                raise TranscriptError(f"line {number}: it has more languages than the limit of {_MAX_CLASSES}")
    if len(by_class) == 2 and "" in by_class:  # the only class was first named some way into the file
        unnamed = by_class.pop("")
        by_class[recent[0]][:0] = unnamed
    return by_class


def _syncs(text: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Yield the line number, the attributes and the content of each SYNC tag."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    head, *rest = _SYNC.split(text)
    number = 1 + head.count("\n")
    for attributes, body in zip(rest[::2], rest[1::2], strict=True):
        yield number, _attributes(attributes), _END_OF_CUES.split(body, 1)[0].partition("<!--")[0]
        number += attributes.count("\n") + body.count("\n")


def _paragraphs(body: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the class and the lines of each paragraph. One whose id is "Source" names the speaker, and is left out."""
    before, *rest = _PARAGRAPH.split(body)
    if lines := _lines(before):
        yield "", lines
    for tag, content in zip(rest[::2], rest[1::2], strict=True):
        attributes = _attributes(tag)
        if attributes.get("id") != "source":
            yield attributes.get("class", ""), _lines(content)


def _lines(content: str) -> tuple[str, ...]:
    lines = (_TAG.sub("", line) for line in _BREAK.split(_BLANK.sub(" ", content)))
    return tuple(line for line in lines if plain_text(line))


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): value.lower() for name, value in _ATTRIBUTE.findall(tag)}


def _seconds(milliseconds: str, number: int) -> float:
    time = _MILLISECONDS.fullmatch(milliseconds.rstrip("/"))
    if time is None:
        raise TranscriptError(f"line {number}: {quoted(milliseconds)} is not a time in milliseconds")
    return float(time[1]) / 1000


def _subtitles(paragraphs: list[_Paragraph]) -> Iterator[Subtitle]:
    by_start: dict[float, list[_Paragraph]] = defaultdict(list)
    for paragraph in paragraphs:
        by_start[paragraph.start].append(paragraph)
    starts = sorted(by_start)
    for start, next_start in zip(starts, [*starts[1:], None], strict=True):
        shown = [paragraph for paragraph in by_start[start] if paragraph.lines]
        if shown:
            lines = tuple(line for paragraph in shown for line in paragraph.lines)
            end = shown[0].end or open_end(start, " ".join(lines), next_start)
            yield Subtitle(start, end, lines, shown[0].line_number)
