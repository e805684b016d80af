"""Generated footage in which things move, and copies of it that are cropped, scaled and captioned."""

import shutil
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from crosscut import Collection
from material import LIGHT
from synthetic_media import Video, write_media

RATE = 8
SIZE = (96, 72)


def _texture(seed, size):
    cells = np.random.default_rng(seed).integers(20, 235, (size[1] // 8, size[0] // 8, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def shot(take, seconds, room=None, rate=RATE, speed=1.0):
    """Three figures that wander through a room before a fixed camera. Another take has other movements."""
    room = take if room is None else room
    background, chance = _texture(room, SIZE), np.random.default_rng([take, 1])
    hertz, phases = chance.uniform(0.1, 0.7, (2, 3, 2, 3)) * np.array([1, 10])[:, None, None, None]
    frames = []
    for time in np.arange(round(seconds * rate)) / rate * speed:
        frame = background.copy()
        places = (0.4 + 0.14 * np.sin(2 * np.pi * hertz * time + phases).sum(axis=2)) * SIZE
        for figure, (x, y) in enumerate(places):
            frame.paste(_texture(1000 + 3 * room + figure, (24, 24)), (round(x) - 4, round(y) - 10))
        frames.append(frame)
    return frames


def pan(seed, seconds, pixels_a_second=5):
    wide = _texture(seed, (SIZE[0] + 8 * seconds * 2, SIZE[1]))
    lefts = np.arange(seconds * RATE) / RATE * pixels_a_second
    return [wide.resize(SIZE, Image.Resampling.BILINEAR, (left, 0, left + SIZE[0], SIZE[1])) for left in lefts]


def still(seed, seconds):
    return [_texture(seed, SIZE)] * seconds * RATE


def black(seconds):
    return [Image.new("RGB", SIZE)] * seconds * RATE


def altered(frames, crop=(0.2, 0.05, 0.95, 0.8), bars=0):
    """Crops off centre, darkens, and adds a logo and a strap. `bars` is the width of black bars at the sides."""
    copies = []
    for frame in frames:
        picture = frame.resize((SIZE[0] - 2 * bars, SIZE[1]), box=tuple(np.multiply(crop, SIZE * 2)))
        copy = Image.new("RGB", SIZE)
        copy.paste(picture.point(lambda level: level * 0.8), (bars, 0))
        draw = ImageDraw.Draw(copy)
        draw.rectangle((0, 60, 96, 70), "navy")
        draw.ellipse((82, 3, 92, 13), "white")
        copies.append(copy)
    return copies


def write_footage(path, frames, rate=RATE, options=None):
    path.parent.mkdir(exist_ok=True)
    shots = [(1 / rate, np.asarray(frame)) for frame in frames]
    return write_media(path, Video(shots, rate=rate, options={"preset": "ultrafast"}), options=options)


@cache
def _ingested(base):
    folder, piece = base / "reused-videos", shot(1, 12)[4 * RATE : 10 * RATE]
    videos = {
        "archive": shot(1, 12),
        "bulletin": shot(2, 3) + altered(piece) + shot(3, 3),
        "review": shot(4, 5) + piece + shot(5, 1),
        "weather": shot(9, 12),
    }
    with Collection(folder / "collection") as collection:
        collection.ingest([write_footage(folder / f"{name}.mp4", frames) for name, frames in videos.items()], **LIGHT)
    return folder / "collection"


def collection_with_reuse(tmp_path_factory, folder):
    """Four videos of one segment each. Six seconds of `archive` are also in `bulletin` and in `review`."""
    return Collection(shutil.copytree(_ingested(tmp_path_factory.getbasetemp()), folder))
