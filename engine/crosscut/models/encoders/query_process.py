"""Encodes queries in a background process, which can keep the models loaded from one command to the next.

Importing torch and loading the models takes many times as long as a search. It also holds the GIL for seconds, which
would freeze the explorer's keys.
"""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from crosscut.base import serial
from crosscut.base.child_process import ChildExited, Message, Send
from crosscut.base.errors import CrosscutError
from crosscut.base.private_server import Connection, connect, serve
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.models.encoders.queries import EncoderId, QueryEncoders

# The variables that decide where models come from and how they run.
_SETTINGS = re.compile(r"(HF|HUGGINGFACE|TRANSFORMERS|TORCH|OMP|SSL)_.*|HOME|XDG_CACHE_HOME|(?i:.*_proxy)")
_FOLDERS = re.compile(r".*_(HOME|CACHE)")


class QueryEncoderProcess(QueryEncoders):
    """With `keep_seconds`, the process is shared by this user's commands, and stays that long after the last one."""

    def __init__(self, progress: Progress, keep_seconds: float = 0) -> None:
        super().__init__(progress)
        self._keep_seconds = keep_seconds
        self._connection: Connection | None = None

    def vectors(self, encoder_id: EncoderId, texts: Sequence[str]) -> Vectors:
        if encoder_id.kind == "picture":  # the process does not share this one's working folder
            texts = [str(Path(path).absolute()) for path in texts]
        with self._lock:
            try:
                reply = self._ask({"encoder": encoder_id, "texts": texts})
            finally:
                self._progress.end()
        if "error" in reply:
            raise CrosscutError(reply["error"])
        return np.array(reply["vectors"], np.float32)

    def close(self) -> None:
        """Hangs up at once. Another thread may be waiting for an answer, so this leaves the lock alone."""
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _ask(self, request: Message) -> Message:
        for _ in range(2):  # the process may have been killed, or have left just as this one connected
            connection = self._connection = self._connection or self._connect()
            try:
                connection.send(request)
                while "stage" in (reply := connection.receive()):
                    self._progress.begin(reply["stage"])
                return reply
            except ChildExited:
                if self._connection is None:  # `close` was called
                    break
                self.close()
        raise CrosscutError("the encoders stopped, as they do when memory runs out")

    def _connect(self) -> Connection:
        settings = {
            name: str(Path(value).expanduser().absolute()) if value and _FOLDERS.fullmatch(name) else value
            for name, value in sorted(os.environ.items())
            if _SETTINGS.fullmatch(name)
        }
        return connect(
            __name__, f"crosscut-encoders-{serial.key(settings, _installation())}", self._keep_seconds, settings
        )


def _installation() -> list[object]:
    """Differs between installations and containers, and after an upgrade, so that none of them shares a process."""
    sources = [Path(sysconfig.get_path("purelib")), *sorted(Path(__file__).parent.glob("*.py"))]
    mounts = Path("/proc/self/ns/mnt")
    return [
        os.fsencode(f"{sys.executable} {__file__}").hex(),
        [path.stat().st_mtime_ns for path in sources if path.exists()],
        mounts.stat().st_ino if mounts.exists() else None,
    ]


class _ReportedStages(Progress, threading.local):
    """Tells the client of each thread what is being loaded for it."""

    send: Send

    def begin(self, stage: str, total: float | None = None) -> None:
        self.send({"stage": stage})

    def begin_download(self, name: str) -> None:
        self.begin(f"downloading {name}")


def _handle(encoders: QueryEncoders, progress: _ReportedStages, request: Message, send: Send) -> Message:
    progress.send = send
    try:
        return {"vectors": encoders.vectors(EncoderId(**request["encoder"]), request["texts"]).tolist()}
    except (CrosscutError, OSError) as error:
        return {"error": printable(str(error))}
    except Exception as error:  # there is no terminal here for a traceback
        return {"error": printable(f"{request['encoder']['name']} failed with {error!r}")}


if __name__ == "__main__":
    stages = _ReportedStages()
    serve(partial(_handle, QueryEncoders(stages), stages))
