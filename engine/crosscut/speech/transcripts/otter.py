"""Reads the text that Otter exports: paragraphs, each under a line with its speaker's name and its start time."""

import re
from itertools import pairwise

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.speakers import looks_like_name
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.times import clock_seconds, open_end

_HEADING = re.compile(r"(?:(?P<name>\S.{0,79}?)(?P<gap>\s{1,20}))?(?:(\d{1,2}):)?(\d{1,3}):([0-5]\d)", re.ASCII)
_FOOTER = re.compile(r"Transcribed by (?:https?://)?otter\.ai/?", re.IGNORECASE)
_DATE_LINE = re.compile(r"[•·]|\d[/-]\d|\d ?[AP]M\b")  # the line under the title ends with the recording's length
_MIN_SHARE_WITH_TEXT = 0.8  # a list of chapters has times too, but no paragraphs under them


def parse(text: str) -> Transcript:
    lines = [line.replace("\xa0", " ").strip(" \t\x1a") for line in text.split("\n")]
    headings = _headings(lines)
    bodies = [
        [line for line in lines[index + 1 : stop] if line and not _FOOTER.fullmatch(line)]
        for index, stop in pairwise([*headings, len(lines)])
    ]
    if not headings or sum(map(bool, bodies)) < _MIN_SHARE_WITH_TEXT * len(headings):
        raise NotATranscript("text, but without the times that Otter and Premiere write")
    starts = list(headings.values())
    if len(starts) == 1 and sum(map(bool, lines[: min(headings)])) > len(bodies[0]):
        raise NotATranscript("text that has a single time in it")
    subtitles = []
    for index, body, start, next_start in zip(headings, bodies, starts, [*starts[1:], None], strict=True):
        if next_start is not None and next_start < start:
            raise TranscriptError(f"line {index + 1}: the next paragraph's time is earlier than this one's")
        # Times are whole seconds, so two short turns can have the same one.
        end = max(open_end(start, " ".join(body), next_start), start + 1)
        subtitles.append(Subtitle(start, end, tuple(body), index + 1))
    return Transcript("otter", to_cues(subtitles))


def _headings(lines: list[str]) -> dict[int, float]:
    """Return the time of each heading, by its line's index.

    Otter puts two spaces before the time. A line with one, such as "See you at 5:30", is a heading only if it opens a
    paragraph and the rest of it looks like a name.
    """
    headings: dict[int, float] = {}
    for index, line in enumerate(lines):
        heading = _HEADING.fullmatch(line)
        if heading is None or _DATE_LINE.search(heading["name"] or ""):
            continue
        if index - 1 in headings and heading["name"] and not looks_like_name(heading["name"]):
            continue  # a paragraph's first line, which happens to end in a time
        if heading["gap"] != " " or (looks_like_name(heading["name"]) and not (index and lines[index - 1])):
            _, _, hours, minutes, seconds = heading.groups("")
            headings[index] = clock_seconds(hours, minutes, seconds, "")
    return headings
