"""Demuxes one track. Packets are restamped with playback time, and reading continues past damage."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import av.logging
from av.stream import Discard, Stream

from crosscut.base.errors import MediaError
from crosscut.media.damage import Damage
from crosscut.media.duration import has_discontinuities
from crosscut.media.source import Source, ffmpeg_log, refuse_too_long
from crosscut.media.timeline import Timeline
from crosscut.media.tracks import played_streams

_MAX_PAUSE = 6 * 3600  # seconds; a file with a longer gap in its audio or video is refused
_MAX_FAILED_READS = 1000  # in a row
_MAX_OVERRUN = 60.0  # seconds past the stated duration at which a timestamp is taken to be corrupt
_MIN_GAP = 0.1  # seconds between packets that count as a gap
_SUSPECT_SECONDS = 2.0  # a gap this close to a corrupt packet is reported as damage
_MAX_BUFFERED_BYTES = 64 << 20
# The formats in which seeking gives exact times. In others the timestamps may restart, or FFmpeg estimates the time
# after a seek from the bit rate, so they are read from the start.
_EXACT_SEEKING = {"aiff", "asf", "avi", "flac", "flv", "matroska", "mov", "mxf", "nut", "w64", "wav"}


class Packets:
    """Iterates once over the packets of `stream`. `end` is the playback time that they have reached."""

    def __init__(self, source: Source, stream: Stream, damage: Damage) -> None:
        self.end = 0.0
        self._source = source
        self._stream = stream
        self._damage = damage
        self._time_base = float(stream.time_base or 0)
        self._timeline = Timeline(source.origin) if has_discontinuities(source.container) else None
        self._suspect_until = -1.0
        self._gap: tuple[float, float] | None = None
        self._last_offset = -source.origin

    def seconds(self, ticks: int | None) -> float:
        return (ticks or 0) * self._time_base

    def __iter__(self) -> Iterator["av.Packet[Any]"]:
        for packet in self._demux():
            offset = self._offset(packet)
            if packet.stream_index != self._stream.index:
                continue
            self._restamp(packet, offset)
            start = self.end if packet.pts is None else self.seconds(packet.pts)
            if self._is_past_end(start):
                self._damage.note(self.end, self.end)
                continue
            self._check_gap(packet, start, at_join=offset != self._last_offset)
            self._last_offset = offset
            if not packet.is_discard:
                self.end = max(self.end, start + self.seconds(packet.duration))
            refuse_too_long(self.end)
            self._source.report(self.end)
            if packet.size:  # an empty packet means a repeated frame, but a decoder would take it for the end
                yield packet

    def since(self, time: float) -> Iterator["av.Packet[Any]"]:
        """Iterate from the last I-frame at or before `time`. If the file's index is wrong, it may be a later one."""
        container = self._source.container
        if container.format.name.partition(",")[0] in _EXACT_SEEKING:
            with suppress(av.FFmpegError):
                container.seek(int((time + self._source.origin) / self._time_base), stream=self._stream)
                self.end = time
        packets = iter(self)
        buffered: list[av.Packet[Any]] = []  # the packets since the latest I-frame
        size = 0
        for packet in packets:
            reached = self.seconds(packet.pts) > time
            if packet.is_keyframe and not reached:
                buffered, size = [], 0
            buffered.append(packet)
            size += packet.size
            if reached:
                break
            if size > _MAX_BUFFERED_BYTES:
                yield from buffered
                buffered, size = [], 0
        yield from buffered
        yield from packets

    def _demux(self) -> Iterator["av.Packet[Any]"]:
        """Yield the packets as they are in the file, and record read errors as damage."""
        container = self._source.container
        # Timestamp jumps are measured on all tracks, so that separate passes for audio and video agree on the times.
        wanted = [self._stream]
        if self._timeline:
            wanted += played_streams(container)
        indexes = {stream.index for stream in wanted}
        for stream in container.streams:
            if stream.index not in indexes:
                stream.discard = Discard.all
        demuxer = container.format.name
        packets = container.demux(wanted)
        failures = 0
        while failures < _MAX_FAILED_READS:
            try:
                with ffmpeg_log(av.logging.WARNING) as log:
                    packet = next(packets)
            except av.FFmpegError:
                self._damage.note(self.end, self.end)
                failures += 1
                packets = container.demux(wanted)
                continue
            failures = 0
            for level, component, message in log:
                skipped_ahead = component == demuxer and level <= av.logging.ERROR
                if skipped_ahead:
                    self._damage.note(self.end, self.end)
                # The log is checked because FFmpeg's parsers often drop the packet's own corrupt flag.
                if skipped_ahead or message.startswith("Packet corrupt"):
                    self._suspect_until = self.end + _SUSPECT_SECONDS
            if not packet.size and packet.pts is None and packet.dts is None:  # PyAV's mark of the end
                return
            yield packet

    def _offset(self, packet: "av.Packet[Any]") -> float:
        """Return the seconds to add to the packet's timestamps to get playback time."""
        timestamp = packet.pts if packet.dts is None else packet.dts
        if self._timeline is None or timestamp is None:
            return -self._source.origin
        time_base = float(packet.time_base)
        return self._timeline.offset(packet.stream_index, timestamp * time_base, (packet.duration or 0) * time_base)

    def _restamp(self, packet: "av.Packet[Any]", offset: float) -> None:
        """Add `offset` to the packet's timestamps, and fill in a missing pts or video frame duration."""
        ticks = round(offset / self._time_base)
        if packet.dts is not None:
            packet.dts += ticks
        packet.pts = packet.dts if packet.pts is None else packet.pts + ticks
        if isinstance(self._stream, av.VideoStream):
            if packet.pts is None:
                packet.pts = round(self.end / self._time_base)
            if not packet.duration:
                packet.duration = round(1 / (self._stream.guessed_rate or 25) / self._time_base)

    def _is_past_end(self, start: float) -> bool:
        """Return whether a timestamp jumps far beyond the duration that the file states."""
        duration = self._source.duration
        return duration is not None and start > max(duration, self.end) + _MAX_OVERRUN

    def _check_gap(self, packet: "av.Packet[Any]", start: float, at_join: bool) -> None:
        """Refuse a very long gap before `packet`, and record a gap near a corrupt packet as damage."""
        if start - self.end > _MAX_PAUSE and self._stream.type != "subtitle":
            hours = (start - self.end) / 3600
            raise MediaError(f"its timestamps leap {hours:,.1f} hours; the limit is {_MAX_PAUSE // 3600}")
        # A clean join of two transport streams is flagged as corrupt too, so the flag counts only with a gap near it.
        if packet.is_corrupt:
            self._suspect_until = self.end + _SUSPECT_SECONDS
        if packet.dts is not None and not at_join and self.seconds(packet.dts) - self.end > _MIN_GAP:
            self._gap = (self.end, self.seconds(packet.dts))
        if self._gap and self._gap[0] < self._suspect_until and self.end < self._gap[1] + _SUSPECT_SECONDS:
            self._damage.note(*self._gap)
            self._gap = None
