"""How much can be recognised in the pictures that the explorer draws as blocks, at 120x38.

The middle frame of each clip is stored as a keyframe would be, and shown in the explorer's largest picture. The cells
are read back from the screen and painted as a terminal would paint them. SigLIP 2 then looks for each clip from two of
its sentences. A model stands in for the viewer, so trust the order more than the figures.
"""

import argparse
import asyncio
import json
import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import av
import numpy as np
from PIL import Image
from textual.strip import Strip

from crosscut import Collection, Progress
from crosscut.domain.settings import SIGLIP
from crosscut.media.thumbnails import as_keyframe, webp_bytes
from crosscut.models.encoders.loading import load_description_encoder, load_picture_encoder
from crosscut_tui.launch import Start, prepare
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.pictures.blocks import SHAPES

COLOURS = {"true colour": "truecolor", "256 colours": ""}  # by the value of COLORTERM


def middle_frame(path: Path) -> Image.Image:
    with av.open(path) as container:
        frames = list(container.decode(video=0))
        return frames[len(frames) // 2].to_image()


def painted(strips: list[Strip]) -> Image.Image:
    """Each cell becomes 8 by 16 pixels."""
    rows = []
    for strip in strips:
        cells = []
        for text, style, _ in strip:
            ink, background = style.color.get_truecolor(), style.bgcolor.get_truecolor()
            for character in text:
                is_inked = np.zeros((8, 8), bool) if character == " " else SHAPES[character]
                cells.append(np.where(is_inked[..., None], ink, background))
        rows.append(np.hstack(cells))
    return Image.fromarray(np.vstack(rows).repeat(2, axis=0).astype(np.uint8))


async def as_drawn(collection: Collection, frames: list[Image.Image]) -> tuple[list[Image.Image], str]:
    """Returns the frames as they appear on the explorer's first screen, and the size of the space for them."""
    drawn = []
    async with prepare(collection, Start(assessor="legibility")).run_test(size=(120, 38)) as pilot:
        screen = pilot.app.screen

        async def settle() -> None:
            await pilot.pause(0.15)
            while not screen.background.idle:
                await asyncio.sleep(0.01)
            await pilot.pause(0.01)

        await settle()
        picture = max(screen.query(Picture), key=lambda one: one.size.area)
        for frame in frames:
            picture.show(Frame.of_file(webp_bytes(frame)))
            await settle()
            _, region = picture.placement()
            strips = screen._compositor.render_strips()[region.y : region.bottom]
            drawn.append(painted([strip.crop(region.x, region.right) for strip in strips]))
        return drawn, "{} x {}".format(*picture.size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", type=Path, help='a folder of MP4 files, and queries.jsonl with "query" and "video"')
    parser.add_argument("collection", type=Path, help="any collection of videos, to open the explorer on a copy")
    parser.add_argument("--ceiling", action="store_true", help="also measure the keyframes, as graphics show them")
    options = parser.parse_args()
    sentences = defaultdict(list)
    for line in map(json.loads, (options.clips / "queries.jsonl").read_text().splitlines()):
        sentences[line["video"]].append(line["query"])
    frames = [as_keyframe(middle_frame(options.clips / f"{video}.mp4")) for video in sentences]
    cases = {"the keyframe itself": frames} if options.ceiling else {}
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(options.collection, Path(folder, "collection"))
        for name, colorterm in COLOURS.items():
            os.environ |= {"TERM": "xterm-256color", "COLORTERM": colorterm}
            with Collection(copy) as collection:
                drawn, size = asyncio.run(as_drawn(collection, frames))
            cases[f"{size} cells, {name}"] = drawn
    right, queries = zip(*((n, query) for n, own in enumerate(sentences.values()) for query in own[:2]), strict=True)
    query_vectors = load_description_encoder(SIGLIP, Progress()).encode(queries)
    encoder = load_picture_encoder(SIGLIP, "cpu", Progress())
    print(f"{len(frames)} clips, {len(queries)} sentences\n\n| picture | R@1 (%) |\n|---|---|")
    for name, pictures in cases.items():
        found = (query_vectors @ encoder.encode(pictures).T).argmax(axis=1)
        print(f"| {name} | {100 * np.mean(found == right):.1f} |", flush=True)


if __name__ == "__main__":
    main()
