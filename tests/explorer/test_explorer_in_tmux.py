import shlex
import shutil
import subprocess
import sys
import time

import pytest


@pytest.fixture
def tmux(tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")

    def run(*arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", tmp_path / "tmux", *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    yield run
    run("kill-server")


@pytest.mark.parametrize("pictures", ["blocks", "sharp"])
def test_killing_the_terminal_just_after_a_keypress_loses_no_judgment(tmux, stored, pictures):
    def wait_for(text):
        deadline = time.monotonic() + 60
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen

    options = ["-c", str(stored.folder.root), "--assessor", "third", "--pictures", pictures]
    tmux("new-session", "-d", "-x80", "-y24", shlex.join([sys.executable, "-m", "crosscut_cli", "explore", *options]))
    wait_for("Targets, by")
    anchor = stored.queries.anchors()[1]
    tmux("send-keys", "Tab", "BTab", "Down", "Enter", "BSpace", "Up", "1", "0", "2")
    wait_for("highly relevant")
    subprocess.run(["kill", "-KILL", tmux("display-message", "-p", "#{pane_pid}").strip()], check=True)
    tmux("kill-server")
    saved = {one.target: one.grade for one in stored.judgments(anchor.id) if one.assessor == "third"}
    assert saved == {hit.span: grade for hit, grade in zip(stored.link(anchor).hits, (1, 0, 2), strict=False)}
