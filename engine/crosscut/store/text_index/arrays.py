"""Named arrays in one file that is memory-mapped, and lists of strings that are kept in such arrays."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import offsets_of

Arrays = Mapping[str, NDArray[Any]]
_DTYPES = {"BOOL": "?", "U8": "u1", "U16": "<u2", "I32": "<i4", "I64": "<i8"}
_HEADER_SIZE_BYTES = 8


def map_arrays(path: Path) -> Arrays:
    """Opens a safetensors file without reading its arrays. The library's own loader would copy them."""
    file = np.asarray(np.memmap(path, np.uint8, "r"))
    header_end = _HEADER_SIZE_BYTES + int.from_bytes(file[:_HEADER_SIZE_BYTES].tobytes(), "little")
    header, data = json.loads(file[_HEADER_SIZE_BYTES:header_end].tobytes()), file[header_end:]
    return {
        name: data[slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }


def string_arrays(name: str, strings: Sequence[str]) -> Arrays:
    """Returns the arrays from which `Strings` reads these strings again. Each is followed by a newline."""
    encoded = [string.encode() + b"\n" for string in strings]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return {name: np.frombuffer(b"".join(encoded), np.uint8), f"{name}_offsets": offsets}


class Strings:
    """A list of strings, of which only those that are asked for are decoded."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._bytes, self._offsets = arrays[name].data, arrays[f"{name}_offsets"].data.cast("B").cast("q")

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._bytes[self._offsets[number] : self._offsets[number + 1] - 1], "utf-8")

    def all_in(self, numbers: range) -> list[str]:
        """Decodes consecutive strings at once. They must have no newline of their own."""
        joined = self._bytes[self._offsets[numbers.start] : self._offsets[numbers.stop]]
        return str(joined, "utf-8").split("\n")[:-1]

    def equal_to(self, string: str, among: range) -> range:
        """Returns where a string is, in a part of the list that is sorted."""
        first = last = bisect_left(self, string, among.start, among.stop)
        while last < among.stop and self[last] == string:
            last += 1
        return range(first, last)

    def starting_with(self, prefix: str, among: range) -> range:
        """Returns where the strings with a prefix are, in a part of the list that is sorted."""
        first = bisect_left(self, prefix, among.start, among.stop)
        return range(first, bisect_left(self, prefix + chr(0x10FFFF), first, among.stop))
