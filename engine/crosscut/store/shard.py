"""The segments of some videos, with their vectors. Written once and never changed."""

import json
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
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
from crosscut.store.videos.video import Video
from crosscut.text.tokens import FUNCTION_WORDS, is_unspaced_character, tokens

Postings = dict[str, "array[int]"]
Select = Callable[..., list[Any]]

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
        ("terms", "<i4"),
        ("first_frame", "<i8"),
        ("last_frame", "<i8"),
    ]
)
TIMES = np.dtype([("video", "<i4"), ("start", "<f8"), ("end", "<f8")])
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE videos (number INTEGER PRIMARY KEY, name TEXT NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE segments (row INTEGER PRIMARY KEY, text TEXT NOT NULL, origin TEXT NOT NULL);
    CREATE TABLE terms (term TEXT PRIMARY KEY, postings BLOB NOT NULL);
"""


@dataclass(frozen=True)
class SegmentedVideo:
    """`frames` has each segment's positions among the video's `keyframes`."""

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
    table, postings = _tabulated(videos, embedded)
    for name, values in {"table": table, **_times(videos), **_matrices(embedded)}.items():
        _write_array(folder, path / f"{name}.npy", values.dtype, values.shape, [values])
    shape = (sum(len(video.keyframes) for video in videos), embedded.visual.shape[1])
    _write_array(folder, path / "frames.npy", np.dtype("<f4"), shape, frames)
    try:
        with folder.publishing(path / "segments.sqlite") as draft, closing(sqlite3.connect(draft)) as connection:
            _fill(connection, videos, postings)
    except sqlite3.OperationalError as error:
        raise CrosscutError(f"cannot write to the collection: {error}") from error


def _matrices(embedded: Embedded) -> dict[str, Vectors]:
    return {name: getattr(embedded, name) for name in MATRICES if name != "frames"}


def _times(videos: Sequence[SegmentedVideo]) -> dict[str, NDArray[np.void]]:
    return {
        kind: np.fromiter(((n, *times) for n, video in enumerate(videos) for times in getattr(video, kind)), TIMES)
        for kind in ("keyframes", "shots")
    }


def _tabulated(videos: Sequence[SegmentedVideo], embedded: Embedded) -> tuple[NDArray[np.void], Postings]:
    table = np.zeros(len(embedded.speech), TABLE)
    postings: Postings = defaultdict(lambda: array("i"))
    row = first_frame = 0
    for number, video in enumerate(videos):
        for segment, shown in zip(video.segments, video.frames, strict=True):
            counts = Counter(tokens(segment.text))
            length = sum(count for term, count in counts.items() if term not in FUNCTION_WORDS) or int(bool(counts))
            for term, count in counts.items():
                postings[term].extend((row, count))
            table[row] = (
                *(number, segment.span.start, segment.span.end),
                *(STATES.index(segment.speech), STATES.index(segment.visual)),
                *(embedded.has_speech[row], embedded.has_visual[row], length),
                *(first_frame + shown.start, first_frame + shown.stop),
            )
            row += 1
        first_frame += len(video.keyframes)
    return table, postings


def _write_array(
    folder: Folder, path: Path, dtype: np.dtype, shape: tuple[int, ...], parts: Iterable[np.ndarray]
) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    with folder.publishing(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(np.ascontiguousarray(part, dtype).reshape(-1).view(np.uint8).data)


def _fill(connection: sqlite3.Connection, videos: Sequence[SegmentedVideo], postings: Postings) -> None:
    entries = ((n, video.entry.name, serial.dump(video.entry).decode()) for n, video in enumerate(videos))
    segments = enumerate(segment for video in videos for segment in video.segments)
    connection.executescript(_SCHEMA)
    connection.executemany("INSERT INTO videos VALUES (?, ?, ?)", entries)
    connection.executemany("INSERT INTO segments VALUES (?, ?, ?)", ((row, s.text, s.origin) for row, s in segments))
    connection.executemany("INSERT INTO terms VALUES (?, ?)", ((t, rows.tobytes()) for t, rows in postings.items()))
    connection.commit()


class Shard:
    def __init__(self, select: Select, tables: dict[str, NDArray[np.void]], matrices: dict[str, Vectors]) -> None:
        self._select, self.table, self.tables, self.matrices = select, tables["table"], tables, matrices
        self.names: list[str] = [name for (name,) in select("SELECT name FROM videos ORDER BY number")]

    @classmethod
    def open(cls, path: Path) -> "Shard":
        tables, matrices = ({name: mapped(path / f"{name}.npy") for name in names} for names in (TABLES, MATRICES))
        return cls(Database(path / "segments.sqlite").rows, tables, matrices)

    @classmethod
    def in_memory(cls, videos: Sequence[SegmentedVideo], embedded: Embedded, frames: Vectors) -> "Shard":
        table, postings = _tabulated(videos, embedded)
        _fill(connection := sqlite3.connect(":memory:"), videos, postings)
        tables, matrices = _times(videos) | {"table": table}, _matrices(embedded) | {"frames": frames}
        return cls(lambda query, *values: connection.execute(query, values).fetchall(), tables, matrices)

    def entry(self, number: int) -> VideoEntry:
        return serial.load(VideoEntry, self._select("SELECT entry FROM videos WHERE number = ?", number)[0][0])

    def texts(self, rows: Sequence[int]) -> list[tuple[int, str, str]]:
        """The row, text and origin of each."""
        return self._select("SELECT * FROM segments WHERE row IN (SELECT value FROM json_each(?))", json.dumps(rows))

    def postings(self, token: str) -> NDArray[np.int32]:
        """A row and a count for each segment that has the token."""
        test = "instr(term, ?)" if is_unspaced_character(token) else "term = ?"  # the index has pairs of those
        found = self._select(f"SELECT postings FROM terms WHERE {test}", token)
        pairs = np.frombuffer(b"".join(postings for (postings,) in found), np.int32).reshape(-1, 2)
        return pairs[np.unique(pairs[:, 0], return_index=True)[1]] if len(found) > 1 else pairs
