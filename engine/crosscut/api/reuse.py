"""Finds and lists reused footage."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from crosscut.api.storage import Storage
from crosscut.api.videos import Videos
from crosscut.base.errors import DamagedError
from crosscut.base.wording import listed
from crosscut.domain.reuse import Repeat, ReusePair, ReuseReport
from crosscut.domain.spans import Span, whole_seconds
from crosscut.index.reuse.repeats import SeenFootage, pairs_of
from crosscut.store.reuse_store import ComparedVideo, ReuseStore, reuse_database

_MOST_NAMED = 50


class ReusedFootage:
    def __init__(self, storage: Storage, videos: Videos) -> None:
        self._storage, self._folder, self._videos = storage, storage.folder, videos

    def find(self, video: str | None = None) -> list[ReusePair]:
        """Does `update`, notes the videos that it could not look at, and returns `pairs`."""
        if video is not None:
            self._known_name(video)  # before any long work
        by_reason = defaultdict(list)
        for name, reason in self.update().skipped.items():
            by_reason[reason].append(name)
        for reason, names in by_reason.items():
            self._storage.progress.note(f"could not look at {listed(names, _MOST_NAMED)}: {reason}")
        return self.pairs(video)

    def update(self) -> ReuseReport:
        """Compares the videos that have not been compared yet. It takes the writer's lock only if there are any."""
        from crosscut.pipeline.reuse_finding import find_reuse, pending_work

        has_work, skipped = pending_work(self._folder, self._storage.catalog, self._videos.entries(), self._compared())
        if not has_work:
            return ReuseReport(skipped=skipped)
        with self._storage.writing("search for reuse") as session:
            return find_reuse(session)

    def pairs(self, video: str | None = None) -> list[ReusePair]:
        """Returns the pairs that are stored, in order of `a`. With a `video`, `a` is always in that video.

        Footage that has more than nine places is paired with only the first eight, unless a `video` is given.
        """
        self._storage.require_collection()
        name = None if video is None else self._known_name(video)
        if not reuse_database(self._folder).exists():
            return []
        with ReuseStore(self._folder) as store:
            found = [min(pair, pair.swapped()) for pair in store.pairs()] if name is None else pairs_of(store, name)
        found.sort(key=lambda pair: (pair.a.video, whole_seconds(pair.a.start), pair.b))
        removed = self._videos.removed()
        return [pair for pair in found if pair.a.video not in removed and pair.b.video not in removed]

    def uncompared(self) -> list[str]:
        """Returns the videos that `update` has not compared yet, of which `pairs` therefore knows nothing."""
        compared = {(video.name, video.content) for video in self._compared()}
        return [entry.name for entry in self._videos.entries() if (entry.name, entry.content) not in compared]

    def repeats(self, targets: Sequence[Span], anchor: Span | None = None) -> list[list[Repeat]]:
        """Returns, for each target of a ranking, its parts whose footage is in the anchor or in a better target."""
        if not reuse_database(self._folder).exists():
            return [[] for _ in targets]
        with ReuseStore(self._folder) as store:
            seen, found = SeenFootage(store, anchor), []
            for rank, target in enumerate(targets, 1):
                found.append(seen.repeats(target))
                seen.add(target, rank)
        return found

    def _compared(self) -> list[ComparedVideo]:
        if reuse_database(self._folder).exists():
            with suppress(DamagedError), ReuseStore(self._folder) as store:  # A run starts a damaged store again.
                return store.videos()
        return []

    def _known_name(self, video: str) -> str:
        return self._videos.get(self._videos.name_of(video)).entry.name
