"""Makes clips of the spans that the explorer offers, one at a time as the page asks, and caches the latest."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

from crosscut.api.videos import Source
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.domain.spans import Span
from crosscut.media.decoder import Decoder
from crosscut_tui.player.scratch import reopened, scratch_file, size_of

MAX_HEIGHT = 720
MOST_CLIPS = 8
MOST_BYTES = 512 << 20


class NotOfferedError(Exception):
    """No span has this id, or the cursor has left it."""


@dataclass(slots=True, eq=False)
class _Clip:
    span: Span
    id: str
    requested: bool = False
    file: IO[bytes] | None = None
    error: str | None = None


class Clips:
    def __init__(self, source_of: Callable[[Span], Source]) -> None:
        self._source_of = source_of
        self._changed = threading.Condition()
        self._offered: list[_Clip] = []
        self._made: OrderedDict[Span, _Clip] = OrderedDict()  # the least recently offered first
        self._maker: threading.Thread | None = None
        self._closed = False

    def offer(self, spans: Sequence[Span]) -> dict[Span, str]:
        """Replace the spans on offer, the most urgent first, and give their ids."""
        with self._changed:
            known = {**self._made, **{clip.span: clip for clip in self._offered}}
            self._offered = [known.get(span) or _Clip(span, secrets.token_hex(12)) for span in dict.fromkeys(spans)]
            for span in self._made.keys() & spans:
                self._made.move_to_end(span)
            self._changed.notify_all()
            return {clip.span: clip.id for clip in self._offered}

    def open(self, id: str) -> IO[bytes]:
        """Wait for a clip, and give a handle for the caller to close. CrosscutError says why there is none."""
        with self._changed:
            clip = next((clip for clip in (*self._offered, *self._made.values()) if clip.id == id), None)
            if clip is None or self._closed:
                raise NotOfferedError
            if clip.file is None:
                clip.requested, clip.error = True, None  # Try again: an offline file may be back.
                if self._maker is None:
                    self._maker = threading.Thread(target=self._make_requested, daemon=True)
                    self._maker.start()
                self._changed.notify_all()
                self._changed.wait_for(lambda: clip.file or clip.error or not self._is_offered(clip))
            if clip.file:
                return reopened(clip.file)
            raise CrosscutError(clip.error) if clip.error else NotOfferedError

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for clip in list(self._made.values()):
                self._drop(clip)
            self._changed.notify_all()

    def _is_offered(self, clip: _Clip) -> bool:
        return not self._closed and clip in self._offered

    def _make_requested(self) -> None:
        with Decoder() as decoder:
            while clip := self._next_requested():
                file, error = None, None
                try:
                    file = self._make(clip, decoder)
                except NotOfferedError:
                    continue
                except MediaError as refusal:
                    error = f"{clip.span.video}: {refusal}"
                except CrosscutError as refusal:
                    error = str(refusal)
                except OSError as fault:
                    error = f"cannot write the clip to the temporary folder: {fault.strerror}"
                except Exception as fault:  # A traceback would be printed over the explorer.
                    error = f"the clip could not be made: {fault!r}"
                self._finish(clip, file, error)

    def _next_requested(self) -> _Clip | None:
        with self._changed:
            while not self._closed:
                if clip := next((clip for clip in self._offered if clip.requested), None):
                    return clip
                self._changed.wait()
            return None

    def _make(self, clip: _Clip, decoder: Decoder) -> IO[bytes]:
        span, source = clip.span, self._source_of(clip.span)
        with scratch_file() as (file, path):

            def check(_: float = 0.0) -> None:
                if not self._is_offered(clip):
                    raise NotOfferedError
                if size_of(file) > MOST_BYTES // 2:  # The anchor's clip and the target's must both fit.
                    raise CrosscutError("this span is too long for the player: use `crosscut export clips`")

            check()
            decoder.clip(
                source.path,
                span.start,
                span.end,
                source.feeds,
                path,
                max_height=MAX_HEIGHT,
                quick=True,
                on_progress=check,
            )
            check()
            return reopened(file)

    def _finish(self, clip: _Clip, file: IO[bytes] | None, error: str | None) -> None:
        with self._changed:
            clip.requested, clip.file, clip.error = False, file, error
            if file:
                self._made[clip.span] = clip
                if not self._is_offered(clip):
                    self._drop(clip)
            for old in [old for old in self._made.values() if not self._is_offered(old)]:
                size = sum(size_of(made.file) for made in self._made.values() if made.file)
                if len(self._made) > MOST_CLIPS or size > MOST_BYTES:
                    self._drop(old)
            self._changed.notify_all()

    def _drop(self, clip: _Clip) -> None:
        del self._made[clip.span]
        if clip.file:
            clip.file.close()
        clip.file = None
