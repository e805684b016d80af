"""One anchor's targets and their grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from crosscut import Collection, Span
from crosscut.domain.hits import Hit, Ranking
from crosscut.domain.judging import UNSURE, Judgment, Verdict
from crosscut.domain.segments import Segment
from crosscut.evaluation.grades import QueryGrades, grade_of, merged_grades


@dataclass(frozen=True, slots=True)
class Row:
    """`hit` is None where the list is not a ranking."""

    segment: Segment
    hit: Hit | None = None

    @property
    def span(self) -> Span:
        return self.segment.span


def rows_of(ranking: Ranking | None) -> list[Row]:
    return [Row(hit.segment, hit) for hit in ranking.hits] if ranking else []


@dataclass(frozen=True)
class Grades:
    """All assessors' current judgments for one anchor, and its verdicts. `assessor` is who uses the explorer."""

    judgments: Sequence[Judgment]
    verdicts: Sequence[Verdict]
    assessor: str

    @classmethod
    def read(cls, collection: Collection, query: str, assessor: str) -> "Grades":
        return cls(collection.judgments(query), collection.grading.verdicts(query), assessor)

    @cached_property
    def merged(self) -> QueryGrades:
        return next(iter(merged_grades(self.judgments, self.verdicts).values()), {})

    @cached_property
    def own(self) -> dict[Span, Judgment]:
        return {one.target: one for one in self.judgments if one.assessor == self.assessor}

    @cached_property
    def verdict_on(self) -> dict[Span, Verdict]:
        return {verdict.target: verdict for verdict in self.verdicts}

    def is_graded(self, target: Span) -> bool:
        return target in self.own and self.own[target].grade is not None

    def others(self, target: Span) -> list[Judgment]:
        return [one for one in self.judgments if one.target == target and one.assessor != self.assessor]

    def label(self, target: Span, blind: bool) -> tuple[str, int | None]:
        """The text and value of a grade.

        `!1` is a verdict, `1` the assessor's own grade, `(1)` other people's, and `~1` inherited.
        """
        if not blind and (verdict := self.verdict_on.get(target)):
            return f"!{verdict.grade}", verdict.grade
        if self.is_graded(target):
            grade = self.own[target].grade
            return grade_symbol(grade), grade
        if not blind and (known := grade_of(target, self.merged)):
            return (f"~{known.value}" if known.inherited else f"({known.value})"), known.value
        return "·", None


def grade_symbol(grade: int | None) -> str:
    return "·" if grade is None else "?" if grade == UNSURE else str(grade)
