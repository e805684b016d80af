"""Turns queries into vectors, in this process or in one of its own."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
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


class QueryEncoderProcess(QueryEncoders):
    """Runs the encoders in a child process. Importing torch holds the GIL for seconds, which would freeze the keys."""

    _child: "subprocess.Popen[str] | None" = None

    def vectors(self, encoder_id: EncoderId, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if not self._child or self._child.poll() is not None:
                command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
                self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
            child = self._child
            assert child.stdin and child.stdout
            child.stdin.write(json.dumps([asdict(encoder_id), texts]) + "\n")
            child.stdin.flush()
            reply = json.loads(child.stdout.readline() or '"the encoders stopped: `crosscut search` will show why"')
        if isinstance(reply, str):
            raise CrosscutError(reply)
        return np.array(reply, np.float32)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()


def _serve() -> None:
    encoders, replies, sys.stdout = QueryEncoders(Progress()), sys.stdout, sys.stderr
    for line in sys.stdin:
        encoder_id, texts = json.loads(line)
        try:
            reply = encoders.vectors(EncoderId(**encoder_id), texts).tolist()
        except (CrosscutError, OSError) as error:
            reply = printable(str(error))
        replies.write(json.dumps(reply) + "\n")
        replies.flush()


if __name__ == "__main__":
    _serve()
