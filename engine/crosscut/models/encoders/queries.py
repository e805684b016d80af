"""Turns queries into vectors, with the encoders that made a model's own."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, cast

from crosscut.base import serial
from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors
from crosscut.models.encoders.protocols import PassageEncoder
from crosscut.models.encoders.revisions import Sample, require_matching_revision

_MOST_LOADED = 12  # a process that serves many collections must not keep all their encoders

Encode = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True, slots=True)
class EncoderId:
    """Names an encoder. It holds only strings, since it is sent to another process as JSON.

    `text` encodes queries and `document` stored text, with the same model. `passage` is like `document`, but
    encodes each text whole. `shown` is a picture encoder's text tower.
    `cross` is a cross-encoder: it is given a query and then passages, and returns a number for each passage.
    `file` holds weights that were learnt from the collection. For vectors that were stored without a `revision`,
    `samples` has some of them, as JSON, and only weights that give the same are loaded.
    """

    kind: Literal["text", "document", "passage", "shown", "picture", "w2vv", "cross"]
    name: str
    file: str = ""
    revision: str | None = None
    samples: str = field(default="[]", repr=False)


class QueryEncoders:
    """Each encoder is loaded once, on the CPU: one sentence gains nothing from a GPU, and would hold its memory."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._lock = progress, threading.Lock()
        self._loaded = lru_cache(_MOST_LOADED)(self._load)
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
        if encoder_id.kind == "cross":
            return loading.load_cross_encoder(encoder_id.name, self._progress).logits
        name, revision = encoder_id.name, encoder_id.revision
        if samples := serial.load(list[Sample], encoder_id.samples):
            revision = require_matching_revision(name, samples, self._progress)
        if encoder_id.kind == "picture":
            encoder = loading.load_picture_encoder(name, "cpu", self._progress, revision)
            return lambda paths: encoder.encode([loading.open_picture(Path(path)) for path in paths])
        if encoder_id.kind == "shown":
            return loading.load_description_encoder(name, self._progress, revision).encode
        if encoder_id.file:
            from crosscut.models.encoders.learnt import learnt_encoder

            return learnt_encoder(name, Path(encoder_id.file).read_bytes()).encode
        sentences = loading.load_text_encoder(name, "cpu", self._progress, revision, encoder_id.kind == "text")
        return cast(PassageEncoder, sentences).encode_whole if encoder_id.kind == "passage" else sentences.encode
