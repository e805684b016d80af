"""Maps timestamps that jump or restart, as in joined transport streams, to continuous playback time."""

MAX_GAP = 10.0  # seconds; a longer jump forwards is a discontinuity
_MAX_OVERLAP = 0.5  # seconds; a longer jump backwards is a discontinuity


class Timeline:
    """Removes discontinuities from the timestamps of interleaved tracks, and keeps the tracks in sync across them."""

    def __init__(self, origin: float) -> None:
        self._newest_offset = -origin
        self._offsets: dict[int, float] = {}
        self._last_times: dict[int, float] = {}
        self._end = 0.0

    def offset(self, track: int, timestamp: float, duration: float) -> float:
        """Return the seconds to add to a packet's dts to get playback time. Call this for each packet in file order."""
        # Each track reaches a discontinuity at its own point in the file. The first to do so sets the new offset, and
        # the others adopt it when their own no longer fits.
        for offset in (self._offsets.get(track), self._newest_offset):
            if offset is not None and self._continues(track, timestamp + offset):
                break
        else:
            offset = self._newest_offset = self._end - timestamp
        self._offsets[track] = offset
        self._last_times[track] = timestamp + offset
        self._end = max(self._end, timestamp + offset + duration)
        return offset

    def _continues(self, track: int, time: float) -> bool:
        earliest = self._last_times[track] - _MAX_OVERLAP if track in self._last_times else self._end - MAX_GAP
        # The upper limit is the end of all tracks, since one may pause for any time while another plays on.
        return earliest <= time <= self._end + MAX_GAP
