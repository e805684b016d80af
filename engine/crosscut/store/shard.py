"""The segments of some videos, with their vectors. Written once and never changed."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Vectors
from crosscut.domain.analysis import STATES, VideoEntry
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.models.fusion.smoothing import VideoHashes, video_hashes
from crosscut.models.fusion.space import Embedded
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.keyword_index import KeywordIndex, Lengths, Select, is_current, write_keyword_index
from crosscut.store.videos.video import Video

DATABASE = "segments.sqlite"
MATRICES = ("speech", "visual", "fused", "smoothed", "frames")
TABLES = ("table", "keyframes", "shots")
TABLE = np.dtype(
    [
        ("video", "<i4"),
        ("start", "<f8"),
        ("end", "<f8"),
        ("speech", "u1"),  # a position in STATES
        ("visual", "u1"),
        ("has_speech", "?"),  # whether the vector is real, and not a translation or zeros
        ("has_visual", "?"),
        ("terms", "<i4"),  # its length for BM25
        ("first_frame", "<i8"),
        ("last_frame", "<i8"),
    ]
)
TIMES = np.dtype([("video", "<i4"), ("start", "<f8"), ("end", "<f8")])
_ALL_TEXTS = "SELECT text FROM segments ORDER BY row"
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE videos (number INTEGER PRIMARY KEY, name TEXT NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE segments (row INTEGER PRIMARY KEY, text TEXT NOT NULL, origin TEXT NOT NULL);
"""


@dataclass(frozen=True)
class SegmentedVideo:
    """A video that is ready for a shard. `frames` has each segment's positions among the video's `keyframes`."""

    entry: VideoEntry
    segments: Sequence[Segment]
    frames: Sequence[range]
    keyframes: Sequence[tuple[float, float]]
    shots: Sequence[tuple[float, float]]

    @classmethod
    def of(cls, video: Video, spans: Sequence[Span]) -> "SegmentedVideo":
        segments, frames = list(map(video.describe, spans)), list(map(video.keyframes_in, spans))
        return cls(video.entry, segments, frames, [(one.start, one.end) for one in video.keyframes], video.shots())


def row_video_hashes(videos: Sequence[SegmentedVideo]) -> VideoHashes:
    return np.repeat(video_hashes(video.entry.name for video in videos), [len(video.segments) for video in videos])


def mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))


def write_shard(
    folder: Folder, path: Path, videos: Sequence[SegmentedVideo], embedded: Embedded, frames: Iterable[Vectors]
) -> None:
    """`frames` yields the keyframe vectors of the videos in turn, since they may not fit in memory together."""
    with _publishing_database(folder, path) as connection:
        table = _table(videos, embedded, _fill(connection, videos))
    for name, values in {"table": table, **_times(videos), **_matrices(embedded)}.items():
        _write_array(folder, path / f"{name}.npy", values.dtype, values.shape, [values])
    shape = (sum(len(video.keyframes) for video in videos), embedded.visual.shape[1])
    _write_array(folder, path / "frames.npy", np.dtype("<f4"), shape, frames)


def copy_with_new_keywords(folder: Folder, source: Path, target: Path) -> None:
    """Writes the same shard with today's keyword index. The vectors are hard links, so they take no time or space."""
    table = np.load(source / "table.npy")
    with _publishing_database(folder, target, start_from=source) as connection:
        texts = [text for (text,) in connection.execute(_ALL_TEXTS)]
        table["terms"] = write_keyword_index(connection, texts)
    _write_array(folder, target / "table.npy", table.dtype, table.shape, [table])
    for file in (f"{name}.npy" for name in (*TABLES, *MATRICES) if name != "table"):
        with folder.publishing(target / file) as draft:
            try:
                draft.hardlink_to(source / file)
            except OSError:  # the file system has no hard links, or allows them only to the file's owner
                shutil.copyfile(source / file, draft)


@contextmanager
def _publishing_database(folder: Folder, shard: Path, start_from: Path | None = None) -> Iterator[sqlite3.Connection]:
    try:
        with folder.publishing(shard / DATABASE) as draft:
            if start_from:
                shutil.copyfile(start_from / DATABASE, draft)
            with closing(sqlite3.connect(draft)) as connection:
                yield connection
    except sqlite3.OperationalError as error:
        raise CrosscutError(f"cannot write to the collection: {error}") from error


def _matrices(embedded: Embedded) -> dict[str, Vectors]:
    return {name: getattr(embedded, name) for name in MATRICES if name != "frames"}


def _times(videos: Sequence[SegmentedVideo]) -> dict[str, NDArray[np.void]]:
    return {
        kind: np.fromiter(((n, *times) for n, video in enumerate(videos) for times in getattr(video, kind)), TIMES)
        for kind in ("keyframes", "shots")
    }


def _table(videos: Sequence[SegmentedVideo], embedded: Embedded, lengths: Lengths) -> NDArray[np.void]:
    table = np.zeros(len(embedded.speech), TABLE)
    row = first_frame = 0
    for number, video in enumerate(videos):
        for segment, shown in zip(video.segments, video.frames, strict=True):
            table[row] = (
                *(number, segment.span.start, segment.span.end),
                *(STATES.index(segment.speech), STATES.index(segment.visual)),
                *(embedded.has_speech[row], embedded.has_visual[row], lengths[row]),
                *(first_frame + shown.start, first_frame + shown.stop),
            )
            row += 1
        first_frame += len(video.keyframes)
    return table


def _write_array(
    folder: Folder, path: Path, dtype: np.dtype, shape: tuple[int, ...], parts: Iterable[np.ndarray]
) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    with folder.publishing(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(np.ascontiguousarray(part, dtype).reshape(-1).view(np.uint8).data)


def _fill(connection: sqlite3.Connection, videos: Sequence[SegmentedVideo]) -> Lengths:
    entries = ((n, video.entry.name, serial.dump(video.entry).decode()) for n, video in enumerate(videos))
    segments = [segment for video in videos for segment in video.segments]
    connection.executescript(_SCHEMA)
    connection.executemany("INSERT INTO videos VALUES (?, ?, ?)", entries)
    rows = ((row, segment.text, segment.origin) for row, segment in enumerate(segments))
    connection.executemany("INSERT INTO segments VALUES (?, ?, ?)", rows)
    return write_keyword_index(connection, (segment.text for segment in segments))


class Shard:
    def __init__(self, select: Select, tables: dict[str, NDArray[np.void]], matrices: dict[str, Vectors]) -> None:
        self._select, self.table, self.tables, self.matrices = select, tables["table"], tables, matrices
        self.names: list[str] = [name for (name,) in select("SELECT name FROM videos ORDER BY number")]

    @classmethod
    def open(cls, path: Path) -> "Shard":
        tables, matrices = ({name: mapped(path / f"{name}.npy") for name in names} for names in (TABLES, MATRICES))
        return cls(Database(path / DATABASE).rows, tables, matrices)

    @classmethod
    def in_memory(cls, videos: Sequence[SegmentedVideo], embedded: Embedded, frames: Vectors) -> "Shard":
        connection = sqlite3.connect(":memory:")
        table = _table(videos, embedded, _fill(connection, videos))
        tables, matrices = _times(videos) | {"table": table}, _matrices(embedded) | {"frames": frames}
        return cls(lambda query, *values: connection.execute(query, values).fetchall(), tables, matrices)

    @property
    def has_current_keywords(self) -> bool:
        return is_current(self._select)

    @cached_property
    def keywords(self) -> KeywordIndex:
        """An index from another tokeniser is built again in memory, until a writer stores a new one."""
        if self.has_current_keywords:
            return KeywordIndex(self._select, self.table["terms"])
        return KeywordIndex.in_memory(text for (text,) in self._select(_ALL_TEXTS))

    def entry(self, number: int) -> VideoEntry:
        return serial.load(VideoEntry, self._select("SELECT entry FROM videos WHERE number = ?", number)[0][0])

    def texts(self, rows: Sequence[int]) -> list[tuple[int, str, str]]:
        """The row, text and origin of each."""
        return self._select("SELECT * FROM segments WHERE row IN (SELECT value FROM json_each(?))", json.dumps(rows))
