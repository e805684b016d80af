"""The child process of `ScreenReader`. Its messages are those of the decoder's, in `crosscut.media.worker`."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import cv2

from crosscut.base.child_process import Message, serve
from crosscut.media.worker import answer
from crosscut.screen.ocr import Ocr
from crosscut.screen.sampling import samples
from crosscut.screen.tracking import Tracker

_ocr = cache(Ocr)


def _read(request: Message, report: Callable[[float], None]) -> object:
    tracker = Tracker(_ocr())
    for sample in samples(Path(request["path"]), request["start"], request["end"], report):
        tracker.add(sample)
        report(sample.start)
    text, pictures = tracker.finish()
    return text, {number: b64encode(data).decode() for number, data in pictures.items()}


if __name__ == "__main__":
    cv2.setNumThreads(1)  # there is one of these processes for each core
    serve(partial(answer, _read))
