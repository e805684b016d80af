"""Fuzzes one transcript reader with atheris. Any input must end in a sound result or in a TranscriptError.

    pip install -e '.[fuzz]'
    python scripts/fuzz_transcripts.py a.ttml -max_total_time=30

Without arguments it lists the readers. Arguments after the first go to libFuzzer, which stops at a crash, at an input
that takes over 5 s and at 1 GB of memory, and saves that input in the current folder.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import atheris

sys.path += [str(Path(__file__).resolve().parent.parent / "tests" / "speech")]

with atheris.instrument_imports(include=["crosscut", "ttconv"]):
    from crosscut.base import limits
    from crosscut.base.errors import TranscriptError
    from crosscut.domain.media import Probe
    from crosscut.domain.timecode import FrameRate, Timecode
    from crosscut.domain.transcripts import Cue
    from crosscut.media import closed_captions
    from crosscut.speech.transcripts import cea608, reading, stl, subtitle_cues

from broadcast_cases import CR, EOC, RCL, RDC, ROW_14, ROW_15, RU2, pairs, with_parity
from transcript_cases import FILES, OTHER_FILES, STL

_RATE = FrameRate(30000, 1001, drop_frame=True)
_VIDEO = Probe("mxf", 60.0, None, (), (), 60.0, frame_rate=_RATE, timecode=Timecode(15, _RATE))
_LIMITS = ["-timeout=5", "-rss_limit_mb=1024", "-max_len=4096"]
_CAPTIONS = pairs(RU2, CR, "one", RDC, ROW_14, "two", RCL, ROW_15, "three", EOC)
_CAPTION_PACKET = b"\xb5\x00\x31GA94\x03\x5f\xff" + b"".join(b"\xfc" + with_parity(word) for word in _CAPTIONS)
_DVD_PACKET = b"\x00\x00\x01\xb2CC\x01\xf8\x8a" + b"".join(b"\xff" + with_parity(word) for word in _CAPTIONS)

Reader = Callable[[bytes], list[Cue]]


def _text_reader(name: str) -> Reader:
    """The parser is called directly, since detecting each input's encoding would take most of the time."""
    parse = reading.BY_SUFFIX[Path(name).suffix].parse
    assert parse

    def read(data: bytes) -> list[Cue]:
        video = _VIDEO if len(data) % 2 else None
        return [cue for one in parse(data.decode(errors="replace"), lambda: video) for cue in one.cues]

    return read


def _read_stl(data: bytes) -> list[Cue]:
    return list(stl.parse(data, lambda: _VIDEO).cues)


def _read_picture_packet(data: bytes) -> list[Cue]:
    channels = cea608.read_channels(closed_captions.pairs_in_packet(data, 0.0, is_picture=True))
    return [cue for subtitles in channels.values() for cue in subtitle_cues.to_cues(subtitles)]


READERS: dict[str, tuple[Reader, list[bytes]]] = {
    **{name: (_text_reader(name), [text.encode()]) for name, text in (FILES | OTHER_FILES).items()},
    "a.stl": (_read_stl, [STL]),
    "cea608": (_read_picture_packet, [_CAPTION_PACKET, _DVD_PACKET]),
}


def check(read: Reader, data: bytes) -> None:
    try:
        cues = read(data)
    except TranscriptError as error:
        assert str(error).isprintable()
        return
    for cue in cues:
        assert 0 <= cue.start <= cue.end <= limits.MAX_SECONDS
        assert all(character >= " " for character in cue.text)
        assert all(cue.start <= word.start <= word.end <= cue.end for word in cue.words)
        assert not cue.words or "".join(word.text for word in cue.words).strip() == cue.text


def main() -> None:
    if len(sys.argv) < 2:
        print(*READERS)
        return
    read, seeds = READERS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *_LIMITS, *sys.argv[2:]], lambda data: check(read, data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
