"""How often a generated name strap over real footage is found first, and what reading the text on screen costs.

    python benchmarks/screen_text.py straps DATA WORK [--count 100] [--seed 1] [--fonts FOLDER]
    python benchmarks/screen_text.py clips DATA WORK

DATA has the folders `clips` and `videos`. The videos that are made, and the collection, are kept in WORK.

`straps` draws a name, and usually a role, over pieces of both. They are ingested with the default models beside the
real videos, and each name is searched for with the default recipe. The reader and the channel were tuned on the
seeds 0 and 7.
`clips` reads the clips as they are. It searches for their descriptions with the text on screen and without, and writes
a sheet of every line that was read, on which to count those that are not really there.
"""

import argparse
import io
import json
import random
import resource
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from crosscut import Collection
from crosscut.domain.screen_text import ScreenText

# Fewer names than straps, so that many straps share a first name or a surname with another.
FIRST_NAMES = "Amara Bjørn Chiara Dmitri Elif Farid Gwen Hiroshi Inès Jamal Keira Luis Mei Nikhil Olga Paolo Ruth Tomás"
SURNAMES = (
    "Abara Brennan Castillo Dubois Eriksen Fitzgerald Gupta Haddad Ivanova Kowalski Lindqvist Müller Nakamura "
    "O'Neill Petrov Quigley Rossi Smith-Jones Tanaka Villiers Wu Yilmaz"
)
ROLES = ("Correspondent", "Head of Research", "Local resident", "Harbour master", "Professor of Geology", "", "")
STYLES = (  # the letters' colour, the box's with its opacity, and the outline's
    ("white", (10, 30, 110, 255), None),
    ("black", (245, 245, 245, 255), None),
    ("white", (170, 10, 20, 255), None),
    ("white", (0, 0, 0, 130), None),
    ("white", None, "black"),
    ("yellow", None, "black"),
    ("white", None, None),
)
FONT_FAMILIES = ("Liberation*.ttf", "DejaVuS*.ttf")
LENGTH = 8.0  # seconds of each piece, at most
SHORTEST_CLIP = 6.0
EVERY_NTH_FROM_VIDEOS = 4
JUMP_TOLERANCE = 0.3  # seconds before a strap at which a jump-in still counts


@dataclass(frozen=True)
class Strap:
    video: str
    name: str
    start: float
    end: float
    style: str


def seconds_of(path: Path) -> float:
    with av.open(path) as container:
        return container.duration / av.time_base


def drawn_strap(size: tuple[int, int], lines: list[str], font: Path, draw: random.Random) -> tuple[Image.Image, str]:
    """A transparent picture with the strap on it, and its style in a word. Letters are 4.5% to 8% of the height."""
    colour, box, outline = draw.choice(STYLES)
    layer = Image.new("RGBA", size)
    pen, height = ImageDraw.Draw(layer), round(size[1] * draw.uniform(0.045, 0.08))
    fonts = [ImageFont.truetype(font, height), ImageFont.truetype(font, round(0.8 * height))]
    width = max(pen.textlength(line, face) for line, face in zip(lines, fonts, strict=False))
    left = draw.choice((0.06 * size[0], (size[0] - width) / 2, 0.94 * size[0] - width))
    top = size[1] * draw.choice((0.08, 0.62, 0.68, 0.74))
    if box:
        pen.rectangle(
            (left - height / 2, top - height / 4, left + width + height / 2, top + 1.3 * height * len(lines)), box
        )
    for number, (line, face) in enumerate(zip(lines, fonts, strict=False)):
        stroke = {"stroke_width": max(height // 14, 1), "stroke_fill": outline} if outline else {}
        pen.text((left, top + 1.25 * height * number), line, colour, face, **stroke)
    return layer, "box" if box else "outline" if outline else "bare"


def write_piece(source: Path, out: Path, name: str, font: Path, draw: random.Random) -> Strap:
    """The strap lasts 3 or 4 s, somewhere in the middle of the piece. Half of them fade in and out."""
    length = min(seconds_of(source), LENGTH)
    offset, lasts, fade = draw.uniform(0, seconds_of(source) - length), draw.choice((3, 4)), draw.choice((0.001, 0.5))
    start = draw.uniform(0.8, length - lasts - 0.8)
    lines = list(filter(None, [draw.choice((name, name, name.upper())), draw.choice(ROLES)]))
    with av.open(source) as footage, av.open(out, "w") as piece:
        given = footage.streams.video[0]
        layer, style = drawn_strap((given.width, given.height), lines, font, draw)
        stream = piece.add_stream("libx264", round(given.average_rate), {"crf": "26", "preset": "veryfast"})
        stream.width, stream.height, written = given.width, given.height, 0
        footage.seek(int(offset * av.time_base))
        for frame in footage.decode(given):
            if frame.time >= offset + length:
                break
            if frame.time >= offset:
                picture, time = frame.to_image(), written / round(given.average_rate)
                opacity = float(np.clip(min(time - start, start + lasts - time) / fade, 0, 1))
                picture.paste(layer, mask=layer.getchannel("A").point(lambda alpha, share=opacity: alpha * share))
                piece.mux(stream.encode(av.VideoFrame.from_image(picture)))
                written += 1
        piece.mux(stream.encode())
    return Strap(out.stem, name, start, start + lasts, style)


def made_straps(data: Path, folder: Path, count: int, seed: int, fonts: Path) -> Iterator[Strap]:
    draw = random.Random(seed)
    clips = [path for path in sorted((data / "clips").glob("*.mp4")) if seconds_of(path) >= SHORTEST_CLIP]
    videos = sorted((data / "videos").glob("*.mp4"))
    faces = sorted(path for family in FONT_FAMILIES for path in fonts.rglob(family))
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(draw.sample(list(product(FIRST_NAMES.split(), SURNAMES.split())), count)):
        source = draw.choice(clips if number % EVERY_NTH_FROM_VIDEOS else videos)
        yield write_piece(source, folder / f"strap_{number:03}.mp4", " ".join(name), draw.choice(faces), draw)


def read_and_report(collection: Collection) -> None:
    """The processor's time is that of the readers' processes, with their decoding and their start."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    read = collection.ingest(screen_text=True).updated
    seconds, frames, frames_read, lines_read, minutes = used() - before, 0, 0, 0, 0.0
    for status in (status for status in collection.status() if status.name in read):
        video = collection.videos.get(status.name)
        text = video.stages.result(video.entry.stages["screen"], ScreenText)
        with av.open(status.path) as container:
            frames += container.streams.video[0].frames
        frames_read, lines_read = frames_read + text.frames_read, lines_read + text.lines_read
        minutes += video.entry.duration / 60
    if read:
        print(f"{len(read)} videos, {minutes:.1f} minutes: {seconds / minutes:.1f} CPU seconds a minute")
        print(f"text was looked for in {frames_read:,} of {frames:,} frames, and {lines_read:,} lines were read")


def run_straps(arguments: argparse.Namespace) -> None:
    folder = arguments.work / "straps"
    straps = list(made_straps(arguments.data, folder, arguments.count, arguments.seed, arguments.fonts))
    with Collection(arguments.work / "collection") as collection:
        collection.ingest(arguments.data / "videos", screen_text=False)
        read_and_report(collection)
        collection.ingest(folder, screen_text=False)
        read_and_report(collection)
        found, errors = [], []
        for strap in straps:
            ranking = collection.search(strap.name, 1)
            match = collection.match(strap.name, ranking, ranking.hits[0])
            is_there = strap.start - JUMP_TOLERANCE <= match.jump_in < strap.end
            if ranking.hits[0].span.video == strap.video and match.by == "screen" and is_there:
                found.append(strap)
                errors.append((abs(match.written.start - strap.start), abs(match.written.end - strap.end)))
            else:
                lines = [line.text for line in collection.screen_text.lines(strap.video)][-6:]
                print(f"missed {strap}: {ranking.hits[0].span} came first, by {match.by}; read {lines}")
    print(f"found first, by screen: {len(found)} of {len(straps)}")
    for style in sorted({strap.style for strap in straps}):
        print(f"  {style}: {sum(one.style == style for one in found)} of {sum(one.style == style for one in straps)}")
    print("median error of the start and the end: {:.2f} s and {:.2f} s".format(*np.median(errors, axis=0)))


def run_clips(arguments: argparse.Namespace) -> None:
    queries = list(map(json.loads, (arguments.data / "clips" / "queries.jsonl").read_text().splitlines()))
    with Collection(arguments.work / "collection") as collection:
        collection.ingest(arguments.data / "clips", screen_text=False)
        read_and_report(collection)
        default = collection.recipes.get("default")
        without = collection.recipes.adjusted(default, ["screen=0"], "search")
        for label, recipe in (("without", without), ("with", default)):
            right = sum(
                collection.search(one["query"], 1, recipe).hits[0].span.video == one["video"] for one in queries
            )
            print(f"S@1 of {len(queries)} descriptions {label} the text on screen: {100 * right / len(queries):.1f}")
        lines = [(one.name, line) for one in collection.status() for line in collection.screen_text.lines(one.name)]
        sheet = Image.new("RGB", (8 * 240, -(-len(lines) // 8) * 200))
        for number, (video, line) in enumerate(lines):
            picture = Image.open(io.BytesIO(collection.screen_text.picture(video, line))).convert("RGB")
            ImageDraw.Draw(picture).rectangle((np.tile(picture.size, 2) * line.box).tolist(), outline="lime")
            left, top = number % 8 * 240, number // 8 * 200
            sheet.paste(picture.resize((238, 180)), (left, top))
            ImageDraw.Draw(sheet).text((left, top + 180), line.text, font_size=15)
    sheet.save(arguments.work / "lines.png")
    print(f"{len(lines)} lines in {len(dict(lines))} clips: see {arguments.work / 'lines.png'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("straps", "clips"))
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"), help="It has Liberation or DejaVu.")
    arguments = parser.parse_args()
    (run_straps if arguments.part == "straps" else run_clips)(arguments)


if __name__ == "__main__":
    main()
