"""Stops an ingest at seeded points, finishes it, and prints what each collection then holds as JSON.

It runs apart from pytest because it forks, which lets every trial share one import of the libraries.
"""

import json
import os
import random
import re
import resource
import signal
import sys
import threading
import traceback
from functools import partial
from pathlib import Path

import faster_whisper  # noqa: F401
import gensim  # noqa: F401
import torch
import torch._dynamo

import crosscut.models.encoders.backbones
import crosscut.models.fusion.training
import crosscut.pipeline.tasks
from crosscut import Collection, CrosscutError
from crosscut.speech.language import written_language
from material import LIGHT, TINY_WHISPER, stored_files

PARTS = ("store", "pipeline", "models/fusion/training.py")
WATCHED = tuple(str(Path(crosscut.__file__).parent / part) for part in PARTS)


def ingest(videos, folder):
    Collection(folder).ingest(videos, recogniser=TINY_WHISPER, language="en", seconds=10, epochs=3, **LIGHT)


def forked(work):
    """The exit status of a child that does `work`, and what that returned."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        status = 1
        try:
            os.write(writing, json.dumps(work()).encode())
            status = 0
        except (KeyboardInterrupt, CrosscutError):
            status = 2
        except BaseException:
            traceback.print_exc()
        os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        result = json.loads(pipe.read() or "null")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), result


def traced(work, point=None, how=None):
    """Counts the calls of each function, and sends a signal at `point`: a function and a call's number."""
    visits = {}

    def on_call(frame, event, argument):
        """Progress is shown by the clock, so the number of those calls varies."""
        if (code := frame.f_code).co_filename.startswith(WATCHED) and not re.search(
            r"show|report|start.*lambda", code.co_qualname
        ):
            place = f"{Path(code.co_filename).name}:{code.co_qualname}"
            visits[place] = visits.get(place, 0) + 1
            if [place, visits[place]] == point:
                os.kill(os.getpid(), how)

    sys.settrace(on_call)
    threading.settrace(on_call)
    work()
    return visits


def with_little_room(work, size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    work()


def finished(videos, folder):
    collection = Collection(folder)
    if collection.folder.is_collection():
        collection.status()
    before = stored_files(collection)
    ingest(videos, folder)
    after = stored_files(collection)
    return {
        "redone": [str(path) for path in before if after.get(path, before[path]) != before[path]],
        "kept": len(before),
        "videos": [(video.name, video.state, video.duration) for video in collection.status()],
        "segments": [(str(one.span), one.text, one.speech, one.visual) for one in collection.segments()],
        "links": [
            str(hit.span)
            for ranking in collection.links(collection.queries.segment_anchors(), 1)
            for hit in ranking.hits
        ],
        "left over": sorted(path.name for path in collection.folder.scratch.glob("*")),
    }


def main(videos, root, kills):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    torch.set_num_threads(1)
    written_language("loads the identifier")
    _, visits = forked(lambda: traced(partial(ingest, videos, root / "calm")))
    draw = random.Random(0)
    points = [[place, draw.randint(1, visits[place])] for place in draw.sample(sorted(visits), kills + 2)]
    trials = {"undisturbed": (0, forked(lambda: finished(videos, root / "calm"))[1])}
    for number, point in enumerate(points):
        how, folder = signal.SIGKILL if number < kills else signal.SIGINT, root / str(number)
        status, _ = forked(lambda: traced(partial(ingest, videos, folder), point, how))  # noqa: B023
        trials[f"{how.name} at {point}"] = status, forked(lambda: finished(videos, folder))[1]  # noqa: B023
    for size in (20_000, 100_000):
        status, _ = forked(lambda: with_little_room(partial(ingest, videos, root / str(size)), size))  # noqa: B023
        trials[f"full at {size}"] = status, forked(lambda: finished(videos, root / str(size)))[1]  # noqa: B023
    json.dump(trials, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
