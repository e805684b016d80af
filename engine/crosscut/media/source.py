"""Opens one local media file with FFmpeg, and stops FFmpeg from opening any other file or address."""

import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import av.logging
from av.container import InputContainer

from crosscut.base.errors import MediaError
from crosscut.base.limits import MAX_SECONDS
from crosscut.media import extensions
from crosscut.media.duration import stated_duration

_PLAYLISTS = {"concat", "dash", "hls", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub", "webm_dash_manifest"}
_TEXT_AS_MEDIA = {"adf", "bin", "idf", "sbg", "tty", "xbin"}  # demuxers that would play a text file
_OPTIONS = {
    "format_whitelist": ",".join(sorted(av.formats_available - _PLAYLISTS - _TEXT_AS_MEDIA)),
    # FFmpeg reads the file through Python, so any protocol could only serve to open something else.
    "protocol_whitelist": "none",
    # If a transport stream renumbers its tracks midway, continue in the same tracks.
    "merge_pmt_versions": "1",
}
_MAX_READ_PASSES = 4  # reads stop counting as progress once this many times the file's size has been read


@dataclass(frozen=True, slots=True)
class Source:
    """An open media file."""

    container: InputContainer
    origin: float  # the timestamp at which playback starts
    duration: float | None
    report: Callable[[float], None]  # takes the seconds decoded; any call shows that decoding has not hung


class _Reader:
    """The file object that PyAV reads from.

    A read error is kept and raised later, because many demuxers would take it for the end of the file.
    """

    def __init__(self, file: io.FileIO, suffix: str, report: Callable[[float], None]) -> None:
        # The real name is hidden because FFmpeg finds protocols and patterns in names, and under some extensions
        # accepts any bytes as audio.
        self.name = "input" + (suffix if suffix in extensions.MEDIA else "")
        self.size = os.fstat(file.fileno()).st_size
        self._file = file
        self._report = report
        self._bytes_read = 0
        self._error: str | None = None

    def read(self, size: int) -> bytes:
        if self._error:
            return b""
        try:
            data = self._file.read(size)
        except OSError as error:
            self._error = error.strerror
            return b""
        if not data and self.tell() < self.size:
            self._error = "it shrank while it was read"
        self._bytes_read += len(data)
        # A demuxer that is stuck in a loop reads for ever, which must not count as progress.
        if data and self._bytes_read <= _MAX_READ_PASSES * self.size:
            self._report(0.0)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError:  # a damaged index points anywhere
            return -1

    def tell(self) -> int:
        return self._file.tell()

    def raise_if_failed(self) -> None:
        if self._error:
            raise MediaError(f"cannot be read: {self._error}")


@contextmanager
def open_source(path: Path, report: Callable[[float], None]) -> Iterator[Source]:
    """Open `path`. If any read of it failed, leaving the block raises MediaError."""
    with _open_file(path) as file:
        reader = _Reader(file, path.suffix.lower(), report)
        try:
            container, guessed = _open_container(reader)
            with closing(container):
                origin = (container.start_time or 0) / av.time_base
                duration = stated_duration(container, reader, origin, guessed)
                refuse_too_long(duration or 0.0)
                yield Source(container, origin, duration, report)
        finally:
            reader.raise_if_failed()


def refuse_too_long(seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise MediaError(f"runs to {seconds / 3600:,.1f} hours; the limit is {MAX_SECONDS / 3600:g}")


@contextmanager
def ffmpeg_log(level: int) -> Iterator[list[tuple[int, str, str]]]:
    """Collect this thread's FFmpeg log as (level, component, message). FFmpeg reports some things only there."""
    av.logging.set_skip_repeated(False)
    av.logging.set_level(level)
    try:
        with av.logging.Capture() as log:
            yield log
    finally:
        av.logging.set_level(None)


def _open_file(path: Path) -> io.FileIO:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MediaError("not a regular file")
        if not status.st_size:
            raise MediaError("the file is empty")
        return io.FileIO(path)
    except OSError as error:
        raise MediaError(f"cannot be read: {error.strerror}") from error


def _open_container(reader: _Reader) -> tuple[InputContainer, bool]:
    """Return the container, and whether its duration is only an estimate from the bit rate."""
    with ffmpeg_log(av.logging.WARNING) as log:
        try:
            container = av.open(reader, "r", container_options=_OPTIONS, metadata_errors="replace")
        except av.FFmpegError as error:
            if any(component in _PLAYLISTS for _, component, _ in log):
                raise MediaError("a playlist, not a media file") from error
            if any("moov atom not found" in message for _, _, message in log):
                raise MediaError("not a media file, or an MP4 that was cut short before its index") from error
            raise MediaError("not a media file, or damaged at its start") from error
    return container, any("Estimating duration from bitrate" in message for _, _, message in log)
