"""What an editor needs to know of a video: where its file is, its frames and timecodes, and its channels of sound."""

import os
from dataclasses import dataclass
from pathlib import Path

from crosscut.api.storage import Storage
from crosscut.api.videos import Videos
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.media import Feed, Probe
from crosscut.domain.spans import Span
from crosscut.domain.timecode import FrameGrid, FrameRate, Timecode
from crosscut.media.decoder import Decoder

SOUND_RATE = FrameRate(25)  # sound alone is counted in frames of this rate, unless it is among videos of another

_SLACK = 1.0  # seconds past the end, since an editor's out point is the frame after the last one
_NEGLIGIBLE = 0.25  # seconds by which a file's sound may outlast its pictures at either end, as encoders make it do


@dataclass(frozen=True, slots=True)
class Footage:
    """One video's file. `path` is where it is or was last seen, and `probe` is None if its frames are not known.

    `problem` says why an edit list cannot point at the file, and is empty if it can.
    """

    entry: VideoEntry
    path: Path | None = None
    is_online: bool = False
    probe: Probe | None = None
    feeds: tuple[Feed, ...] = ()
    problem: str = ""

    @property
    def has_frames(self) -> bool:
        return bool(self.probe and self.probe.frame_rate)

    @property
    def is_readable(self) -> bool:
        return bool(self.path and self.is_online and os.access(self.path, os.R_OK))

    @property
    def has_timecodes(self) -> bool:
        """Sound alone has them only if its file says when it starts."""
        return bool(self.probe and (self.probe.frame_rate or self.probe.sound_clock))

    @property
    def channel_counts(self) -> list[int]:
        """The number of channels in each track of sound."""
        return [max(track.channels, 1) for track in self.probe.audio] if self.probe else []

    @property
    def channels(self) -> tuple[int, ...]:
        """The channels that were heard, numbered from 1 through all of the file's tracks, as an editor numbers them."""
        if not (counts := self.channel_counts):
            return ()
        return tuple(
            sum(counts[: feed.track - 1]) + channel
            for feed in self.feeds or (Feed(1),)
            for channel in feed.channels or range(1, counts[feed.track - 1] + 1)
        )

    def grid(self, sound_rate: FrameRate = SOUND_RATE) -> FrameGrid:
        """Returns the video's frames. One that has no timecode counts from zero, as it does in an editor."""
        if self.probe and self.probe.frame_rate:
            return FrameGrid(self.probe.timecode or Timecode(0, self.probe.frame_rate), self.probe.first_frame)
        return FrameGrid(Timecode(sound_rate.frame_at(self.probe.sound_clock if self.probe else 0), sound_rate))

    def length(self, grid: FrameGrid) -> int:
        """Returns the number of frames."""
        if self.has_frames and self.entry.visual.end:
            return max(grid.nearest_frame(self.entry.visual.end), 1)
        return grid.frames_in(0, self.entry.duration).stop

    def frames(self, span: Span, grid: FrameGrid) -> range:
        """Returns the frames of a span. They pass the first or the last picture only where the sound does so by far."""
        frames, length = grid.frames_in(span.start, span.end), self.length(grid)
        first, stop = frames.start, frames.stop
        if span.start > grid.delay - _NEGLIGIBLE:
            first = max(first, 0)
        if span.end < grid.time_of(length) + _NEGLIGIBLE:
            first, stop = min(first, length - 1), min(stop, length)
        return range(first, max(stop, first + 1))

    def timecodes(self, span: Span) -> tuple[str, str]:
        """Returns the timecodes of a span's first frame and of the frame after its last, or empty texts."""
        if not self.has_timecodes:
            return "", ""
        grid = self.grid()
        frames = self.frames(span, grid)
        if grid.start.frames + frames.start < 0:
            return "", ""
        return str(grid.start.plus(frames.start)), str(grid.start.plus(frames.stop))

    def seconds_at(self, label: str) -> float:
        """Returns when the frame with this timecode is shown."""
        name = self.entry.name
        if self.entry.has_media and not self.probe:
            raise CrosscutError(f"{name} has no timecodes yet: {self.problem}")
        if not self.has_timecodes:
            raise CrosscutError(
                f"{name} has no frame rate, and so no timecodes: type seconds (83.5) or a clock (1:23.5)"
            )
        grid = self.grid()
        seconds = grid.delay + grid.start.seconds_until(Timecode.parse(label, grid.rate))
        if seconds > self.entry.duration + _SLACK:
            extent = f"its timecodes run from {grid.start} to {grid.start.plus(self.length(grid))}"
            raise CrosscutError(f"{label.strip()} is not in {name}: {extent}")
        return seconds


class FootageReader:
    def __init__(self, storage: Storage, videos: Videos) -> None:
        self._storage, self._videos = storage, videos
        self._probed: dict[str, Probe] = {}  # by content, for videos that were analysed before timecodes were read

    def read(self, name: str, wait: bool = False) -> Footage:
        """Raises CrosscutError if the collection has no such video.

        With `wait`, a file whose modification time has changed is read, to be sure that it is still that video.
        """
        video, catalog = self._videos.get(name), self._storage.catalog
        entry = video.entry
        if not entry.has_media:
            return Footage(entry, problem=f"it was imported as {'vectors' if entry.imported else 'a transcript'}")
        online = catalog.unchanged_path(name, wait)
        # A file that is there but differs may be another video, so nothing may point at it.
        path = online or next((path for path in catalog.paths_of(name) if not path.exists()), None)
        problem = "" if path else self._videos.why_no_file(name)
        probe = video.probe
        if entry.maker_of("probe").is_outdated("probe"):
            probe = self._probe_again(entry, online) if online else None
            if not probe:
                problem = "its timecode was never read; with its file in place, run `crosscut ingest --update`"
        if probe and probe.pictures and not probe.frame_rate:
            problem = "its file states no frame rate"
        return Footage(entry, path, online is not None, probe, video.feeds, problem)

    def _probe_again(self, entry: VideoEntry, path: Path) -> Probe | None:
        if entry.content not in self._probed:
            try:
                with Decoder() as decoder:
                    self._probed[entry.content] = decoder.probe(path)
            except MediaError:
                return None
        return self._probed[entry.content]
