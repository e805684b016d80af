"""A published model, read as one table of segments whatever shards it lies in."""

import copy
from bisect import bisect_right
from collections.abc import Callable, Sequence, Set
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from crosscut.base.errors import CrosscutError, no_such_video
from crosscut.base.packed import PackedMatrix
from crosscut.base.progress import Progress
from crosscut.base.vectors import Mask, Rows, Vectors, above_mean, distances_from, parts_of
from crosscut.domain.analysis import STATES, VideoEntry
from crosscut.domain.mentions import SAID
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span, clock
from crosscut.index.subset import Subset
from crosscut.index.table import Moments, Table, moments
from crosscut.index.text_upgrade import upgraded_text_index
from crosscut.index.timed_text import TimedText
from crosscut.models.fusion.space import Embedded, Space
from crosscut.store.folder import Folder
from crosscut.store.manifest import ModelRecord
from crosscut.store.shard import OPTIONAL_MATRICES, Shard, mapped
from crosscut.store.text_index.reading import TextIndex
from crosscut.store.videos.opening import open_video
from crosscut.store.videos.video import Video

SPACE_FILE = "space.safetensors"
REFERENCE_FILE = "reference.npy"
REFERENCE_LINKS_FILE = "reference_links.npy"
SUBJECTS_FILE = "subjects.safetensors"
WORDS_FILE = "words.safetensors"
INDEX_PREFIX = "index-"
_FRAME_EDGES = ("first_frame", "last_frame")


class IndexedModel(Table):
    """A trained model with the segments that it has embedded. Raises DamagedError if a file is not as published.

    Some of the shards' rows are left out, as if they were not there: those of a `hidden` video, and those of a video
    that a later shard has again. So there are two ways to number rows. Callers see only the visible ones, and
    a stored row is a position in the shards laid end to end.
    """

    def __init__(self, folder: Folder, record: ModelRecord, hidden: Set[str] = frozenset()) -> None:
        self.record, self.learnt, self.whole, self.hidden = record, record.learnt, self, hidden
        self.keys = record.learnt.keys
        self._folder, self.path = folder, folder.models / record.folder
        for name in record.checksums:
            if not name.startswith(INDEX_PREFIX):
                self.checked(name)
        reference, links = (
            mapped(self.path / name) if name in record.checksums else None
            for name in (REFERENCE_FILE, REFERENCE_LINKS_FILE)
        )
        self.space = Space.from_arrays(load((self.path / SPACE_FILE).read_bytes()), reference, links)
        self._opened = lru_cache(64)(lambda name: open_video(folder, self.whole.entry(name)))
        self.scan: Callable[[PackedMatrix, Vectors], Vectors] = PackedMatrix.dot  # a GPU can take its place
        self.progress = Progress()  # hears of an index that has to be built before it can be read
        self.unindexed: tuple[str, ...] = ()  # the videos whose latest corrections are not in the files
        self._join([Shard.open(self.path / name, record.checksums) for name in record.shards])

    def over(self, shard: Shard) -> "IndexedModel":
        """This model with other segments in place of its own. `whole` still leads here."""
        view = copy.copy(self)
        view._join([shard])
        view.suppress_overlaps = False  # the spans were chosen by somebody, and each must be ranked
        return view

    def append(self, shard: Shard) -> None:
        """Adds a shard that is not published. Call this before anything else reads the model."""
        self._join([*self.shards, shard])

    @cached_property
    def corrected_videos(self) -> set[str]:
        """The videos that may have corrected words."""
        return {*self.record.corrected, *self.unindexed}

    def is_corrected(self, video: str, start: float, end: float) -> bool:
        """Tells whether any of the words between two times is corrected."""
        return video in self.corrected_videos and self.video(video).overlay.changes_between(start, end)

    def _join(self, shards: list[Shard]) -> None:
        """Takes its rows from these shards, and forgets whatever was cached for the rows before."""
        for name in list(self.__dict__):
            if isinstance(getattr(type(self), name, None), cached_property):
                del self.__dict__[name]
        self.shards = shards
        self.first_rows = np.cumsum([0, *(len(shard.table) for shard in self.shards)]).tolist()
        self._first_videos = np.cumsum([0, *(len(shard.names) for shard in self.shards)]).tolist()
        stored_names = [name for shard in shards for name in shard.names]
        latest = dict(zip(stored_names, range(len(stored_names)), strict=True))
        visible = np.zeros(len(stored_names), bool)
        visible[[number for name, number in latest.items() if name not in self.hidden]] = True
        self._visible_videos = Subset(visible)
        self.names = [stored_names[number] for number in self._visible_videos.positions.tolist()]
        self._numbers = {name: number for number, name in enumerate(self.names)}
        table = shards[0].table if len(shards) == 1 else np.concatenate([shard.table for shard in shards])
        stored_videos = table["video"] + np.repeat(self._first_videos[:-1], np.diff(self.first_rows))
        self.visible_rows = Subset(self._visible_videos.mask[stored_videos])
        self.table = self.visible_rows.of(table)
        self.videos: Rows = self._visible_videos.renumbered(self.visible_rows.of(stored_videos))
        self.video_starts: Rows = np.searchsorted(self.videos, np.arange(len(self.names) + 1))
        self.has_speech: Mask = self.table["has_speech"].copy()
        self.has_visual: Mask = self.table["has_visual"].copy()

    def __contains__(self, video: str) -> bool:
        return video in self._numbers

    def checked(self, name: str, thorough: bool = False) -> Path:
        self.record.checksums[name].check(self.path / name, thorough)
        return self.path / name

    def entry(self, video: str) -> VideoEntry:
        number = int(self._visible_videos.positions[self.number_of(video)])
        shard = bisect_right(self._first_videos, number) - 1
        return self.shards[shard].entry(number - self._first_videos[shard])

    def video(self, name: str) -> Video:
        return self._opened(name)

    def rows_of(self, video: str) -> slice:
        rows = self.rows_of_number(self.number_of(video))
        return slice(rows.start, rows.stop)

    def row_at(self, span: Span) -> int | None:
        rows = self.rows_of(span.video)
        found = np.flatnonzero((self.table["start"][rows] == span.start) & (self.table["end"][rows] == span.end))
        return rows.start + int(found[0]) if len(found) else None

    def rows_making_up(self, span: Span) -> Rows:
        """The span's own row if it is a segment, and otherwise every row that it overlaps."""
        if (row := self.row_at(span)) is not None:
            return np.array([row])
        own = self.rows_of(span.video)
        times = self.table[own]
        return int(own.start) + np.flatnonzero((times["start"] < span.end) & (times["end"] > span.start))

    def describe(self, span: Span) -> Segment:
        """What is said in any span, whether or not it is a segment."""
        if (row := self.row_at(span)) is not None:
            return self.segment(row)
        video = self.video(span.video)
        if span.start >= video.entry.duration:
            raise CrosscutError(f"{span} starts after the video's end at {clock(video.entry.duration)}")
        return video.describe(span)

    def segment(self, row: int) -> Segment:
        return self.segments([row])[0]

    def segments(self, rows: Sequence[int]) -> list[Segment]:
        visible, said = np.array(rows, np.intp), dict[int, tuple[str, str]]()
        stored = self.visible_rows.original(visible).tolist()
        for shard, first, last in zip(self.shards, self.first_rows, self.first_rows[1:], strict=False):
            if own := [row - first for row in stored if first <= row < last]:
                said |= {row + first: (text, origin) for row, text, origin in shard.texts(own)}
        return [
            Segment(Span(self.names[video], start, end), *said[row], STATES[speech], STATES[visual])
            for row, video, (_, start, end, speech, visual, *_) in zip(
                stored, self.videos[visible].tolist(), self.table[visible].tolist(), strict=True
            )
        ]

    @cached_property
    def can_follow(self) -> Mask:
        if self.whole is self:
            return super().can_follow
        return np.array([self.whole.row_at(self.span(row)) is not None for row in range(len(self))])

    def from_segments(self, values: Vectors) -> Vectors:
        return values

    @cached_property
    def first_frames(self) -> list[int]:
        """Where each shard's keyframes start among the stored ones, and then where the last shard's end."""
        return [0, *accumulate(len(shard.tables["keyframes"]) for shard in self.shards)]

    @cached_property
    def frame_ranges(self) -> tuple[Rows, Rows]:
        offsets = self.visible_rows.of(np.repeat(self.first_frames[:-1], np.diff(self.first_rows)))
        first, last = (self.visible_frames.renumbered(self.table[edge] + offsets) for edge in _FRAME_EDGES)
        return first, last

    @cached_property
    def visible_frames(self) -> Subset:
        if self._visible_videos.mask.all():  # the table of millions of keyframes need not be read
            return Subset(np.ones(self.first_frames[-1], bool))
        masks = np.split(self._visible_videos.mask, self._first_videos[1:-1])
        videos = (shard.tables["keyframes"]["video"] for shard in self.shards)
        return Subset(np.concatenate([mask[own] for mask, own in zip(masks, videos, strict=True)]))

    @cached_property
    def has_frames(self) -> bool:
        """Imported features have none."""
        return bool(self.visible_frames.mask.any())

    @cached_property
    def keyframes(self) -> NDArray[np.void]:
        return self.times("keyframes")

    @cached_property
    def frame_bounds(self) -> tuple[Moments, Moments]:
        frames = self.keyframes
        return moments(frames["video"], frames["start"]), moments(frames["video"], frames["end"])

    def times(self, kind: str) -> NDArray[np.void]:
        """The video, start and end of all `keyframes` or all detected `shots`."""
        stored = self._stored_times(kind)
        times = Subset(self._visible_videos.mask[stored["video"]]).of(stored)
        times["video"] = self._visible_videos.renumbered(times["video"])
        return times

    def _stored_times(self, kind: str) -> NDArray[np.void]:
        times = np.concatenate(parts := [shard.tables[kind] for shard in self.shards])
        times["video"] += np.repeat(np.array(self._first_videos[:-1], np.int32), list(map(len, parts)))
        return times

    def take(self, matrix: str, rows: Rows) -> Vectors:
        return self._from_shards(matrix, rows, PackedMatrix.__getitem__)

    def _from_shards(self, matrix: str, rows: Rows, read: Callable[[PackedMatrix, Rows], Vectors]) -> Vectors:
        """Calls `read` with each shard's part of some visible rows, and returns the results in the order of `rows`."""
        rows = self._visible(matrix).original(rows)
        firsts = self.first_frames if matrix == "frames" else self.first_rows
        if len(self.shards) == 1 or not len(rows):
            return read(self.shards[0].matrices[matrix], rows)
        owners = np.searchsorted(firsts, rows, "right") - 1
        shards = np.flatnonzero(np.bincount(owners)).tolist()
        parts = [read(self.shards[one].matrices[matrix], rows[owners == one] - firsts[one]) for one in shards]
        results = np.empty((len(rows), parts[0].shape[1]), np.float32)
        results[np.argsort(owners, kind="stable")] = np.concatenate(parts)
        return results

    def _visible(self, matrix: str) -> Subset:
        return self.visible_frames if matrix == "frames" else self.visible_rows

    def embedded(self, rows: Rows) -> Embedded:
        speech, visual, fused, smoothed = (self.take(name, rows) for name in ("speech", "visual", "fused", "smoothed"))
        optional = {name: self.take(name, rows) for name in OPTIONAL_MATRICES}
        return Embedded(speech, visual, fused, smoothed, self.has_speech[rows], self.has_visual[rows], **optional)

    def embedded_once(self, rows: Rows) -> Embedded:
        """For a pass over the whole model, which would otherwise end with all of its vectors in memory."""
        vectors = self.embedded(rows)
        for shard in self.shards:
            for matrix in shard.matrices.values():
                matrix.release_pages()
        return vectors

    def dot(self, matrix: str, vector: Vectors, rows: Rows | None = None) -> Vectors:
        """Returns each row's product with a vector. With `rows` None, all of them are scanned."""
        return self.dots(matrix, vector[None], rows)[:, 0]

    def dots(self, matrix: str, vectors: Vectors, rows: Rows | None = None) -> Vectors:
        """The same for several vectors, with one column for each. The rows are read only once."""
        if rows is not None:
            return self._from_shards(matrix, rows, lambda stored, own: stored.dot(vectors, own))
        products = np.concatenate([self.scan(shard.matrices[matrix], vectors) for shard in self.shards])
        return self._visible(matrix).of(products)

    def above_mean(self, matrix: str, vector: Vectors, rows: Rows | None = None) -> Vectors:
        """Returns a search's product with each row of `speech`, `visual` or `frames`, less that with the mean row."""
        centre = self.space.speech_centre if matrix == "speech" else self.space.visual_centre
        if rows is None and matrix in self._distances:
            return self._distances[matrix] * self.dot(matrix, vector)
        products = self.dots(matrix, np.array([vector, centre]), rows)
        if rows is not None:
            return above_mean(products, centre)
        self._distances[matrix] = distances_from(centre, products[:, 1])  # Later scans need only one product a row.
        return self._distances[matrix] * products[:, 0]

    @cached_property
    def _distances(self) -> dict[str, Vectors]:
        return {}

    @property
    def text(self) -> TimedText:
        """What is said in the model's videos."""
        return self.timed_text(SAID)

    def timed_text(self, source: str) -> TimedText:
        return self.cache.get(("text", source), (), lambda: TimedText(self, source))

    @cached_property
    def text_indexes(self) -> list[TextIndex]:
        """Each shard's index of timed text. Any that is missing is built now."""
        return [
            shard.text_index() if shard.text_index else upgraded_text_index(self._folder, self, number)
            for number, shard in enumerate(self.shards)
        ]

    def video_numbers(self) -> list[Rows]:
        """For each shard, the number of each of its videos among `names`, or -1 for one that is not visible."""
        visible = self._visible_videos.mask
        return np.split(np.where(visible, np.cumsum(visible) - 1, -1), self._first_videos[1:-1])

    @cached_property
    def rows_by_name(self) -> Rows:
        """Every row, by video name and then by time, however the shards came about."""
        places = np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))
        return np.argsort(places[self.videos], kind="stable")

    @cached_property
    def speech_half_lengths(self) -> Vectors:
        """The length of the first half of each fused vector."""
        halves = (np.hsplit(part, 2)[0] for shard in self.shards for part in parts_of(shard.matrices["fused"]))
        lengths: Vectors = np.sqrt(np.concatenate([np.einsum("ij,ij->i", half, half) for half in halves]))
        return self.visible_rows.of(lengths)

    def number_of(self, video: str) -> int:
        if video not in self._numbers:
            raise no_such_video(video)
        return self._numbers[video]
