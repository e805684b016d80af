"""What the lists need to know of the selects: which spans are kept, and the bin in which the next one goes."""

from collections import defaultdict

from crosscut import Collection, Span
from crosscut.domain.selects import DEFAULT_BIN

_TOUCHING = 0.1  # seconds that a select may share with its neighbour, as after rounding to frames


class Kept:
    """`bin` is at first the one that was last added to."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._by_video: dict[str, list[Span]] = {}
        selects = collection.storage.user_data.selects.all()
        self.bin = max(selects, key=lambda select: select.place).bin if selects else DEFAULT_BIN
        self.reload()

    def reload(self) -> None:
        by_video = defaultdict(list)
        for select in self._collection.storage.user_data.selects.all():
            by_video[select.span.video].append(select.span)
        self._by_video = dict(by_video)

    def overlaps(self, span: Span) -> bool:
        """Whether some of a span is in a select of any bin."""
        kept = self._by_video.get(span.video, ())
        return any(span.overlap(one) > min(_TOUCHING, one.length / 2) for one in kept)

    def has(self, video: str, time: float) -> bool:
        """Whether a select holds what begins at a time."""
        return any(one.start <= time + _TOUCHING < one.end for one in self._by_video.get(video, ()))
