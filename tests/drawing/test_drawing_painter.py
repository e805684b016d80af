"""What is sent to the terminal, and when."""

import re
import time
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from textual.geometry import Region, Size

from crosscut_tui.pictures.drawing import Drawing, Manner
from crosscut_tui.terminal.abilities import Abilities
from crosscut_tui.terminal.cells import PICTURE_CELL, Cells, move_to
from crosscut_tui.terminal.link import ASK_FOR_RECEIPT, Link
from crosscut_tui.terminal.painter import Painter

SIZE, PLACE = Size(80, 24), Region(10, 2, 64, 18)
ABILITIES = Abilities(true_colour=True, cell=(10, 20))


class Scene:
    """A screen with one picture on it."""

    def __init__(self, method):
        self.method, self.writes = method, []
        self.painter = Painter(self.writes.append, SIZE, method, ABILITIES)
        self.painter.holders.append(self)
        self.drawing = None
        self.fill(PLACE, PICTURE_CELL)

    def placement(self):
        return self.drawing and (self.drawing, PLACE)

    def show(self, seed, **manner):
        pixels = np.random.default_rng(seed).integers(0, 256, (90, 160, 3), np.uint8)
        self.drawing = Drawing(Image.fromarray(pixels), PLACE.size, Manner(self.method, ABILITIES, **manner))
        return self.painted()

    def fill(self, region, character):
        self.painter.cells.update("".join(move_to(region.x, y) + character * region.width for y in region.line_range))
        return self.painted()

    def painted(self):
        self.writes.clear()
        self.painter.paint()
        return "".join(self.writes)

    def drain(self):
        """Gives receipts until nothing more is sent."""
        self.writes.clear()
        for _ in range(50):
            self.painter.link.received(time.monotonic())
            self.painter.go_on()
        return "".join(self.writes)


_RUNS = st.tuples(
    st.integers(0, 5), st.integers(0, 2), st.sampled_from(["", "1", "7"]), st.sampled_from(["ab", "a ", "語"])
)


@given(st.lists(st.lists(_RUNS, max_size=6)))
def test_the_changes_add_up_to_the_screen(updates):
    cells, terminal = Cells(Size(12, 3)), Cells(Size(12, 3))
    for runs in updates:
        cells.update("".join(f"{move_to(2 * x, y)}\x1b[{style}m{text}\x1b[0m" for x, y, style, text in runs))
        terminal.update(cells.changes()[0].replace("[0;", "["))
        assert terminal._wanted == cells._wanted and cells.changes() == ("", [])


def test_text_gets_the_colours_that_the_terminal_turns_out_to_have():
    painter = Painter((writes := []).append, SIZE, "auto", Abilities())
    painter.cells.update(move_to(0, 0) + "\x1b[1;38;2;255;0;0mred")
    painter.paint()
    painter.set_abilities(Abilities(true_colour=True))
    assert "[0;1;38;5;196mred" in writes[0] and "[0;1;38;2;255;0;0mred" in writes[1]


@pytest.mark.parametrize("method", ["blocks", "sixel", "kitty"])
def test_a_picture_is_sent_once_however_often_its_pane_is_repainted(method):
    scene = Scene(method)
    assert len(scene.show(1)) > 10_000
    assert scene.fill(PLACE, PICTURE_CELL) == "" and len(scene.fill(Region(0, 5, 10, 1), "x")) < 50


@pytest.mark.parametrize("method", ["blocks", "sixel", "kitty"])
def test_a_picture_gives_way_to_a_dialog_and_comes_back(method):
    scene, dialog = Scene(method), Region(0, 15, 80, 9)
    first = scene.show(1)
    covered = scene.fill(dialog, "x")
    assert not re.search(r"\x1bP|a=p", covered) and ("a=d" in covered) == (method == "kitty")
    assert {int(row) for row in re.findall(r"\x1b\[(\d+);11H\x1b\[m\x1b", covered)} == set(range(3, 16))
    assert len(scene.fill(PLACE, PICTURE_CELL)) > len(first)


@pytest.mark.parametrize("method", ["blocks", "sixel", "kitty"])
def test_a_picture_that_is_taken_away_is_wiped(method):
    scene = Scene(method)
    scene.show(1)
    scene.drawing = None
    wiping = scene.painted()
    assert wiping.count(" " * PLACE.width) == PLACE.height and ("a=d" in wiping) == (method == "kitty")


@given(st.sampled_from(["blocks", "sixel", "kitty"]), st.integers(-6, 14), st.integers(-3, 6))
def test_a_picture_that_is_partly_or_wholly_off_the_screen_is_drawn_only_where_it_is_on(method, x, y):
    screen, region = Region(0, 0, 10, 4), Region(x, y, 4, 2)
    painter = Painter((writes := []).append, screen.size, method, ABILITIES)
    painter.cells.update("".join(move_to(0, row) + PICTURE_CELL * 10 for row in range(4)) + move_to(0, 0))
    painter.paint()
    drawing = Drawing(Image.new("RGB", (40, 40)), region.size, Manner(method, ABILITIES))
    painter.holders.append(Mock(placement=lambda: (drawing, region)))
    painter.paint()
    assert len(writes) == (2 if region.intersection(screen) else 1)
    places = re.findall(r"\x1b\[(-?\d+);(-?\d+)H", "".join(writes))
    assert all(screen.contains(int(column) - 1, int(row) - 1) for row, column in places)


def test_text_overtakes_pictures_and_one_that_is_out_of_date_is_abandoned():
    scene = Scene("kitty")
    scene.painter.link.received(time.monotonic())
    begun = scene.show(1)
    assert "a=t" in begun and "a=p" not in begun and begun.endswith(ASK_FOR_RECEIPT)
    assert re.search(r"xxx.*", text := scene.fill(Region(0, 0, 3, 1), "x")) and "\x1b_G" not in text
    assert scene.show(2).startswith("\x1b_Gm=0,q=2;\x1b\\") and scene.show(3) == ""
    rest = scene.drain()
    assert (rest.count("a=t"), rest.count("a=p")) == (1, 1)


def test_screens_that_the_link_has_no_room_for_are_skipped():
    scene = Scene("blocks")
    scene.painter.link.received(time.monotonic())
    scene.painter.link.sent(100_000, time.monotonic())
    assert [scene.fill(Region(0, 0, 3, 1), letter) for letter in "xyz"] == ["", "", ""]
    assert re.findall("[xyz]+", scene.drain()) == ["zzz"]


@pytest.mark.parametrize(("speed", "delay", "is_slow"), [(125_000, 0.01, True), (10_000_000, 0.3, False)])
def test_a_slow_link_is_told_from_a_distant_one(speed, delay, is_slow):
    link = Link()
    for start, size in enumerate((20, 20_000)):
        link.sent(size, start)
        link.received(start + delay + size / speed)
    assert link.is_slow == is_slow and (link.window < 10_000) == is_slow


def test_a_second_pass_gives_way_to_another_picture_and_then_starts_again():
    scene, corner = Scene("kitty"), Region(0, 0, 4, 1)
    scene.painter.link.received(time.monotonic())
    scene.show(1, is_second_pass=True)
    small = Drawing(Image.new("RGB", (40, 20)), corner.size, Manner("kitty", ABILITIES))
    scene.painter.holders.append(Mock(placement=lambda: (small, corner)))
    commands = re.findall(r"\x1b_G(m=0,q=2;\x1b|a=t|a=p,i=\d+,c=\d+)", scene.fill(corner, PICTURE_CELL) + scene.drain())
    assert [command.split(",")[-1] for command in commands] == ["q=2;\x1b", "a=t", "c=4", "a=t", "c=64"]


def test_a_short_write_at_the_end_of_a_long_one_does_not_make_the_link_seem_fast():
    link = Link()
    link.sent(20, 0)
    link.received(0.01)
    link.sent(12_500, 1)
    link.sent(20, 1.099)
    link.received(1.11)
    link.received(1.1102)
    assert link.is_slow


def test_a_lost_receipt_does_not_freeze_the_screen():
    link = Link()
    link.received(0)
    link.sent(100_000, 1)
    assert link.room(2) < 0 < link.room(10)
