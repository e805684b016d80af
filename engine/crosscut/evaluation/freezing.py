"""Scores relevance feedback without giving it credit for the targets that a person pointed at."""

from collections.abc import Collection, Iterable, Sequence

from crosscut.domain.spans import Span


def with_frozen_ranks(
    before: Sequence[Span], after: Iterable[Span], marked: Collection[Span], may_overlap: bool = False
) -> list[Span]:
    """Returns the ranking with feedback, in which the marked targets stay where they were without it.

    This is known as rank freezing. A target that overlaps a marked span counts as marked. `before` is the ranking
    without feedback, and the result is as long unless `after` runs out.
    """

    def is_marked(span: Span) -> bool:
        return any(span.overlap(other) for other in marked)

    frozen = [span for span in before if is_marked(span)]
    blocking = [] if may_overlap else frozen
    free = (span for span in after if not is_marked(span) and not any(span.overlap(other) for other in blocking))
    places = (span if span in frozen else next(free, None) for span in before)
    return [span for span in places if span]
