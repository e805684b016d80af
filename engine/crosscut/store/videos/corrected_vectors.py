"""The vectors of corrected sentences and passages, which lie over a stage's vectors as corrections lie over words.

They are kept by a checksum of their text. So a correction encodes only the texts that it changes, and taking one back
or making it again encodes nothing.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.base.vectors import Vectors
from crosscut.store.stages import Stages, array_bytes, stage_name


def corrected_stage(name: str) -> str:
    """Returns the name of the stage that has the corrected vectors for the stage `name`."""
    return stage_name("corrected", name)


class CorrectedVectors:
    """Reads and extends the corrected vectors of the stage `name`. If they are missing or damaged, there are none."""

    def __init__(self, stages: Stages, name: str) -> None:
        self._stages, self._name = stages, corrected_stage(name)
        try:
            keys, vectors = stages.result(self._name, list[str]), stages.array(self._name)
            # A writer only ever appends, so the keys fit the vectors even if it replaced the file in between.
            self._vectors, self.is_stored = dict(zip(keys, vectors, strict=False)), True
        except DamagedError:
            self._vectors, self.is_stored = {}, False

    def __contains__(self, text: str) -> bool:
        return serial.key(text) in self._vectors

    def over(self, vectors: Vectors, texts: Sequence[str]) -> Vectors:
        """Returns `vectors`, which has a row for each of the `texts`, with the corrected ones in place."""
        patched = vectors.copy()
        for row, text in enumerate(texts):
            if (vector := self._vectors.get(serial.key(text))) is not None:
                patched[row] = vector
        return patched

    def add(self, by_text: Mapping[str, Vectors]) -> None:
        self._vectors |= {serial.key(text): vector for text, vector in by_text.items()}
        array = np.array(list(self._vectors.values()), np.float32)
        self._stages.put(self._name, list(self._vectors), [("vectors.npy", array_bytes(array))])
