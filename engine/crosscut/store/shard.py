"""The segments of some videos, with their vectors. Written once and never changed."""

import json
import sqlite3
import threading
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.packed import Bits, PackedMatrix, pack
from crosscut.base.vectors import Mask, Matrix, Vectors, parts_of
from crosscut.domain.analysis import STATES, VideoEntry
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.models.fusion.smoothing import VideoHashes, video_hashes
from crosscut.models.fusion.space import Embedded
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.files import open_text_index, text_index_name, write_text_index
from crosscut.store.text_index.reading import TextIndex
from crosscut.store.text_index.tracks import Track, tracks_of
from crosscut.store.videos.video import Video

DATABASE = "segments.sqlite"
MATRICES = ("speech", "visual", "fused", "smoothed", "frames")
OPTIONAL_MATRICES = ("said", "picture_terms", "subject")  # they have files only in a model that uses them
SEGMENT_MATRICES = tuple(name for name in (*MATRICES, *OPTIONAL_MATRICES) if name != "frames")
FRAME_LINKS = "frame_links.npy"  # the graph of the frames, which only a shard with many has
MANY_FRAMES = 50_000  # from this number on, a shard's frames also take 8 bits for each number, and not 16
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
        ("terms", "<i4"),  # 0 if it has no words
        ("first_frame", "<i8"),
        ("last_frame", "<i8"),
    ]
)
TIMES = np.dtype([("video", "<i4"), ("start", "<f8"), ("end", "<f8")])
Select = Callable[..., list[Any]]  # runs a query with its values, and returns the rows
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE videos (number INTEGER PRIMARY KEY, name TEXT NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE segments (row INTEGER PRIMARY KEY, text TEXT NOT NULL, origin TEXT NOT NULL);
"""


@dataclass(frozen=True)
class SegmentedVideo:
    """A video that is ready for a shard. `frames` has each segment's positions among the video's `keyframes`.

    `keyframes` and `shots` have a row for each, with its start and end. A collection can have millions of them.
    """

    entry: VideoEntry
    segments: Sequence[Segment]
    frames: Sequence[range]
    keyframes: NDArray[np.float64]
    shots: NDArray[np.float64]
    tracks: Sequence[Track]

    @classmethod
    def of(cls, video: Video, spans: Sequence[Span]) -> "SegmentedVideo":
        segments, frames = list(map(video.describe, spans)), list(map(video.keyframes_in, spans))
        keyframes = np.array([(one.start, one.end) for one in video.keyframes], np.float64)
        return cls(video.entry, segments, frames, keyframes, np.array(video.shots(), np.float64), tracks_of(video))


@dataclass(frozen=True)
class ShardVectors:
    """What `Embedded` holds, for more segments than fit in memory. `matrices` has each of `SEGMENT_MATRICES`."""

    matrices: Mapping[str, Matrix]
    has_speech: Mask
    has_visual: Mask

    def with_matrix(self, name: str, matrix: Matrix) -> "ShardVectors":
        return replace(self, matrices={**self.matrices, name: matrix})


def row_video_hashes(videos: Sequence[SegmentedVideo]) -> VideoHashes:
    return np.repeat(video_hashes(video.entry.name for video in videos), [len(video.segments) for video in videos])


def mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))


def write_shard(
    folder: Folder, path: Path, videos: Sequence[SegmentedVideo], vectors: ShardVectors, frames: Iterable[Vectors]
) -> None:
    """`frames` yields the keyframe vectors of the videos in turn, since they may not fit in memory together."""
    with _publishing_database(folder, path) as connection:
        _fill(connection, videos)
    write_text_index(folder, path, _text_index(videos))
    for name, values in {"table": _table(videos, vectors), **_times(videos)}.items():
        write_array(folder, path / f"{name}.npy", values.dtype, values.shape, [values])
    for name, matrix in vectors.matrices.items():
        if matrix.shape[1] or name not in OPTIONAL_MATRICES:
            _write_packed(folder, path / f"{name}.npy", matrix.shape, parts_of(matrix), 16)
    shape = (sum(len(video.keyframes) for video in videos), vectors.matrices["visual"].shape[1])
    _write_packed(folder, path / "frames.npy", shape, frames, 8 if shape[0] >= MANY_FRAMES else 16)


def _write_packed(folder: Folder, path: Path, shape: tuple[int, ...], parts: Iterable[Vectors], bits: Bits) -> None:
    empty = pack(np.zeros((0, shape[1]), np.float32), bits)
    write_array(folder, path, empty.dtype, (shape[0], *empty.shape[1:]), (pack(part, bits) for part in parts))


def _text_index(videos: Sequence[SegmentedVideo]) -> TextIndex:
    return build_text_index(
        [VideoText(video.tracks, [(one.span.start, one.span.end) for one in video.segments]) for video in videos]
    )


@contextmanager
def _publishing_database(folder: Folder, shard: Path) -> Iterator[sqlite3.Connection]:
    try:
        with folder.publishing(shard / DATABASE) as draft, closing(sqlite3.connect(draft)) as connection:
            yield connection
    except sqlite3.OperationalError as error:
        raise CrosscutError(f"cannot write to the collection: {error}") from error


def _times(videos: Sequence[SegmentedVideo]) -> dict[str, NDArray[np.void]]:
    return {
        kind: np.fromiter(
            ((n, *times) for n, video in enumerate(videos) for times in getattr(video, kind).tolist()), TIMES
        )
        for kind in ("keyframes", "shots")
    }


def _table(videos: Sequence[SegmentedVideo], embedded: Embedded | ShardVectors) -> NDArray[np.void]:
    table = np.zeros(len(embedded.has_speech), TABLE)
    row = first_frame = 0
    for number, video in enumerate(videos):
        for segment, shown in zip(video.segments, video.frames, strict=True):
            table[row] = (
                *(number, segment.span.start, segment.span.end),
                *(STATES.index(segment.speech), STATES.index(segment.visual)),
                *(embedded.has_speech[row], embedded.has_visual[row], len(segment.text.split())),
                *(first_frame + shown.start, first_frame + shown.stop),
            )
            row += 1
        first_frame += len(video.keyframes)
    return table


def write_array(
    folder: Folder, path: Path, dtype: np.dtype, shape: tuple[int, ...], parts: Iterable[np.ndarray]
) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    with folder.publishing(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(np.ascontiguousarray(part, dtype).reshape(-1).view(np.uint8).data)


def _fill(connection: sqlite3.Connection, videos: Sequence[SegmentedVideo]) -> None:
    entries = ((n, video.entry.name, serial.dump(video.entry).decode()) for n, video in enumerate(videos))
    segments = [segment for video in videos for segment in video.segments]
    connection.executescript(_SCHEMA)
    connection.executemany("INSERT INTO videos VALUES (?, ?, ?)", entries)
    rows = ((row, segment.text, segment.origin) for row, segment in enumerate(segments))
    connection.executemany("INSERT INTO segments VALUES (?, ?, ?)", rows)
    connection.commit()


class Shard:
    """`text_index` returns the index of timed text. It is None if that was not published with the shard.

    `frame_links` has each frame's neighbours in the graph of frames, if the shard has one.
    """

    def __init__(
        self,
        select: Select,
        tables: dict[str, NDArray[np.void]],
        matrices: dict[str, Vectors],
        text_index: Callable[[], TextIndex] | None,
        frame_links: NDArray[np.uint32] | None = None,
    ) -> None:
        self.text_index, self.frame_links = text_index, frame_links
        self._select, self.table, self.tables = select, tables["table"], tables
        matrices = dict.fromkeys(OPTIONAL_MATRICES, np.zeros((len(self.table), 0), np.float32)) | matrices
        self.matrices = {name: PackedMatrix(stored) for name, stored in matrices.items()}
        self.names: list[str] = [name for (name,) in select("SELECT name FROM videos ORDER BY number")]

    @classmethod
    def open(cls, path: Path, published: Container[str]) -> "Shard":
        """`published` has the model's files, by their paths inside its folder."""
        optional = [name for name in OPTIONAL_MATRICES if f"{path.name}/{name}.npy" in published]
        tables, matrices = (
            {name: mapped(path / f"{name}.npy") for name in names} for names in (TABLES, (*MATRICES, *optional))
        )
        has_text_index = f"{path.name}/{text_index_name()}" in published
        # The file is mapped now, since a writer may delete it before it is needed.
        index = open_text_index(path) if has_text_index else None
        links = mapped(path / FRAME_LINKS) if f"{path.name}/{FRAME_LINKS}" in published else None
        return cls(Database(path / DATABASE).rows, tables, matrices, (lambda: index) if index else None, links)

    @classmethod
    def in_memory(cls, videos: Sequence[SegmentedVideo], embedded: Embedded, frames: Vectors) -> "Shard":
        connection, lock = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()
        _fill(connection, videos)
        tables = _times(videos) | {"table": _table(videos, embedded)}
        matrices = {name: getattr(embedded, name) for name in SEGMENT_MATRICES} | {"frames": frames}

        def select(query: str, *values: object) -> list[Any]:
            with lock:
                return connection.execute(query, values).fetchall()

        return cls(select, tables, matrices, lambda: _text_index(videos))

    def entry(self, number: int) -> VideoEntry:
        return serial.load(VideoEntry, self._select("SELECT entry FROM videos WHERE number = ?", number)[0][0])

    def texts(self, rows: Sequence[int]) -> list[tuple[int, str, str]]:
        """The row, text and origin of each."""
        return self._select("SELECT * FROM segments WHERE row IN (SELECT value FROM json_each(?))", json.dumps(rows))
