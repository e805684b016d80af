"""The explorer's handle on the player. It starts the server, says how to reach it, and tells it what to show."""

import getpass
import shlex
import socket
import threading
from collections.abc import Callable

from crosscut.api.videos import Source
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.spans import Span
from crosscut_tui.player.clips import Clips
from crosscut_tui.player.server import LOOPBACK, Server
from crosscut_tui.player.view import Scene, View

_STOP_WITHIN = 0.1


class Player:
    """`source_of` is called from a background thread. Port 0 is any free one."""

    def __init__(self, source_of: Callable[[Span], Source], port: int = 0) -> None:
        self._port = port
        self._view = View()
        self._clips = Clips(source_of)
        self._server: Server | None = None

    def start(self) -> None:
        if self._server:
            return
        try:
            self._server = Server(self._port, self._view, self._clips)
        except OSError as error:
            raise CrosscutError(
                f"the player cannot use port {self._port} ({error.strerror}): choose another with --port"
            ) from error
        threading.Thread(target=self._server.serve_forever, args=(_STOP_WITHIN,), daemon=True).start()

    def stop(self) -> None:
        """Stops the server. A stopped player cannot be started again."""
        self._clips.close()
        self._view.close()
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self._running.port}/{self._running.token}/"

    @property
    def ssh_command(self) -> str:
        port, host = self._running.port, socket.gethostname()
        try:
            login = f"{getpass.getuser()}@{host}"
        except (KeyError, OSError):  # A container's user may have no name.
            login = host
        return shlex.join(["ssh", "-N", "-L", f"{port}:{LOOPBACK}:{port}", printable(login)])

    def show(self, anchor: Scene, target: Scene | None) -> None:
        """Returns at once: no file is touched until a page asks."""
        ids = self._clips.offer([scene.segment.span for scene in (target, anchor) if scene])
        self._view.set(anchor, target, ids)

    @property
    def _running(self) -> Server:
        if self._server is None:
            raise CrosscutError("the player is not running")
        return self._server
