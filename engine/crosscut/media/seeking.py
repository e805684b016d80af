"""Starts decoding a track at a given time, even if the file's index is wrong."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

import av

from crosscut.base.errors import MediaError
from crosscut.media.frames import Frames
from crosscut.media.source import Source, open_source

_SEEK_MARGINS = (0.0, 2.0, 30.0)  # seconds before the wanted time, tried in turn

_F = TypeVar("_F", av.AudioFrame, av.VideoFrame)


@dataclass(frozen=True)
class OpenTrack(Generic[_F]):
    """A track that is being decoded. Read from `frames`; `track` gives the damage and the time reached."""

    source: Source
    track: Frames[_F]
    frames: Iterator[tuple[float | None, _F]]


@contextmanager
def decode_from(
    path: Path, time: float, report: Callable[[float], None], open_track: Callable[[Source, float], Frames[_F]]
) -> Iterator[OpenTrack[_F]]:
    """Open a track so that its frames begin at or before `time`, or else with the track's first frame.

    An index or an I-frame flag may be wrong, so a seek is accepted only if the first frame that decodes is early
    enough. Otherwise the file is opened again and an earlier time is tried. `open_track(source, since)` returns the
    track's frames from `since`.
    """
    attempts = [time - margin for margin in _SEEK_MARGINS if margin < time]
    attempts.append(0.0)
    for since in attempts:
        with open_source(path, report) as source:
            track = open_track(source, since)
            with closing(iter(track)) as frames:
                try:
                    first = next(frames)
                except MediaError:
                    if since:
                        continue
                    raise
                first_time, _ = first
                if not since or (first_time is not None and first_time <= time):
                    yield OpenTrack(source, track, chain([first], frames))
                    return
