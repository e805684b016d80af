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
from textual.filter import ANSIToTruecolor
from textual.pilot import Pilot

from crosscut import Collection
from crosscut_tui.launch import Start, prepare
from crosscut_tui.pictures import Picture
from crosscut_tui.pictures.blocks import SHAPES

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
VIDEOS = ("vehicles_city", "music_brass", "birds_coast", "fruit_citrus")
WIDTH, HEIGHT = 9, 18  # pixels of a character


async def press(pilot: Pilot[None], keys: str) -> None:
    await pilot.press(*keys.split())
    while not all(screen.background.idle for screen in pilot.app.screen_stack):
        await asyncio.sleep(0.05)
    await pilot.pause()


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
    await press(pilot, f"f backspace {' '.join(video)} enter escape g")
    for row in session.rows[:10]:
        await pilot.press("1" if row.span.video.split("_")[0] == session.anchor.span.video.split("_")[0] else "0")
    await press(pilot, "g")


async def show_photographs(collection: Collection) -> None:
    """The README's picture, and the same screen in blocks for docs/pictures.md."""
    async with prepare(collection, Start(assessor="demo")).run_test(size=(160, 48)) as pilot:
        await grade_the_top_ten(pilot, "space_launch")
        save(pilot, "photographs")
        save(pilot, "photographs-blocks", graphics=False)


async def investigate(collection: Collection) -> None:
    async with prepare(collection, Start(assessor="demo")).run_test(size=(160, 48)) as pilot:
        for video in VIDEOS:
            await grade_the_top_ten(pilot, video)
        save(pilot, "explorer")
        await press(pilot, "w left left left j j left left")
        save(pilot, "what-if")
        await press(pilot, "escape S p i c t u r e s enter")
        for video in VIDEOS:
            await grade_the_top_ten(pilot, video)
        await press(pilot, "R r" + " j" * 12)
        save(pilot, "recipes")
        await press(pilot, "escape f backspace s l i d e s h o w enter escape")
        save(pilot, "expansion")
        await press(
            pilot, f"slash {' '.join(key if key != ' ' else 'space' for key in 'a bird that dives for fish')} enter"
        )
        save(pilot, "search")


if __name__ == "__main__":
    os.environ["COLORTERM"] = "truecolor"
    IMAGES.mkdir(exist_ok=True)
    for session in (show_photographs, investigate):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(session(Collection(shutil.copytree(sys.argv[1], Path(folder, "crosscut-demo")))))
