"""Recognises files that look like transcripts but are in no format that is read, so that the user can be told."""

import re
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.text_files import read_text
from crosscut.speech.transcripts.markup import UNSPACED

_CONVERT = "convert it to SRT or WebVTT"
_UNREAD_SUBTITLES = {
    ".890": "Cavena subtitles",
    ".cap": "Cheetah or Lambda captions",
    ".eaf": "an ELAN transcript",
    ".mcc": "MacCaption captions",
    ".mpl": "MPL2 subtitles",
    ".pac": "PAC subtitles",
    ".prtranscript": "Premiere's own transcript file",
    ".srv1": "YouTube's srv1 captions",
    ".srv2": "YouTube's srv2 captions",
    ".srv3": "YouTube's srv3 captions",
    ".stm": "a NIST STM transcript",
    ".textgrid": "a Praat TextGrid",
    ".trs": "a Transcriber transcript",
    ".usf": "USF subtitles",
    ".ytt": "YouTube's srv3 captions",
}
_DOCUMENTS = frozenset({".doc", ".docx", ".odt", ".rtf"})
_ANY_DOCUMENT = frozenset({".htm", ".html", ".md", ".pdf"})  # usually slides or notes, unless the name says otherwise
SUFFIXES = frozenset({*_UNREAD_SUBTITLES, *_DOCUMENTS, *_ANY_DOCUMENT, ".tsv"})

_MAX_BYTES = 8 * 2**20
_HEAD_CHARACTERS = 20_000
_SAYS_TRANSCRIPT = re.compile(r"[._](?:transcript|captions|otter[._]ai)\b", re.IGNORECASE)
_TRANSCRIPT_JSON = re.compile(
    r'"(?:transcripts?|utterances|recognizedPhrases|monologues|words|chunks|cues)"\s*:\s*[\["]'
)
_TRANSCRIPT_XML = re.compile(r"<(?:\w+:)?(?:timedtext|transcript|Trans|USFSubtitles|DCSubtitle|SubtitleReel)[\s>]")
_CATALOGUE_JSON = re.compile(r'"(?:extractor|webpage_url|_type)"\s*:')
_TIME_HEADING = re.compile(r"\b(?:start|begin|time|timecode|in)", re.IGNORECASE)
_SPEECH_HEADING = re.compile(r"\b(?:text|transcript|speaker|dialogue|utterance|words?)\b", re.IGNORECASE)
_SPRUCE_CUE = re.compile(r"^\d\d:\d\d:\d\d:\d\d\s*,\s*\d\d:", re.MULTILINE)
_TIMED_LINE = re.compile(r"^[^\n\d]{0,40}\d\d?:\d\d", re.MULTILINE)
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?:['’][^\W\d_]+)?[.,;?!]?(?!\S)")
_NOTICE = re.compile(r"\b(?:readme|copyright|licen[cs]ed?|all rights reserved|downloaded from)\b|://|©", re.IGNORECASE)
_MIN_WORDS_IN_LINE = 5


def why_not_read(path: Path) -> str | None:
    """Return why a file that is named like a video's transcript gives no words, or None if it is something else.

    The file must have one of `SUFFIXES`, or else have been refused as `NotATranscript`.
    """
    suffix = path.suffix.lower()
    if suffix in _UNREAD_SUBTITLES:
        return f"it holds {_UNREAD_SUBTITLES[suffix]}; {_CONVERT}"
    if suffix in _DOCUMENTS or (suffix in _ANY_DOCUMENT and _SAYS_TRANSCRIPT.search(path.name)):
        return "if this document is the transcript, export it as SRT or WebVTT"
    if suffix in _ANY_DOCUMENT:
        return None
    try:
        head = read_text(path, _MAX_BYTES)[:_HEAD_CHARACTERS]
    except CrosscutError:
        return None
    if suffix == ".txt":
        return _why_not_text(head, bool(_SAYS_TRANSCRIPT.search(path.name)))
    return f"it looks like a transcript, in an unknown layout; {_CONVERT}" if _has_cues(suffix, head) else None


def _has_cues(suffix: str, head: str) -> bool:
    if suffix in (".csv", ".tsv"):
        header = head.strip().partition("\n")[0].replace("_", " ")
        return bool(_TIME_HEADING.search(header) and _SPEECH_HEADING.search(header)) and "video" not in header.lower()
    if suffix == ".json":
        return bool(_TRANSCRIPT_JSON.search(head)) and not _CATALOGUE_JSON.search(head)
    if suffix == ".stl":
        return bool(_SPRUCE_CUE.search(head))
    if suffix == ".xml":
        return bool(_TRANSCRIPT_XML.search(head[:1000]))
    return suffix in (".json3", ".ttml", ".dfxp", ".itt")


def _why_not_text(head: str, is_named_transcript: bool) -> str | None:
    """Running text may be a transcript. Lists of properties, checksums and notices are not."""
    lines = [line for line in head.split("\n") if line.strip()]
    prose = sum(len(line) for line in lines if _is_prose(line))
    is_notice = any(_NOTICE.search(line) for line in lines[:5])
    if not is_named_transcript and (is_notice or prose <= sum(map(len, lines)) / 2):
        return None
    if len(_TIMED_LINE.findall(head)) > len(lines) / 4:
        return f"its times are in an unknown layout; {_CONVERT}"
    return "it has no times, so its words cannot be placed"


def _is_prose(line: str) -> bool:
    if len(UNSPACED.findall(line)) > len(line) / 2:
        return True
    words = len(_WORD.findall(line))
    return words >= _MIN_WORDS_IN_LINE and words > len(line.split()) / 2
