"""Kills `remove` at seeded points, and prints as JSON what can be seen before and after another writer has run.

It runs apart from pytest for the reason that interrupted_ingests.py does.
"""

import io
import json
import random
import shutil
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import torch
from file_changes import holding
from interrupted_ingests import forked, traced, with_little_room

from crosscut import Collection
from crosscut_cli.main import run

VIDEO = "fruit_citrus"
FINISHERS = (["doctor", "--fix"], ["remove", VIDEO], ["train", "--model", "other"], ["relink", "VIDEOS"])


def command(folder, *arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = run([*map(str, arguments), "-c", str(folder)])
    return status, out.buffer.getvalue().decode(), err.getvalue()


def shown_by(folder):
    """The commands that give something of the video."""
    listings = {
        "search": ["search", "oranges evergreen", "--json"],
        "link": ["link", "--all", "--json"],
        "segments": ["segments", "--json"],
        "other segments": ["segments", "--model", "other", "--json"],
    }
    shown = []
    for name, arguments in listings.items():
        status, out, err = command(folder, *arguments)
        assert status in (0, 1), err
        if VIDEO in out:
            shown.append(name)
    if any(caption.span.video == VIDEO for caption in Collection(folder).captions()):
        shown.append("captions")
    features = folder.with_suffix(".npz")
    assert command(folder, "export", "features", "-o", features)[0] == 0
    if VIDEO in np.load(features)["video"]:
        shown.append("features")
    if command(folder, "export", "clips", VIDEO, 1, 2, "-o", folder.with_suffix(".mp4"))[0] == 0:
        shown.append("clips")
    return shown


def traces(folder):
    return sorted({path.name for word in (b"evergreen", b"tangerine") for path in holding(folder, word)})


def aftermath(folder, videos, finisher):
    found = {"shown": shown_by(folder), "traces": traces(folder)}
    found["status"] = "has not finished" in command(folder, "status")[2]
    found["doctor"] = f"removal of {VIDEO} has not finished" in command(folder, "doctor")[1]
    found["finisher"] = command(folder, *(videos if word == "VIDEOS" else word for word in finisher))[0]
    return found | {"left": traces(folder) + shown_by(folder), "doctor after": command(folder, "doctor")[0]}


def main(original, videos, root, kills):
    def fresh(name):
        folder = shutil.copytree(original, root / name)
        return folder, partial(Collection(folder).remove, [VIDEO])

    torch.set_num_threads(1)
    trials = {"before": forked(partial(shown_by, fresh("before")[0]))}
    _, visits = forked(partial(traced, fresh("calm")[1]))
    places, draw = list(visits), random.Random(0)
    places = places[places.index("building.py:build") :]  # in order of first call, from when the removal is recorded
    for number in range(kills):
        place = places[number * (len(places) - 1) // (kills - 1)]
        folder, remove = fresh(str(number))
        status, _ = forked(partial(traced, remove, [place, draw.randint(1, visits[place])], signal.SIGKILL))
        trials[place] = status, forked(partial(aftermath, folder, videos, FINISHERS[number % len(FINISHERS)]))[1]
    folder, remove = fresh("full")
    status, _ = forked(partial(with_little_room, remove, (folder / "people.sqlite").stat().st_size + 2**14))
    trials["full"] = status, forked(partial(aftermath, folder, videos, FINISHERS[0]))[1]
    json.dump(trials, sys.stdout)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]))
