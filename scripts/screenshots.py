"""Drives the explorer through docs/walkthrough.md, and saves its screens in docs/images.

It takes the demo's collection, and works on a copy. A target is graded relevant if its file is on the anchor's topic.
It needs the font DejaVu Sans Mono.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.style import Style
from textual.events import Paste
from textual.filter import ANSIToTruecolor
from textual.pilot import Pilot

from crosscut import Collection
from crosscut_tui.launch import Start, prepare
from crosscut_tui.pictures import Picture
from crosscut_tui.pictures.blocks import SHAPES

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
VIDEOS = ("vehicles_city", "music_brass", "birds_coast", "space_launch")
WIDTH, HEIGHT = 9, 18  # pixels of a character


async def press(pilot: Pilot[None], keys: str) -> None:
    await pilot.press(*keys.split())
    await pilot.pause()
    while not all(screen.background.idle for screen in pilot.app.screen_stack):
        await asyncio.sleep(0.1)
        await pilot.pause()


async def answer(pilot: Pilot[None], key: str, text: str) -> None:
    """Opens a prompt with `key`, and types in place of what it holds."""
    await pilot.press(key, "backspace")
    pilot.app.post_message(Paste(text))
    await press(pilot, "enter")


def save(pilot: Pilot[None], name: str, graphics: bool = True) -> None:
    """With `graphics`, pictures look as they do in a terminal that has kitty graphics or sixels."""
    app = pilot.app
    fonts = {bold: ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", 15) for bold in (False, True)}
    image = Image.new("RGB", (app.size.width * WIDTH, app.size.height * HEIGHT))
    draw, colours = ImageDraw.Draw(image), ANSIToTruecolor(app.ansi_theme)
    for line, strip in enumerate(app.screen._compositor.render_strips()):
        x, y = 0, line * HEIGHT
        for text, style, _ in colours.apply(list(strip), app.screen.styles.background):
            style = Style(color="#e0e0e0", bgcolor="#121212") + style
            ink, paper = (tuple(one.get_truecolor()) for one in (style.color, style.bgcolor))
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            for character in text:
                right = x + WIDTH * cell_len(character)
                draw.rectangle((x, y, right, y + HEIGHT - 1), paper)
                if character in SHAPES:
                    image.paste(ink, (x, y), Image.fromarray(SHAPES[character]).resize((WIDTH, HEIGHT)))
                else:
                    draw.text((x, y), character, ink, fonts[bool(style.bold)])
                x = right
    for picture in app.screen.query(Picture) if graphics else ():
        if placement := picture.placement():
            drawing, region = placement
            scaled = drawing.image.resize((region.width * WIDTH, region.height * HEIGHT), Image.Resampling.BILINEAR)
            image.paste(scaled, (region.x * WIDTH, region.y * HEIGHT))
    image.save(IMAGES / f"{name}.png", optimize=True)


async def grade_the_top_ten(pilot: Pilot[None], video: str) -> None:
    session = pilot.app.session
    await answer(pilot, "f", video)
    await pilot.press("escape", "g")
    subject = video.split("_")[0]
    await pilot.press(*("1" if row.span.video.startswith(subject) else "0" for row in session.rows[:10]))
    await press(pilot, "g")


async def investigate(collection: Collection) -> None:
    async with prepare(collection, Start(assessor="demo")).run_test(size=(160, 48)) as pilot:
        for video in VIDEOS:
            await grade_the_top_ten(pilot, video)
        save(pilot, "photographs")
        save(pilot, "photographs-blocks", graphics=False)
        await pilot.resize_terminal(120, 38)
        await press(pilot, "V K enter j j j")
        save(pilot, "videos")
        await press(pilot, "escape r" + " j" * collection.recipes.names().index("visual") + " enter w")
        save(pilot, "what-if")
        await press(pilot, "escape R")
        await answer(pilot, "f", "slideshow")
        await press(pilot, "shift+tab")
        save(pilot, "expansion")
        await press(pilot, "escape")
        await answer(pilot, "slash", "a rocket takes off")
        save(pilot, "search")
        await press(pilot, "B")
        await asyncio.sleep(0.5)  # A grade is refused just after the list has changed.
        await press(pilot, "number_sign 1 1")
        save(pilot, "grid")


if __name__ == "__main__":
    os.environ["COLORTERM"] = "truecolor"
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(investigate(Collection(shutil.copytree(sys.argv[1], Path(folder, "crosscut-demo")))))
