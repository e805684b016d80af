"""Reads TTML in any of its namespaces, which includes DFXP, IMSC, EBU-TT, SMPTE-TT and iTunes Timed Text.

ttconv refuses the namespaces of the drafts, which many tools still write, and drops a time that it cannot read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from crosscut.base.errors import TranscriptError
from crosscut.domain.timecode import FrameRate, Timecode, is_timecode, timecode_fields
from crosscut.domain.transcripts import Transcript
from crosscut.speech.intervals import merged, touching
from crosscut.speech.transcripts.documents import tag_name
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import escaped, word_time_tag
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.timecodes import ProbeVideo, from_video_start, video_rate
from crosscut.speech.transcripts.times import open_end
from crosscut.speech.transcripts.ttml_times import Clock, counts_frames

_TIMES = ("begin", "end", "dur")
_NOT_SHOWN = frozenset({"head", "metadata", "set", "animate", "region", "image", "audio", "title", "desc", "agent"})
_RUBY_READINGS = ("text", "textContainer", "delimiter")  # a reading repeats the word that it annotates
_NOT_SAID_ROLES = ("x-translation", "x-roman")
_WHITE_SPACE = re.compile(r"[ \t\n]+")
_MAX_DEPTH = 100


@dataclass(frozen=True, slots=True)
class _Context:
    """What an element takes from its ancestors. `begin` is None until one of them has a time."""

    begin: float | None = None
    end: float | None = None
    language: str | None = None
    keeps_line_breaks: bool = False
    depth: int = 0


_Piece = tuple[str, _Context]


def parse(root: Element, video: ProbeVideo) -> list[Transcript]:
    """Return a transcript for each language."""
    parameters = _attributes(root)
    times = (value for element in root.iter() for name, value in _attributes(element).items() if name in _TIMES)
    is_in_frames = parameters.get("timebase") == "smpte" or any(map(counts_frames, times))
    probe = video() if is_in_frames else None
    clock = Clock(parameters, video_rate(probe))
    by_language = _Reader(root, clock, with_word_times=not is_in_frames).subtitles()
    transcripts = []
    for language, subtitles in _parallel_languages(by_language):
        if is_in_frames:
            rate = clock.rate if clock.is_timecode else FrameRate(clock.rate.nominal)
            subtitles = from_video_start(subtitles, rate, probe, _programme_start(root, rate))
        transcripts.append(Transcript("ttml", to_cues(_without_lingering(subtitles), "paragraph"), language))
    if not transcripts and any(_attributes(element).get("backgroundimage") for element in root.iter()):
        raise TranscriptError("its subtitles are pictures, and not text")
    return transcripts or [Transcript("ttml", ())]


class _Reader:
    def __init__(self, root: Element, clock: Clock, with_word_times: bool) -> None:
        self._root, self._clock, self._with_word_times = root, clock, with_word_times
        styles = (_attributes(element) for element in root.iter() if tag_name(element) == "style")
        self._reading_styles = {style.get("id") for style in styles if style.get("ruby") in _RUBY_READINGS}
        self._number = 1  # of the paragraph that is being read

    def subtitles(self) -> dict[str | None, list[Subtitle]]:
        found = list(self._paragraphs(self._root, self._enter(self._root, _Context(), 0.0)))
        by_language: dict[str | None, list[Subtitle]] = defaultdict(list)
        starts = [_first_time(pieces) for pieces, _ in found]
        following = _next_starts(starts)
        for number, ((pieces, context), start) in enumerate(zip(found, starts, strict=True), 1):
            if start is None:
                raise TranscriptError(f"paragraph {number}: it has no times")
            ends = [piece.end for text, piece in pieces if text.strip()]
            end = max(filter(None, ends), default=None)
            if end is None:
                end = open_end(start, "".join(text for text, _ in pieces), following[start])
            lines = self._marked_up(pieces, context).split("\n")
            by_language[context.language].append(Subtitle(start, end, tuple(lines), number))
        return by_language

    def _paragraphs(self, element: Element, context: _Context) -> Iterator[tuple[list[_Piece], _Context]]:
        if tag_name(element) != "p":
            for child, inner in self._children(element, context):
                if inner:
                    yield from self._paragraphs(child, inner)
            return
        pieces = list(self._pieces(element, context))
        if any(text.strip() for text, _ in pieces):
            self._number += 1
            yield pieces, context

    def _pieces(self, element: Element, context: _Context) -> Iterator[_Piece]:
        """Yield the pieces of an element's text. A newline in one is a line break."""
        if tag_name(element) == "br":
            yield "\n", context
        yield _text(element.text, context), context
        for child, inner in self._children(element, context):
            if inner:
                yield from self._pieces(child, inner)
            yield _text(child.tail, context), context

    def _children(self, element: Element, context: _Context) -> Iterator[tuple[Element, _Context | None]]:
        """Yield each child with its context, which is None if the child holds no speech."""
        in_sequence = _attributes(element).get("timecontainer") == "seq"
        origin = 0.0 if not in_sequence and self._has_absolute_times(element, context) else context.begin or 0.0
        for child in element:
            inner = self._enter(child, context, origin, in_sequence) if self._is_speech(child) else None
            if inner and in_sequence:
                origin = inner.end or origin
            yield child, inner

    def _has_absolute_times(self, element: Element, context: _Context) -> bool:
        """TTML counts a child's times from its parent's start, but many tools count them all from the video's.

        That is taken to be so if the children lie inside their parent only when they are read that way.
        """
        if not context.begin:
            return False
        times = [time for child in element for name in _TIMES[:2] if (time := self._time(child, name)) is not None]
        if not times or min(times) < context.begin:
            return False
        return self._clock.is_timecode or (context.end is not None and context.begin + max(times) > context.end + 0.001)

    def _enter(self, element: Element, outer: _Context, origin: float, in_sequence: bool = False) -> _Context:
        if outer.depth > _MAX_DEPTH:
            raise TranscriptError(f"its elements are nested more deeply than the limit of {_MAX_DEPTH}")
        attributes = _attributes(element)
        begin, end, duration = (self._time(element, name) for name in _TIMES)
        if begin is not None:
            begin += origin
        elif in_sequence:
            begin = origin
        elif outer.begin is not None or (end is None and duration is None):
            begin = outer.begin
        else:
            begin = 0.0
        ends = [] if end is None else [origin + end]
        if duration is not None:
            ends.append((begin or 0.0) + duration)
        return _Context(
            begin,
            min(ends, default=outer.end),
            language_code(attributes["lang"]) if "lang" in attributes else outer.language,
            attributes["space"] == "preserve" if "space" in attributes else outer.keeps_line_breaks,
            outer.depth + 1,
        )

    def _time(self, element: Element, name: str) -> float | None:
        expression = element.get(name, "").strip()
        return self._clock.seconds(expression, f"paragraph {self._number}") if expression else None

    def _is_speech(self, element: Element) -> bool:
        attributes = _attributes(element)
        return not (
            tag_name(element) in _NOT_SHOWN
            or attributes.get("ruby") in _RUBY_READINGS
            or attributes.get("role") in _NOT_SAID_ROLES
            or self._reading_styles.intersection(attributes.get("style", "").split())
        )

    def _marked_up(self, pieces: Sequence[_Piece], paragraph: _Context) -> str:
        """Join the pieces, with a tag before each one that has a time of its own."""
        parts = []
        for text, context in pieces:
            if self._with_word_times and text.strip() and context.begin not in (None, paragraph.begin):
                parts.append(word_time_tag(context.begin or 0.0))
            parts.append(escaped(text))
        return "".join(parts)


def _attributes(element: Element) -> dict[str, str]:
    """Return the attributes by their names in lower case, without namespaces."""
    return {name.rpartition("}")[2].lower(): value.strip() for name, value in element.attrib.items()}


def _text(text: str | None, context: _Context) -> str:
    return (text or "") if context.keeps_line_breaks else _WHITE_SPACE.sub(" ", text or "")


def _first_time(pieces: Sequence[_Piece]) -> float | None:
    return min((context.begin for text, context in pieces if text.strip() and context.begin is not None), default=None)


def _next_starts(starts: Sequence[float | None]) -> dict[float, float | None]:
    ordered = sorted({start for start in starts if start is not None})
    return dict(zip(ordered, [*ordered[1:], None], strict=False))


def _without_lingering(subtitles: list[Subtitle]) -> list[Subtitle]:
    """YouTube's automatic captions keep each line on the screen while the next is said, so it must end there."""
    following = _next_starts([subtitle.start for subtitle in subtitles])
    ended = [replace(one, end=min(one.end, following[one.start] or one.end)) for one in subtitles]
    lingering = sum(cut.end < whole.end for cut, whole in zip(ended, subtitles, strict=True))
    return ended if lingering > len(subtitles) / 2 else subtitles


def _programme_start(root: Element, rate: FrameRate) -> Timecode | None:
    """Return the start that an EBU-TT file gives."""
    for element in root.iter():
        if tag_name(element) == "documentstartofprogramme" and is_timecode(element.text or ""):
            return Timecode.of(*timecode_fields(element.text or ""), rate)
    return None


def _parallel_languages(by_language: dict[str | None, list[Subtitle]]) -> list[tuple[str | None, list[Subtitle]]]:
    """Keep apart the languages that are shown at the same times, since one translates another.

    A language that is shown only in the pauses of the first is part of the same speech, and is joined to it.
    """
    if not by_language:
        return []
    (first_language, first), *others = by_language.items()
    shown = merged((subtitle.start, subtitle.end) for subtitle in first)
    languages = [(first_language, list(first))]
    for language, subtitles in others:
        overlapping = sum(bool(touching(shown, one.start, one.end)) for one in subtitles)
        if overlapping > len(subtitles) / 2:
            languages.append((language, subtitles))
        else:
            languages[0][1].extend(subtitles)
    return languages
