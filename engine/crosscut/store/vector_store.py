"""Stores the vectors of an imported channel, in one safetensors file that is named by the hash of what was imported."""

import hashlib
import json
import zlib
from collections.abc import Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.domain.additions import ImportedVectors
from crosscut.store.folder import Folder
from crosscut.store.user_data import UserData

_FOLDER = "vectors"
_TYPES = {"spans": np.int64, "vectors": np.float32, "query_vectors": np.float32}


@dataclass(frozen=True)
class StoredVectors:
    """Vectors of unit length. Each row of `spans` has a position in `videos`, and a start and an end in milliseconds.

    The videos are in order of their names, and the rows in order of video, start and end.
    """

    videos: list[str]
    spans: NDArray[np.int64]
    vectors: Vectors
    queries: list[str]
    query_vectors: Vectors

    @classmethod
    def open(cls, path: Path, remedy: str, thorough: bool = False) -> Self:
        """Maps the file into memory, which safetensors' own reader for NumPy cannot do. `thorough` reads it all."""
        try:
            data = np.memmap(path, mode="r")
            body = 8 + int.from_bytes(data[:8].tobytes(), "little")
            header = json.loads(data[8 : min(body, len(data))].tobytes())
            arrays: dict[str, Any] = {}
            for name, dtype in _TYPES.items():
                first, last = header[name]["data_offsets"]
                arrays[name] = np.asarray(data[body + first : body + last]).view(dtype).reshape(header[name]["shape"])
            notes = header["__metadata__"]
            stored = cls(videos=json.loads(notes["videos"]), queries=json.loads(notes["queries"]), **arrays)
            if notes["spans_crc"] != stored._crc(False) or (thorough and notes["crc"] != stored._crc(True)):
                raise ValueError("its checksum differs")
        except FileNotFoundError:
            raise DamagedError(f"{printable(path)} is missing", remedy) from None
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(f"{printable(path)} is damaged", remedy) from error
        return stored

    def save(self, folder: Folder, path: Path) -> None:
        notes = {"videos": json.dumps(self.videos), "queries": json.dumps(self.queries)}
        notes |= {"spans_crc": self._crc(False), "crc": self._crc(True)}
        with folder.publishing(path) as draft:
            save_file({name: getattr(self, name) for name in _TYPES}, draft, notes)

    def without(self, videos: Set[str]) -> Self:
        """Returns a copy that lacks the rows and the names of these videos."""
        is_kept = np.array([video not in videos for video in self.videos])
        if is_kept.all():
            return self
        rows = is_kept[self.spans[:, 0]]
        spans = self.spans[rows]
        spans[:, 0] = (np.cumsum(is_kept) - 1)[spans[:, 0]]
        kept = [video for video in self.videos if video not in videos]
        return replace(self, videos=kept, spans=spans, vectors=self.vectors[rows])

    def _crc(self, with_vectors: bool) -> str:
        crc = zlib.crc32(self.spans.data, zlib.crc32(json.dumps([self.videos, self.queries]).encode()))
        return str(zlib.crc32(self.query_vectors.data, zlib.crc32(self.vectors.data, crc)) if with_vectors else crc)


def content_hash(*parts: object) -> str:
    """Returns the SHA-256 of arrays and of values that JSON can hold."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(serial.dump(part.shape))
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(serial.dump(part))
    return digest.hexdigest()


def vectors_path(folder: Folder, record: ImportedVectors) -> Path:
    return folder.root / _FOLDER / f"{record.hash}.safetensors"


def vector_files(folder: Folder) -> list[Path]:
    return sorted((folder.root / _FOLDER).glob("*.safetensors"))


def open_vectors(folder: Folder, name: str, record: ImportedVectors, thorough: bool = False) -> StoredVectors:
    remedy = f"it holds the channel {name}, so run {record.import_command(name)}"
    return StoredVectors.open(vectors_path(folder, record), remedy, thorough)


def imported_channels(user_data: UserData) -> dict[str, ImportedVectors]:
    """Returns the record of each imported channel, in order of name."""
    return {name: serial.load(ImportedVectors, text) for name, text in user_data.channels.all().items()}
