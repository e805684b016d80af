"""Extracts the bytes of CEA-608 closed captions. `crosscut.speech.transcripts.cea608` turns them into words.

Most are inside the picture stream. FFmpeg gives those only with decoded frames, so they are taken straight from the
packets, which costs no more than reading the file. QuickTime files can hold them as a track of their own.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import av
from av.stream import Stream

from crosscut.base.errors import MediaError
from crosscut.domain.media import CLOSED_CAPTIONS, CaptionPair
from crosscut.media.damage import Damage
from crosscut.media.packets import Packets
from crosscut.media.source import Source
from crosscut.media.tracks import codec_name, video_stream

_CARRIERS = frozenset({"av1", "h264", "hevc", "mpeg2video"})
# ATSC A/53 caption data follows this mark, which is in MPEG-2's user data or in an ITU-T T.35 message.
_A53 = re.compile(rb"GA94\x03(?:(?<=\x00\x01\xb2.{5})|(?<=\xb5\x00\x31.{5}))(.).", re.DOTALL)
# DVDs send the captions of a whole group of pictures before its first picture.
_DVD = re.compile(rb"\x00\x00\x01\xb2CC\x01\xf8(.)((?:[\xfe\xff]..){1,127})", re.DOTALL)
_PAIR_SECONDS = 1001 / 30000  # each field carries one pair of bytes in this time
_PARITY_BITS = 0x8080
_MAX_PAIRS = 12_000_000  # more than both fields can carry in the longest video that is accepted

_SAMPLE_PLACES = (0.0, 0.3, 0.6, 0.9)  # as shares of the duration; a recording can begin before its captions do
_SAMPLE_PACKETS = 60
_SAMPLE_BYTES = 2**20


def has_closed_captions(source: Source) -> bool:
    """Return whether the file carries caption data, which may be only padding. A few short samples of it are read."""
    stream = _carrier(source)
    if stream is None or stream.type == "subtitle":
        return stream is not None
    places = _SAMPLE_PLACES if source.duration else _SAMPLE_PLACES[:1]
    return any(_has_data_at(source, stream, place * (source.duration or 0)) for place in places)


def read_closed_captions(source: Source) -> list[CaptionPair]:
    """Return the pairs of caption bytes in the order in which they are shown, without parity bits or padding."""
    stream = _carrier(source)
    if stream is None:
        return []
    packets = Packets(source, stream, Damage("closed captions"))
    by_packet: list[list[CaptionPair]] = []
    times = []
    count = 0
    for packet in packets:
        time = packets.seconds(packet.pts)
        if pairs := list(pairs_in_packet(bytes(packet), time, is_picture=stream.type == "video")):
            by_packet.append(pairs)
            times.append(time)
            count += len(pairs)
        if count > _MAX_PAIRS:
            raise MediaError("it holds more closed-caption data than CEA-608 can carry")
    # Pictures are not stored in the order in which they are shown.
    in_order = sorted(zip(times, by_packet, strict=True), key=lambda entry: entry[0])
    return [pair for _, pairs in in_order for pair in pairs]


def _carrier(source: Source) -> Stream | None:
    for track in source.container.streams.subtitles:
        if codec_name(track) == CLOSED_CAPTIONS:
            return track
    video = video_stream(source.container)
    return video if video and codec_name(video) in _CARRIERS else None


def _has_data_at(source: Source, stream: Stream, seconds: float) -> bool:
    size = 0
    with suppress(av.FFmpegError):  # a file that cannot seek is sampled from where it was read to
        source.container.seek(int((source.origin + seconds) * av.time_base))
    with suppress(av.FFmpegError):  # damage is reported when the pictures are decoded
        for packet in islice(source.container.demux(stream), _SAMPLE_PACKETS):
            if any(_in_picture(bytes(packet))):
                return True
            size += packet.size
            if size > _SAMPLE_BYTES:
                break
    return False


def pairs_in_packet(packet: bytes, time: float, is_picture: bool) -> Iterator[CaptionPair]:
    """Yield the pairs of a packet that is shown at `time`, each with its own time. Padding is left out."""
    counts = {1: 0, 2: 0}
    for field, pair in _in_picture(packet) if is_picture else _cc_data(packet):
        if value := pair & ~_PARITY_BITS:
            yield max(time + counts[field] * _PAIR_SECONDS, 0.0), field, value
        counts[field] += 1


def _in_picture(packet: bytes) -> Iterator[tuple[int, int]]:
    """Yield the field and the value of each pair of caption bytes in a packet of video."""
    found = False
    for mark in _A53.finditer(packet):
        found = True
        size = 3 * (mark[1][0] & 0x1F)
        # H.264 and HEVC put a 3 after two zeros, so that no data looks like the start of a unit.
        data = packet[mark.end() : mark.end() + 2 * size].replace(b"\x00\x00\x03", b"\x00\x00")
        yield from _cc_data(data[:size])
    if not found and (dvd := _DVD.search(packet)):
        yield from _dvd_data(dvd[1][0], dvd[2])


def _cc_data(data: bytes) -> Iterator[tuple[int, int]]:
    """Read CEA-708's `cc_data`: three bytes for each pair, of which the first says what it is."""
    for at in range(0, len(data) - 2, 3):
        is_valid, kind = data[at] & 0x04, data[at] & 0x03
        if is_valid and kind < 2:  # the other kinds are CEA-708's own services
            yield kind + 1, int.from_bytes(data[at + 1 : at + 3])


def _dvd_data(flags: int, data: bytes) -> Iterator[tuple[int, int]]:
    """Read a DVD's pairs, which alternate between the fields. Their own marks of the field are often wrong."""
    fields = (1, 2) if flags & 0x80 else (2, 1)
    for index, at in enumerate(range(0, len(data), 3)):
        yield fields[index % 2], int.from_bytes(data[at + 1 : at + 3])
