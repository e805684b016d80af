"""How well `reuse` finds altered pieces of real clips that are spliced into other videos, and how its time grows.

Sixty clips go into the collection as they are. A piece of each is altered, and spliced into a reel between stretches of
the other clips. Each of those stretches is used once, so those of one shot lie in different reels and must not match.
"""

import argparse
import json
import math
import random
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from crosscut import Collection, Span
from crosscut.domain.reuse import ReusePair
from crosscut.media.fingerprints import FingerprintWriter
from crosscut.media.keyframes import write_fingerprints
from crosscut.media.source import open_source
from crosscut.store.fingerprints import FINGERPRINTS, store_fingerprints
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages

PIECES, PIECES_IN_A_REEL = 60, 4
SIZES = [(320, 180), (256, 192), (224, 126), (240, 160)]
RATES = [10, 12, 15, 24, 25]
CAPTION = "the minister said today that live from the scene breaking news weather sport archive pictures"
WORDS = CAPTION.split()
# The pictures' vectors play no part in `reuse`, so a small encoder saves time.
ENCODERS: dict[str, Any] = {"text_encoder": "word2vec", "visual_encoder": "resnet18:timm/resnet18.a1_in1k"}


class Clip:
    def __init__(self, path: Path) -> None:
        self.path = path
        with av.open(str(path)) as container:
            self.length = (container.duration or 0) / av.time_base

    def pictures(self, start: float, length: float, rate: int) -> Iterator[Image.Image]:
        """Yields what is on screen at each tick of another frame rate."""
        times = [start + tick / rate for tick in reversed(range(round(length * rate)))]
        with av.open(str(self.path)) as container:
            for frame in container.decode(video=0):
                picture = None
                while times and times[-1] < frame.time + float(frame.duration * (frame.time_base or 0)):
                    times.pop()
                    yield (picture := picture or Image.fromarray(frame.to_ndarray(format="rgb24")))
                if not times:
                    return


@dataclass(frozen=True)
class Alteration:
    """`crop` is the left, top, right and bottom of what is kept, as shares of the picture."""

    crop: tuple[float, float, float, float]
    bars: bool
    brightness: float
    contrast: float
    colour: float
    logo: bool
    caption: str

    @classmethod
    def drawn(cls, chance: random.Random) -> "Alteration":
        width, height = (chance.uniform(0.7, 1), chance.uniform(0.7, 1))
        width, height = chance.choice([(1, 1), (width, height), (width, width), (0.7, 0.7)])
        left, top = chance.uniform(0, 1 - width), chance.uniform(0, 1 - height)
        return cls(
            (left, top, left + width, top + height),
            bars=chance.random() < 0.4,
            brightness=chance.uniform(0.7, 1.3),
            contrast=chance.uniform(0.8, 1.2),
            colour=chance.choice([0, 0.6, 1, 1.5]),
            logo=chance.random() < 0.5,
            caption=chance.choice(["none", "subtitles", "strap", "ticker"]),
        )

    def apply(self, picture: Image.Image, size: tuple[int, int], seconds: float) -> Image.Image:
        left, top, right, bottom = np.multiply(self.crop, picture.size * 2).round()
        picture = picture.crop((left, top, right, bottom))
        picture = (ImageOps.contain if self.bars else Image.Image.resize)(picture, size, Image.Resampling.BILINEAR)
        picture = ImageEnhance.Color(picture).enhance(self.colour)
        levels = np.clip(((np.arange(256) - 128) * self.contrast + 128) * self.brightness, 0, 255)
        picture = ImageOps.pad(picture.point(levels.astype(int).tolist() * 3), size)
        width, height = size
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(height // 12)
        if self.logo:
            draw.ellipse((0.84 * width, 0.05 * height, 0.96 * width, 0.2 * height), "white", "red", 3)
        if self.caption in ("strap", "ticker"):
            draw.rectangle((0, 0.8 * height, width, 0.96 * height), "navy")
            shift = 40 * seconds if self.caption == "ticker" else 0
            draw.text((10 - shift, 0.82 * height), " ".join(WORDS * (2 if shift else 1)), "white", font)
        elif self.caption == "subtitles":
            text = " ".join(random.Random(int(seconds / 1.7)).sample(WORDS, 5))
            draw.text((width / 2, 0.86 * height), text, "white", font, "mm", stroke_width=2, stroke_fill="black")
        return picture


class Reel:
    """A video that is being written. `seconds` is its length so far."""

    def __init__(self, path: Path, size: tuple[int, int], rate: int, quality: int) -> None:
        self.size, self.rate, self._count = size, rate, 0
        self._container = av.open(str(path), "w")
        self._stream = self._container.add_stream("libx264", rate, {"crf": str(quality), "preset": "veryfast"})
        self._stream.width, self._stream.height = size
        self._stream.thread_count = 1

    @property
    def seconds(self) -> float:
        return self._count / self.rate

    def add(self, pictures: Iterable[Image.Image]) -> None:
        for picture in pictures:
            frame = av.VideoFrame.from_ndarray(np.asarray(picture))
            frame.pts, frame.time_base = self._count, Fraction(1, self.rate)
            self._container.mux(self._stream.encode(frame))
            self._count += 1

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()


def make_videos(clips_folder: Path, out: Path, seed: int) -> list[dict[str, object]]:
    """Writes the originals and the reels to `out`, and returns the pieces."""
    chance = random.Random(seed)
    clips = [Clip(path) for path in sorted(clips_folder.glob("*.mp4"))]
    chance.shuffle(clips)
    originals, pieces = clips[:PIECES], []
    stretches = [(clip, start) for clip in clips[PIECES:] for start in range(0, int(clip.length) - 3, 4)]
    chance.shuffle(stretches)
    out.mkdir(parents=True)
    for path in (one.path for one in originals):
        (out / f"m_{path.name}").symlink_to(path.absolute())
    for number, first in enumerate(range(0, PIECES, PIECES_IN_A_REEL)):
        name = f"{'az'[number % 2]}_reel{number}"  # half are compared before their originals, and half after them
        reel = Reel(out / f"{name}.mp4", chance.choice(SIZES), chance.choice(RATES), chance.randint(23, 36))
        for clip in [*originals[first : first + PIECES_IN_A_REEL], None]:
            if stretches:
                host, since = stretches.pop()
                reel.add(picture.resize(reel.size) for picture in host.pictures(since, 4, reel.rate))
            if clip:
                length = min(chance.choice([3, 4, 6, 9, 15]), clip.length)
                start, alteration, at = chance.uniform(0, clip.length - length), Alteration.drawn(chance), reel.seconds
                pictures = enumerate(clip.pictures(start, length, reel.rate))
                reel.add(alteration.apply(picture, reel.size, tick / reel.rate) for tick, picture in pictures)
                original, copy = (f"m_{clip.path.stem}", start, start + length), (name, at, reel.seconds)
                pieces.append({"original": original, "copy": copy, **asdict(alteration)})
        reel.close()
    return pieces


def make_turned_videos(clips_folder: Path, out: Path) -> None:
    """Writes ten folders, each with all the clips mirrored, turned or reversed its own way, which makes new footage."""
    ways = [(turn, False) for turn in Image.Transpose] + [(turn, True) for turn in list(Image.Transpose)[:3]]
    clips = [Clip(path) for path in sorted(clips_folder.glob("*.mp4"))]
    for first in range(0, len(clips), 20):
        reels = []
        for number in range(len(ways)):
            (out / str(number)).mkdir(parents=True, exist_ok=True)
            reels.append(Reel(out / str(number) / f"turned{number}_{first}.mp4", (96, 72), 10, 23))
        for clip in clips[first : first + 20]:
            pictures = [picture.resize((96, 72)) for picture in clip.pictures(0, clip.length, 10)]
            for reel, (turn, is_reversed) in zip(reels, ways, strict=True):
                ordered = pictures[::-1] if is_reversed else pictures
                reel.add(picture.transpose(turn).resize(reel.size) for picture in ordered)
        for reel in reels:
            reel.close()


def ingested(videos: Path, folder: Path) -> Collection:
    """Returns a collection of these videos, in which reuse has not been looked for yet."""
    collection = Collection(folder)
    collection.ingest(videos, **ENCODERS)
    shutil.rmtree(folder / "reuse", ignore_errors=True)
    return collection


def spliced(clips: Path, work: Path, seed: int) -> tuple[Path, list[dict[str, Any]]]:
    """Returns the folder of the originals and the reels, and the pieces. They are made only once."""
    videos, listing = work / f"videos{seed}", work / f"pieces{seed}.json"
    if not listing.exists():
        listing.write_text(json.dumps(make_videos(clips, videos, seed)))
    return videos, json.loads(listing.read_text())


def edge_error(pair: ReusePair, piece: dict[str, Any]) -> float:
    """Returns the largest error of the four edges, in seconds."""
    true = sorted(Span(*piece[side]) for side in ("original", "copy"))
    return max(
        max(abs(one.start - other.start), abs(one.end - other.end)) if one.video == other.video else math.inf
        for one, other in zip((pair.a, pair.b), true, strict=True)
    )


def print_accuracy(pairs: list[ReusePair], pieces: list[dict[str, Any]]) -> None:
    """A pair is right if all four of its edges are within 2 s of a piece's. A piece counts once."""
    errors = np.array([[edge_error(pair, piece) for piece in pieces] for pair in pairs])
    for piece, error in zip(pieces, errors.min(axis=0), strict=True):
        if error > 2:
            print("missed", piece)
    for pair, error in zip(pairs, errors.min(axis=1), strict=True):
        if error > 2:
            print("wrong", pair.a, pair.b, pair.score)
    found = [error for error in errors.min(axis=0) if error <= 2]
    print(f"{len(found)} right of {len(pairs)} pairs, for {len(pieces)} pieces")
    print(f"precision {len(found) / len(pairs):.3f}, recall {len(found) / len(pieces):.3f}")
    print(f"the worst of a pair's four edges: median {np.median(found):.2f} s, at most {max(found):.2f} s")


def accuracy(clips: Path, work: Path, seed: int) -> None:
    videos, pieces = spliced(clips, work, seed)
    with ingested(videos, work / f"collection{seed}") as collection:
        print_accuracy(collection.reuse.find(), pieces)


def growth(clips: Path, work: Path, seed: int) -> None:
    """Times one and ten times the footage, without the program's start. Then it looks for the pieces among all that."""
    if not (turned := work / "turned").exists():
        make_turned_videos(clips, turned)
    import_module("crosscut.pipeline.reuse_finding")
    costs = []
    for name, videos in (("small", turned / "0"), ("large", turned)):
        with ingested(videos, work / name) as collection:
            began = time.process_time()
            collection.reuse.update()
            costs.append(time.process_time() - began)
            hours = sum(entry.duration for entry in collection.videos.entries()) / 3600
            sizes = [
                sum(path.stat().st_size for path in collection.folder.root.glob(pattern)) / 1e6 / hours
                for pattern in ("analysis/*/fingerprints-*", "reuse/*")
            ]
            print(f"{hours:.2f} h: {costs[-1]:.1f} s of CPU, {len(collection.reuse.pairs())} pairs", end="; ")
            print(f"an hour has {sizes[0]:.1f} MB of fingerprints and {sizes[1]:.1f} MB of index", flush=True)
    print(f"ten times the footage takes {costs[1] / costs[0]:.1f} times as long")

    videos, pieces = spliced(clips, work, seed)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        with Collection(shutil.copytree(work / "large", Path(scratch) / "all")) as collection:
            collection.ingest(videos)
            pairs = [
                pair
                for pair in collection.reuse.find()
                if not all(span.video.startswith("turned") for span in (pair.a, pair.b))
            ]
        print_accuracy(pairs, pieces)


def listing(videos: Path, work: Path) -> None:
    """Prints every pair among real videos, for a person to check."""
    with ingested(videos, work / "real") as collection:
        for pair in collection.reuse.find():
            print(pair.a, pair.b, pair.score)


def fingerprinting(videos: Path, work: Path) -> None:
    """Times what fingerprints add to an ingest: making them from frames that are decoded anyway, and storing them."""
    seconds, cost, size = 0.0, 0.0, 0

    class TimedWriter(FingerprintWriter):
        def add(self, *frame: Any) -> None:
            nonlocal cost
            began = time.thread_time()
            super().add(*frame)
            cost += time.thread_time() - began

    stages, written = Stages(Folder(work), "fingerprinting"), work / "written"
    for path in sorted(videos.glob("*.mp4")):
        with open_source(path, lambda seconds: None) as source, TimedWriter(written) as writer:
            write_fingerprints(source, writer)
        began = time.thread_time()
        store_fingerprints(stages, written)
        cost += time.thread_time() - began
        seconds, size = seconds + Clip(path).length, size + stages.path(FINGERPRINTS).stat().st_size
    print(f"an hour of video costs {cost / seconds * 3600:.1f} s of CPU and {size / seconds * 3600 / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["accuracy", "growth", "listing", "fingerprinting"])
    parser.add_argument("videos", type=Path, help="a folder of short clips, or for the last two of any videos")
    parser.add_argument("work", type=Path, help="a folder in which generated videos are kept between runs")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.measure == "accuracy":
        accuracy(arguments.videos, arguments.work, arguments.seed)
    elif arguments.measure == "growth":
        growth(arguments.videos, arguments.work, arguments.seed)
    elif arguments.measure == "fingerprinting":
        fingerprinting(arguments.videos, arguments.work)
    else:
        listing(arguments.videos, arguments.work)


if __name__ == "__main__":
    main()
