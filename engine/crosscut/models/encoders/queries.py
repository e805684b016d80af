"""Turns queries into vectors, with the encoders that made a model's own."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors

Encode = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True, slots=True)
class EncoderId:
    """Names an encoder of queries. `shown` is a picture encoder's text tower. `file` holds learnt weights, if any."""

    kind: Literal["text", "shown", "picture", "w2vv"]
    name: str
    file: str = ""


class QueryEncoders:
    """Each encoder is loaded once, on the CPU: one sentence gains nothing from a GPU, and would hold its memory."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._lock = progress, threading.Lock()
        self._loaded = cache(self._load)
        self.vector = lru_cache(4096)(self._vector)

    def vectors(self, encoder_id: EncoderId, texts: Sequence[str]) -> Vectors:
        with self._lock:
            try:
                return self._loaded(encoder_id)(texts)
            finally:
                self._progress.end()

    def close(self) -> None:
        self._loaded.cache_clear()

    def _vector(self, encoder_id: EncoderId, text: str) -> Vectors:
        vector: Vectors = self.vectors(encoder_id, [text])[0]
        return vector

    def _load(self, encoder_id: EncoderId) -> Encode:
        from crosscut.models.encoders import loading

        if encoder_id.kind == "w2vv":
            from crosscut.models.w2vv.network import W2VV

            return W2VV.load(Path(encoder_id.file)).encode
        if encoder_id.kind == "picture":
            encoder = loading.load_picture_encoder(encoder_id.name, "cpu", self._progress)
            return lambda paths: encoder.encode([loading.open_picture(Path(path)) for path in paths])
        if encoder_id.kind == "shown":
            return loading.load_description_encoder(encoder_id.name, self._progress).encode
        if encoder_id.file:
            from crosscut.models.encoders.learnt import learnt_encoder

            return learnt_encoder(encoder_id.name, Path(encoder_id.file).read_bytes()).encode
        return loading.load_text_encoder(encoder_id.name, "cpu", self._progress).encode
