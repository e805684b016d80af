"""Turns a source timecode that somebody typed for one of the collection's videos into seconds."""

from crosscut.base.errors import CrosscutError
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.media import Probe
from crosscut.domain.timecode import Timecode
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages

_SLACK = 1.0  # seconds past the end, since an editor's out point is the frame after the last one


def timecode_seconds(folder: Folder, entry: VideoEntry, label: str) -> float:
    """Return when the frame with this timecode is shown."""
    start = _first_timecode(folder, entry)
    seconds = start.seconds_until(Timecode.parse(label, start.rate))
    if seconds > entry.duration + _SLACK:
        extent = f"its timecodes run from {start} to {start.after(entry.duration)}"
        raise CrosscutError(f"{label.strip()} is not in {entry.name}: {extent}")
    return seconds


def _first_timecode(folder: Folder, entry: VideoEntry) -> Timecode:
    """A video that has no timecode counts from zero, as it does in an editor."""
    if entry.has_media:
        if entry.maker_of("probe").is_outdated("probe"):
            raise CrosscutError(f"the timecode of {entry.name} has not been read: run `crosscut ingest --update`")
        probe = Stages(folder, entry.content).result(entry.stages["probe"], Probe)
        if probe.frame_rate:
            return probe.timecode or Timecode(0, probe.frame_rate)
    raise CrosscutError(f"{entry.name} has no frame rate, and so no timecodes: type seconds (83.5) or a clock (1:23.5)")
