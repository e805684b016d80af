"""Finds twins, which are targets so nearly equal that only one of them needs to be judged.

The other then inherits its grade, by the rule in grades.py that every measure uses.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Container, Iterable
from operator import attrgetter

from crosscut.domain.spans import Span
from crosscut.evaluation.grades import closest_span

TWIN_IOU = 0.75  # the intersection over union from which two targets are twins


def without_twins(targets: Iterable[Span], graded: Container[Span], apart: Container[Span] = ()) -> list[Span]:
    """Return the targets that need judging, in order of video and time. Each of the others has a twin among them.

    Of two twins, one that is `graded` already is kept, and otherwise the earlier one. That tells nothing of which
    system found it, and every assessor gets the same one. The targets in `apart` are always kept.
    """
    kept: dict[str, list[Span]] = defaultdict(list)
    for target in sorted(targets, key=lambda span: (span not in apart, span not in graded, span.start, span.end)):
        of_video = kept[target.video]
        if target in apart or not closest_span(target, _starting_near(target, of_video), TWIN_IOU):
            insort(of_video, target)
    return [target for video in sorted(kept) for target in kept[video]]


def rivals_for_credit(ranking: Iterable[Span]) -> set[Span]:
    """Return the targets of one ranking that overlap so much that they could inherit from the same judged span.

    A judged span gives credit only once in a ranking, so these must each be judged themselves.
    """
    by_video: dict[str, list[Span]] = defaultdict(list)
    for target in sorted(set(ranking)):
        by_video[target.video].append(target)
    rivals = set()
    for of_video in by_video.values():
        for target in of_video:
            others = [span for span in _starting_near(target, of_video) if span != target]
            # 1 - IoU is a metric, so two twins of one span are at most twice as far apart as twins are.
            if closest_span(target, others, 2 * TWIN_IOU - 1):
                rivals.add(target)
    return rivals


def _starting_near(target: Span, of_video: list[Span]) -> list[Span]:
    """Return a slice of a video's sorted spans, with all those whose IoU with the target is a half or more."""
    earliest = target.start - target.length - 0.001
    start = attrgetter("start")
    return of_video[bisect_left(of_video, earliest, key=start) : bisect_left(of_video, target.end, key=start)]
