"""Reads the cues of an embedded text subtitle track."""

import re

import av
from av.subtitles.subtitle import AssSubtitle

from crosscut.base.errors import MediaError
from crosscut.base.limits import MAX_TEXT_BYTES
from crosscut.media.damage import Damage
from crosscut.media.packets import Packets
from crosscut.media.source import Source
from crosscut.media.tracks import stream_by_number, subtitle_streams

# The ASS tag that starts a vector drawing, whose text is coordinates and not words.
_DRAWING = re.compile(rb"\{[^{}]*\\p[1-9]")


def read_subtitles(source: Source, track: int) -> list[tuple[float, float, str]]:
    """Return the start, end and plain text of each cue, in time order."""
    stream = stream_by_number(subtitle_streams(source.container), track, "text subtitle")
    # Otherwise one byte that is not UTF-8 loses its whole cue.
    stream.codec_context.options = {"sub_charenc_mode": "ignore"}
    packets = Packets(source, stream, Damage("subtitle track"))
    cues = []
    size = 0
    for packet in packets:
        size += packet.size
        if size > MAX_TEXT_BYTES:
            raise MediaError(f"its subtitles pass the limit of {MAX_TEXT_BYTES // 2**20} MB")
        try:
            text = _plain_text([part for part in packet.decode() if isinstance(part, AssSubtitle)])
        except av.InvalidDataError:
            continue
        start = packets.seconds(packet.pts)
        end = start + packets.seconds(packet.duration)
        if text and end >= 0:
            cues.append((max(start, 0.0), end, text))
    return sorted(cues, key=lambda cue: cue[0])


def _plain_text(parts: list[AssSubtitle]) -> str:
    text = b"\n".join(part.dialogue for part in parts if not _DRAWING.search(part.ass))
    # FFmpeg puts a word joiner after each literal backslash.
    lines = text.decode(errors="replace").replace("\N{WORD JOINER}", "").splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())
