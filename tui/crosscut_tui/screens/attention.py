"""A generated caption word by word, with the frame lit where the captioner looked."""

import io
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from PIL import Image
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut.base.vectors import Vectors
from crosscut.domain.captions import Attention, Caption
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import CLOSE, DOWN, LEFT, RIGHT, UP
from crosscut_tui.lines import Line, cell, plain
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.base import BaseScreen

_DARKEST = 0.15


class AttentionScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [CLOSE, DOWN, UP, LEFT, RIGHT]

    def __init__(self, captions: Sequence[tuple[Caption, Attention]], pictures: Pictures) -> None:
        super().__init__()
        self._captions, self._picture, self._text = captions, Picture(), Canvas(self._draw)
        self._caption = self._word = 0
        self._picture.display = pictures != "none"

    def compose(self) -> ComposeResult:
        yield self._picture
        yield self._text

    def on_mount(self) -> None:
        self.update()

    def action_move(self, rows: int) -> None:
        self._caption, self._word = max(0, min(self._caption + rows, len(self._captions) - 1)), 0

    def action_step(self, direction: int) -> None:
        self._word = max(0, min(self._word + direction, len(self._captions[self._caption][1].weights) - 1))

    def update(self) -> None:
        attention = self._captions[self._caption][1]
        self._picture.show(Frame.of_file(highlighted(attention.picture, attention.weights[self._word])))
        self._text.redraw()

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        caption = self._captions[self._caption][0]
        hints = self.hint_text({"left right": "words", "down up": "captions", "close_screen": "close"})
        yield cell(f" {caption.span} · {caption.origin} · {hints}", width, "reverse")
        words = enumerate(caption.text.split())
        line = Text(" ").join(plain(f"[{word}]", "bold") if n == self._word else plain(word) for n, word in words)
        yield from self._text.wrapped([line], width)


def highlighted(data: bytes, weights: Vectors) -> bytes:
    """The picture, darkened except where the weights are high."""
    picture = Image.open(io.BytesIO(data)).convert("RGB")
    light = np.asarray(Image.fromarray(weights / weights.max()).resize(picture.size, Image.Resampling.BILINEAR))
    pixels = np.asarray(picture) * (_DARKEST + (1 - _DARKEST) * light[..., None])
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "BMP")
    return file.getvalue()
