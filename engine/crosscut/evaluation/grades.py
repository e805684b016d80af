"""Turns assessors' judgments into one relevance grade for each target."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from crosscut.domain.judging import UNSURE, Judgment, Verdict
from crosscut.domain.spans import Span
from crosscut.evaluation.label_grades import LabelGrades

MERGING_RULE = (
    "several assessors' grades become their median (the lower of two), with unsure ones left out; "
    "a verdict overrules them"
)
_MIN_IOU = 0.5  # an unjudged target inherits the grade of a judged span with this intersection over union

QueryGrades = Mapping[Span, int]  # the grades for one query


@dataclass(frozen=True, slots=True)
class Grade:
    """A target's grade. `source` is the span that was judged, which is not the target if the grade is `inherited`."""

    value: int
    source: Span
    inherited: bool


def merged_grades(judgments: Iterable[Judgment], verdicts: Iterable[Verdict] = ()) -> dict[str, dict[Span, int]]:
    """Return, for each query, one grade for each judged span, by MERGING_RULE.

    For a collection's grades, call `collection.grading.merged`, which passes its verdicts.
    """
    votes: dict[tuple[str, Span], list[int]] = defaultdict(list)
    for judgment in judgments:
        if judgment.grade is not None and judgment.grade != UNSURE:
            votes[judgment.query, judgment.target].append(judgment.grade)
    merged: dict[str, dict[Span, int]] = defaultdict(dict)
    for (query, target), grades in votes.items():
        merged[query][target] = statistics.median_low(grades)
    for verdict in verdicts:
        if verdict.grade is not None:
            merged[verdict.query][verdict.target] = verdict.grade
    return dict(merged)


def grade_of(target: Span, judged: QueryGrades) -> Grade | None:
    """Return the target's own grade, or else that of the judged span that overlaps it most, if by enough."""
    if target in judged:
        return Grade(judged[target], target, False)
    closest = closest_span(target, judged.in_video(target.video) if isinstance(judged, LabelGrades) else judged)
    return Grade(judged[closest], closest, True) if closest else None


def closest_span(target: Span, spans: Iterable[Span], min_iou: float = _MIN_IOU) -> Span | None:
    """Return the span with the greatest intersection over union, if that reaches `min_iou`. The earlier wins a tie."""
    same_video = sorted(span for span in spans if span.video == target.video)
    closest = max(same_video, key=target.iou, default=None)
    return closest if closest and round(target.iou(closest), 9) >= min_iou else None
