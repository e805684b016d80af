"""What the player's server gives, and to whom."""

import io
import json
import shlex
import socket
import struct
from http.client import HTTPConnection
from urllib.parse import urlsplit

import av
import pytest

from crosscut.base.errors import CrosscutError
from crosscut_tui.player import Player


def get(player, path, method="GET", **headers):
    """A `path` that does not begin with a slash follows the token."""
    url = urlsplit(player.url)
    connection = HTTPConnection(url.netloc, timeout=60)
    connection.request(method, path if path.startswith("/") else url.path + path, headers=headers)
    with connection.getresponse() as reply:
        return reply.status, reply.headers, reply.read()


def clip_of(player, role="target"):
    return "clip/" + json.loads(get(player, "view/none")[2])[role]["id"]


def test_every_request_needs_the_token_and_a_local_host(player, segment, asked):
    player.show(segment(0, 1), segment(1, 2))
    token = urlsplit(player.url).path.strip("/")
    for path in ("", "player.js", "view/none", clip_of(player)):
        for prefix in ("/", f"/{'0' * len(token)}/", f"/{token[:-1]}/", f"/{token}0/", "/%C3%A9/"):
            assert get(player, prefix + path)[0] == 403
        for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", ""):
            assert get(player, path, Host=host)[0] == 403
    assert get(player, "/", "POST")[0] == 403
    assert asked == []
    assert [get(player, "", Host=host)[0] for host in ("localhost:9", "127.0.0.1", "[::1]:8000")] == [200] * 3
    assert get(player, f"/{token}")[1]["Location"] == f"/{token}/"


def test_nothing_is_reachable_by_path(player, segment, film, asked):
    player.show(segment(0, 1), segment(1, 2))
    paths = ["../server.py", "..%2fserver.py", "page/index.html", f"clip/{film}", f"clip/../..{film}"]
    for path in [*paths, "clip/film", "clip/", "clip/" + "0" * 24]:
        assert get(player, path)[0] == 404
    assert asked == []


def test_the_page_keeps_the_token_to_itself(player):
    headers = get(player, "")[1]
    assert (headers["Referrer-Policy"], headers["Set-Cookie"]) == ("no-referrer", None)
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")


def test_a_clip_is_only_its_span_and_comes_in_ranges(player, segment, asked):
    player.show(segment(0, 1), segment(4, 6))
    clip = clip_of(player)
    status, headers, whole = get(player, clip + "?start=0&end=12")
    assert (status, headers["Content-Type"]) == (200, "video/mp4")
    with av.open(io.BytesIO(whole)) as container:
        assert container.duration == 2_000_000
    size = len(whole)
    for wish, first, last in [
        ("10-19", 10, 19),
        ("10-", 10, size - 1),
        ("-10", size - 10, size - 1),
        ("0-99999999", 0, size - 1),
    ]:
        status, headers, body = get(player, clip, Range=f"bytes={wish}")
        assert (status, headers["Content-Range"]) == (206, f"bytes {first}-{last}/{size}")
        assert body == whole[first : last + 1]
    others = (f"{size}-", "-0", "5-2", "x", "0-1,5-6")
    assert [get(player, clip, Range=f"bytes={wish}")[0] for wish in others] == [416, 416, 200, 200, 200]
    assert asked == [segment(4, 6).segment.span]


def test_a_dropped_connection_prints_nothing(player, segment):
    player.show(segment(0, 1), None)
    url, clip = urlsplit(player.url), clip_of(player, "anchor")
    with socket.create_connection((url.hostname, url.port)) as connection:
        connection.sendall(f"GET {url.path}{clip} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert get(player, clip)[0] == 200


def test_a_taken_port_is_reported(player):
    port = urlsplit(player.url).port
    with pytest.raises(CrosscutError, match=f"cannot use port {port}"):
        Player(lambda span: None, port).start()


def test_the_ssh_command_is_quoted(player, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ann o'neil")
    port = urlsplit(player.url).port
    tunnel, login = f"{port}:127.0.0.1:{port}", f"ann o'neil@{socket.gethostname()}"
    assert shlex.split(player.ssh_command) == ["ssh", "-N", "-L", tunnel, login]
