"""Works out which video frame is on screen at each moment of a clip."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import av

from crosscut.media.frames import Frames
from crosscut.media.pictures import Renderer, Still
from crosscut.media.seeking import OpenTrack, decode_from
from crosscut.media.source import Source
from crosscut.media.tracks import video_stream

_TIME_TOLERANCE = 0.001  # seconds; of two frames this close together, only the later is shown
_MAX_REORDERING = 0.5  # seconds; a frame whose timestamp goes further back than this is dropped


class ClipFrames:
    """Iterates once over (seconds since `start`, frame), and always yields at least one frame.

    The first time is 0 unless the track begins later. After the iteration, `length` is the seconds from `start` until
    the clip or the track ended.
    """

    def __init__(self, decoding: OpenTrack[av.VideoFrame], renderer: Renderer, start: float, end: float) -> None:
        self.length = end - start
        self._decoding, self.renderer = decoding, renderer
        self._start, self._end = start, end

    def __iter__(self) -> Iterator[tuple[float, Still]]:
        pending: tuple[float, Still] | None = None  # not yet yielded, since the next frame may replace it
        for time, still in self._in_order():
            offset = max(time - self._start, 0.0)
            if pending and time > self._end - _TIME_TOLERANCE:
                break
            if pending and offset - pending[0] < _TIME_TOLERANCE:
                offset = pending[0]
            elif pending:
                yield pending
            pending = offset, still
        else:
            self.length = min(self._end, self._decoding.track.end) - self._start
        assert pending
        yield pending

    def _in_order(self) -> Iterator[tuple[float, Still]]:
        """Yield the frames with their playback times, corrected so that they never go backwards."""
        last: float | None = None
        for timestamp, frame in self._decoding.frames:
            length = self._decoding.track.duration_of(frame)
            time = (last or 0.0) + length if timestamp is None else timestamp
            if last is not None and time <= last:
                if last - time > _MAX_REORDERING:
                    continue
                time = last + length  # AVI's timestamps are in decoding order, not presentation order
            last = time
            yield time, self.renderer.still(frame)


def open_clip_frames(
    path: Path, start: float, end: float, stack: ExitStack, report: Callable[[float], None]
) -> ClipFrames:
    """Seek to `start` in the file's video. The file stays open until `stack` is closed."""
    renderer: Renderer | None = None

    def open_track(source: Source, since: float) -> Frames[av.VideoFrame]:
        nonlocal renderer
        stream = video_stream(source.container)
        assert stream
        frames = Frames[av.VideoFrame](source, stream, since, every_frame=True)
        renderer = Renderer(stream)
        return frames

    decoding = stack.enter_context(decode_from(path, start, report, open_track))
    assert renderer
    return ClipFrames(decoding, renderer, start, end)
