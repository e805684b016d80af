"""The process that keeps the query encoders loaded."""

import json
import os
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import suppress

import psutil
import pytest

from crosscut.base.child_process import ChildExited
from crosscut.base.errors import CrosscutError
from crosscut.base.private_server import Connection, connect
from crosscut.base.progress import Progress
from crosscut.models.encoders.queries import EncoderId
from crosscut.models.encoders.query_process import QueryEncoderProcess

SERVER = "import os; from crosscut.base.private_server import serve; serve(lambda *_: {'pid': os.getpid()})"
NOBODY = 65534


@pytest.fixture
def ask(tmp_path):
    """Connects to a server that tells its process, under a name that only this test has."""
    (tmp_path / "pid_server.py").write_text(SERVER)
    environment, found = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}, []

    def ask(idle_seconds):
        connection = connect("pid_server", ask.name, idle_seconds, environment)
        connection.send({})
        found.append(psutil.Process(connection.receive()["pid"]))
        connection.close()
        return found[-1]

    ask.name = f"crosscut-test-{uuid.uuid4().hex}"
    yield ask
    for server in found:
        with suppress(psutil.NoSuchProcess):
            server.kill()


def as_nobody(make):
    """The kernel notes who listens or connects at the moment that they do."""
    try:
        os.seteuid(NOBODY)
    except OSError:
        pytest.skip("only root can act as another user")
    try:
        return make()
    finally:
        os.seteuid(0)


def test_commands_share_a_server_and_a_killed_one_is_replaced(ask):
    first = ask(600)
    assert ask(600) == first != ask(0)
    first.kill()
    first.wait(60)
    assert ask(600) != first


@pytest.mark.parametrize("idle_seconds", [0, 1])
def test_a_server_leaves_when_idle(ask, idle_seconds):
    server = ask(idle_seconds)
    assert psutil.wait_procs([server], 60)[0] == [server]


def test_another_user_gets_no_answer(ask):
    server = ask(600)
    with socket.socket(socket.AF_UNIX) as stranger:
        as_nobody(lambda: stranger.connect(f"\0{ask.name}-0"))
        (connection := Connection(stranger)).send({})
        with pytest.raises(ChildExited):
            connection.receive()
        connection.close()
    assert ask(600) == server


def test_another_user_who_took_the_name_is_told_nothing(ask):
    with socket.socket(socket.AF_UNIX) as impostor:
        impostor.bind(f"\0{ask.name}-0")
        as_nobody(impostor.listen)
        ask(600)
        with impostor.accept()[0] as heard:
            assert heard.recv(100) == b""


def test_closing_the_query_encoders_ends_a_waiting_query_and_the_next_starts_again(tmp_path):
    os.mkfifo(tmp_path / "weights")
    encoders = QueryEncoderProcess(Progress())

    def close_once_the_child_is_reading():
        with (tmp_path / "weights").open("wb"):
            encoders.close()

    threading.Thread(target=close_once_the_child_is_reading, daemon=True).start()
    with pytest.raises(CrosscutError, match="the encoders stopped"):
        encoders.vectors(EncoderId("text", "word2vec", str(tmp_path / "weights")), ["a dog"])
    with pytest.raises(CrosscutError, match="No such file"):
        encoders.vectors(EncoderId("text", "word2vec", str(tmp_path / "missing")), ["a dog"])
    encoders.close()


def test_a_kept_process_gives_the_same_hits_and_the_command_loads_no_torch(cli, stored, monkeypatch):
    arguments = ["search", "a lemon", "--recipe", "speech", "-c", str(stored.folder.root), "--json"]
    expected = cli(*arguments)
    monkeypatch.setenv("CROSSCUT_KEEP_MODELS", "1")
    program = f"import sys; from crosscut_cli.main import run; run({arguments}); sys.exit('torch' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert json.loads(printed) == expected and expected[0]["targets"]
    monkeypatch.setenv("CROSSCUT_KEEP_MODELS", "soon")
    assert "whole number of seconds" in cli(*arguments, status=2).err
