"""Reads and writes features files, which are `.npz` archives of arrays with one row for each segment."""

import math
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.vectors import Matrix, Vectors, chunks, present, stack
from crosscut.domain.spans import Span

_REQUIRED = ("video", "start", "end", "speech", "visual")
_MATRICES = ("speech", "visual", "speech_shared")
Kept = TypeVar("Kept", bound=Matrix)


@dataclass(frozen=True)
class FeatureRows:
    """The segments of a features file. A row of zeros in `speech` or `visual` means that the modality is absent.

    `speech_shared` has each row's words in the pictures' own space, or no columns. It is zeros wherever `speech` is.
    """

    spans: Sequence[Span]
    speech: Matrix
    visual: Matrix
    texts: Sequence[str]
    speech_shared: Matrix


@dataclass(frozen=True)
class Features(FeatureRows):
    """The same, with every matrix in memory."""

    speech: Vectors
    visual: Vectors
    speech_shared: Vectors


def read_features(path: Path) -> Features:
    return Features(*_read(path, lambda parts: stack(list(parts))))


def read_feature_rows(path: Path, keep: Callable[[Iterable[Vectors]], Matrix]) -> FeatureRows:
    """Read each matrix in chunks of rows, and give those to `keep`, which need not hold them in memory."""
    return FeatureRows(*_read(path, keep))


def _read(path: Path, keep: Callable[[Iterable[Vectors]], Kept]) -> tuple[list[Span], Kept, Kept, list[str], Kept]:
    try:
        arrays = read_arrays(path, _REQUIRED, ("text", "speech_shared"), unread=_MATRICES)
        spans = spans_of(arrays)
        texts = text_column(arrays, "text") if "text" in arrays else [""] * len(spans)
        speech, visual = keep(_parts(path, "speech")), keep(_parts(path, "visual"))
        return spans, speech, visual, texts, keep(_speech_shared(path, speech, visual))
    except CrosscutError as error:
        raise CrosscutError(f"{printable(path)}: {error}") from error


def write_features(file: IO[bytes], features: Features) -> None:
    optional: dict[str, Any] = {"speech_shared": features.speech_shared} if features.speech_shared.size else {}
    np.savez(
        file,
        video=np.array([span.video for span in features.spans]),
        start=np.array([span.start for span in features.spans]),
        end=np.array([span.end for span in features.spans]),
        speech=features.speech,
        visual=features.visual,
        text=np.array(features.texts),
        **optional,
    )


def read_arrays(
    path: Path, required: Sequence[str], optional: Sequence[str], unread: Container[str] = ()
) -> dict[str, Any]:
    """Return the named arrays of an `.npz` file, ignoring the case of names. All must have the same number of rows.

    Those that are `unread` are checked in the same way, but are left out.
    """
    with _opened(path) as (archive, members):
        if missing := [name for name in required if name not in members]:
            found = printable(", ".join(members)[:200])
            raise CrosscutError(f"it has no array named {' or '.join(missing)}, only {found or 'none'}")
        members = {name: members[name] for name in (*required, *optional) if name in members}
        _check_sizes(archive, members)
        return {
            name: np.load(archive.open(members[name]), allow_pickle=False) for name in members if name not in unread
        }


def _parts(path: Path, name: str) -> Iterator[Vectors]:
    """Yield the rows of a matrix in chunks, each checked by `matrix`. One that is not stored row by row comes whole."""
    with _opened(path) as (archive, members), archive.open(members[name]) as file:
        shape, by_column, dtype = _header(file)
        if by_column or len(shape) != 2 or min(shape) < 1 or dtype.kind not in "fiub":
            yield matrix(name, np.load(archive.open(members[name]), allow_pickle=False))
            return
        for rows in chunks(shape[0]):
            count = rows.stop - rows.start
            values = np.frombuffer(file.read(count * shape[1] * dtype.itemsize), dtype)
            yield matrix(name, values.reshape(count, shape[1]), rows.start)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Return an array's shape, whether it is stored column by column, and its type."""
    major, _ = np.lib.format.read_magic(file)
    read = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    return read(file)


def array_names(path: Path) -> set[str]:
    """Return the names of the arrays of an `.npz` file, in small letters."""
    with _opened(path) as (_, members):
        return set(members)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, str]]]:
    """Yield the archive, and the member that holds each array."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive, {name.removesuffix(".npy").lower(): name for name in sorted(archive.namelist())}
    except OSError as error:
        raise CrosscutError(f"cannot be read: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, SyntaxError) as error:
        raise CrosscutError("not an .npz file, or a damaged one") from error


def matrix(name: str, values: Any, first_row: int = 0) -> Vectors:
    """Return the array as a float32 matrix, after checking that every row has a finite norm."""
    if values.ndim != 2 or values.dtype.kind not in "fiub":
        raise CrosscutError(f"{name} must be numbers in rows and columns, not {values.dtype} of shape {values.shape}")
    with np.errstate(over="ignore", invalid="ignore"):
        vectors: Vectors = values.astype(np.float32, copy=False)
        squared_norms = np.einsum("ij,ij->i", vectors, vectors)
    bad = np.flatnonzero(~np.isfinite(squared_norms))
    if len(bad):
        row = first_row + bad[0]
        raise CrosscutError(f"{name}[{row}] holds NaN or too large a number; a row that has no vector is all zeros")
    return vectors


def _speech_shared(path: Path, speech: Matrix, visual: Matrix) -> Iterator[Vectors]:
    if "speech_shared" not in array_names(path):
        yield np.zeros((len(speech), 0), np.float32)
        return
    first = 0
    for shared in _parts(path, "speech_shared"):
        if shared.shape[1] != visual.shape[1]:
            raise CrosscutError(
                f"speech_shared has {shared.shape[1]} columns, but visual has {visual.shape[1]}: "
                "it must come from the text tower of the model that made visual"
            )
        has_speech = present(speech[first : first + len(shared)])
        yield np.where(has_speech[:, None], shared, np.float32(0))
        first += len(shared)


def _check_sizes(archive: zipfile.ZipFile, members: dict[str, str]) -> None:
    """Check the arrays' sizes against the limits and each other, from their headers, before anything is unpacked."""
    rows, size = {}, 0
    for name, member in members.items():
        with archive.open(member) as file:
            shape, _, dtype = _header(file)
        if dtype.hasobject:
            raise CrosscutError(f"{name} holds Python objects, which are never loaded: save it with .astype(str)")
        rows[name] = shape[0] if shape else 0
        size += math.prod(shape) * dtype.itemsize
        if rows[name] > limits.MAX_FEATURE_ROWS:
            raise CrosscutError(f"it has {rows[name]:,} rows, past the limit of {limits.MAX_FEATURE_ROWS:,}")
        if math.prod(shape[1:]) > limits.MAX_FEATURE_DIMENSIONS:
            raise CrosscutError(f"{name} has more than the limit of {limits.MAX_FEATURE_DIMENSIONS:,} columns")
        if size > limits.MAX_FEATURE_BYTES:
            raise CrosscutError(f"it unpacks to more than the limit of {limits.MAX_FEATURE_BYTES >> 30} GiB")
        if math.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
            raise CrosscutError(f"{name} is cut short")
    if len(set(rows.values())) > 1:
        lengths = ", ".join(f"{name} {count:,}" for name, count in rows.items())
        raise CrosscutError(f"its arrays differ in length: {lengths}")
    if not any(rows.values()):
        raise CrosscutError("it has no rows")


def text_column(arrays: dict[str, Any], name: str) -> list[str]:
    return [_text(value) for value in column(arrays, name)]


def column(arrays: dict[str, Any], name: str) -> list[Any]:
    values = arrays[name]
    is_time = name in ("start", "end")
    dtype_kinds = "fiu" if is_time else "USiu"  # NumPy's codes for floats, integers, text and bytes
    if values.size != len(values) or values.dtype.kind not in dtype_kinds:
        raise CrosscutError(f"{name} must have one {'number' if is_time else 'string'} in each row")
    cells: list[Any] = values.ravel().tolist()
    return cells


def _text(value: object) -> str:
    text = value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)
    return " ".join(printable(text).split())


def spans_of(arrays: dict[str, Any], may_repeat: bool = False) -> list[Span]:
    """Return the spans that the arrays `video`, `start` and `end` give."""
    spans, rows = [], dict[Span, int]()
    columns = (column(arrays, name) for name in ("video", "start", "end"))
    for row, (video, start, end) in enumerate(zip(*columns, strict=True)):
        try:
            span = Span(_text(video), start, end)
            if not span.video:
                raise CrosscutError("the video has no name")
            if span.end > limits.MAX_SECONDS:
                raise CrosscutError(f"it ends past the limit of {limits.MAX_SECONDS // 3600} hours; times are seconds")
            if rows.setdefault(span, row) != row and not may_repeat:
                raise CrosscutError(f"{span} is also row {rows[span]}")
        except CrosscutError as error:
            raise CrosscutError(f"row {row}: {error}") from error
        spans.append(span)
    return spans
