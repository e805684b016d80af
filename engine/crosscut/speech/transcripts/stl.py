"""Reads EBU STL subtitles (.stl), as EBU Tech 3264 defines them: a header, and then blocks of 128 bytes.

ttconv reads the header and the Latin character set. It is not given the blocks, because it takes a translator's
comments for subtitles, and joins words that have a space and a change of colour between them.
"""

import logging
import re
import struct
from collections.abc import Iterator

from ttconv.stl import iso6937
from ttconv.stl.datafile import DataFile

from crosscut.base.errors import TranscriptError
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import escaped
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.timecodes import ProbeVideo, from_video_start, video_rate

# ttconv would otherwise print a warning for each field of a header that was left blank.
logging.getLogger("ttconv").addHandler(logging.NullHandler())

_SIGNATURE = re.compile(rb"...STL(\d\d)", re.DOTALL)
_HEADER_BYTES = 1024
# The extension number, the timecodes in and out, the comment flag and the text.
_BLOCK = struct.Struct("<3xBx4s4s2xB112s")
_LAST_BLOCK = 0xFF  # the extension number of a subtitle's last block
_FIRST_RESERVED_BLOCK = 0xF0
_ENCODINGS = {b"01": "iso8859_5", b"02": "iso8859_6", b"03": "iso8859_7", b"04": "iso8859_8"}
_UNUSED, _LINE_BREAK = b"\x8f", b"\x8a"
_TELETEXT_CODE = re.compile(rb"[\x00-\x1f]")  # each takes up a cell, and so looks like a space
_STYLE_CODE = re.compile(rb"[\x7f-\x9f]")


def parse(data: bytes, video: ProbeVideo) -> Transcript:
    signature = _SIGNATURE.match(data)
    if signature is None:
        raise NotATranscript("not EBU STL subtitles")
    if len(data) < _HEADER_BYTES or (len(data.removesuffix(b"\x1a")) % _BLOCK.size and len(data) % _BLOCK.size):
        raise TranscriptError("it ends in the middle of a block, so it has been cut short or changed")
    header = DataFile(data[:_HEADER_BYTES])
    probe = video()
    rate = _rate(int(signature[1]), video_rate(probe))
    subtitles = list(_subtitles(data[_HEADER_BYTES : len(data) - len(data) % _BLOCK.size], rate, header.gsi.CCT))
    subtitles = from_video_start(subtitles, rate, probe, _programme_start(header.gsi.TCP, rate))
    return Transcript("stl", to_cues(subtitles, "subtitle"), language_code(header.get_language()))


def _rate(stated: int, of_video: FrameRate | None) -> FrameRate:
    """The header gives only a whole number, so the video says whether 24 is 23.976 and whether frames are dropped."""
    if stated == 23:
        return FrameRate(24000, 1001)
    if of_video and of_video.nominal == stated:
        return of_video
    return FrameRate.of(stated or 25, drop_frame=True)


def _programme_start(digits: bytes, rate: FrameRate) -> Timecode | None:
    if not digits.isdigit():
        return None
    hours, minutes, seconds, frames = (int(digits[at : at + 2]) for at in range(0, 8, 2))
    return Timecode.of(hours, minutes, seconds, frames, rate)


def _subtitles(blocks: bytes, rate: FrameRate, character_table: bytes) -> Iterator[Subtitle]:
    pieces: list[bytes] = []
    for number, (extension, time_in, time_out, is_comment, text) in enumerate(_BLOCK.iter_unpack(blocks), 1):
        if is_comment or _FIRST_RESERVED_BLOCK <= extension < _LAST_BLOCK:
            continue
        pieces.append(text.replace(_UNUSED, b""))
        if extension == _LAST_BLOCK:
            lines = (_decoded(line, character_table) for line in b"".join(pieces).split(_LINE_BREAK))
            yield Subtitle(_seconds(time_in, rate), _seconds(time_out, rate), tuple(lines), number)
            pieces = []
    if pieces:
        raise TranscriptError("it ends in the middle of a subtitle, so it has been cut short")


def _seconds(timecode: bytes, rate: FrameRate) -> float:
    hours, minutes, seconds, frames = timecode
    return Timecode.of(hours, minutes, seconds, frames, rate).seconds


def _decoded(line: bytes, character_table: bytes) -> str:
    line = _STYLE_CODE.sub(b"", _TELETEXT_CODE.sub(b" ", line))
    if character_table in _ENCODINGS:
        return escaped(line.decode(_ENCODINGS[character_table], "replace"))
    return escaped(iso6937.decode(line, "replace")[0])
