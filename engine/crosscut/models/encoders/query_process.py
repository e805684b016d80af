"""Encodes queries in a child process, for a front end that must keep answering keys."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from crosscut.base.child_process import ChildExited, ChildProcess, Message, Send, serve
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.models.encoders.queries import EncoderId, QueryEncoders


class QueryEncoderProcess(QueryEncoders):
    """Runs the encoders in a child process. Importing torch holds the GIL for seconds, which would freeze the keys."""

    _child: ChildProcess | None = None

    def vectors(self, encoder_id: EncoderId, texts: Sequence[str]) -> Vectors:
        with self._lock:
            try:
                child = self._running_child()
                child.send({"encoder": encoder_id, "texts": texts})
                reply = child.receive()
            except ChildExited as error:
                raise CrosscutError("the encoders stopped: `crosscut search` will show why") from error
        if "error" in reply:
            raise CrosscutError(reply["error"])
        return np.array(reply["vectors"], np.float32)

    def close(self) -> None:
        """End the child at once. Another thread may be waiting for it, so this leaves the lock and the pipes alone."""
        if child := self._child:
            child.kill()
            child.wait()

    def _running_child(self) -> ChildProcess:
        """Return the child process, after starting a new one if there is none or it has exited."""
        if self._child is None or not self._child.is_running():
            if self._child:
                self._child.close()
            self._child = ChildProcess(__name__)
            self._child.wait_until_ready()
        return self._child


def _handle(encoders: QueryEncoders, request: Message, _: Send) -> Message:
    try:
        return {"vectors": encoders.vectors(EncoderId(**request["encoder"]), request["texts"]).tolist()}
    except (CrosscutError, OSError) as error:
        return {"error": printable(str(error))}


if __name__ == "__main__":
    serve(partial(_handle, QueryEncoders(Progress())))
