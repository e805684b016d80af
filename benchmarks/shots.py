"""Precision and recall of shot changes, in videos that are spliced from MSVD clips in several ways.

    python benchmarks/shots.py CLIPS WORK [--half tuning] [--videos FOLDER]

The spliced videos are kept in WORK. For a baseline, run it again with another version of Crosscut on PYTHONPATH.
The thresholds were set on one half of the clips, and the other half is the default. With `--videos`, it also prints
what finding the keyframes of real videos costs.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

from crosscut.domain.media import Keyframes
from crosscut.media.keyframes import write_keyframes
from crosscut.media.source import open_source

RATE, WIDTH, HEIGHT = 10, 320, 180
SHORTEST, LONGEST = 5 * RATE, 6 * RATE  # frames taken from each clip
TOLERANCE = 0.3  # seconds outside a transition at which a shot change still counts as finding it
# Clips with a shot change of their own in the part that is used. They were model-labelled, from contact sheets.
HAVE_CUTS = (
    "0lh_UWF9ZP4_62_69 1Sp2__RCT0c_11_15 4xVGpDmA4lE_23_33 6JnGBs88sL0_4_10 778mkceE0UQ_40_46 77iDIp40m9E_126_131 "
    "88DOMJ11q2M_84_87 BAf3LXFUaGs_28_38 BtQtRGI0F2Q_15_20 CGllPWAwmUo_1_15 Dgf0VHMEtNs_57_66 EpMuCrbxE8A_107_115 "
    "Fe4tO5vW9_E_64_70 HAjwXjwN9-A_16_24 HV12kTtdTT4_5_14 IhwPQL9dFYc_124_129 J---aiyznGQ_0_6 JntMAcTlOF0_50_70 "
    "N3A7944_UJw_63_70 PeUHy0A1GF0_114_121 ScdUht-pM6s_53_63 YmXCfQm0_CA_277_284 cnsjm3fNEec_4_10 "
    "q7pOFn8s4zc_263_273 qLwgb3F0aPU_298_305 sZf3VDsdDPM_107_114 wkgGxsuNVSg_34_41 xCFCXzDUGjY_5_9 "
    "xxHx6s_DbUo_216_222 zulPFoY64wE_26_33 zv2RIbUsnSw_335_341 "
)


def unchanged(picture: np.ndarray, _number: int) -> np.ndarray:
    return picture


def flashed(picture: np.ndarray, number: int) -> np.ndarray:
    """One flash lasts a frame, the next dies away over three, and the third lights half the picture."""
    strength = {0: 1.0, 23: 1.0, 24: 0.6, 25: 0.25, 47: 0.8}.get(number % 71, 0.0)
    lit = picture + strength * (picture + 70)
    if number % 71 == 47:
        lit[: HEIGHT // 2] = picture[: HEIGHT // 2]
    return lit


def darkened(picture: np.ndarray, number: int) -> np.ndarray:
    return 0.15 * picture + np.random.default_rng(number).normal(2, 1.5, (HEIGHT, WIDTH, 1))


def with_bars(width: int, height: int) -> Callable[[np.ndarray, int], np.ndarray]:
    visible = np.zeros((HEIGHT, WIDTH, 1), np.float32)
    visible[(HEIGHT - height) // 2 : (HEIGHT + height) // 2, (WIDTH - width) // 2 : (WIDTH + width) // 2] = 1
    return lambda picture, _number: picture * visible


def subtitled(picture: np.ndarray, number: int) -> np.ndarray:
    image = Image.fromarray(picture.astype(np.uint8))
    lines = ["", "Nobody had told them\nwhere the road went.", "Is it far?", "We turned back at the bridge."]
    text, draw = lines[number // 17 % len(lines)], ImageDraw.Draw(image)
    if text:
        draw.rectangle(draw.multiline_textbbox((160, 172), text, anchor="md", font_size=15), "black")
        draw.multiline_text((160, 172), text, "white", anchor="md", font_size=15)
    return np.asarray(image)


@dataclass(frozen=True)
class Splice:
    name: str
    overlap: int = 0  # frames
    through_black: bool = False
    effect: Callable[[np.ndarray, int], np.ndarray] = unchanged


SPLICES = (
    Splice("cuts"),
    Splice("dissolves of 0.5 s", 5),
    Splice("dissolves of 1 s", 10),
    Splice("dissolves of 2 s", 20),
    Splice("fades through black of 1.5 s", 15, through_black=True),
    Splice("cuts, with flashes", effect=flashed),
    Splice("cuts, dark", effect=darkened),
    Splice("cuts, pillarboxed", effect=with_bars(100, HEIGHT)),
    Splice("cuts, letterboxed", effect=with_bars(WIDTH, 110)),
    Splice("cuts, with subtitles", effect=subtitled),
)


def read_clips(folder: Path, half: str) -> list[list[np.ndarray]]:
    """Takes one clip from each source video, so that neighbours never show the same scene."""
    usable = (path for path in sorted(folder.glob("*.mp4")) if path.stem not in HAVE_CUTS.split())
    paths = list({path.stem.rsplit("_", 2)[0]: path for path in usable}.values())
    clips = []
    for path in paths[half == "test" :: 2]:
        with av.open(path) as container:
            frames = islice(container.decode(video=0), LONGEST)
            clips.append([frame.to_ndarray(width=WIDTH, height=HEIGHT, format="rgb24") for frame in frames])
    return [clip for clip in clips if len(clip) >= SHORTEST]


def spliced(clips: list[list[np.ndarray]], splice: Splice) -> Iterator[np.ndarray]:
    outgoing: list[np.ndarray] = []
    for clip in clips:
        for step, (old, new) in enumerate(zip(outgoing, clip, strict=False), 1):
            share = step / (splice.overlap + 1)
            weights = (max(1 - 2 * share, 0), max(2 * share - 1, 0)) if splice.through_black else (1 - share, share)
            yield weights[0] * old + weights[1] * new
        kept = len(clip) - splice.overlap
        yield from clip[len(outgoing) : kept]
        outgoing = clip[kept:]


def write_video(path: Path, clips: list[list[np.ndarray]], splice: Splice) -> None:
    with av.open(path, "w") as container:
        options = {"preset": "superfast", "threads": "1"}
        stream = container.add_stream("libx264", rate=RATE, width=WIDTH, height=HEIGHT, options=options)
        for number, picture in enumerate(spliced(clips, splice)):
            shown = splice.effect(picture.astype(np.float32), number).clip(0, 255).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(shown)))
        container.mux(stream.encode(None))


def transitions(clips: list[list[np.ndarray]], splice: Splice) -> list[tuple[float, float]]:
    starts = np.cumsum([len(clip) - splice.overlap for clip in clips[:-1]])
    return [(start / RATE, (start + splice.overlap) / RATE) for start in starts]


def count_found(changes: tuple[float, ...], truth: list[tuple[float, float]]) -> int:
    """A second shot change in one transition is a false one."""
    return sum(any(start - TOLERANCE <= time <= end + TOLERANCE for time in changes) for start, end in truth)


def keyframes_of(path: Path) -> Keyframes:
    with tempfile.TemporaryDirectory() as out, open_source(path, lambda *_: None) as source:
        return write_keyframes(source, Path(out))


def picture_count(found: Keyframes) -> int:
    return len({frame.picture for frame in found.frames})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--half", choices=["tuning", "test"], default="test")
    parser.add_argument("--videos", type=Path)
    arguments = parser.parse_args()
    clips = read_clips(arguments.clips, arguments.half)
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(f"{len(clips) - 1} transitions in each video\n")
    print("| video | precision | recall | pictures |\n|---|---|---|---|")
    for number, splice in enumerate(SPLICES):
        if not (path := arguments.work / f"{arguments.half}-{number}.mp4").exists():
            write_video(path, clips, splice)
        found, truth = keyframes_of(path), transitions(clips, splice)
        right = count_found(found.shot_changes, truth)
        precision, recall = right / max(len(found.shot_changes), 1), right / len(truth)
        print(f"| {splice.name} | {precision:.2f} | {recall:.2f} | {picture_count(found)} |", flush=True)
    if arguments.videos:
        began = time.process_time()
        real = [keyframes_of(path) for path in sorted(arguments.videos.glob("*.mp4"))]
        seconds, changes = time.process_time() - began, sum(len(found.shot_changes) for found in real)
        print(f"\n{len(real)} videos: {changes} shot changes, {sum(map(picture_count, real))} pictures, ", end="")
        print(f"{seconds:.1f} s of processor time")


if __name__ == "__main__":
    main()
