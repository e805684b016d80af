"""A background process that only its own user can reach, and that leaves when nobody has needed it for a while.

It listens on one of Linux's abstract Unix sockets, which has a name but no file, so a crash leaves nothing behind.
Anybody on the machine can connect to such a name or take it. So each side asks the kernel which user is at the other
end, and says nothing to another user. The messages are those of `child_process`.
"""

import errno
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NoReturn

from crosscut.base.child_process import ChildExited, Message, Send, command_for, encode_message

_CREDENTIALS = struct.Struct("iII")  # the process, user and group, as SO_PEERCRED gives them
_LOOK_EVERY = 0.5  # seconds between looks at whether the server is idle


class Connection:
    """One end of a conversation. Any thread may call `close`, and the other methods are for one thread at a time."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket, self._lines = connected, connected.makefile("rb")

    @property
    def is_own_user(self) -> bool:
        credentials = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        return bool(_CREDENTIALS.unpack(credentials)[1] == os.geteuid())

    def send(self, message: Message) -> None:
        with suppress(OSError):  # `receive` tells that the other end has gone
            self._socket.sendall(encode_message(message))

    def receive(self) -> Message:
        """Returns the next message, or raises ChildExited if the other end has gone."""
        with suppress(OSError, ValueError):
            if (line := self._lines.readline()).endswith(b"\n"):
                message: Message = json.loads(line)
                return message
        raise ChildExited("the connection was closed")

    def close(self) -> None:
        """A `receive` in another thread then raises ChildExited."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._lines.close()
        self._socket.close()


def connect(module: str, name: str, idle_seconds: float, environment: Mapping[str, str]) -> Connection:
    """Connects to this user's server of that name, after starting `module` as that server if there is none.

    With `idle_seconds` 0, or if another user holds the name, the server is a new one that serves only this connection.
    """
    if idle_seconds > 0:
        with suppress(ConnectionError, TimeoutError):
            connection = _connected(f"\0{name}-{os.geteuid()}", module, idle_seconds, environment)
            if connection.is_own_user:
                return connection
            connection.close()
    return _connected(f"\0crosscut-{uuid.uuid4().hex}", module, 0, environment)


def _connected(address: str, module: str, idle_seconds: float, environment: Mapping[str, str]) -> Connection:
    """Of several commands that start together, one gets the name, and hands its socket to the server that it starts."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return _dial(address)
        listener.listen()
        connection = _dial(address)  # first, so that the server is never idle before it has answered
        server = subprocess.Popen(
            [*command_for(module), str(listener.fileno()), str(idle_seconds)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # or a pipe from this command would stay open until the server left
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
            env={**os.environ, **environment},
        )
    threading.Thread(target=server.wait, daemon=True).start()
    return connection


def _dial(address: str) -> Connection:
    dialled = socket.socket(socket.AF_UNIX)
    try:
        dialled.settimeout(1)  # whoever holds the name may never answer
        dialled.connect(address)
        dialled.settimeout(None)
    except OSError as error:
        dialled.close()
        raise ConnectionError from error
    return Connection(dialled)


def serve(handle: Callable[[Message, Send], Message]) -> NoReturn:
    """Runs as the server that `connect` started. Each connection has a thread that calls `handle`."""
    listener, idle_seconds = socket.socket(fileno=int(sys.argv[1])), float(sys.argv[2])
    os.chdir("/")  # the folder in which it started may be deleted or unmounted
    listener.settimeout(_LOOK_EVERY)
    clients: list[socket.socket] = []
    last_needed = time.monotonic()
    while True:
        with suppress(TimeoutError):
            accepted, _ = listener.accept()
            if (connection := Connection(accepted)).is_own_user:
                threading.Thread(target=_answer, args=(connection, handle), daemon=True).start()
                clients.append(accepted)
                last_needed = time.monotonic()
            else:
                connection.close()
        if clients := [client for client in clients if _is_open(client)]:
            last_needed = time.monotonic()
        elif time.monotonic() - last_needed >= idle_seconds:
            os._exit(0)  # a thread may be stuck inside a library


def _is_open(client: socket.socket) -> bool:
    """Looks without reading, so that it also sees a client leave while its request is being worked on."""
    try:
        return bool(client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
    except BlockingIOError:
        return True
    except OSError:
        return False


def _answer(connection: Connection, handle: Callable[[Message, Send], Message]) -> None:
    try:
        with suppress(ChildExited):
            while True:
                connection.send(handle(connection.receive(), connection.send))
    finally:
        connection.close()
