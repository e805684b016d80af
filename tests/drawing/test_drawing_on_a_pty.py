"""The real driver, with this test as the terminal."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios

import pytest

APP = """
import io, sys
from PIL import Image
from textual.app import App
from textual.widgets import Static
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.terminal.driver import driver_for

class Main(BaseScreen):
    def compose(self):
        yield Picture()
        yield Static("ready")

    def on_mount(self):
        Image.radial_gradient("L").save(file := io.BytesIO(), "PNG")
        self.query_one(Picture).show(Frame.of_file(file.getvalue()))

    def on_key(self, event):
        keys.append(event.key)
        if event.key == "q":
            self.app.exit()

class Test(App):
    def get_default_screen(self):
        return Main()

keys = []
Test(driver_class=driver_for("auto")).run()
print("keys:", *keys, ".")
"""


@pytest.mark.parametrize(
    ("answers", "drawn", "at_the_end"),
    [
        ("\x1bP>|kitty(0.26.5)\x1b\\\x1b_Gi=31;OK\x1b\\\x1b[?62;c", r"\x1b_Ga=p", r"\x1b_Ga=d.*"),
        ("\x1b[6;20;10t\x1b[?1;0;256S\x1b[?63;1;2;4c", r"\x1bP0;1q", ""),
        ("\x1bP1$r0;48:2::1:2:3m\x1b\\\x1b[?64;1c", r"48;2;\d+;\d+;\d+m▀", ""),
    ],
)
def test_late_answers_improve_the_picture_and_press_no_key(answers, drawn, at_the_end):
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    dropped = ("COLORTERM", "TMUX", "STY", "NO_COLOR", "COLUMNS", "LINES", "LC_TERMINAL")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {"TERM": "xterm-256color", "PYTHONUTF8": "1"}

    def read_until(pattern):
        seen = b""
        while not (found := re.search(pattern, seen.decode(errors="replace"), re.DOTALL)):
            assert select.select([master], [], [], 60)[0], seen[-500:]
            seen += os.read(master, 1 << 16)
        return found

    process = subprocess.Popen([sys.executable, "-c", APP], stdin=slave, stdout=slave, stderr=slave, env=environment)
    try:
        read_until(r"ready.*48;5;\d+m▀")  # No answer is waited for.
        os.write(master, f"j{answers}k".encode())
        read_until(drawn)
        os.write(master, b"q")
        assert read_until(at_the_end + r"keys: (.*?) \.")[1] == "j k q"
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)
