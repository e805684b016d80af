"""The HTTP side of the player. Every address begins with the token."""

import json
import os
import re
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import IO

from crosscut.base.errors import CrosscutError
from crosscut_tui.player.clips import Clips, NotOfferedError
from crosscut_tui.player.ranges import asked_range
from crosscut_tui.player.scratch import size_of
from crosscut_tui.player.view import View

LOOPBACK = "127.0.0.1"

# Other host names are refused, to stop DNS rebinding. Any port is allowed, since an SSH tunnel's may differ.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_POLL_SECONDS = 20.0
_BLOCK = 1 << 18
_PAGE = {
    "": ("index.html", "text/html"),
    "player.css": ("player.css", "text/css"),
    "player.js": ("player.js", "text/javascript"),
    "clock.js": ("clock.js", "text/javascript"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; media-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingTCPServer):
    """It does not extend HTTPServer, which looks up its own host name and can take seconds to start."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int, view: View, clips: Clips) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        self.port: int = self.server_address[1]
        self.token = secrets.token_hex(16)
        self.view, self.clips = view, clips

    def handle_error(self, *_: object) -> None:
        """Prints nothing: browsers often drop connections, and output would garble the explorer."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def parse_request(self) -> bool:
        """Checks the host and the token. Doing so here covers every HTTP method."""
        if not super().parse_request():
            return False
        token = self.path.removeprefix("/").partition("/")[0]
        if not _LOCAL_HOST.fullmatch(",".join(self.headers.get_all("Host", []))):
            self._send_text(HTTPStatus.FORBIDDEN, "Open the player at 127.0.0.1 or localhost.")
        elif not secrets.compare_digest(token.encode(), self.server.token.encode()):
            self._send_text(HTTPStatus.FORBIDDEN, "Press b in the explorer for the player's full address.")
        else:
            return True
        return False

    def do_GET(self) -> None:
        match self.path.partition("?")[0].split("/")[2:]:
            case []:
                self._send_headers(HTTPStatus.FOUND, "text/plain", 0, {"Location": f"/{self.server.token}/"})
            case [name] if name in _PAGE:
                file, kind = _PAGE[name]
                self._send_text(HTTPStatus.OK, (files(__package__) / "page" / file).read_text("utf-8"), kind)
            case ["view", version]:
                if view := self.server.view.after(version, _POLL_SECONDS):
                    self._send_text(HTTPStatus.OK, json.dumps(view), "application/json")
                else:
                    self._send_text(HTTPStatus.GONE, "The explorer has closed.")
            case ["clip", id]:
                try:
                    with self.server.clips.open(id) as clip:
                        self._send_clip(clip)
                except NotOfferedError:
                    self._send_text(HTTPStatus.NOT_FOUND, "The explorer is not showing this span.")
                except CrosscutError as error:
                    self._send_text(HTTPStatus.CONFLICT, str(error))
            case _:
                self._send_text(HTTPStatus.NOT_FOUND, "Not found.")

    def log_message(self, format: str, *args: object) -> None:
        """Prints nothing, since output would garble the explorer."""

    def _send_clip(self, clip: IO[bytes]) -> None:
        size = size_of(clip)
        part = asked_range(self.headers.get("Range", ""), size)
        if part is None:
            part = range(size)
            self._send_headers(HTTPStatus.OK, "video/mp4", size, {"Accept-Ranges": "bytes"})
        elif part:
            where = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {part[0]}-{part[-1]}/{size}"}
            self._send_headers(HTTPStatus.PARTIAL_CONTENT, "video/mp4", len(part), where)
        else:
            where = {"Content-Range": f"bytes */{size}"}
            self._send_headers(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, "text/plain", 0, where)
        for offset in part[::_BLOCK]:
            self.wfile.write(os.pread(clip.fileno(), min(_BLOCK, part.stop - offset), offset))

    def _send_text(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        body = text.encode(errors="replace")
        self._send_headers(status, f"{kind}; charset=utf-8", len(body), {})
        self.wfile.write(body)

    def _send_headers(self, status: HTTPStatus, kind: str, length: int, more: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": str(length), **more}.items():
            self.send_header(name, value)
        self.end_headers()
