"""Small videos with text on screen."""

import numpy as np
from PIL import Image, ImageDraw

from synthetic_media import Video, write_media

SIZE = (320, 180)
STRAP = ("Harbour Master", "Port of Bergen")
RATE = 8


def panned(seed, step, size=SIZE):
    """One frame of a camera that pans over soft colours."""
    blocks = np.random.default_rng(seed).integers(30, 200, (5, 24, 3), dtype=np.uint8)
    wide = Image.fromarray(blocks).resize((4 * size[0], size[1]), Image.Resampling.BICUBIC)
    return wide.crop((4 * step, 0, 4 * step + size[0], size[1]))


def with_text(picture, lines, place=(24, 118), opacity=1.0, font_size=18):
    written = picture.copy()
    ImageDraw.Draw(written).text(
        place, "\n".join(lines), "white", font_size=font_size, stroke_width=1, stroke_fill="black"
    )
    return Image.blend(picture, written, opacity)


def write_pan(path, seed, seconds, strap=(0, 0), lines=STRAP):
    """One moving shot. The strap fades in and out between its two times."""
    frames = []
    for step in range(seconds * RATE):
        opacity = np.clip(min(step / RATE - strap[0], strap[1] - step / RATE) / 0.4, 0, 1)
        frames.append((1 / RATE, np.asarray(with_text(panned(seed, step), lines, opacity=opacity))))
    return write_media(path, Video(frames, rate=RATE, options={"preset": "ultrafast"}))


def write_slides(path, slides, logo=(), backgrounds=(9, 9, 9), **options):
    """`slides` has the seconds and the lines of each. A logo is on all of them."""
    frames = [
        (seconds, np.asarray(with_text(with_text(panned(seed, 0), lines, (24, 70)), logo, (220, 10))))
        for (seconds, lines), seed in zip(slides, backgrounds, strict=True)
    ]
    return write_media(path, Video(frames, rate=4, **options))


def write_programmes(folder):
    """Two pans whose straps share a line, one with a transcript, and slides under a logo."""
    folder.mkdir()
    write_pan(folder / "interview.mp4", 1, 10, strap=(3.3, 6.3))
    (folder / "interview.srt").write_text("1\n00:00:01,000 --> 00:00:08,000\nThe ferry leaves at noon.\n")
    write_pan(folder / "report.mp4", 2, 6, strap=(1, 4), lines=STRAP[:1])
    slides = [(30, ["NorthSea survey"]), (40, ["Ice cores"]), (30, ["Ferry times"])]
    write_slides(folder / "lecture.mp4", slides, logo=["Fjord News"], backgrounds=(3, 4, 5))
    return folder
