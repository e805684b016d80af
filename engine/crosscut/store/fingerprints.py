"""A video's stored fingerprints. They are compressed a minute at a time, so that any part can be read by itself."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.reuse import FINGERPRINT_HEIGHT, FINGERPRINT_RATE, FINGERPRINT_WIDTH
from crosscut.domain.versions import VERSIONS
from crosscut.store.stages import Stages, stage_name

# Like a stage of vectors, it is not listed in a video's entry, so adding it later changes no model.
FINGERPRINTS = stage_name("fingerprints", version=VERSIONS["fingerprints"])
_SHAPE = (FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH)
_BYTES_EACH = FINGERPRINT_HEIGHT * FINGERPRINT_WIDTH
_PER_MINUTE = 60 * FINGERPRINT_RATE


def store_fingerprints(stages: Stages, written: Path) -> None:
    """Stores the file that the decoder has written."""

    def minutes() -> Iterator[tuple[str, bytes]]:
        with written.open("rb") as file:
            for minute, data in enumerate(iter(lambda: file.read(_PER_MINUTE * _BYTES_EACH), b"")):
                frames = np.frombuffer(data, np.uint8).reshape(-1, *_SHAPE)
                changes = np.diff(frames, axis=0, prepend=np.uint8(0))  # wraps round, as the sum that undoes it does
                packer = zlib.compressobj(strategy=zlib.Z_RLE)
                yield str(minute), packer.compress(changes.tobytes()) + packer.flush()

    stages.put(FINGERPRINTS, written.stat().st_size // _BYTES_EACH, minutes())


class Fingerprints:
    """Reads the fingerprints of one video. It raises DamagedError if they are missing or damaged."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages
        self._count = stages.result(FINGERPRINTS, int)
        self._minute = lru_cache(maxsize=4)(self._read_minute)

    def __len__(self) -> int:
        return self._count

    def read(self, first: int, stop: int) -> NDArray[np.float32]:
        """Returns those from `first` up to `stop`. Past either end of the video, the nearest one is repeated."""
        numbers = np.clip(np.arange(first, stop), 0, self._count - 1)
        minutes, within = np.divmod(numbers, _PER_MINUTE)
        parts = [self._minute(minute)[within[minutes == minute]] for minute in range(minutes[0], minutes[-1] + 1)]
        return np.concatenate(parts, dtype=np.float32)

    def _read_minute(self, minute: int) -> NDArray[np.uint8]:
        (packed,) = self._stages.members(FINGERPRINTS, [str(minute)])
        changes = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(-1, *_SHAPE)
        return np.cumsum(changes, axis=0, dtype=np.uint8)
