"""Decides what to send to the terminal next. Text goes first, and pictures follow in parts while the link has room."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from rich.color import ColorSystem
from textual.geometry import Offset, Region, Size

from crosscut_tui.terminal.abilities import Abilities, Pictures
from crosscut_tui.terminal.cells import Cells, move_to
from crosscut_tui.terminal.link import ASK_FOR_RECEIPT, Link


@dataclass(frozen=True, slots=True)
class Output:
    """How to put a picture on the screen. Text may be sent between the parts."""

    parts: list[str]
    abandon: str = ""  # is sent in place of the remaining parts
    remove: str = ""  # takes off a picture that painting its cells does not
    can_wait: bool = False  # It only sharpens what is there, so other pictures go first.


class Drawing(Protocol):
    def output(self, origin: Offset, uncovered: list[Region], screen: Size) -> Output: ...


class Holder(Protocol):
    """A widget that shows a picture."""

    def placement(self) -> tuple[Drawing, Region] | None:
        """Its picture and the cells of the screen that it fills, if it has one in view."""

    def reload(self) -> None:
        """Called when pictures are to be drawn in another way."""


@dataclass(slots=True)
class _Placed:
    drawing: Drawing
    region: Region
    uncovered: list[Region]
    output: Output
    unsent: deque[str] = field(default_factory=deque)
    replaces: str = ""  # removes the picture that was here before, once this one is complete

    @property
    def is_half_sent(self) -> bool:
        return 0 < len(self.unsent) < len(self.output.parts)

    def abandon(self) -> str:
        """Kitty takes no other command in the middle of a picture. Returns what ends this one, which starts again."""
        if not (self.is_half_sent and self.output.abandon):
            return ""
        self.unsent = deque(self.output.parts)
        return self.output.abandon


class Painter:
    def __init__(self, write: Callable[[str], None], size: Size, wanted: Pictures, abilities: Abilities) -> None:
        self.link, self.cells = Link(), Cells(size)
        self.wanted, self.abilities = wanted, abilities
        self.cells.colours = _text_colours(abilities)
        self.holders: list[Holder] = []
        self._write = write
        self._placed: dict[Holder, _Placed] = {}
        self._commands: list[str] = []
        self._is_behind = False

    def set_abilities(self, abilities: Abilities) -> None:
        if abilities != self.abilities:
            self.abilities = abilities
            for holder in self.holders:
                holder.reload()
        if self.cells.colours != _text_colours(abilities):
            self.cells.colours = _text_colours(abilities)
            self.cells.repaint(self.cells.size.region)
            self.paint()

    def is_sending(self, holder: Holder) -> bool:
        return holder in self._placed and bool(self._placed[holder].unsent)

    def paint(self) -> None:
        """Call this when the text or a picture has changed."""
        self._is_behind = True
        self.go_on()

    def go_on(self) -> None:
        """Call this when the link may have more room. Screens that there was no room for are never sent."""
        room = self.link.room(time.monotonic())
        if self._is_behind and room > -self.link.window:
            self._is_behind = False
            room -= self.send(self._text())
        if not self._is_behind:
            self.send(self._pictures(room))

    def send(self, output: str) -> int:
        """Returns the number of bytes."""
        if not output:
            return 0
        output += move_to(*self.cells.cursor)
        size = len(output.encode(errors="replace"))
        if self.link.gives_receipts:
            self.link.sent(size, time.monotonic())
            output += ASK_FOR_RECEIPT
        self._write(output)
        return size

    def clear(self, size: Size) -> None:
        """Takes all pictures off the screen. The next paint sends everything again."""
        for holder in list(self._placed):
            self._take_off(holder)
        self.send("".join(self._commands))
        self._commands.clear()
        self.cells.resize(size)

    def _text(self) -> str:
        """Returns the text that changed, and queues the pictures that must be sent because of it."""
        wanted = {holder: placement for holder in self.holders if (placement := holder.placement())}
        uncovered = {holder: self.cells.uncovered(region) for holder, (_, region) in wanted.items()}
        for holder, old in list(self._placed.items()):
            if uncovered.get(holder) != old.uncovered or wanted[holder][1] != old.region:
                self._take_off(holder)
        text, painted = self.cells.changes()
        for holder, (drawing, region) in wanted.items():
            placed = self._placed.get(holder)
            if placed and placed.drawing is drawing and not _overlap(painted, region, placed.uncovered):
                continue
            if uncovered[holder]:
                self._place(holder, drawing, region, uncovered[holder])
        commands, self._commands = self._commands, []
        return "".join(commands) + text

    def _place(self, holder: Holder, drawing: Drawing, region: Region, uncovered: list[Region]) -> None:
        output = drawing.output(region.offset, uncovered, self.cells.size)
        replaces = ""
        if old := self._placed.pop(holder, None):
            self._commands.append(old.abandon())
            replaces = old.replaces if old.unsent else old.output.remove
        self._placed[holder] = _Placed(drawing, region, uncovered, output, deque(output.parts), replaces)

    def _take_off(self, holder: Holder) -> None:
        old = self._placed[holder]
        if removal := old.replaces + old.output.remove:
            self._commands += [*(placed.abandon() for placed in self._placed.values()), removal]
        del self._placed[holder]
        for part in old.uncovered:
            self.cells.repaint(part)

    def _pictures(self, room: int) -> str:
        """The next parts to send. Of urgent pictures, one that has been begun comes first, then the largest."""
        queue = [placed for placed in self._placed.values() if placed.unsent]
        queue.sort(key=lambda one: (one.output.can_wait, not one.is_half_sent, -one.region.area))
        parts = [overtaken.abandon() for overtaken in queue[1:]]
        for placed in queue:
            while placed.unsent and room > 0:
                parts.append(placed.unsent.popleft())
                room -= len(parts[-1])
            if not placed.unsent:
                parts.append(placed.replaces)
                placed.replaces = ""
        return "".join(parts)


def _text_colours(abilities: Abilities) -> ColorSystem:
    if abilities.true_colour:
        return ColorSystem.TRUECOLOR
    return ColorSystem.EIGHT_BIT if abilities.claims_256_colours else ColorSystem.STANDARD


def _overlap(painted: list[Region], region: Region, uncovered: list[Region]) -> bool:
    return any(run.overlaps(part) for run in painted if run.overlaps(region) for part in uncovered)
