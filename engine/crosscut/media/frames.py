"""Decodes one track to frames. Packets that fail to decode are skipped and recorded as damage."""

from collections import deque
from collections.abc import Generator
from typing import Any, Generic, TypeVar

import av

from crosscut.base.errors import MediaError
from crosscut.media.damage import Damage
from crosscut.media.duration import has_discontinuities
from crosscut.media.packets import Packets
from crosscut.media.source import Source
from crosscut.media.timeline import MAX_GAP

_BRIEF_FRAME_SECONDS = 0.2
_HARMLESS_TAIL = 0.5  # seconds at the end of a track that may fail to decode without counting as damage
_MAX_DECODER_DELAY = 200  # packets; a decoder that returns no frame for this many has stopped working

_F = TypeVar("_F", av.AudioFrame, av.VideoFrame)


class Frames(Generic[_F]):
    """Iterates once over a track's (playback time, frame). The time is None if a frame has no timestamp.

    Decoding begins near `since`. Unless `every_frame` is set, video frames that are shown only briefly may be
    skipped, which is faster. `end` is the time up to which the track has been decoded.
    """

    def __init__(
        self, source: Source, stream: av.AudioStream | av.VideoStream, since: float = 0.0, every_frame: bool = False
    ) -> None:
        self._subject = "sound" if stream.type == "audio" else "picture"
        if not stream.codec_context:
            raise MediaError(f"the {self._subject} is in a format that FFmpeg cannot decode")
        self.damage = Damage(self._subject)
        self.end = 0.0
        self.packet_count = 0
        self._since, self._every_frame = since, every_frame
        self._codec = stream.codec_context
        self._codec.thread_type = "AUTO"
        self._packets = Packets(source, stream, self.damage)
        self._may_start_mid_gop = has_discontinuities(source.container)
        self._recent_times: deque[float] = deque(maxlen=16)
        self._failing_since: float | None = None
        self._decoded_any = False

    def __iter__(self) -> Generator[tuple[float | None, _F]]:
        packets_without_frame = 0
        try:
            packets = self._packets.since(self._since) if self._since > 0 else iter(self._packets)
            for packet in packets:
                self.packet_count += 1
                if not self._every_frame:
                    self._skip_if_brief(packet)
                frames = self._decode(packet)
                if frames:
                    packets_without_frame = 0
                elif not packet.is_discard:
                    packets_without_frame += 1
                yield from frames
            yield from self._decode(None)
        finally:
            # Freeing a decoder whose threads are waiting to log would deadlock on the GIL.
            self._codec.flush_buffers()
        if not self._decoded_any:
            raise MediaError(f"none of the {self._subject} decodes")
        if self._failing_since is None and packets_without_frame < _MAX_DECODER_DELAY:
            self.end = self._packets.end
        elif self._packets.end - self.end > _HARMLESS_TAIL:  # tags after the last frame fail to decode too
            self.damage.note(self.end, self._packets.end)

    def duration_of(self, frame: _F) -> float:
        return self._packets.seconds(frame.duration)

    def _skip_if_brief(self, packet: "av.Packet[Any]") -> None:
        """Let the decoder skip this packet if it is a non-reference frame and a later frame is known to follow soon.

        Without such a frame it may be a slide that stays on screen, so it must be decoded.
        """
        if isinstance(self._codec, av.VideoCodecContext):
            time = self._packets.seconds(packet.pts)
            brief = any(0 < other - time <= _BRIEF_FRAME_SECONDS for other in self._recent_times)
            self._codec.skip_frame = "NONREF" if brief else "DEFAULT"
            self._recent_times.append(time)

    def _decode(self, packet: "av.Packet[Any] | None") -> list[tuple[float | None, _F]]:
        try:
            frames: list[Any] = self._codec.decode(packet)
        except av.FFmpegError as error:
            if isinstance(error, BlockingIOError):  # an earlier error left it full, and PyAV cannot drain it
                self._codec.flush_buffers()
            if self._failing_since is None:
                self._failing_since = self.end
            return []
        return [(self._record_frame(frame), frame) for frame in frames]

    def _record_frame(self, frame: _F) -> float | None:
        """Update `end` and `damage` for a decoded frame, and return its playback time."""
        time = None if frame.pts is None else self._packets.seconds(frame.pts)
        start = self.end if time is None else time
        # A recording of a broadcast begins with frames whose references were not recorded. That is not damage.
        is_lead_in = self._may_start_mid_gop and not self._decoded_any and start < MAX_GAP
        if self._failing_since is not None and not is_lead_in:
            self.damage.note(self._failing_since, start)
        if frame.is_corrupt:
            self.damage.note(start, start)
        self._failing_since = None
        self._decoded_any = True
        self.end = max(self.end, start + self.duration_of(frame))
        return time
