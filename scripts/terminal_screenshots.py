"""Runs the explorer in real terminals under Xvfb, saves screenshots, and checks that no picture is left behind.

Each round trip (a move, a dialog, a resize) must end on the screen that it began with. The exit status is 1
if one does not. It works on a copy of the collection. On Debian it needs:

    apt-get install xvfb xterm kitty tmux xdotool libgl1-mesa-dri fonts-dejavu-core
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageGrab

XTERM = shlex.split("xterm -fa 'DejaVu Sans Mono' -fs 12 -bg black -tn xterm-256color -geometry 120x38")
KITTY_OPTIONS = ["font_size=12", "remember_window_size=no", "initial_window_width=120c", "initial_window_height=38c"]
KITTY = ["kitty", "--config", "NONE", *(f"--override={option}" for option in KITTY_OPTIONS)]
TERMINALS = {
    "xterm-sixel": [*XTERM, "-ti", "vt340", "-e"],
    "kitty": KITTY,
    "xterm-blocks": [*XTERM, "-e"],
    "kitty-tmux": [*KITTY, *shlex.split("tmux -u -f /dev/null -S {folder}/tmux start ; set -g status off ; new")],
}
# The keys that lead to a screen, and those that lead back, as xdotool names them.
ROUND_TRIPS = {
    "move": ("j j j", "k k k"),
    "help": ("question", "Escape"),
    "prompt": ("c", "Escape"),
    "palette": ("colon", "Escape"),
    "enlarged": ("v", "Escape"),
    "zoom": ("z", "z"),
    "grid": ("numbersign", "numbersign"),
    "grid-zoomed": ("numbersign z", "z numbersign"),
    "videos": ("V", "Escape"),
    "marker": ("a l l l", "Escape"),
    "pictures-off": ("i", "i"),
}
STRAY_PIXELS = 100  # Half a cell. In xterm, the smoothed edge of a letter can stay in the cell beside it.


class Window:
    def __init__(self, environment: dict[str, str], patience: float) -> None:
        self._environment, self._patience = environment, patience
        self._id = self._xdotool("search", "--sync", "--onlyvisible", "--class", "xterm|kitty").split()[0]
        self._xdotool("windowfocus", self._id)

    @property
    def size(self) -> tuple[int, int]:
        fields = dict(line.split("=") for line in self._xdotool("getwindowgeometry", "--shell", self._id).split())
        return int(fields["WIDTH"]), int(fields["HEIGHT"])

    def press(self, keys: str) -> None:
        self._xdotool("key", "--delay", "100", *keys.split())

    def resize(self, width: int, height: int) -> None:
        self._xdotool("windowsize", self._id, str(width), str(height))

    def settled(self) -> Image.Image:
        """The window, once it shows something and has stopped changing. A blinking cursor is no change."""
        seen: set[bytes] = set()
        since = time.monotonic()
        while True:
            image = ImageGrab.grab((0, 0, *self.size), xdisplay=self._environment["DISPLAY"])
            is_blank = image.getcolors(4) is not None
            if (pixels := image.tobytes()) not in seen or is_blank:
                seen.add(pixels)
                since = time.monotonic()
            if time.monotonic() - since > self._patience:
                return image
            time.sleep(0.5)

    def _xdotool(self, *arguments: str) -> str:
        command = ["xdotool", *arguments]
        return subprocess.run(command, env=self._environment, check=True, capture_output=True, text=True).stdout


@contextmanager
def running(command: list[str], **options: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def photograph(window: Window, prefix: Path, trips: list[str]) -> bool:
    """Returns whether every round trip came back to the first screen."""
    first = window.settled()
    first.save(f"{prefix}.png")
    width, height = window.size
    all_clean = True
    for name in trips:
        if name == "resize":
            window.resize(width * 2 // 3, height * 2 // 3)
        else:
            window.press(ROUND_TRIPS[name][0])
        window.settled().save(f"{prefix}-{name}.png")
        if name == "resize":
            window.resize(width, height)
        else:
            window.press(ROUND_TRIPS[name][1])
        last = window.settled()
        differing = np.asarray(ImageChops.difference(first, last)).any(axis=-1).sum()
        if differing > STRAY_PIXELS:
            last.save(f"{prefix}-after-{name}.png")
            all_clean = False
        print(
            f"{prefix.name}, {name}: {'clean' if differing <= STRAY_PIXELS else f'{differing} pixels differ'}",
            flush=True,
        )
    return all_clean


def main() -> None:
    trips = [*ROUND_TRIPS, "resize"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the screenshots")
    parser.add_argument("--terminals", nargs="+", choices=TERMINALS, default=list(TERMINALS))
    parser.add_argument("--trips", nargs="*", choices=trips, default=trips)
    parser.add_argument("--patience", type=float, default=4, help="seconds without a change that end a step")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    results = []
    with running(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-noreset"], stdout=subprocess.PIPE
    ) as xvfb:
        environment = os.environ | {"DISPLAY": f":{int(xvfb.stdout.readline())}", "LC_ALL": "C.UTF-8"}
        for name in options.terminals:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                copy = shutil.copytree(options.collection, Path(folder, "collection"))
                terminal = [part.format(folder=folder) for part in TERMINALS[name]]
                # As over SSH, the explorer is not told of true colour.
                explorer = ["env", "-u", "COLORTERM", sys.executable, "-m", "crosscut_cli", "explore", "-c", str(copy)]
                with running([*terminal, *explorer, "--assessor", "screenshots"], env=environment) as process:
                    window = Window(environment, options.patience)
                    results.append(photograph(window, options.out / name, options.trips))
                    window.press("q")
                    process.wait(30)
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
