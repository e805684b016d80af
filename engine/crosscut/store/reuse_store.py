"""The folder `reuse`: which videos have been compared, the footage that they share, and the file of the graph.

All of it can be made again from the videos' fingerprints.
"""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from crosscut.base import serial
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.reuse import FINGERPRINT_RATE, MOST_PARTNERS, Match, ReusePair
from crosscut.domain.spans import Span
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.manifest import FileChecksum

_MIGRATIONS = [
    [
        # A number is never used again, since the graph may still hold the points of the video that had it.
        """CREATE TABLE videos (
            number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, content TEXT NOT NULL,
            duration REAL NOT NULL, in_graph INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE matches (
            later INTEGER NOT NULL, earlier INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
            earlier_first REAL NOT NULL, earlier_last REAL NOT NULL, score REAL NOT NULL,
            is_common INTEGER NOT NULL)""",
        "CREATE INDEX matches_by_later ON matches (later)",
        "CREATE INDEX matches_by_earlier ON matches (earlier)",
        "CREATE TABLE graph (file TEXT NOT NULL, checksum TEXT NOT NULL)",
        "CREATE TABLE stale_points (video INTEGER PRIMARY KEY)",
    ]
]
_PAIRS = """SELECT e.name, e.duration, earlier_first, earlier_last, l.name, l.duration, first, last, score
    FROM matches JOIN videos e ON e.number = earlier JOIN videos l ON l.number = later"""
_ORPHANS = """SELECT DISTINCT later FROM matches gone WHERE earlier = ? AND is_common AND NOT EXISTS (
    SELECT * FROM matches kept WHERE kept.later = gone.later AND kept.earlier != gone.earlier
    AND kept.first < gone.last AND kept.last > gone.first)"""
_MARGIN = 0.2  # seconds. A fingerprint next to a cut also shows the other shot, so a match starts late and ends early.


@dataclass(frozen=True, slots=True)
class ComparedVideo:
    """Videos are numbered in the order in which they were compared. `in_graph` is true of the graph's saved file."""

    number: int
    name: str
    content: str
    duration: float
    in_graph: bool


def reuse_folder(folder: Folder) -> Path:
    return folder.root / "reuse"


def reuse_database(folder: Folder) -> Path:
    return reuse_folder(folder) / "matches.sqlite"


class ReuseStore:
    def __init__(self, folder: Folder) -> None:
        """Opens the database, which must exist."""
        self._folder, self.database = folder, Database(reuse_database(folder), _MIGRATIONS)

    @classmethod
    def created(cls, folder: Folder) -> Self:
        if not reuse_database(folder).exists():
            with folder.publishing(reuse_database(folder)) as draft:  # so that no reader finds it without its tables
                draft.touch()
                Database(draft, _MIGRATIONS).close()
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def videos(self) -> list[ComparedVideo]:
        return [ComparedVideo(*row) for row in self.database.rows("SELECT * FROM videos ORDER BY number")]

    def video_count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM videos"))

    def next_number(self) -> int:
        return int(self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'videos'") or 0) + 1

    def add(self, number: int, entry: VideoEntry, matches: Sequence[Match]) -> None:
        with self.database.transaction():
            self.database.rows(
                "INSERT INTO videos VALUES (?, ?, ?, ?, 0)", number, entry.name, entry.content, entry.duration
            )
            rows = ((number, *astuple(match), _is_common(match, matches)) for match in matches)
            self.database.for_each("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def matches_of(self, number: int) -> list[Match]:
        """Returns a video's matches with those that were compared before it, and with itself."""
        return [Match(*row[1:-1]) for row in self.database.rows("SELECT * FROM matches WHERE later = ?", number)]

    def forget(self, numbers: Sequence[int]) -> None:
        """Forgets videos and their matches, and notes which of them still have points in the graph's file.

        A later video is forgotten too, and so compared again, if some of its footage stayed out of the graph because
        it had all its partners, and the last of those has now gone.
        """
        rows, waiting = self.database.rows, list(numbers)
        with self.database.transaction():
            while waiting:
                number = waiting.pop()
                rows("INSERT INTO stale_points SELECT number FROM videos WHERE number = ? AND in_graph", number)
                rows("DELETE FROM videos WHERE number = ?", number)
                orphans = rows(_ORPHANS, number)
                rows("DELETE FROM matches WHERE later = ? OR earlier = ?", number, number)
                waiting += [later for (later,) in orphans]

    def stale_points(self) -> list[int]:
        return [video for (video,) in self.database.rows("SELECT video FROM stale_points")]

    def graph_file(self) -> Path | None:
        """Returns the saved graph, if there is one. It raises DamagedError if the file is not as it was written."""
        for name, checksum in self.database.rows("SELECT * FROM graph"):
            path: Path = reuse_folder(self._folder) / name
            serial.load(FileChecksum, checksum).check(path, True)
            return path
        return None

    def set_graph(self, path: Path | None, added: Iterable[int] = ()) -> None:
        """Records a new file that has no stale points, and has gained the videos `added`. Other files are deleted."""
        with self.database.transaction():
            self.database.rows("DELETE FROM graph")
            self.database.rows("DELETE FROM stale_points")
            if path:
                self.database.rows(
                    "INSERT INTO graph VALUES (?, ?)", path.name, serial.dump(FileChecksum.of(path)).decode()
                )
                self.database.for_each("UPDATE videos SET in_graph = 1 WHERE number = ?", ([one] for one in added))
            else:
                self.database.rows("UPDATE videos SET in_graph = 0")
        self.delete_other_graphs()

    def delete_other_graphs(self) -> None:
        current = self.database.value("SELECT file FROM graph")
        for path in reuse_folder(self._folder).glob("*.hnsw"):
            if path.name != current:
                path.unlink()

    def pairs(self) -> list[ReusePair]:
        """Returns every pair. In those that this class returns, `a` is the place that was compared first."""
        return [_pair(*row) for row in self.database.rows(_PAIRS)]

    def pairs_with_earlier(self, video: str) -> list[ReusePair]:
        """Returns the pairs whose `b` is in this video. Any footage has few of those, however often it is used."""
        return [_pair(*row) for row in self.database.rows(f"{_PAIRS} WHERE l.name = ?", video)]

    def pairs_with_later(self, video: str) -> list[ReusePair]:
        return [_pair(*row) for row in self.database.rows(f"{_PAIRS} WHERE e.name = ?", video)]


def _is_common(match: Match, matches: Iterable[Match]) -> bool:
    return sum(other.first < match.last and other.last > match.first for other in matches) >= MOST_PARTNERS


def _pair(
    name: str,
    duration: float,
    first: float,
    last: float,
    later: str,
    later_duration: float,
    later_first: int,
    later_last: int,
    score: float,
) -> ReusePair:
    def span(video: str, length: float, first: float, last: float) -> Span:
        start, end = first / FINGERPRINT_RATE - _MARGIN, last / FINGERPRINT_RATE + _MARGIN
        return Span(video, max(round(start, 1), 0), min(round(end, 1), length))

    return ReusePair(
        span(name, duration, first, last), span(later, later_duration, later_first, later_last), round(score, 3)
    )
