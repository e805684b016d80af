"""Runs a module in a child process, and exchanges messages with it.

A message is a JSON object on one line of the child's stdin or stdout, and a dataclass is sent as an object. The
parent uses `ChildProcess` and the child calls `serve`. The child's first message says that it is ready.
"""

import json
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any, NoReturn

Message = dict[str, Any]
Send = Callable[[Message], None]

_EXIT_TIMEOUT = 5.0  # seconds
_CHUNK_BYTES = 2**16


class ChildExited(Exception):
    """The child ended before it answered. The message is its exit status, or the signal that ended it."""


class ChildTimedOut(Exception):
    """The child sent nothing within the time allowed."""


def command_for(module: str) -> list[str]:
    """Return the command that runs a module. `-P` stops files in the current folder from shadowing its imports."""
    return [sys.executable, "-P", "-m", module]


class ChildProcess:
    """Starts a module that calls `serve`. `environment` has variables to add to those of this process.

    Any thread may call `kill` and `wait`. The other methods are for one thread at a time.
    """

    def __init__(self, module: str, environment: Mapping[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            command_for(module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must reach only the parent, which would take the child's end for a crash
            env={**os.environ, **(environment or {})},
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._buffer = bytearray()
        self._poller = select.poll()
        self._poller.register(self._replies, select.POLLIN)

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self, timeout: float | None = None) -> None:
        """Wait for the child to finish its imports. Call this once, before the first `receive`."""
        self.receive(timeout)

    def send(self, message: Message) -> None:
        with suppress(BrokenPipeError):  # `receive` says how the child ended
            self._requests.write(encode_message(message))
            self._requests.flush()

    def receive(self, timeout: float | None = None) -> Message:
        """Return the child's next message.

        Raises ChildTimedOut if the child is silent for `timeout` seconds, and ChildExited if it has ended.
        """
        has_line = b"\n" in self._buffer
        while not has_line:
            chunk = self._read_chunk(timeout)
            self._buffer += chunk
            has_line = b"\n" in chunk
        line, _, self._buffer = self._buffer.partition(b"\n")
        message: Message = json.loads(line)
        return message

    def kill(self) -> None:
        """End the child, without waiting. A `receive` in another thread then raises ChildExited."""
        self._process.kill()

    def wait(self) -> None:
        """Wait a few seconds at most for a killed child to end."""
        # A process that is stuck on a dead network share cannot be reaped until the share is back.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_TIMEOUT)

    def close(self) -> None:
        """End the child and close the pipes to it."""
        self.kill()
        self.wait()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()

    def _read_chunk(self, timeout: float | None) -> bytes:
        if not self._poller.poll(None if timeout is None else timeout * 1000):
            raise ChildTimedOut
        chunk = os.read(self._replies.fileno(), _CHUNK_BYTES)
        if not chunk:
            code = self._process.wait()
            raise ChildExited(signal.strsignal(-code) if code < 0 else f"exit status {code}")
        return chunk


def serve(handle: Callable[[Message, Send], Message]) -> NoReturn:
    """Answer the parent's requests one at a time, until the parent ends.

    `handle` is given a request and returns the reply. It can send other messages first, through its second argument.
    """
    # Whatever a library prints goes to stderr, where it cannot be taken for a message.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(message: Message) -> None:
        replies.write(encode_message(message))
        replies.flush()

    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()
    send({"ready": True})
    while True:
        send(handle(json.loads(requests.get()), send))


def _read_requests(requests: SimpleQueue[bytes]) -> None:
    # This opens stdin again, because Python aborts at exit if a thread is still waiting on `sys.stdin` itself.
    with os.fdopen(sys.stdin.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            requests.put(line)
    # Stdin closes however the parent ends. Exit at once, since the main thread may be stuck inside a library.
    os._exit(0)


def encode_message(message: Message) -> bytes:
    return json.dumps(message, default=asdict).encode() + b"\n"
