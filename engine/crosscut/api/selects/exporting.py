"""Writes selects as a paper log, an edit list or clips."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.api.footage import SOUND_RATE, Footage
from crosscut.api.selects.log import LogEntry, paper_log
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import listed_with_and
from crosscut.domain.judging import Anchor
from crosscut.domain.selects import Event
from crosscut.domain.timecode import FrameRate
from crosscut.formats.edit_list_limits import EACH_RATE, FORMAT_NAMES, by_rate, refusal
from crosscut.media.decoder import Decoder
from crosscut.outputs.saving import replacing_clip, saving

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

SUFFIXES = (".csv", *FORMAT_NAMES)
_HANDLES = re.compile(r"(\d{1,7}) ?f|(\d{1,6}(?:\.\d+)?) ?s|0?", re.ASCII | re.IGNORECASE)
_MAX_NAME_BYTES = 200  # file systems allow 255


@dataclass(frozen=True, slots=True)
class Handles:
    """The spare frames, or seconds, to add before and after each select."""

    frames: int = 0
    seconds: float = 0.0

    @classmethod
    def parse(cls, text: str) -> "Handles":
        if not (match := _HANDLES.fullmatch(text.strip())):
            raise CrosscutError(f"give handles in frames or in seconds, such as 12f or 2s, not {text[:60]!r}")
        return cls(int(match[1] or 0), float(match[2] or 0))

    def around(self, frames: range, rate: FrameRate, length: int) -> range:
        """Returns the frames with their handles, which stop at the ends of a file of `length` frames."""
        spare = self.frames + round(self.seconds * float(rate.exact))
        first, stop = max(frames.start - spare, 0), min(frames.stop + spare, length)
        return range(min(first, frames.start), max(stop, frames.stop))


def write_list(entries: Sequence[LogEntry], path: Path, handles: Handles) -> list[str]:
    """Writes a log or an edit list, by the file's extension, and returns what its reader should be told."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise CrosscutError(f"{printable(path.name)} must end in .csv for a log, or in .edl, .otio or .xml")
    if suffix == ".csv":
        if handles != Handles():
            raise CrosscutError("a log gives the selects as they are: handles are for edit lists and clips")
        texts = {path: paper_log(entries)}
        notes = [f"{one.label} has no timecodes: {one.problem}" for one in entries if one.problem and not one.source_in]
    else:
        from crosscut.formats.edit_lists import edit_list

        bins = {entry.select.bin for entry in entries}
        title, events = bins.pop() if len(bins) == 1 else "selects", _events(entries, suffix, handles)
        if EACH_RATE in path.name:
            lists = {path.with_name(path.name.replace(EACH_RATE, rate)): own for rate, own in by_rate(events).items()}
            notes = [f"one list for each rate: {printable(', '.join(one.name for one in lists))}"]
        else:
            lists, notes = {path: events}, []
        texts = {one: edit_list(title, own, suffix) for one, own in lists.items()}
    if offline := sorted({one.span.video for one in entries if one.path and one.footage and not one.footage.is_online}):
        notes.append(f"offline, and given at the path where last seen: {listed_with_and(offline)}")
    with ExitStack() as stack:  # If one file is refused, none is written.
        for one, text in texts.items():
            stack.enter_context(saving(one)).write(text.encode())
    return notes


def write_clips(
    collection: "Collection", entries: Sequence[LogEntry], target: Path, handles: Handles, numbered: bool
) -> Iterator[tuple[LogEntry, Path | CrosscutError]]:
    """Yields each entry with its clip, or with why it has none. `target` is a folder, or an MP4 file for one entry."""
    is_file = target.suffix.lower() == ".mp4"
    if is_file and len(entries) > 1:
        raise CrosscutError("several selects need a folder, not one MP4 file")
    collection.progress.begin("writing clips", len(entries))
    with Decoder() as decoder:
        for done, (entry, name) in enumerate(zip(entries, _clip_names(entries, numbered), strict=True)):
            collection.progress.advance_to(done, name)
            path = target if is_file else target / name
            try:
                source = collection.videos.source_of(entry.span)
                assert entry.footage
                start, end = _clip_times(entry, entry.footage, handles)
                if not is_file:
                    target.mkdir(parents=True, exist_ok=True)
                with replacing_clip(path, collection.storage.catalog.files) as draft:
                    decoder.clip(source.path, start, end, source.feeds, draft)
            except CrosscutError as error:
                yield entry, error
            else:
                yield entry, path
    collection.progress.end()


def file_stem(name: str) -> str:
    """Returns a name without what any common file system forbids in a file's name. It may be empty."""
    stem = re.sub(r'[/\\:*?"<>|]', "_", unicodedata.normalize("NFC", printable(name)))
    return stem.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ")


def _events(entries: Sequence[LogEntry], suffix: str, handles: Handles) -> list[Event]:
    if problems := [(entry.label, entry.problem) for entry in entries if entry.problem]:
        raise refusal(suffix, problems, [".csv"])
    footages = {entry.span.video: entry.footage for entry in entries if entry.footage}
    rates = Counter(footages[one.span.video].grid().rate for one in entries if footages[one.span.video].has_frames)
    sound_rate = rates.most_common(1)[0][0] if rates else SOUND_RATE
    variable = set() if suffix == ".otio" else _with_variable_rate(footages.values())  # OTIO counts by the clock.
    return [_event(entry, sound_rate, handles, entry.span.video in variable) for entry in entries]


def _with_variable_rate(footages: Iterable[Footage]) -> set[str]:
    """Returns the names of those videos whose files are there and show that their rate varies."""
    with Decoder() as decoder:
        return {
            footage.entry.name
            for footage in footages
            if footage.has_frames and footage.is_online and footage.path and decoder.has_variable_rate(footage.path)
        }


def _event(entry: LogEntry, sound_rate: FrameRate, handles: Handles, has_variable_rate: bool) -> Event:
    footage = entry.footage
    assert footage and footage.probe and footage.path
    grid, pictures = footage.grid(sound_rate), footage.probe.pictures
    return Event(
        label=entry.label,
        name=entry.select.name,
        note=entry.select.note,
        words=entry.words,
        path=footage.path,
        start=grid.start,
        length=footage.length(grid),
        frames=handles.around(footage.frames(entry.span, grid), grid.rate, footage.length(grid)),
        size=(pictures.width, pictures.height) if pictures else None,
        channels=footage.channels,
        channel_count=sum(footage.channel_counts),
        has_variable_rate=has_variable_rate,
    )


def _clip_times(entry: LogEntry, footage: Footage, handles: Handles) -> tuple[float, float]:
    """A clip has the same whole frames as the select has in an edit list."""
    grid = footage.grid()
    frames = handles.around(footage.frames(entry.span, grid), grid.rate, footage.length(grid))
    return max(grid.time_of(frames.start), 0), grid.time_of(frames.stop)


def _clip_names(entries: Sequence[LogEntry], numbered: bool) -> Iterator[str]:
    """Yields a different name for each clip, even to a file system that ignores case."""
    taken: set[str] = set()
    digits = max(len(str(len(entries))), 2)
    for place, entry in enumerate(entries, start=1):
        stem = file_stem(entry.select.name)
        if numbered or not stem:
            stem = f"{place:0{digits}} {stem or file_stem(Anchor.of(entry.span).id)}"
        names = (f"{stem}.mp4" if number == 1 else f"{stem} ({number}).mp4" for number in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        yield name
