"""Writes a transcript as SRT, WebVTT, plain text or JSON. Each can be read back with the same words."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pysubs2

from crosscut.domain.corrections import CorrectedWord, any_corrected
from crosscut.domain.spans import clock
from crosscut.domain.transcripts import Word
from crosscut.speech.transcripts.markup import VERBATIM, escaped, join_text
from crosscut.speech.transcripts.sounds import speech
from crosscut.text.cues import ReadableCue
from crosscut.text.sentences import ends_sentence

_PARAGRAPH_SECONDS = 20.0  # A paragraph of plain text ends with the first sentence that ends after this long.
_LONGEST_PARAGRAPH = 45.0
_PARAGRAPH_PAUSE = 2.0
# These places would turn text into a tag, an entity, a timing arrow or an override such as {\an8} or \N.
_BECOMES_MARKUP = re.compile(r"(?<=<)(?=[^<>]*>)|(?<=&)(?=#?\w+;)|(?<=--)(?=>)|(?<=\{)(?=[^{}]*\})|(?<=\\)")


@dataclass(frozen=True, slots=True)
class VideoTranscript:
    """A video's words, ready to be written. Without `has_word_times`, the cues' times inside a row are estimates."""

    video: str
    language: str | None
    origin: str
    cues: Sequence[ReadableCue]
    has_word_times: bool = True


def srt_text(transcript: VideoTranscript) -> str:
    return _subtitles(transcript, "srt", _inert)


def vtt_text(transcript: VideoTranscript) -> str:
    header = "WEBVTT\n"
    if transcript.language:
        header += f"Language: {transcript.language}\n"
    if any(any_corrected(cue.words) for cue in transcript.cues):
        header += "\nNOTE Some of these words were corrected.\n"
    subtitles = _subtitles(transcript, "vtt", lambda line: escaped(line).replace("\\", "&#92;"))
    return header + subtitles.removeprefix("WEBVTT\n")


def plain_paragraphs(transcript: VideoTranscript) -> str:
    """Returns paragraphs, each under the time at which it starts."""
    paragraphs = []
    for cues in _paragraphs(transcript.cues):
        text = "".join(word.text for cue in cues for word in cue.words).strip()
        paragraphs.append(f"{clock(cues[0].start)}\n{_as_speech([text], _inert)}\n")
    return "\n".join(paragraphs)


def json_text(transcript: VideoTranscript) -> str:
    """Returns Whisper's layout, which many tools read, with a mark on each corrected word."""
    segments = []
    for cue in transcript.cues:
        segment = {"start": cue.start, "end": cue.end, "text": cue.text, "corrected": any_corrected(cue.words)}
        if transcript.has_word_times:
            segment["words"] = list(map(_word_record, cue.words))
        segments.append(segment)
    about = {"video": transcript.video, "language": transcript.language, "origin": transcript.origin}
    return json.dumps(about | {"verbatim": True, "segments": segments}, ensure_ascii=False, indent=1) + "\n"


WRITERS: dict[str, Callable[[VideoTranscript], str]] = {
    "srt": srt_text,
    "vtt": vtt_text,
    "txt": plain_paragraphs,
    "json": json_text,
}


def _subtitles(transcript: VideoTranscript, format: str, escape: Callable[[str], str]) -> str:
    subtitles = pysubs2.SSAFile()
    for cue in transcript.cues:
        subtitles.append(
            pysubs2.SSAEvent(round(cue.start * 1000), round(cue.end * 1000), _as_speech(cue.lines, escape))
        )
    return subtitles.to_string(format, keep_ssa_tags=True)


def _inert(line: str) -> str:
    """Keeps text from being read as markup, in a format that has no escapes, by an invisible character inside it."""
    return _BECOMES_MARKUP.sub(VERBATIM, line)


def _as_speech(lines: Sequence[str], escape: Callable[[str], str]) -> str:
    """Joins a cue's lines. They are marked as verbatim if a reader could take them for a sound, a label or a time."""
    is_doubtful = speech(lines) != join_text(lines) or any(re.search(r"[:：]|^>>", line) for line in lines)
    mark = VERBATIM if is_doubtful else ""
    return "\n".join(mark + escape(line) for line in lines)


def _paragraphs(cues: Sequence[ReadableCue]) -> Iterator[list[ReadableCue]]:
    paragraph: list[ReadableCue] = []
    for cue in cues:
        if paragraph:
            seconds, last = cue.start - paragraph[0].start, paragraph[-1]
            is_complete = seconds >= _PARAGRAPH_SECONDS and ends_sentence(last.text.split()[-1], cue.text)
            if is_complete or seconds >= _LONGEST_PARAGRAPH or cue.start - last.end >= _PARAGRAPH_PAUSE:
                yield paragraph
                paragraph = []
        paragraph.append(cue)
    if paragraph:
        yield paragraph


def _word_record(word: Word) -> dict[str, object]:
    record = {"word": word.text, "start": word.start, "end": word.end}
    return record | {"corrected": True, "heard": word.heard} if isinstance(word, CorrectedWord) else record
