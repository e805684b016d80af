"""Writes edit lists with OpenTimelineIO: its own format, CMX 3600 EDLs and Final Cut 7 XML.

The adapters for the last two write some things wrongly without a word, so `edit_list_limits` refuses those first.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from crosscut.base.strings import printable
from crosscut.domain.selects import Event
from crosscut.domain.timecode import FrameRate
from crosscut.formats.edit_list_limits import commonest_rate, require_held

_REEL_CHARACTERS = 8
_RESERVED_REELS = {"AX", "BL", "BLACK", "BARS"}  # an editor takes these for generators, or for no reel
# The EDL's name for each choice of pictures and of the first two channels of sound.
_EDL_TRACKS = {
    (True, ()): "V",
    (True, (1,)): "B",
    (True, (2,)): "A2/V",
    (True, (1, 2)): "AA/V",
    (False, (1,)): "A",
    (False, (2,)): "A2",
    (False, (1, 2)): "AA",
}
_EDL_EVENT = re.compile(r"^(\d{3})(  \S+ +)V    ", re.MULTILINE)


def edit_list(title: str, events: Sequence[Event], suffix: str) -> str:
    """Return the events, one after another, in the format of `suffix`: `.edl`, `.otio` or `.xml`."""
    require_held(events, suffix)
    write = {".edl": _edl, ".otio": _otio, ".xml": _final_cut}[suffix]
    return write(_text(title), events)


def _otio(title: str, events: Sequence[Event]) -> str:
    """Each clip keeps its own rate. A clip on the sound track stands for all of its file's channels."""
    pictures, sound = otio.schema.Track("V1"), otio.schema.Track("A1", kind="Audio")
    for event in events:
        rate = float(event.rate.exact)
        used = _range(event.start.frames + event.frames.start, len(event.frames), rate)
        facts = {"words": event.words, "note": event.note, "in": str(event.source_in), "out": str(event.source_out)}
        for track, is_on_it in ((pictures, event.size), (sound, event.channels)):
            track.append(_clip(event, used, {"crosscut": facts}) if is_on_it else _gap(used))
    return str(otio.adapters.write_to_string(_timeline(title, [pictures, sound], commonest_rate(events)), "otio_json"))


def _edl(title: str, events: Sequence[Event]) -> str:
    """The adapter writes only picture events and no FCM line, so the sound and that line are added to its text."""
    # It takes every 29.97 and 59.94 for drop-frame. Without dropped frames, the labels are those of 30 and 60.
    rate = events[0].rate
    label_rate = float(rate.exact if rate.drop_frame else rate.nominal)
    reels, track = _reel_names(event.path for event in events), otio.schema.Track("V")
    for event in events:
        comments = [f"{key}: {text}" for key, text in (("SELECT", event.name), ("NOTE", event.note)) if text]
        metadata = {"cmx_3600": {"reel": reels[event.path], "comments": list(map(_text, comments))}}
        clip = _clip(event, _range(event.source_in.frames, len(event.frames), label_rate), metadata)
        clip.name = _text(event.path.name)  # Editors find an EDL's files by this name.
        track.append(clip)
    text = otio.adapters.write_to_string(otio.schema.Timeline(tracks=[track]), "cmx_3600", rate=label_rate)

    def with_sound(line: re.Match[str]) -> str:
        event = events[int(line[1]) - 1]
        tracks = _EDL_TRACKS[event.size is not None, tuple(channel for channel in event.channels if channel <= 2)]
        return f"{line[1]}{line[2]}{tracks:5}"

    counting = "DROP FRAME" if rate.drop_frame else "NON-DROP FRAME"
    return f"TITLE: {title}\nFCM: {counting}\n\n{_EDL_EVENT.sub(with_sound, text)}"


def _final_cut(title: str, events: Sequence[Event]) -> str:
    """The sequence has the highest rate, so that each clip's length on it is right to less than half of its frame."""
    rate = max((event.rate for event in events), key=lambda one: one.exact)
    pictures = otio.schema.Track("V1")
    most_channels = max(len(event.channels) for event in events)
    sounds = [otio.schema.Track(f"A{number + 1}", kind="Audio") for number in range(most_channels)]
    for number, event in enumerate(events):
        scale = rate.exact / event.rate.exact
        length = float(round(len(event.frames) * scale) / scale)
        used = _range(event.start.frames + event.frames.start, length, float(event.rate.exact))
        pictures.append(_final_cut_clip(event, used, number) if event.size else _gap(used))
        for position, track in enumerate(sounds):
            has_channel = position < len(event.channels)
            track.append(_final_cut_clip(event, used, number, event.channels[position]) if has_channel else _gap(used))
    timeline = _timeline(title, [pictures, *sounds], rate)
    size = max((event.size for event in events if event.size), default=(1920, 1080))
    timeline.metadata["fcp_xml"] = {"media": {"video": {"format": _picture_format(size)}}} | _counting(rate)
    return str(otio.adapters.write_to_string(timeline, "fcp_xml"))


def _final_cut_clip(event: Event, used: TimeRange, number: int, channel: int | None = None) -> Any:
    fields: dict[str, object] = {"logginginfo": {"description": _text(event.words), "lognote": _text(event.note)}}
    if channel:
        fields["sourcetrack"] = {"mediatype": "audio", "trackindex": channel}
    # The adapter writes a clip that equals an earlier one as a bare reference, with the earlier one's times.
    clip = _clip(event, used, {"fcp_xml": fields, "crosscut": {"number": number}})
    media: dict[str, object] = {"video": _picture_format(event.size)} if event.size else {}
    if event.channel_count:
        media["audio"] = {"channelcount": event.channel_count}
    clip.media_reference.metadata["fcp_xml"] = {"media": media} | _counting(event.rate)
    return clip


def _picture_format(size: tuple[int, int]) -> dict[str, object]:
    return {"samplecharacteristics": {"width": size[0], "height": size[1]}}


def _counting(rate: FrameRate) -> dict[str, object]:
    return {"timecode": {"displayformat": "DF" if rate.drop_frame else "NDF"}}


def _timeline(title: str, tracks: Sequence[Any], rate: FrameRate) -> Any:
    return otio.schema.Timeline(title, list(tracks), global_start_time=RationalTime(0, float(rate.exact)))


def _clip(event: Event, used: TimeRange, metadata: dict[str, Any]) -> Any:
    whole = _range(event.start.frames, event.length, used.start_time.rate)
    file = otio.schema.ExternalReference(event.path.as_uri(), whole)
    file.name = _text(event.path.name)
    return otio.schema.Clip(_text(event.name or event.path.name), file, used, metadata)


def _gap(used: TimeRange) -> Any:
    return otio.schema.Gap(duration=used.duration)


def _range(first: int, length: float, rate: float) -> TimeRange:
    return TimeRange(RationalTime(first, rate), RationalTime(length, rate))


def _text(text: str) -> str:
    """Return one line, without the two characters that are printable but not allowed in XML."""
    return re.sub("[\ufffe\uffff]", " ", printable(text))


def _reel_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Give each file its own name of at most eight capitals and digits. A name that is taken ends in a number."""
    reels: dict[Path, str] = {}
    taken = set(_RESERVED_REELS)
    for path in dict.fromkeys(paths):
        letters = re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKD", path.stem).upper()) or "REEL"
        endings = ("" if number == 1 else f"_{number}" for number in count(1))
        names = (letters[: _REEL_CHARACTERS - len(ending)] + ending for ending in endings)
        reels[path] = next(name for name in names if name not in taken)
        taken.add(reels[path])
    return reels
