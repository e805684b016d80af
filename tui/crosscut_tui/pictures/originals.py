"""Reads single frames from a video's own file, which has more detail than a stored keyframe."""

import io
import threading
from concurrent.futures import CancelledError

from PIL import Image

from crosscut import CrosscutError, Span
from crosscut.api.videos import Videos
from crosscut.media.decoder import Decoder
from crosscut_tui.background import StillNeeded

_MAX_HEIGHT = 1080
_MOMENT = 0.002  # seconds; well under the length of a frame, so that the last one can be read


class Originals:
    """It keeps one decoder running, since starting one takes longer than reading a frame."""

    def __init__(self, videos: Videos) -> None:
        self._videos, self._decoder, self._lock = videos, Decoder(), threading.Lock()

    def read(self, video: str, time: float, still_needed: StillNeeded) -> Image.Image:
        """Raises CancelledError once the frame is no longer needed."""
        from crosscut.media.preview import decode_frames

        def stop_if_stale(_: float = 0) -> None:
            if not still_needed():
                raise CancelledError

        start = max(0, min(time, self._videos.get(video).entry.duration - 2 * _MOMENT))
        with self._lock:
            stop_if_stale()
            path = self._videos.source_of(Span(video, start, start + _MOMENT)).path
            frames = decode_frames(self._decoder, path, start, start + _MOMENT, _MOMENT, _MAX_HEIGHT, stop_if_stale)
        if not frames:
            raise CrosscutError("the file has no picture here")
        return Image.open(io.BytesIO(frames[0][1])).convert("RGB")

    def close(self) -> None:
        self._decoder.interrupt()
        if self._lock.acquire(blocking=False):  # Otherwise the read that was interrupted closes it.
            self._decoder.close()
            self._lock.release()
