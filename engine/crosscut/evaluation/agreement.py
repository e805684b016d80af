"""Measures agreement between assessors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from crosscut.domain.judging import UNSURE, Judgment
from crosscut.domain.spans import Span

_QueryTarget = tuple[str, Span]


@dataclass(frozen=True, slots=True)
class Agreement:
    """The agreement of two assessors: both graded `shared` targets, and gave `agreed` of them the same grade.

    `kappa` is Cohen's kappa. It is None if both gave one and the same grade to every target.
    """

    assessors: tuple[str, str]
    shared: int
    agreed: int
    kappa: float | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """A target that assessors graded differently. `grades` has each assessor's grade."""

    query: str
    target: Span
    grades: dict[str, int]


def cohens_kappa(grades: Sequence[tuple[int, int]]) -> float | None:
    firsts, seconds = Counter(a for a, _ in grades), Counter(b for _, b in grades)
    by_chance = sum(firsts[grade] * seconds[grade] for grade in firsts) / len(grades) ** 2
    observed = sum(a == b for a, b in grades) / len(grades)
    return (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None


def agreements(judgments: Iterable[Judgment]) -> list[Agreement]:
    """Return the agreement of each pair of assessors who graded a target in common."""
    shared: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for grades in _grades_by_target(judgments).values():
        for a, b in combinations(sorted(grades), 2):
            shared[a, b].append((grades[a], grades[b]))
    return [
        Agreement(pair, len(both), sum(a == b for a, b in both), cohens_kappa(both))
        for pair, both in sorted(shared.items())
    ]


def disagreements(judgments: Iterable[Judgment]) -> list[Disagreement]:
    targets = sorted(_grades_by_target(judgments).items(), key=lambda item: item[0])
    return [Disagreement(*pair, grades) for pair, grades in targets if len(set(grades.values())) > 1]


def _grades_by_target(judgments: Iterable[Judgment]) -> dict[_QueryTarget, dict[str, int]]:
    """Return each assessor's grade for each query and target, leaving out unsure and ungraded judgments."""
    grades: dict[_QueryTarget, dict[str, int]] = defaultdict(dict)
    for judgment in judgments:
        if judgment.grade is not None and judgment.grade != UNSURE:
            grades[judgment.query, judgment.target][judgment.assessor] = judgment.grade
    return grades
