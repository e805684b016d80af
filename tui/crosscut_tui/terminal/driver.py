"""A Textual driver that sends its output through a painter, and reads the terminal's answers."""

import fcntl
import os
import select
import signal
import struct
import termios
import threading
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rich.color import ColorSystem
from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Size

from crosscut_tui.terminal.abilities import (
    ASK_CELL_SIZE,
    ASK_FOR_MORE_SIXEL_COLOURS,
    Abilities,
    Pictures,
    tmux_has_true_colour,
)
from crosscut_tui.terminal.answers import AnswerFilter
from crosscut_tui.terminal.cells import is_update
from crosscut_tui.terminal.link import ASK_FOR_RECEIPT, LOST_SECONDS, RECEIPTS
from crosscut_tui.terminal.painter import Painter

_FIRST_ANSWER_SECONDS = 1.0  # A terminal that has said nothing for this long is not waited for at the end.


class PaintingDriver(LinuxDriver):
    """Nothing waits for the terminal's answers: pictures are drawn again if one changes what is known."""

    pictures: Pictures = "auto"

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        app.console._color_system = ColorSystem.TRUECOLOR  # The painter takes colours away if the terminal lacks them.
        abilities = Abilities.from_environment(os.environ)
        self.painter = Painter(super().write, Size(*self._get_terminal_size()), self.pictures, abilities)
        self._is_painting = self._has_asked_for_colours = False
        self._started = 0.0

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if self._key_thread is None:  # The process is in the background.
            return
        self._is_painting, self._started = True, time.monotonic()
        self._read_window_size()
        questions = self.painter.abilities.questions() + ASK_FOR_RECEIPT
        self.painter.link.sent(len(questions), self._started)
        self.write(questions)
        if "TMUX" in os.environ:
            threading.Thread(target=self._ask_tmux, daemon=True).start()
        tell_textual = signal.getsignal(signal.SIGWINCH)

        def on_resize(number: int, frame: Any) -> None:
            self._soon(self._resized)
            if callable(tell_textual):
                tell_textual(number, frame)

        signal.signal(signal.SIGWINCH, on_resize)

    def write(self, data: str) -> None:
        if not is_update(data):
            super().write(data)
            return
        self.painter.cells.update(data)
        self.paint()

    def paint(self) -> None:
        if self._is_painting:
            self.painter.paint()

    def disable_input(self) -> None:
        """Waits for the answers that are still to come, which the shell would otherwise get as typed text."""
        if self._is_painting:
            self._is_painting = False
            self.painter.clear(self.painter.cells.size)
            link = self.painter.link
            first_answer_due = self._started + _FIRST_ANSWER_SECONDS - time.monotonic()
            link.wait_for_receipts(LOST_SECONDS if link.gives_receipts else first_answer_due)
        super().disable_input()

    def run_input_thread(self) -> None:
        parser, answer_filter = XTermParser(), AnswerFilter()
        decode = getincrementaldecoder("utf-8")("replace").decode
        last_retry = time.monotonic()
        while not self.exit_event.is_set():
            is_ready = select.select([self.fileno], [], [], 0.05)[0]
            now = time.monotonic()
            if is_ready and not (data := os.read(self.fileno, 4096)):
                return
            keys, answers = answer_filter.feed(decode(data), now) if is_ready else (answer_filter.overdue(now), [])
            if keys == "\x1b" and not is_ready:  # The parser would wait as long again to tell it from other keys.
                self.process_message(events.Key("escape", keys))
            elif keys:
                for event in parser.feed(keys):
                    self.process_message(event)
            for event in parser.tick():
                self.process_message(event)
            for answer in answers:
                if answer in RECEIPTS:
                    self.painter.link.received(now)
                else:
                    self._soon(self._answered, answer)
            if answers or now - last_retry > LOST_SECONDS:
                last_retry = now
                self._soon(self.painter.go_on)

    def _soon(self, function: Any, *arguments: object) -> None:
        """Calls a function on the app's thread, unless the app has given up the terminal by then."""

        def call() -> None:
            if self._is_painting:
                with self._app._context():
                    function(*arguments)

        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(call)

    def _answered(self, answer: str) -> None:
        abilities = self.painter.abilities.with_answer(answer)
        self.painter.set_abilities(abilities)
        if abilities.sixel and abilities.sixel_colours < 256 and not self._has_asked_for_colours:
            self._has_asked_for_colours = True
            self.painter.send(ASK_FOR_MORE_SIXEL_COLOURS)

    def _ask_tmux(self) -> None:
        if (true_colour := tmux_has_true_colour()) is not None:
            self._soon(lambda: self.painter.set_abilities(replace(self.painter.abilities, true_colour=true_colour)))

    def _resized(self) -> None:
        """The font may have changed too."""
        self._read_window_size()
        self.painter.send("\x1b[m\x1b[2J" + (ASK_CELL_SIZE if self.painter.link.gives_receipts else ""))
        self.painter.paint()

    def _read_window_size(self) -> None:
        self.painter.clear(Size(*self._get_terminal_size()))
        with suppress(OSError):  # The terminal has gone.
            rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(self.fileno, termios.TIOCGWINSZ, bytes(8)))
            if 0 < columns <= width and 0 < rows <= height:
                self.painter.set_abilities(replace(self.painter.abilities, cell=(width // columns, height // rows)))


def driver_for(wanted: Pictures) -> type[PaintingDriver]:
    """Textual takes a driver's class, and makes the driver itself."""

    class Driver(PaintingDriver):
        pictures = wanted

    return Driver
