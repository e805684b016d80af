"""Measures agreement between assessors. Verdicts are not anybody's opinion, so they change no figure here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from crosscut.domain.judging import UNSURE, Judgment, Verdict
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
class Alpha:
    """Krippendorff's alpha for ordinal grades, over the `targets` that at least two of the `assessors` graded.

    `value` is None if all those grades are the same.
    """

    value: float | None
    assessors: int
    targets: int


@dataclass(frozen=True, slots=True)
class Disagreement:
    """A target that assessors graded differently. `grades` has each assessor's grade."""

    query: str
    target: Span
    grades: dict[str, int]


@dataclass(frozen=True, slots=True)
class AgreementReport:
    """`alpha` is None if no two assessors graded the same target. `disagreements` are those that have no verdict."""

    pairs: list[Agreement]
    alpha: Alpha | None
    disagreements: list[Disagreement]
    verdicts: list[Verdict]


def agreement_report(judgments: Iterable[Judgment], verdicts: Sequence[Verdict]) -> AgreementReport:
    shared = {target: grades for target, grades in _grades_by_target(judgments).items() if len(grades) > 1}
    settled = {(verdict.query, verdict.target) for verdict in verdicts}
    disputed = [target for target, grades in shared.items() if len(set(grades.values())) > 1 and target not in settled]
    assessors = {name for grades in shared.values() for name in grades}
    alpha = Alpha(krippendorffs_alpha(grades.values() for grades in shared.values()), len(assessors), len(shared))
    return AgreementReport(
        _pairwise_agreements(shared.values()),
        alpha if shared else None,
        [Disagreement(*target, shared[target]) for target in sorted(disputed)],
        sorted(verdicts, key=lambda verdict: (verdict.query, verdict.target)),
    )


def cohens_kappa(grades: Sequence[tuple[int, int]]) -> float | None:
    firsts, seconds = Counter(a for a, _ in grades), Counter(b for _, b in grades)
    by_chance = sum(firsts[grade] * seconds[grade] for grade in firsts) / len(grades) ** 2
    observed = sum(a == b for a, b in grades) / len(grades)
    return (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None


def krippendorffs_alpha(targets: Iterable[Collection[int]]) -> float | None:
    """Return Krippendorff's alpha with the ordinal metric, given the grades that each target got.

    Targets may have different numbers of grades, and one with a single grade is left out. The result is None if no two
    grades differ, since agreement by chance is then perfect too.
    """
    totals = Counter[int]()
    coincidences = defaultdict[tuple[int, int], float](float)
    for grades in targets:
        if len(grades) > 1:
            totals.update(grades)
            for pair in combinations(grades, 2):
                coincidences[pair] += 1 / (len(grades) - 1)
    if len(totals) < 2:
        return None

    # The ordinal distance between two grades is the squared difference of their mean ranks among all the grades.
    mean_rank, below = {}, 0
    for grade in sorted(totals):
        mean_rank[grade] = below + totals[grade] / 2
        below += totals[grade]

    def distance(a: int, b: int) -> float:
        return (mean_rank[a] - mean_rank[b]) ** 2

    observed = sum(weight * distance(a, b) for (a, b), weight in coincidences.items())
    by_chance = sum(totals[a] * totals[b] * distance(a, b) for a, b in combinations(totals, 2)) / (totals.total() - 1)
    return 1 - observed / by_chance


def _pairwise_agreements(targets: Iterable[dict[str, int]]) -> list[Agreement]:
    """Return the agreement of each pair of assessors who graded a target in common."""
    shared: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for grades in targets:
        for a, b in combinations(sorted(grades), 2):
            shared[a, b].append((grades[a], grades[b]))
    return [
        Agreement(pair, len(both), sum(a == b for a, b in both), cohens_kappa(both))
        for pair, both in sorted(shared.items())
    ]


def _grades_by_target(judgments: Iterable[Judgment]) -> dict[_QueryTarget, dict[str, int]]:
    """Return each assessor's grade for each query and target, leaving out unsure and ungraded judgments."""
    grades: dict[_QueryTarget, dict[str, int]] = defaultdict(dict)
    for judgment in judgments:
        if judgment.grade is not None and judgment.grade != UNSURE:
            grades[judgment.query, judgment.target][judgment.assessor] = judgment.grade
    return grades
