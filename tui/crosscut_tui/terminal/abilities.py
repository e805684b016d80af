"""What a terminal can draw. It is asked, because SSH drops the variables that would tell."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

Pictures = Literal["auto", "sharp", "kitty", "sixel", "blocks", "half-blocks", "none"]
Method = Literal["kitty", "sixel", "blocks", "half-blocks"]

ASK_CELL_SIZE = "\x1b[16t"
ASK_FOR_MORE_SIXEL_COLOURS = "\x1b[?1;3;256S"  # An xterm that imitates a VT340 starts with 16.
_ASK_TRUE_COLOUR = "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m"  # sets a colour, and asks which one is set
_ASK_NAME = "\x1b[>q\x1b[>c"
_ASK_SIXEL = "\x1b[?1;1;0S\x1b[c"
_ASK_KITTY = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"

_MULTIPLEXERS = re.compile(r"tmux|screen|zellij", re.IGNORECASE)
# Some of these cannot say which colour is set, but all of them have true colour.
_TRUE_COLOUR_NAMES = re.compile(r"alacritty|direct|foot|ghostty|iterm|kitty|konsole|vte|wezterm|xterm\.js", re.I)
_FIRST_VTE_WITH_TRUE_COLOUR = 3600


@dataclass(frozen=True, slots=True)
class Abilities:
    true_colour: bool = False
    claims_256_colours: bool = True  # Pictures use them in any case, since nearly every terminal has them.
    kitty: bool = False
    sixel: bool = False
    sixel_colours: int = 256
    cell: tuple[int, int] | None = None  # the width and height of a character, in pixels
    multiplexed: bool = False

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        """What is known before the terminal has answered."""
        term = environment.get("TERM", "")
        multiplexed = bool(_MULTIPLEXERS.match(term) or environment.keys() & {"TMUX", "STY", "ZELLIJ"})
        true_colour = environment.get("COLORTERM", "").lower() in ("truecolor", "24bit")
        if not multiplexed and _TRUE_COLOUR_NAMES.search(f"{term} {environment.get('LC_TERMINAL', '')}"):
            true_colour = True
        has_256_colours = "256" in term or "TMUX" in environment
        return cls(true_colour=true_colour, claims_256_colours=has_256_colours, multiplexed=multiplexed)

    def questions(self) -> str:
        """A multiplexer is not asked about kitty graphics, since it would take the question for a window's title."""
        return _ASK_TRUE_COLOUR + _ASK_NAME + ASK_CELL_SIZE + ("" if self.multiplexed else _ASK_KITTY) + _ASK_SIXEL

    def with_answer(self, answer: str) -> Self:
        if re.match(r"\x1bP[01]\$r.*48[:;]2[:;]+(?:\d*:)?1[:;]2[:;]3m", answer):
            return replace(self, true_colour=True)
        if name := re.match(r"\x1bP>\|(.*)", answer):
            true_colour = self.true_colour or bool(_TRUE_COLOUR_NAMES.search(name[1]))
            multiplexed = self.multiplexed or bool(_MULTIPLEXERS.match(name[1]))
            return replace(self, true_colour=true_colour, multiplexed=multiplexed)
        if (vte := re.match(r"\x1b\[>6[15];(\d{4});1c", answer)) and int(vte[1]) >= _FIRST_VTE_WITH_TRUE_COLOUR:
            return replace(self, true_colour=True)
        if answer.startswith("\x1b_Gi=31;OK"):
            return replace(self, kitty=True, true_colour=True)
        if features := re.match(r"\x1b\[\?\d+;([\d;]*)c", answer):
            return replace(self, sixel="4" in features[1].split(";"))
        if colours := re.match(r"\x1b\[\?1;0;([1-9]\d*)S", answer):
            return replace(self, sixel_colours=min(int(colours[1]), 256))
        if cell := re.match(r"\x1b\[6;([1-9]\d{0,2});([1-9]\d{0,2})t", answer):
            return replace(self, cell=(int(cell[2]), int(cell[1])))
        return self

    def method(self, wanted: Pictures) -> Method:
        """A multiplexer may claim sixel whatever the terminal around it has, so it gets blocks."""
        if wanted in ("kitty", "sixel", "blocks", "half-blocks"):
            return wanted
        if self.kitty and not self.multiplexed:
            return "kitty"
        return "sixel" if self.sixel and self.cell and not self.multiplexed else "blocks"


def tmux_has_true_colour() -> bool | None:
    """Whether the tmux around this process passes true colour on. None if it does not say."""
    try:
        listing = subprocess.run(["tmux", "info"], stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    # For each terminal that is attached, it lists the sequence that sets a true colour, or says that it is missing.
    sequences = re.findall(rb"setrgbf: (\S+)", listing)
    return b"[missing]" not in sequences if sequences else None
