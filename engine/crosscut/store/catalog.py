"""Records which files were seen, and each video's current analysis. A copy is kept, in case the catalog is lost."""

import hashlib
import os
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from crosscut.base import serial
from crosscut.base.checksums import content_hash
from crosscut.base.errors import CrosscutError
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.transcript_choice import UseTranscript
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.integrity import copy_database, require_whole_pages

_MIGRATIONS = [
    [
        """CREATE TABLE files (
            path BLOB PRIMARY KEY, stamp TEXT, content TEXT, video TEXT, previous TEXT, error TEXT)""",
        "CREATE INDEX files_by_video ON files (video)",
        """CREATE TABLE videos (
            name TEXT PRIMARY KEY, entry TEXT NOT NULL, home BLOB, transcript BLOB,
            transcripts BLOB, audio_track INTEGER, language TEXT)""",
    ],
    ["ALTER TABLE videos ADD COLUMN use_transcript TEXT"],
    ["CREATE TABLE relinked (name TEXT PRIMARY KEY, path BLOB NOT NULL)"],
]
# Of a video's files, the one that it was last relinked to comes first, and then the one that was analysed.
_PATHS = """SELECT video, files.path FROM files
    LEFT JOIN relinked ON relinked.name = video LEFT JOIN videos ON videos.name = video
    WHERE {} ORDER BY files.path IS NOT relinked.path, files.path IS NOT home, files.path"""


@dataclass(frozen=True, slots=True)
class SeenFile:
    """The record of one media file.

    `stamp` comes from `stamp_of`, and `content` is a hash of the file. `video` is None until that content has been
    analysed. `previous` is the video that was at this path before.
    """

    path: Path
    stamp: str | None = None
    content: str | None = None
    video: str | None = None
    previous: str | None = None
    error: str | None = None

    @property
    def size(self) -> int | None:
        return int(self.stamp.partition(":")[0]) if self.stamp else None

    def has_changed(self) -> bool:
        """Tells whether the file is gone, or its size or mtime has changed since it was identified."""
        try:
            return stamp_of(self.path).split(":")[:2] != (self.stamp or "").split(":")[:2]
        except OSError:
            return True


def stamp_of(path: Path) -> str:
    """Returns a file's size, mtime and ctime. While they stay the same, the file need not be read again.

    The ctime is included because tag editors can preserve the mtime.
    """
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@dataclass(frozen=True, slots=True)
class Choices:
    """The options that the user gave for a video. They hold for later ingests too."""

    transcripts: Path | None = None
    audio_track: int | None = None
    language: str | None = None
    use_transcript: UseTranscript | None = None

    def over(self, earlier: "Choices") -> "Choices":
        """Returns these choices, with earlier ones where none is made. Track 0 and `auto` clear a choice."""
        track = earlier.audio_track if self.audio_track is None else self.audio_track
        language, use = self.language or earlier.language, self.use_transcript or earlier.use_transcript
        return Choices(
            self.transcripts or earlier.transcripts,
            track or None,
            None if language == "auto" else language,
            None if use == "auto" else use,
        )

    def to_json(self) -> str:
        """Returns the choices as JSON. The folder is percent-encoded as in a URL, since its name need not be UTF-8."""
        folder = Path(quote(os.fsencode(self.transcripts))) if self.transcripts else None
        return serial.dump(replace(self, transcripts=folder)).decode()

    @classmethod
    def from_json(cls, text: str) -> "Choices":
        stored = serial.load(cls, text)
        return replace(stored, transcripts=_path(unquote_to_bytes(str(stored.transcripts or ""))))


@dataclass(frozen=True, slots=True)
class Listing:
    """The catalog's record of one video.

    `home` is where the video was last analysed, and `transcript` is the file that its words came from. `choices` are
    those that it was analysed with; the ones that hold for the next ingest are in people.sqlite.
    """

    entry: VideoEntry
    home: Path | None = None
    transcript: Path | None = None
    choices: Choices = Choices()


class Catalog:
    def __init__(self, folder: Folder) -> None:
        """Opens the catalog. It raises DamagedError if the file was lost, since a new empty one would hide the loss."""
        if folder.has_results():
            require_whole_pages(folder.catalog)
        folder.touch(folder.catalog)
        self._folder, self.database = folder, Database(folder.catalog, _MIGRATIONS)
        self._hashes: dict[tuple[Path, str], str] = {}  # of the files that were read again, by path and stamp
        self._hashing = threading.Lock()
        self._entry = cache(partial(serial.load, VideoEntry))  # a writer lists the same videos many times

    def save_copy(self, always: bool = False) -> None:
        """Brings the spare copy up to date, if the catalog was written since that was made."""
        original, copy = self._folder.catalog, self._folder.catalog_copy
        if always or not copy.exists() or copy.stat().st_mtime_ns <= original.stat().st_mtime_ns:
            with self._folder.publishing(copy) as draft:
                copy_database(original, draft)

    def digest(self) -> str:
        """Returns a checksum of all the records, which stays the same when one is only written again."""
        tables = [self.database.rows(f"SELECT * FROM {table} ORDER BY 1") for table in ("files", "videos")]
        return hashlib.sha256(ascii(tables).encode()).hexdigest()

    def files(self) -> dict[Path, SeenFile]:
        rows = self.database.rows("SELECT * FROM files ORDER BY path")
        files = (SeenFile(Path(os.fsdecode(path)), *rest) for path, *rest in rows)
        return {file.path: file for file in files}

    def file(self, path: Path) -> SeenFile:
        rows = self.database.rows("SELECT * FROM files WHERE path = ?", _blob(path))
        return SeenFile(path, *rows[0][1:]) if rows else SeenFile(path)

    def unanalysed(self) -> list[SeenFile]:
        rows = self.database.rows("SELECT * FROM files WHERE video IS NULL ORDER BY path")
        return [SeenFile(Path(os.fsdecode(path)), *rest) for path, *rest in rows]

    def names(self) -> list[str]:
        return [name for (name,) in self.database.rows("SELECT name FROM videos")]

    def paths(self) -> dict[str, list[Path]]:
        """Returns each video's paths, the preferred one first: wherever it has been seen and not since replaced."""
        paths = defaultdict(list)
        for video, path in self.database.rows(_PATHS.format("video NOT NULL")):
            paths[video].append(Path(os.fsdecode(path)))
        return dict(paths)

    def transcripts(self) -> list[Path]:
        """Returns the files that videos' words came from."""
        rows = self.database.rows("SELECT transcript FROM videos WHERE transcript NOT NULL")
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def paths_of(self, video: str) -> list[Path]:
        return [Path(os.fsdecode(path)) for _, path in self.database.rows(_PATHS.format("video = ?"), video)]

    def prefer(self, video: str, path: Path) -> None:
        """Puts one of a video's paths before its others."""
        self.database.rows("REPLACE INTO relinked VALUES (?, ?)", video, _blob(path))

    def unchanged_path(self, video: str, wait: bool = True) -> Path | None:
        """Returns the first of a video's files that still has the content that was seen.

        With `wait=False` no file is read, and one that has only another modification time is taken to be the same.
        """
        for file in map(self.file, self.paths_of(video)):
            if (not wait and self.needs_reading(file)) or self.confirmed(file):
                return file.path
        return None

    def needs_reading(self, file: SeenFile) -> bool:
        """Tells whether only reading a file can show if it has changed."""
        stamp = _touched_stamp(file)
        return stamp is not None and (file.path, stamp) not in self._hashes

    def confirmed(self, file: SeenFile) -> SeenFile | None:
        """Returns a file's record with its present stamp, or None if the file is gone or has other content.

        A file with the same size and another modification time, as after a copy, is read once.
        """
        if not (stamp := _touched_stamp(file)):
            return None if file.has_changed() else file
        if (file.path, stamp) not in self._hashes:
            try:
                self._read_again(file, stamp)
            except OSError:
                return None
        return replace(file, stamp=stamp) if self._hashes[file.path, stamp] == file.content else None

    def _read_again(self, file: SeenFile, stamp: str) -> None:
        with self._hashing:
            if (file.path, stamp) in self._hashes:  # Another thread has just read it.
                return
            content = self._hashes[file.path, stamp] = content_hash(file.path)
        # This needs no writer's lock, since it changes only a record that is still as it was read.
        with suppress(CrosscutError):  # The collection may be read-only.
            if content == file.content:
                update = "UPDATE files SET stamp = ? WHERE path = ? AND stamp = ? AND content = ?"
                self.database.rows(update, stamp, _blob(file.path), file.stamp, content)

    def put_file(self, file: SeenFile) -> None:
        values = (_blob(file.path), file.stamp, file.content, file.video, file.previous, file.error)
        self.database.rows("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", *values)

    def forget_file(self, path: Path) -> None:
        self.database.rows("DELETE FROM files WHERE path = ?", _blob(path))

    def listings(self) -> dict[str, Listing]:
        return {
            name: Listing(self._entry(entry), _path(home), _path(used), Choices(_path(folder), *rest))
            for name, entry, home, used, folder, *rest in self.database.rows("SELECT * FROM videos ORDER BY name")
        }

    def choices(self) -> dict[str, Choices]:
        """Returns the choices of those videos that were analysed with any."""
        columns = "transcripts, audio_track, language, use_transcript"
        rows = self.database.rows(f"SELECT name, {columns} FROM videos WHERE coalesce({columns}) NOT NULL")
        return {name: Choices(_path(folder), *rest) for name, folder, *rest in rows}

    def put(self, listing: Listing) -> None:
        choices = listing.choices
        self.database.rows(
            "REPLACE INTO videos VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            listing.entry.name,
            serial.dump(listing.entry).decode(),
            *map(_blob, (listing.home, listing.transcript, choices.transcripts)),
            choices.audio_track,
            choices.language,
            choices.use_transcript,
        )

    def drop(self, video: str) -> None:
        self.database.rows("DELETE FROM videos WHERE name = ?", video)
        self.database.rows("DELETE FROM relinked WHERE name = ?", video)


def _touched_stamp(file: SeenFile) -> str | None:
    """Returns a file's present stamp if its size is as it was seen, and its modification time is not."""
    with suppress(OSError):
        stamp = stamp_of(file.path)
        if file.content and file.has_changed() and replace(file, stamp=stamp).size == file.size:
            return stamp
    return None


def _blob(path: Path | None) -> bytes | None:
    """Encodes a path as bytes, since a file's name need not be UTF-8."""
    return os.fsencode(path) if path else None


def _path(blob: bytes | None) -> Path | None:
    return Path(os.fsdecode(blob)) if blob else None
