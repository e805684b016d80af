"""Plays the terminal for a program, and times each key to the end of the paint that answers it."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from measuring import crosscut

# What each kind of terminal answers when the explorer asks what it can draw.
KINDS = {
    "blocks": b"\x1bP1$r0;48:2::1:2:3m\x1b\\\x1b[?62c",
    "sixel": b"\x1bP1$r0;48:2::1:2:3m\x1b\\\x1b[6;20;10t\x1b[?62;4c",
    "kitty": b"\x1b[6;20;10t\x1b_Gi=31;OK\x1b\\\x1b[?62c",
}
_QUESTIONS = re.compile(rb"\x1b\[(?:5n|c|\?2026\$p)")
# A synchronised update that is not empty. Textual sends them once a terminal says that it can take them.
_PAINTED = re.compile(rb"\x1b\[\?2026h(?!\x1b\[\?2026l).+?\x1b\[\?2026l", re.DOTALL)
_PICTURE = re.compile(rb"\x1b_Ga=p|\x1bP0;1q|H\x1b\[m\x1b\[[34]8;")
_OUTPUT = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[[^@-~]*[@-~]|\x1b([P_][^\x1b]*)\x1b\\|([^\x1b\r\n]+)")
_PACKET = 1400  # bytes
_BARE_TABLE = """
from textual.app import App
from textual.widgets import DataTable

class Bare(App):
    def compose(self):
        yield DataTable(cursor_type="row")

    def on_mount(self):
        table = self.query_one(DataTable)
        table.add_columns("rank", "score", "video", "says")
        table.add_rows((n, 1 / n, f"video{n}", "some words " * 10) for n in range(1, 101))

Bare().run()
"""


@dataclass(frozen=True)
class Timing:
    """Times are 95th percentiles, in milliseconds."""

    paint: float
    processor: float  # what the program's main thread used before the paint; a busy machine changes it little
    picture: float | None  # from the paint until the last picture has arrived
    kilobytes: float  # the mean for a key, later paints included


class Terminal:
    """With a `speed` in bytes a second, output waits in a buffer of any size, as it does in SSH."""

    columns, lines = 160, 48

    def __init__(self, command: list[str], ready: bytes, kind: str = "blocks", speed: float = float("inf")) -> None:
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", self.lines, self.columns, 0, 0))
        environment = {name: value for name, value in os.environ.items() if name not in ("TMUX", "STY")}
        environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._answers = {b"\x1b[5n": b"\x1b[0n", b"\x1b[c": KINDS[kind], b"\x1b[?2026$p": b"\x1b[?2026;2$y"}
        self._speed, self._on_the_way = speed, deque[tuple[float, bytes]]()
        self.received, self._answered_to = bytearray(), 0
        began = self._last_arrival = time.perf_counter()
        self._process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=environment)
        os.close(slave)
        while ready not in self.received:
            if not self._receive(120):
                raise TimeoutError("no first screen")
        self.first_screen = time.perf_counter() - began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._master)

    def wait(self, quiet: float) -> None:
        """Until nothing has arrived for this long."""
        while self._receive(quiet):
            pass

    def press(self, keys: list[str], quiet: float = 0.3) -> Timing:
        paints, processor, pictures, first_byte = [], [], [], len(self.received)
        for key in keys:
            start, used, began = len(self.received), self._processor_seconds(), time.perf_counter()
            os.write(self._master, key.encode())
            while not _PAINTED.search(self.received, start):
                if not self._receive(20):
                    raise TimeoutError(f"no paint after {key!r}")
            painted = picture_arrived = self._last_arrival
            paints.append(painted - began)
            processor.append(self._processor_seconds() - used)
            while self._receive(quiet):
                # A picture ends with the write that holds it, and so with that write's request for a receipt.
                if (end := self.received.rfind(b"\x1b[5n", start)) >= 0:
                    if _PICTURE.search(self.received, start, end):
                        picture_arrived = self._last_arrival
                    start = end + 1
            if picture_arrived > painted:
                pictures.append(picture_arrived - painted)
        kilobytes = (len(self.received) - first_byte) / len(keys) / 1000
        return Timing(_p95(paints), _p95(processor), _p95(pictures) if pictures else None, kilobytes)

    def press_quickly(self, keys: str, interval: float) -> float:
        """Presses keys without waiting for the screen. Returns the seconds from the last until all has arrived."""
        due = time.perf_counter()
        for key in keys:
            while (left := due - time.perf_counter()) > 0:
                self._receive(left)
            os.write(self._master, key.encode())
            last, due = time.perf_counter(), due + interval
        self.wait(1.5)
        return self._last_arrival - last

    def screen(self) -> dict[tuple[int, int], str]:
        """The character in each cell. The cell where graphics begin holds their data."""
        cells, x, y, sent = {}, 0, 0, ""
        for row, column, graphics, text in _OUTPUT.findall(self.received.decode()):
            if row:
                x, y = int(column), int(row)
            elif graphics.startswith("_Ga=p"):
                cells[x, y] = sent
            elif graphics.startswith(("_Ga=t", "_Gm=")):
                sent = ("" if graphics.startswith("_Ga=t") else sent) + graphics.partition(";")[2]
            elif graphics.startswith("P0;1q"):
                cells[x, y] = graphics
            for character in text:
                cells[x, y], x = character, x + 1
        return cells

    def megabytes(self) -> float:
        """Resident memory that is not a mapped file."""
        lines = Path(f"/proc/{self._process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) / 1024

    def _processor_seconds(self) -> float:
        return int(Path(f"/proc/{self._process.pid}/schedstat").read_text().split()[0]) / 1e9

    def _receive(self, timeout: float) -> bool:
        """Waits for some output to arrive, and answers the questions in it. Returns False if none does."""
        deadline = time.perf_counter() + timeout
        while not self._on_the_way or self._on_the_way[0][0] > time.perf_counter():
            if time.perf_counter() >= deadline:
                return False
            wake = min(deadline, self._on_the_way[0][0]) if self._on_the_way else deadline
            if select.select([self._master], [], [], max(wake - time.perf_counter(), 0))[0]:
                data = os.read(self._master, _PACKET if self._speed < float("inf") else 1 << 20)
                leaves = max(time.perf_counter(), self._on_the_way[-1][0] if self._on_the_way else 0)
                self._on_the_way.append((leaves + len(data) / self._speed, data))
        self._last_arrival, data = self._on_the_way.popleft()
        self.received += data
        for question in _QUESTIONS.finditer(self.received, max(self._answered_to, len(self.received) - len(data) - 9)):
            os.write(self._master, self._answers[bytes(question[0])])
            self._answered_to = question.end()
        return True


def _p95(seconds: list[float]) -> float:
    return 1000 * float(np.percentile(seconds, 95))


def explorer(collection: Path, *options: str, kind: str = "blocks", speed: float = float("inf")) -> Terminal:
    """As a new assessor, who has no earlier place."""
    command = crosscut("explore", "-c", collection, "--assessor", f"a{time.time_ns()}", *options)
    return Terminal(command, b"Targets", kind, speed)


def bare_table() -> Timing:
    with Terminal([sys.executable, "-c", _BARE_TABLE], b"video9") as terminal:
        terminal.wait(0.5)
        return terminal.press(["\x1b[B"] * 30 + ["\x1b[A"] * 30, quiet=0.1)


def keypresses(terminal: Terminal, moves: int = 20, anchors: int = 30) -> dict[str, Timing]:
    """The cursor goes to and fro over `moves` rows and `anchors` anchors, since a key at the end paints nothing."""

    def to_and_fro(on: str, back: str, steps: int, count: int) -> list[str]:
        return list(((on * steps + back * steps) * count)[:count])

    terminal.wait(2)
    results = {
        "move": terminal.press(to_and_fro("j", "k", moves, 2 * moves * max(20 // moves, 1))),
        "judgment": terminal.press(list("012" * 7)[:moves]),
        "new anchor": terminal.press(to_and_fro("J", "K", anchors, 30)),
    }
    terminal.press(["w"], quiet=1.5)
    return results | {"weight change": terminal.press(list("lllhhh" * 5))}


def other_keys(terminal: Terminal, searches: list[str]) -> dict[str, Timing]:
    """The keys that may need a scan or a model. It goes on from `keypresses`, with the what-if pane open."""
    escape = "\x1b[27u"  # as a terminal sends it when it cannot be the start of another key

    def alone(key: str, then: str = "", times: int = 3) -> Timing:
        """The slowest of a few presses. The keys in `then` undo each, and are not timed."""
        timings = []
        for _ in range(times):
            timings.append(terminal.press([key], quiet=0.6))
            if then:
                terminal.press([then], quiet=0.5)
        return max(timings, key=lambda timing: timing.paint)

    terminal.press(["l", "w"], quiet=1)
    results = {"new anchor, with other weights": alone("J"), "back to the baseline": alone("R", times=1)}
    for name, key in {"hide a modality": "M", "one target a video": "I", "both lists": "|", "grid": "#"}.items():
        results[name] = alone(key, times=6 if key == "M" else 2)
    results["more like this"] = alone("+", times=2)
    results["follow a target"] = alone("\r", "\x7f")
    for name, key in {"videos": "V", "recipes": "r", "history": "H", "bins": "L"}.items():
        results[f"open the {name}"] = alone(key, escape, 2)
    results["list all segments"] = alone("A", times=1)
    terminal.press(["f"], quiet=0.5)
    results["filter the anchors"] = max((terminal.press([key]) for key in "onion\r"), key=lambda timing: timing.paint)
    typed = []
    for text in searches:
        terminal.press(["/"], quiet=0.5)
        typed.append(terminal.press([*text[:24], "\r"], quiet=0.05))
        terminal.wait(15 if len(typed) == 1 else 2)  # the models are loading
    results["type a search"] = max(typed, key=lambda timing: timing.paint)
    terminal.press(["w"], quiet=1)
    results["weight change, in a search"] = terminal.press(list("lllhhh" * 2))
    terminal.press(["w"], quiet=1)
    return results | {"search by shots": alone("B", times=2)}


def quick_moves(terminal: Terminal, interval: float) -> tuple[float, bool]:
    """Returns the seconds from the last of 30 moves to the final screen, and whether a slow move leads to the same.

    The moves end on whichever of the first six targets takes the most bytes to draw.
    """
    terminal.wait(4)
    terminal.press_quickly("gjjjjjj", interval)
    costs = {row: terminal.press(["k"], quiet=0.6).kilobytes for row in reversed(range(6))}
    row = max(costs, key=costs.__getitem__)
    away, back = ("j", "k") if row <= 3 else ("k", "j")
    terminal.press_quickly("j" * row + away, interval)
    terminal.press([back], quiet=1.5)
    expected = terminal.screen()
    seconds = terminal.press_quickly((away * 3 + back * 3) * 5, interval)
    return seconds, terminal.screen() == expected
