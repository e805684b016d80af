"""Turns one query's judged spans into TREC documents, so that a TREC scorer counts them as Crosscut does.

A TREC scorer knows only ids. So a target that inherits a grade is written under the id of the span that was judged.
Its nDCG takes every relevant document for the ideal, so spans of one grade that no ranking can credit together share
one id.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from crosscut.domain.judging import Anchor
from crosscut.domain.spans import Span
from crosscut.evaluation.grades import QueryGrades, grade_of
from crosscut.evaluation.ideal import SHARED_FRAME, Gains, highest
from crosscut.evaluation.measures import DEPTH, Measures, Rules, measure_gains

Candidates = Callable[[str], Iterable[Span]]  # given a video's name, the spans of it that a recipe could return


def document_id(span: Span) -> str:
    """Returns an id such as `harbour@12.5-40`."""
    return Anchor.of(span).id


class Documents:
    """`grades` has the lines of the query's qrels: a grade for each document id."""

    def __init__(self, judged: QueryGrades, rules: Rules, candidates: Candidates) -> None:
        self._judged, relevant = judged, rules.relevant(judged)
        self._written_as = {} if rules.may_overlap else _shared_ids(relevant, _cores(relevant, judged, candidates))
        self.grades = {
            document_id(span): max(grade, 0)
            for span, grade in sorted(judged.items())
            if span not in self._written_as and (grade <= 0 or span in relevant)
        }

    @property
    def ideal(self) -> Gains:
        """The ideal that a TREC scorer takes for nDCG@10."""
        return highest((grade for grade in self.grades.values() if grade), DEPTH)

    def ids(self, targets: Sequence[Span]) -> Iterator[str]:
        """Yields a ranking's document ids. A scorer refuses a repeated id, so a repeat gets its rank added."""
        used = set()
        for rank, target in enumerate(targets, 1):
            source = grade.source if (grade := grade_of(target, self._judged)) else target
            id = document_id(self._written_as.get(source, source))
            yield f"{id}+{rank}" if id in used else id
            used.add(id)

    def measure(self, targets: Sequence[Span]) -> Measures:
        """Measures a ranking as a TREC scorer would."""
        return measure_gains(map(self.grades.get, self.ids(targets)), self.ideal)


def _cores(relevant: QueryGrades, judged: QueryGrades, candidates: Candidates) -> dict[Span, tuple[float, float]]:
    """Returns the times of each relevant span that every target with its grade covers, even by inheriting."""
    cores = {span: (span.start, span.end) for span in relevant}
    by_video: dict[str, dict[Span, int]] = {span.video: {} for span in relevant}
    for span, value in judged.items():
        if span.video in by_video:
            by_video[span.video][span] = value
    for video, own in by_video.items():
        for target in candidates(video):
            if (grade := grade_of(target, own)) and grade.source in cores:
                start, end = cores[grade.source]
                cores[grade.source] = max(start, target.start), min(end, target.end)
    return cores


def _shared_ids(relevant: QueryGrades, cores: dict[Span, tuple[float, float]]) -> dict[Span, Span]:
    """Maps each span that gives up its id to the span whose id it takes.

    Spans whose cores all hold one moment cannot be credited together. Starting each group from the core that ends first
    gives the fewest groups, which is as many as a ranking can credit.
    """
    alike = defaultdict(list)
    for span, grade in relevant.items():
        if cores[span][1] - cores[span][0] > SHARED_FRAME:
            alike[span.video, grade].append(span)
    written_as = {}
    for spans in alike.values():
        leader, *others = sorted(spans, key=lambda span: (cores[span][1], span))
        for span in others:
            if cores[span][0] + SHARED_FRAME < cores[leader][1]:
                written_as[span] = leader
            else:
                leader = span
    return written_as
