"""A copy of the screen's text, so that only the cells that changed are sent.

Besides saving bytes, this keeps Textual from painting over a picture whenever it repaints the pane around it.
"""

import re
from functools import lru_cache

from rich.cells import cell_len, split_graphemes
from rich.color import Color, ColorSystem
from textual.geometry import Offset, Region, Size

# A picture widget fills its space with this blank character. Where it is still to be seen, nothing covers the picture.
PICTURE_CELL = "\u2800"

_UPDATE = re.compile(r"\x1b\[\d+;\d+H")
_PARTS = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m|([^\x1b\n]+)")
_TRUE_COLOUR = re.compile(r"\b([34]8);2;(\d+);(\d+);(\d+)")

# A character and the codes of its style. The second half of a wide character is an empty string.
Cell = tuple[str, str]
_BLANK: Cell = (" ", "")


def is_update(output: str) -> bool:
    """Whether some output of Textual's paints the screen. The rest sets the terminal's modes."""
    return bool(_UPDATE.match(output))


def move_to(x: int, y: int) -> str:
    return f"\x1b[{y + 1};{x + 1}H"


class Cells:
    def __init__(self, size: Size) -> None:
        self.size = size
        self.cursor = Offset()
        self.colours = ColorSystem.TRUECOLOR  # what the terminal has; Textual's own output is always in true colour
        self._wanted: dict[int, list[Cell]] = {}
        self._shown: dict[int, list[Cell | None]] = {}
        self._dirty_rows: set[int] = set()

    def update(self, output: str) -> None:
        """Takes in what Textual would have sent to the terminal."""
        x = y = 0
        style = ""
        for row, column, codes, text in _PARTS.findall(output):
            if text:
                cells = [(character, style) for character in _split(text)]
                line = self._wanted.setdefault(y, [])
                line.extend([_BLANK] * (x - len(line)))
                line[x : x + len(cells)] = cells
                self._dirty_rows.add(y)
                x += len(cells)
            elif row:
                x, y = int(column) - 1, int(row) - 1
            else:
                style = "" if codes == "0" else codes
        self.cursor = Offset(x, y)

    def resize(self, size: Size) -> None:
        """Nothing is known of what the terminal shows after this."""
        self.size, self._shown, self._dirty_rows = size, {}, set(self._wanted)

    def repaint(self, region: Region) -> None:
        """Has a region sent again, which wipes a picture off it."""
        for y in self._shown.keys() & region.line_range:
            shown = self._shown[y]
            shown[region.x : region.right] = [None] * len(shown[region.x : region.right])
            self._dirty_rows.add(y)

    def uncovered(self, region: Region) -> list[Region]:
        """The parts of a picture's region that nothing covers, row by row."""
        region = region.intersection(self.size.region)
        if not region:  # It is off the screen, as it can be while the panes are being moved.
            return []
        parts = []
        for y in region.line_range:
            cells = self._wanted.get(y, [])[region.x : region.right]
            if len(cells) == region.width and cells[0][0] == PICTURE_CELL and cells.count(cells[0]) == len(cells):
                parts.append(Region(region.x, y, region.width, 1))  # the usual case, which is quick to tell
                continue
            text = "".join([character[:1] or " " for character, _ in cells])
            parts += [
                Region(region.x + run.start(), y, len(run[0]), 1) for run in re.finditer(PICTURE_CELL + "+", text)
            ]
        return parts

    def changes(self) -> tuple[str, list[Region]]:
        """Returns the output that brings the terminal up to date, and the regions that it paints."""
        output: list[str] = []
        painted = []
        style = None
        for y in sorted(row for row in self._dirty_rows if row < self.size.height):
            wanted = self._wanted[y][: self.size.width]
            for first, last in _changed_runs(wanted, self._shown.get(y, [])):
                output.append(move_to(first, y))
                for character, codes in wanted[first:last]:
                    if codes != style:
                        output.append(_style_sequence(codes, self.colours))
                        style = codes
                    output.append(character)
                painted.append(Region(first, y, last - first, 1))
            self._shown[y] = list(wanted)
        self._dirty_rows.clear()
        return ("".join(output).replace(PICTURE_CELL, " ") + "\x1b[m" if output else ""), painted


@lru_cache(4096)
def _style_sequence(codes: str, colours: ColorSystem) -> str:
    def downgraded(found: re.Match[str]) -> str:
        colour = Color.from_rgb(int(found[2]), int(found[3]), int(found[4])).downgrade(colours)
        return ";".join(colour.get_ansi_codes(foreground=found[1] == "38"))

    return f"\x1b[0;{_TRUE_COLOUR.sub(downgraded, codes)}m" if codes else "\x1b[m"


def _split(text: str) -> list[str] | str:
    """One string for each cell that the text fills."""
    if text.isascii() or (cell_len(text) == len(text) and all(cell_len(one) == 1 for one in set(text))):
        return text
    cells = []
    for start, end, width in split_graphemes(text)[0]:
        if width:
            cells += [text[start:end], *[""] * (width - 1)]
    return cells


def _changed_runs(wanted: list[Cell], shown: list[Cell | None]) -> list[list[int]]:
    """The first and last columns of each stretch to send. A few cells cost less than moving the cursor past them."""
    if wanted == shown:
        return []
    shown = shown + [None] * (len(wanted) - len(shown))
    # Terminals disagree on the width of some characters, so the text of a row that has such a one is sent whole.
    is_irregular = any(cell and len(cell[0]) != 1 for cell in {*wanted, *shown})
    runs: list[list[int]] = []
    for x, cell in enumerate(wanted):
        if cell == shown[x] and (not is_irregular or cell[0] == PICTURE_CELL):
            continue
        end = runs[-1][1] if runs else None
        if end == x or (end and x - end <= 4 and all(skipped != PICTURE_CELL for skipped, _ in wanted[end:x])):
            runs[-1][1] = x + 1
        else:
            runs.append([x, x + 1])
    return runs
