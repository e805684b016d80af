"""Encodes queries in a child process, for a front end that must keep answering keys."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.models.encoders.queries import EncoderId, QueryEncoders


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
