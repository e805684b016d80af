"""Defines anchors, topics and the judgments of their targets."""

import hashlib
import re
from dataclasses import dataclass
from typing import Literal

from crosscut.base.strings import printable
from crosscut.domain.spans import Span

UNSURE = -1
GRADES = {0: "not relevant", 1: "relevant", 2: "highly relevant", UNSURE: "unsure"}
FINAL_GRADES = (0, 1, 2)  # what a verdict can be
Action = Literal["judge", "undo", "redo", "import"]


@dataclass(frozen=True, slots=True)
class Anchor:
    """A span of video for which related spans, its targets, are sought.

    `made` is True if somebody made or imported it, and False if it was stored only because it was judged.
    """

    id: str
    span: Span
    name: str = ""
    made: bool = False

    @classmethod
    def of(cls, span: Span) -> "Anchor":
        """Makes an anchor whose id is derived from the span, so that a run and later judgments agree on it."""
        start, end = (f"{seconds:.3f}".rstrip("0").rstrip(".") for seconds in (span.start, span.end))
        return cls(f"{span.video}@{start}-{end}", span)

    @classmethod
    def from_id(cls, id: str) -> "Anchor | None":
        """Returns the anchor for which `of` makes this id, or None if the id is not of that form."""
        match = re.fullmatch(r"(.+)@(\d{1,9}(?:\.\d{1,3})?)-(\d{1,9}(?:\.\d{1,3})?)", id)
        if not match or float(match[2]) >= float(match[3]):
            return None
        anchor = cls.of(Span(match[1], float(match[2]), float(match[3])))
        return anchor if anchor.id == id else None


@dataclass(frozen=True, slots=True)
class Topic:
    """A search whose hits can be judged, as an anchor's targets can."""

    id: str
    text: str

    @classmethod
    def of(cls, text: str) -> "Topic":
        """Makes a topic whose id is a hash of its text, after white space is normalised."""
        text = " ".join(printable(text).split())
        return cls(f"q-{hashlib.sha256(text.encode()).hexdigest()[:10]}", text)


Question = Anchor | Topic


def asked_by(question: Question | Span) -> Span | str:
    """Returns what the ranker takes as a query: an anchor's span, or a topic's text."""
    if isinstance(question, Span):
        return question
    return question.text if isinstance(question, Topic) else question.span


@dataclass(frozen=True, slots=True)
class Judgment:
    """One step of judging. Of the steps for one query, target and assessor, the latest holds.

    `grade` is None if it was undone, or if there is only a note. `time` is in microseconds since 1970.
    """

    id: str
    query: str
    target: Span
    assessor: str
    grade: int | None
    note: str
    action: Action
    time: int


@dataclass(frozen=True, slots=True)
class Verdict:
    """An adjudicator's final grade for a target. It counts in place of all the assessors' grades.

    `assessor` is who gave it, and `grade` is None if this entry withdraws it. `time` is in microseconds since 1970.
    """

    id: str
    query: str
    target: Span
    assessor: str
    grade: int | None
    time: int
