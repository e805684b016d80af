import os
import subprocess
import sys
import threading
from dataclasses import dataclass

import pytest

from crosscut.base.child_process import ChildExited, ChildProcess, ChildTimedOut

CHILD = """
import os, threading
from crosscut.base.child_process import serve

def handle(request, send):
    print("noise from Python", flush=True)
    os.write(1, b"noise from a C library")
    send({"started": True})
    if request.get("hang"):
        threading.Event().wait()
    return {"echo": request["value"]}

serve(handle)
"""


@pytest.fixture
def child(tmp_path):
    (tmp_path / "echo_child.py").write_text(CHILD)
    child = ChildProcess("echo_child", {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])})
    child.wait_until_ready()
    yield child
    child.close()


def test_messages_arrive_whole_and_in_order_whatever_the_child_prints(child):
    @dataclass
    class Text:
        text: str

    for text in ("caf\udce9\n講義", "long " * 100_000):
        child.send({"value": Text(text)})
        assert [child.receive(), child.receive()] == [{"started": True}, {"echo": {"text": text}}]


def test_a_silent_child_times_out_and_another_thread_can_end_the_wait(child):
    child.send({"hang": True})
    child.receive()
    with pytest.raises(ChildTimedOut):
        child.receive(0.01)
    threading.Timer(0.01, child.kill).start()
    with pytest.raises(ChildExited, match="Killed"):
        child.receive()


def test_a_child_that_raises_is_reported_by_its_exit_status(child):
    child.send({})
    child.receive()
    for _ in range(2):
        with pytest.raises(ChildExited, match="exit status 1"):
            child.receive()
        child.send({"value": 1})
    assert not child.is_running()


def test_a_busy_child_exits_when_its_parents_pipe_closes(child):
    child.send({"hang": True})
    child.receive()
    child._requests.close()
    with pytest.raises(ChildExited, match="exit status 0"):
        child.receive(60)


def test_the_decoders_child_imports_no_heavy_library():
    program = "import sys, crosscut.media.worker; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "av" in modules and not {"torch", "pydantic", "scipy", "sqlite3"} & set(modules)
