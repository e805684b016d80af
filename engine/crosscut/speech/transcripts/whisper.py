"""Reads the JSON that Whisper, WhisperX and whisper.cpp write."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Cue, Transcript, Word
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import clean_text, plain_text
from crosscut.speech.transcripts.sounds import speech
from crosscut.speech.transcripts.speakers import without_bracketed_labels
from crosscut.speech.transcripts.times import checked_times, read_seconds
from crosscut.speech.transcripts.word_times import spread_words, timed_cue

_SPECIAL_TOKEN = re.compile(r"<\|[\w.]*\|>")


def parse(document: object) -> Transcript:
    if not isinstance(document, dict):
        document = {"segments": document}
    segments = document.get("segments", document.get("transcription"))
    is_silent = segments == [] and ("text" in document or "word_segments" in document)
    if not isinstance(segments, list) or not (is_silent or any(map(_is_segment, segments))):
        raise NotATranscript("JSON, but without Whisper's list of timed segments")
    verbatim = document.get("verbatim") is True  # Crosscut's own export has only speech, and no markup.
    cues = tuple(_cue(segment, f"segment {number}", verbatim) for number, segment in enumerate(segments, 1))
    result = document.get("result")
    language = (result if isinstance(result, dict) else document).get("language")
    return Transcript("whisper", cues, language_code(language) if isinstance(language, str) else None)


def _is_segment(segment: object) -> bool:
    return isinstance(segment, dict) and "text" in segment and bool({"start", "end", "offsets"} & set(segment))


def _cue(segment: object, where: str, verbatim: bool) -> Cue:
    if not isinstance(segment, dict) or not isinstance(segment.get("text"), str):
        raise TranscriptError(f"{where}: the text is missing")
    if isinstance(offsets := segment.get("offsets"), dict):  # whisper.cpp gives milliseconds
        start, end = (read_seconds(offsets.get(key), where) / 1000 for key in ("from", "to"))
    else:
        start, end = (read_seconds(segment.get(key), where) for key in ("start", "end"))
    start, end = checked_times(start, end, where)
    if verbatim:
        text = clean_text(segment["text"])
    else:
        text = speech([without_bracketed_labels(plain_text(_SPECIAL_TOKEN.sub("", segment["text"])))])
    words = entries if isinstance(entries := segment.get("words"), list) else []
    return timed_cue(start, end, text, _words(words, start, end, where, clean_text if verbatim else plain_text))


def _words(entries: list[Any], start: float, end: float, where: str, clean: Callable[[str], str]) -> Iterator[Word]:
    """Yield a segment's timed words.

    WhisperX gives numbers no times, so they share the time between their neighbours.
    """
    untimed: list[str] = []
    last = None
    for entry in entries:
        if not isinstance(entry, dict):
            return
        text = clean(str(entry.get("word", entry.get("text", ""))))
        try:
            times = read_seconds(entry.get("start"), where), read_seconds(entry.get("end"), where)
        except TranscriptError:  # the times are absent, null or NaN, depending on the version
            untimed.append(text)
            continue
        word = Word(*checked_times(*times, where), text)
        yield from spread_words(untimed, min(last.end if last else start, word.start), word.start)
        yield word
        untimed, last = [], word
    if last:
        yield from spread_words(untimed, last.end, end)
