"""What a transcript file's name says about it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from crosscut.speech.transcripts.languages import language_code

_QUALIFIERS = frozenset({"auto", "captions", "cc", "default", "forced", "sdh", "transcript", "und", "whisper"})
# Stricter than BCP 47, so that "talk.no-audio.srt" is not Norwegian. The long subtag is a YouTube track id.
_LANGUAGE_TAG = re.compile(r"[a-z]+(?:[-_](?:[a-z]{2}|\d{3}|han[st]|latn|cyrl|arab|orig|auto)){0,3}|[a-z]{2}-[\w-]{11}")


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read a name: the video's name or stem, then what was added to it."""

    owner: str
    language: str | None = None
    qualifiers: frozenset[str] = frozenset()


def folded(name: str) -> str:
    """Names are the same across case, and across the two ways that file systems store accents."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def readings(stem: str) -> Iterator[Reading]:
    """Longest owner first: `talk.en` is all of a stem, or else `talk` in English."""
    reading = Reading(folded(stem))
    while True:
        yield reading
        owner, _, tag = reading.owner.rpartition(".")
        language = language_code(tag) if _LANGUAGE_TAG.fullmatch(tag) else None
        if not owner:
            return
        if tag in _QUALIFIERS:
            reading = Reading(owner, reading.language, reading.qualifiers | {tag})
        elif language and reading.language in (None, "hi"):  # in "en.hi", hi is for hearing impaired
            original = {"orig"} if tag.endswith("orig") else set()
            reading = Reading(owner, language, reading.qualifiers | original)
        else:
            return
