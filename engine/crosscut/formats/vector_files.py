"""Reads and writes the files of vectors that `crosscut fuse` works on, as LibSVM text or `.npz`."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.text_files import read_text
from crosscut.base.vectors import Vectors
from crosscut.formats.features import matrix, read_arrays
from crosscut.formats.locations import LineError, in_file

_COPIED_ARRAYS = ("label", "video", "start", "end", "text")
_CELL = re.compile(r"[^\s;\"]+")


@dataclass(frozen=True)
class VectorFile:
    """The vectors of both modalities. `carried` has the labels and other arrays that are copied to the output.

    `first_index` is the number of a LibSVM file's first column.
    """

    speech: Vectors
    visual: Vectors
    carried: dict[str, Any]
    first_index: int = 1

    @property
    def videos(self) -> Any:
        return self.carried.get("video")


def read_vector_file(path: Path, split: int | None, sizes: tuple[int, int] | None) -> VectorFile:
    """Read an `.npz` file, or a LibSVM file whose first `split` columns are the first modality.

    `sizes` are the input sizes of a loaded model, if any. They are needed because a sparse file does not show columns
    that are zero throughout.
    """
    with in_file(path):
        if path.suffix.lower() == ".npz":
            arrays = read_arrays(path, ("speech", "visual"), _COPIED_ARRAYS)
            return VectorFile(matrix("speech", arrays.pop("speech")), matrix("visual", arrays.pop("visual")), arrays)
        if sizes and split not in (None, sizes[0]):
            raise CrosscutError(f"the model's first modality has {sizes[0]} columns, not {split}")
        if sizes:
            split = sizes[0]
        if not split:
            raise CrosscutError("say with --split N how many columns the first modality has")
        return _read_libsvm(path, split, sum(sizes) if sizes else None)


def write_vector_file(file: IO[bytes], arrays: Mapping[str, Vectors], source: VectorFile, as_npz: bool) -> None:
    if as_npz:
        np.savez(file, allow_pickle=False, **arrays, **source.carried)
        return
    labels = source.carried.get("label", np.zeros(len(source.speech), int)).astype(str)
    for label, *parts in zip(labels, *arrays.values(), strict=True):
        values = enumerate(np.concatenate(parts), source.first_index)
        pairs = [f"{index}:{value!s}" for index, value in values if value]
        one_word_label = "_".join(str(label).split()) or "0"
        file.write(" ".join([one_word_label, *pairs]).encode() + b"\n")


def _read_libsvm(path: Path, split: int, width: int | None) -> VectorFile:
    rows = list(_rows(path))
    used = [indices for _, indices, _ in rows if len(indices)]
    if not used:
        raise CrosscutError("it has no line of the form `label index:value ...`")
    first = min(1, min(int(indices.min()) for indices in used))  # scikit-learn counts from 0, LibSVM from 1
    found = max(int(indices.max()) for indices in used) + 1 - first
    if width and found > width:
        raise CrosscutError(f"it has {found} columns, but the model takes {width}")
    width = width or found
    if width <= split:
        raise CrosscutError(f"it has {width} columns, so --split {split} leaves none for the second modality")
    if 4 * width * len(rows) > limits.MAX_FEATURE_BYTES:
        raise CrosscutError(f"it unpacks to more than the limit of {limits.MAX_FEATURE_BYTES >> 30} GiB")
    table = np.zeros((len(rows), width), np.float32)
    for row, (_, indices, values) in enumerate(rows):
        table[row, indices - first] = values
    return VectorFile(table[:, :split], table[:, split:], {"label": np.array([row[0] for row in rows])}, first)


def _rows(path: Path) -> Iterator[tuple[str, Any, Vectors]]:
    """Yield the label, the column indexes and the values of each line of a LibSVM file."""
    count = 0
    for number, line in enumerate(read_text(path, limits.MAX_BULK_TEXT_BYTES).split("\n"), 1):
        without_comment = line.partition("#")[0]
        cells = [cell.strip(",") for cell in _CELL.findall(without_comment) if cell.strip(",")]
        if not cells:
            continue
        if ":" in cells[0]:  # the line has no label
            cells.insert(0, "0")
        label, *pairs = cells
        if pairs and not count and not any(":" in pair for pair in pairs):
            continue  # a title
        count += 1
        if count > limits.MAX_FEATURE_ROWS:
            raise CrosscutError(f"it has more than the limit of {limits.MAX_FEATURE_ROWS:,} rows")
        try:
            yield label, *_parse_pairs(pairs)
        except CrosscutError as error:
            raise LineError(number, error) from error


def _parse_pairs(pairs: list[str]) -> tuple[Any, Vectors]:
    columns: dict[int, float] = {}
    for pair in pairs:
        name, _, text = pair.partition(":")
        if name == "qid":
            continue
        try:
            index, value = int(name), float(text)
        except ValueError:
            raise CrosscutError(f"{pair[:40]!r} is not index:value") from None
        if not (0 <= index <= 2 * limits.MAX_FEATURE_DIMENSIONS and math.isfinite(value) and abs(value) < 1e15):
            raise CrosscutError(f"{pair[:40]!r} has an index or a value that is out of range")
        if columns.setdefault(index, value) != value:
            raise CrosscutError(f"the index {index} has two values")
    return np.fromiter(columns, np.int32), np.fromiter(columns.values(), np.float32)
