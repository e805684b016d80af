"""Parses a transcript file's name into the name of its video, a language and qualifiers such as "sdh"."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from crosscut.speech.transcripts.languages import language_code

_QUALIFIERS = frozenset({"auto", "captions", "cc", "default", "forced", "sdh", "transcript", "und", "whisper"})
# This is stricter than BCP 47, so that "talk.no-audio.srt" is not Norwegian.
# The long subtag is a YouTube track id.
_LANGUAGE_TAG = re.compile(r"[a-z]+(?:[-_](?:[a-z]{2}|\d{3}|han[st]|latn|cyrl|arab|orig|auto)){0,3}|[a-z]{2}-[\w-]{11}")
_OTTER_ENDING = re.compile(r"(?<=.)_otter[._]ai$")  # Otter adds this to the name of the file that it was given


@dataclass(frozen=True, slots=True)
class ParsedName:
    """One way to parse a name. `video_name` is the folded name or stem of the video that the file would belong to."""

    video_name: str
    language: str | None = None
    qualifiers: frozenset[str] = frozenset()


def fold_name(name: str) -> str:
    """Return a form of the name that ignores case, and the two ways in which file systems store accents."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def parse_name(stem: str) -> Iterator[ParsedName]:
    """Yield each way to parse the stem, with the longest video name first.

    For example, `talk.en` is the transcript of a video called `talk.en`, or else the English one of `talk`.
    """
    name = ParsedName(fold_name(stem))
    if ending := _OTTER_ENDING.search(name.video_name):
        yield name
        name = ParsedName(name.video_name[: ending.start()])
    while True:
        yield name
        video_name, _, tag = name.video_name.rpartition(".")
        language = language_code(tag) if _LANGUAGE_TAG.fullmatch(tag) else None
        if not video_name:
            return
        if tag in _QUALIFIERS:
            name = ParsedName(video_name, name.language, name.qualifiers | {tag})
        elif language and name.language in (None, "hi"):  # in "en.hi", "hi" means hearing impaired
            original = {"orig"} if tag.endswith("orig") else set()
            name = ParsedName(video_name, language, name.qualifiers | original)
        else:
            return
