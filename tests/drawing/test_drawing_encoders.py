"""Images as blocks, sixels and kitty graphics."""

import base64
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from textual.geometry import Offset, Region, Size

from crosscut_tui.pictures import sixel
from crosscut_tui.pictures.blocks import SHAPES, to_blocks
from crosscut_tui.pictures.drawing import Drawing, Manner, fitted
from crosscut_tui.terminal.abilities import Abilities

SCREEN = Size(200, 60)


def noise(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def output_of(image, room, method, is_slow=False, origin=(2, 3), covered_rows=0):
    drawing = Drawing(image, room, Manner(method, Abilities(true_colour=True, cell=(10, 20)), is_slow))
    rows = [Region(origin[0], origin[1] + y, drawing.size.width, 1) for y in range(drawing.size.height - covered_rows)]
    return drawing.output(Offset(*origin), rows, SCREEN)


def decoded_sixel(data):
    """The colour number of each pixel, read as the VT340's manual describes."""
    width, height, body = re.fullmatch(r'\x1bP0;1q"1;1;(\d+);(\d+)(.*)\x1b\\', data).groups()
    pixels = np.full((int(height), int(width)), -1)
    x = y = colour = 0
    for number, count, character in re.findall(r"#(\d+)(?:;2;\d+;\d+;\d+)?|(?:!(\d+))?(.)", body):
        if number:
            colour = int(number)
        elif character in "$-":
            x, y = 0, y + (6 if character == "-" else 0)
        else:
            for bit in range(6):
                if (ord(character) - 63) >> bit & 1:
                    pixels[y + bit, x : x + int(count or 1)] = colour
            x += int(count or 1)
    return pixels


@pytest.mark.parametrize("shape", SHAPES)
def test_a_cell_that_is_one_of_the_shapes_is_drawn_exactly(shape):
    pixels = np.where(SHAPES[shape][..., None], (255, 0, 0), (0, 0, 255)).astype(np.uint8)
    assert to_blocks(Image.fromarray(pixels), 1, 1, true_colour=True).rows == [[(shape, 0xFF0000, 0x0000FF)]]


def test_dark_grey_stays_grey_in_256_colours():
    blocks = to_blocks(Image.new("RGB", (4, 4), (40, 44, 52)), 4, 1, true_colour=False)
    assert re.fullmatch(r"\x1b\[m\x1b\[48;5;23[56]m    \x1b\[m", blocks.escaped(0, 0, 4))


def test_half_blocks_use_no_other_shape():
    text = re.sub(r"\x1b\[[\d;]*[mH]", "", "".join(output_of(noise(64, 36), Size(20, 9), "half-blocks").parts))
    assert set(text) - {" "} == {"▀"}


@given(st.integers(1, 40), st.integers(1, 20), st.integers(1, 256), st.integers(1, 9))
def test_sixels_decode_to_the_same_pixels(width, height, colours, run):
    pixels = np.random.default_rng(width).integers(0, colours, (height, width), np.uint8).repeat(run, axis=1)
    image = Image.fromarray(pixels)
    image.putpalette(bytes(range(256)) * 3)
    assert np.array_equal(decoded_sixel(sixel.encode(image)), pixels)


@pytest.mark.parametrize("is_slow", [False, True])
def test_sixel_tiles_fill_the_cells_and_none_is_too_large_for_xterm(is_slow):
    covered = np.zeros((60 * 20, 200 * 10), int)
    for part in output_of(noise(32, 4), Size(160, 40), "sixel", is_slow).parts:
        row, column, width, height = map(int, re.match(r'\x1b\[(\d+);(\d+)H\x1bP0;1q"1;1;(\d+);(\d+)', part).groups())
        covered[(row - 1) * 20 :, (column - 1) * 10 :][:height, :width] += 1
        assert max(width, height) <= 1000
    assert covered.sum() == 1600 * 200 and (covered[60:260, 20:1620] == 1).all()


def test_kitty_is_sent_the_picture_itself_and_can_remove_it():
    output = output_of(image := noise(160, 90), Size(32, 20), "kitty")
    *chunks, placing = re.findall(r"\x1b_G([^;]*);([^\x1b]*)\x1b\\", "".join(output.parts))
    sent = Image.open(io.BytesIO(base64.b64decode("".join(payload for _, payload in chunks))))
    assert sent.tobytes() == image.tobytes() and max(len(payload) for _, payload in chunks) == 4096
    assert ["m=1" in keys for keys, _ in chunks] == [True] * (len(chunks) - 1) + [False]
    number = re.search(r"i=\d+", chunks[0][0])[0]
    assert placing[0].startswith(f"a=p,{number},c=32,r=9") and f"a=d,d=I,{number}," in output.remove


@pytest.mark.parametrize(
    ("method", "where"),
    [("kitty", {"covered_rows": 1}), ("sixel", {"covered_rows": 1}), ("sixel", {"origin": (0, 51)})],
)
def test_blocks_stand_in_where_graphics_would_hide_a_dialog_or_scroll_the_screen(method, where):
    parts = output_of(noise(160, 90), Size(32, 9), method, **where).parts
    assert len(parts) == 9 - where.get("covered_rows", 0) and not re.search(r"\x1b[P_]", "".join(parts))


@pytest.mark.parametrize(
    ("size", "room", "expected"),
    [
        ((16, 9), (56, 16), (56, 16)),
        ((16, 9), (200, 9), (32, 9)),
        ((9, 16), (56, 16), (18, 16)),
        ((99, 1), (1, 1), (1, 1)),
    ],
)
def test_a_picture_keeps_its_shape(size, room, expected):
    assert fitted(size, Size(*room)) == expected
