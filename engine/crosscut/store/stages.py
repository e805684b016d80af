"""The stored results of a file's analysis: one zip for each stage, which checksums what it holds."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.store.folder import Folder

T = TypeVar("T")
_RESULT = "result.json"


def stage_name(stage: str, *inputs: object, version: int = 1) -> str:
    """`inputs` must hold everything, besides the file's content, that the result depends on."""
    if version > 1:
        inputs = (*inputs, {"version": version})
    return f"{stage}-{serial.key(*inputs)}"


def array_bytes(array: Vectors) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


@dataclass(frozen=True, slots=True)
class Stages:
    folder: Folder
    content: str

    def path(self, name: str) -> Path:
        return self.folder.analysis / self.content / f"{name}.zip"

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def put(self, name: str, result: object, members: Iterable[tuple[str, bytes]] = ()) -> None:
        with self.folder.publishing(self.path(name)) as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_RESULT, serial.dump(result), zipfile.ZIP_DEFLATED)
            for member, data in members:
                archive.writestr(member, data)

    def result(self, name: str, kind: type[T]) -> T:
        with self._open(name) as archive:
            return serial.load(kind, archive.read(_RESULT))

    def array(self, name: str, member: str = "vectors.npy") -> Vectors:
        with self._open(name) as archive:
            array: Vectors = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
        return array

    def members(self, name: str, members: Iterable[str]) -> Iterator[bytes]:
        with self._open(name) as archive:
            yield from map(archive.read, members)

    def check(self, name: str) -> None:
        with self._open(name) as archive:
            for member in archive.namelist():
                archive.read(member)

    @contextmanager
    def _open(self, name: str) -> Iterator[zipfile.ZipFile]:
        path = self.path(name)
        try:
            with zipfile.ZipFile(path) as archive:
                yield archive
        except FileNotFoundError:
            raise DamagedError(f"{printable(path)} is missing") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
            raise DamagedError(f"{printable(path)} is damaged") from error
