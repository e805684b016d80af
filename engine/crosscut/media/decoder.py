"""Decodes media in a child process, so that a file which hangs or crashes FFmpeg does not stop the program."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from crosscut.base.child_process import ChildExited, ChildProcess, ChildTimedOut, Message, command_for
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.domain.media import CaptionPair, Clip, DecodeResult, Feed, Keyframe, Keyframes, Probe

OnProgress = Callable[[float], None]

_START_TIMEOUT = 300.0  # seconds; importing from a cold network disk is slow, and is not the file's fault
_WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}  # idle OpenBLAS threads spin and slow FFmpeg

_PROBE = TypeAdapter(Probe)
_DECODED = TypeAdapter(DecodeResult)
_KEYFRAMES = TypeAdapter(Keyframes)
_CAPTION_PAIRS = TypeAdapter(list[CaptionPair])
_SECONDS = TypeAdapter(float)
_CUES = TypeAdapter(list[tuple[float, float, str]])


class MediaProcess:
    """A child process that reads media files, one call at a time. `on_progress` is given the seconds decoded so far.

    A method raises MediaError if the file yields nothing usable, crashes the decoder, or makes no progress
    for `timeout` seconds. It raises OSError if `out` cannot be written.
    """

    worker: str  # the module that it runs
    role: str  # what messages call it

    def __init__(self, timeout: float = 120.0) -> None:
        self._timeout = timeout
        self._child: ChildProcess | None = None
        self._interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def interrupt(self) -> None:
        """Make the current call, and any later one, raise CancelledError. Call this from another thread."""
        self._interrupted = True
        if child := self._child:
            child.kill()

    def _request(self, job: str, path: Path, on_progress: OnProgress | None = None, **arguments: object) -> object:
        """Send one job to the child and return its result. `worker` describes the messages."""
        try:
            child = self._running_child()
            if self._interrupted:
                raise CancelledError
            child.send({"job": job, "path": str(path.absolute()), **arguments})
            while "progress" in (reply := self._receive(child)):
                if on_progress:
                    on_progress(reply["progress"])
        except BaseException:
            # The child may still be writing to `out`, and its answer would be taken for the next one.
            self.close()
            if self._interrupted:  # no fault of the file, so it must not be recorded as one
                raise CancelledError from None
            raise
        if "errno" in reply:
            raise OSError(reply["errno"], os.strerror(reply["errno"]), arguments.get("out"))
        if "media_error" in reply:
            raise MediaError(reply["media_error"])
        return reply["result"]

    def _receive(self, child: ChildProcess) -> Message:
        try:
            return child.receive(self._timeout)
        except ChildTimedOut:
            raise MediaError(f"{self.role} hung: no progress for {self._timeout:g} s") from None
        except ChildExited as cause:
            raise MediaError(f"{self.role} crashed ({cause})") from None

    def _running_child(self) -> ChildProcess:
        """Return the child process, after starting a new one if there is none or it has exited."""
        if self._child is None or not self._child.is_running():
            self.close()
            self._child = ChildProcess(self.worker, _WORKER_ENVIRONMENT)
            try:
                self._child.wait_until_ready(_START_TIMEOUT)
            except (ChildTimedOut, ChildExited) as error:
                command = " ".join(command_for(self.worker))
                raise CrosscutError(f"{self.role} does not start; `{command}` shows why") from error
        return self._child


class Decoder(MediaProcess):
    worker, role = "crosscut.media.worker", "the decoder"

    def probe(self, path: Path) -> Probe:
        return _PROBE.validate_python(self._request("probe", path))

    def audio(
        self,
        path: Path,
        track: int | Feed,
        out: Path,
        on_progress: OnProgress | None = None,
        channel_files: Sequence[Path] = (),
    ) -> DecodeResult:
        """Write a track to `out` as raw 16 kHz mono s16le, whose sample 0 is the start of playback.

        Its first channels are also written, each by itself, to `channel_files`.
        """
        feed = Feed(track) if isinstance(track, int) else track
        files = [str(file.absolute()) for file in channel_files]
        reply = self._request("audio", path, on_progress, feed=feed, out=str(out.absolute()), channel_files=files)
        return _DECODED.validate_python(reply)

    def keyframes(
        self, path: Path, out: Path, on_progress: OnProgress | None = None, fingerprints: Path | None = None
    ) -> Keyframes:
        """Choose keyframes, and write their pictures to the existing folder `out` as `<picture>.webp`.

        The video's fingerprints are written to the file `fingerprints`, if one is given.
        """
        file = str(fingerprints.absolute()) if fingerprints else None
        reply = self._request("keyframes", path, on_progress, out=str(out.absolute()), fingerprints=file)
        return _KEYFRAMES.validate_python(reply)

    def fingerprints(self, path: Path, out: Path, on_progress: OnProgress | None = None) -> None:
        """Write only the video's fingerprints, to the file `out`."""
        self._request("fingerprints", path, on_progress, out=str(out.absolute()))

    def shows(self, path: Path, keyframes: list[Keyframe], folder: Path) -> bool:
        """Return whether the file shows these keyframes of format 1, whose pictures are in `folder`."""
        return bool(self._request("shows", path, keyframes=keyframes, folder=str(folder.absolute())))

    def subtitles(self, path: Path, track: int) -> list[tuple[float, float, str]]:
        """Return the start, end and plain text of each cue of an embedded subtitle track."""
        return _CUES.validate_python(self._request("subtitles", path, track=track))

    def closed_captions(self, path: Path) -> list[CaptionPair]:
        """Return the file's CEA-608 data in time order, without its padding."""
        return _CAPTION_PAIRS.validate_python(self._request("closed_captions", path))

    def has_variable_rate(self, path: Path) -> bool:
        """Return whether the video's frames do not keep to its stated rate."""
        return bool(self._request("variable_rate", path))

    def exact_cut(self, path: Path, time: float) -> float:
        """Return when the first frame is shown of the shot that was detected to begin at `time`."""
        return _SECONDS.validate_python(self._request("cut", path, time=time))

    def clip(
        self,
        path: Path,
        start: float,
        end: float,
        sound: Sequence[Feed] | int | None,
        out: Path,
        *,
        max_height: int | None = None,
        quick: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        """Write a span to `out` as an MP4 that browsers play, whose time 0 is `start`.

        `sound` is the feeds to mix, one track's number, or None for the default track.
        `quick` trades quality for speed.
        """
        feeds = (Feed(sound),) if isinstance(sound, int) else tuple(sound or ())
        clip = Clip(start, end, feeds, max_height, quick)
        self._request("clip", path, on_progress, clip=clip, out=str(out.absolute()))
