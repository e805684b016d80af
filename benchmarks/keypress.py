"""Keypress to paint in the explorer, beside a bare Textual table; and quick moves over a slow link."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from crosscut import Collection
from synthetic import features
from terminal import KINDS, Terminal, Timing, bare_table, explorer, keypresses, quick_moves

MEGABIT = 125_000  # bytes a second


def row(name: str, key: str, timing: Timing, bare: Timing) -> None:
    picture = "" if timing.picture is None else f"{timing.picture:.0f}"
    ratios = f"{timing.paint / bare.paint:.1f} | {timing.processor / bare.processor:.1f}"
    print(f"| {name} | {key} | {timing.paint:.0f} | {ratios} | {picture} | {timing.kilobytes:.1f} |", flush=True)


def reach(folder: Path) -> dict[str, int]:
    """How far the cursor can go in a small collection."""
    with Collection(folder) as collection:
        questions = collection.queries.anchors() or [segment.span for segment in collection.videos.segments()]
        return {
            "moves": min(20, len(collection.link(questions[0], 21).hits) - 1),
            "anchors": min(30, len(questions) - 1),
        }


def report_keys(cases: dict[str, tuple[Path, str]]) -> None:
    print("| collection | key | p95, ms | times the bare table | in processor time | picture, ms later | kB a key |")
    print("|---|---|---|---|---|---|---|")
    row("bare Textual table", "move", bare := bare_table(), bare)
    for name, (folder, kind) in cases.items():
        options = ("--pictures", "none") if kind == "none" else ()
        steps = reach(folder)
        with explorer(folder, *options, kind=kind if kind in KINDS else "blocks") as terminal:
            for key, timing in keypresses(terminal, **steps).items():
                row(name, key, timing, bare)


def report_slow_link(folder: Path, kinds: list[str]) -> None:
    print("\n| at 1 Mbit/s | moves a second | from the last move to the final screen, s | it is right |")
    print("|---|---|---|---|")
    for kind in kinds:
        with explorer(folder, kind=kind, speed=MEGABIT) as terminal:
            for rate in (30, 8):
                seconds, is_right = quick_moves(terminal, 1 / rate)
                print(f"| {kind} | {rate} | {seconds:.2f} | {'yes' if is_right else 'NO'} |", flush=True)


def main() -> None:
    kinds = [*KINDS, "none"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "real", type=Path, nargs="?", help="a features file with labels, to make synthetic segments like"
    )
    parser.add_argument("--segments", type=int, default=50_000)
    parser.add_argument("--also", type=Path, help="a collection of ingested videos, to measure with pictures on a copy")
    parser.add_argument("--pictures", nargs="+", choices=kinds, default=kinds, help="the kinds of terminal to play")
    parser.add_argument("--only", choices=["keys", "link"])
    parser.add_argument("--size", type=int, nargs=2, default=(160, 48), metavar=("COLUMNS", "LINES"))
    options = parser.parse_args()
    Terminal.columns, Terminal.lines = options.size
    with tempfile.TemporaryDirectory() as folder:
        cases = {}
        if options.real:
            np.savez(file := Path(folder, "features.npz"), **features(options.real, options.segments))
            Collection(synthetic := Path(folder, "synthetic")).import_features(file, epochs=1)
            cases[f"{options.segments:,} segments"] = (synthetic, "blocks")

        def videos() -> Path:
            """A new copy each time, since judging leaves anchors that would be listed in place of the segments."""
            return Path(shutil.copytree(options.also, Path(tempfile.mkdtemp(dir=folder), "videos")))

        for kind in options.pictures if options.also else ():
            cases[f"videos, {'text only' if kind == 'none' else kind}"] = (videos(), kind)
        if options.only != "link":
            report_keys(cases)
        if options.also and options.only != "keys":
            report_slow_link(videos(), [kind for kind in options.pictures if kind in KINDS])


if __name__ == "__main__":
    main()
