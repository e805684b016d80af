"""Derives grades from labels. A grade is worked out when it is asked for, since N labels give N times N grades."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from crosscut.domain.spans import Span

_MOST_DRAWS = 20  # for each target that is wanted


class LabelledTargets:
    """The targets that have labels, found by span, by label and by video."""

    def __init__(self, labels: Mapping[Span, Set[str]]) -> None:
        self.labels = dict(sorted(labels.items()))
        self.spans = list(self.labels)
        self.by_label: dict[str, list[Span]] = defaultdict(list)
        self.by_video: dict[str, list[Span]] = defaultdict(list)
        for span, own in self.labels.items():
            self.by_video[span.video].append(span)
            for label in own:
                self.by_label[label].append(span)


class LabelGrades(Mapping[Span, int]):
    """One query's grades: 1 for a target that has one of its `labels`, and 0 for a target that has only others.

    A target without a label is not judged. Nor is one from the anchor's own video or, with `same_video`, one that
    overlaps the anchor. A topic has no anchor.
    """

    def __init__(
        self, targets: LabelledTargets, labels: Set[str], anchor: Span | None = None, same_video: bool = False
    ) -> None:
        self._targets, self.labels, self._anchor, self._same_video = targets, labels, anchor, same_video

    def __getitem__(self, target: Span) -> int:
        if self._is_left_out(target):
            raise KeyError(target)
        return 0 if self.labels.isdisjoint(self._targets.labels[target]) else 1

    def __iter__(self) -> Iterator[Span]:
        return (span for span in self._targets.labels if not self._is_left_out(span))

    def __len__(self) -> int:
        own = self._targets.by_video.get(self._anchor.video, []) if self._anchor else []
        return len(self._targets.labels) - sum(map(self._is_left_out, own))

    def relevant(self) -> dict[Span, int]:
        """Returns the grades above 0, without looking at the others."""
        spans = (span for label in sorted(self.labels) for span in self._targets.by_label.get(label, []))
        return {span: 1 for span in spans if not self._is_left_out(span)}

    def in_video(self, video: str) -> dict[Span, int]:
        """Returns the grades in one video, without looking at the others."""
        return {span: self[span] for span in self._targets.by_video.get(video, []) if not self._is_left_out(span)}

    def some_others(self, draw: random.Random, count: int) -> list[Span]:
        """Draws up to `count` targets that are not relevant, without looking at all of them."""
        spans = self._targets.spans
        drawn = draw.sample(spans, min(len(spans), _MOST_DRAWS * count))
        return [span for span in drawn if self.get(span) == 0][:count]

    def _is_left_out(self, target: Span) -> bool:
        if self._anchor is None or target.video != self._anchor.video:
            return False
        return not self._same_video or target.overlap(self._anchor) > 0
