"""Timecodes: their arithmetic, those of media files, and transcripts that count from them."""

from fractions import Fraction

import pytest
from broadcast_cases import EOC, RCL, ROW_15, pairs, scc, stl, stl_block
from hypothesis import given
from hypothesis import strategies as st

from crosscut.base.errors import CrosscutError
from crosscut.domain.media import Probe
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.sidecars import read_sidecars
from crosscut.speech.transcripts import read_transcript
from crosscut.speech.transcripts.finding import TranscriptFinder
from synthetic_media import Video, scene, write_media

PAL, FILM = FrameRate(25), FrameRate(24000, 1001)
NTSC, DROP, DROP_60 = FrameRate(30000, 1001), FrameRate(30000, 1001, True), FrameRate(60000, 1001, True)


@pytest.fixture(scope="module")
def decoder():
    with Decoder() as decoder:
        yield decoder


@pytest.mark.parametrize(
    ("label", "rate", "frames", "seconds"),
    [
        ("10:00:08:12", PAL, 900_212, 36_008.48),
        ("01:00:00:00", FILM, 86_400, 3603.6),
        ("01:00:00:00", NTSC, 108_000, 3603.6),
        ("00:00:59;29", DROP, 1799, 1799 * 1.001 / 30),
        ("00:01:00;02", DROP, 1800, 60.06),
        ("00:10:00;00", DROP, 17_982, 599.9994),
        ("01:00:00;00", DROP, 107_892, 3599.9964),
        ("00:01:00;04", DROP_60, 3600, 60.06),
    ],
)
def test_labels_frames_and_seconds(label, rate, frames, seconds):
    timecode = Timecode.parse(label, rate)
    assert (timecode.frames, timecode.seconds, str(timecode)) == (frames, pytest.approx(seconds, abs=1e-9), label)


@given(
    rate=st.sampled_from([PAL, FILM, NTSC, DROP, DROP_60]),
    first=st.integers(0, 2_000_000),
    later=st.integers(0, 2_000_000),
)
def test_a_frame_survives_its_label_and_its_time_to_the_millisecond(rate, first, later):
    start = Timecode(first, rate)
    frame = Timecode.parse(str(Timecode(first + later, rate)), rate)
    assert start.seconds_until(frame) == float(later / rate.exact)
    assert start.after(round(start.seconds_until(frame), 3)) == frame


def test_past_midnight():
    start = Timecode.parse("23:58:30:00", PAL)
    assert (str(start.after(91)), start.seconds_until(Timecode.parse("00:00:01:00", PAL))) == ("00:00:01:00", 91)


@pytest.mark.parametrize(
    ("label", "rate"), [("00:00:00:25", PAL), ("00:01:00;00", DROP), ("24:00:00:00", PAL), ("1:23", PAL)]
)
def test_a_label_that_does_not_exist_is_refused(label, rate):
    with pytest.raises(CrosscutError, match="timecode"):
        Timecode.parse(label, rate)


def test_rounded_rates_are_made_exact():
    assert [FrameRate.of(rate) for rate in (23.976, 23.98, 29.97, 25, 30)] == [FILM, FILM, NTSC, PAL, FrameRate(30)]


def with_timecode(path, label, rate, tag="timecode"):
    video = Video([(3, scene(1))], rate=rate, configure=lambda stream: stream.metadata.update({tag: label}))
    return write_media(path, video)


@pytest.mark.parametrize(
    ("name", "tag", "label", "rate"),
    [
        ("a.mov", "timecode", "01:00:00;02", DROP),
        ("a.mp4", "timecode", "00:59:59:23", FILM),
        ("a.mkv", "TIMECODE", "10:00:00:00", NTSC),
    ],
)
def test_the_probe_has_the_timecode_and_the_exact_rate(decoder, tmp_path, name, tag, label, rate):
    probe = decoder.probe(with_timecode(tmp_path / name, label, rate.exact, tag))
    assert (probe.timecode, probe.frame_rate.exact) == (Timecode.parse(label, rate), rate.exact)


def test_a_tag_that_is_no_timecode_is_ignored(decoder, tmp_path):
    probe = decoder.probe(with_timecode(tmp_path / "a.mkv", "00:00:00:99", Fraction(25)))
    assert (probe.timecode, probe.frame_rate) == (None, PAL)


def test_inspect_shows_the_timecode_of_an_mxf_file(shared, cli):
    found = cli("inspect", shared / "broadcast" / "sample.mxf", "--json")
    assert (found["timecode"], found["frame_rate"]) == ("23:58:30:00", "25")


def starts(folder, name, content, rate=None, timecode=None):
    """When the cues start, beside a video of ten minutes."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    probe = Probe("mxf", 600, None, (), (), 600, False, rate, timecode and Timecode.parse(timecode, rate))
    return [cue.start for cue in read_transcript(folder / name, video=lambda: rate and probe).cues]


@pytest.mark.parametrize(
    ("rate", "timecode", "start"),
    [(None, None, 5), (PAL, None, 5), (PAL, "00:00:00:00", 5), (PAL, "09:59:30:00", 35), (PAL, "14:20:00:00", 5)],
)
def test_stl_counts_from_the_videos_timecode_or_else_from_its_own(tmp_path, rate, timecode, start):
    title = stl_block("00:00:00:00", "00:00:00:08", b"EPISODE 4")
    content = stl(title, stl_block("10:00:05:00", "10:00:07:00", b"Hello"), start="10000000")
    assert starts(tmp_path, "a.stl", content, rate, timecode) == [start]


def premiere(*labels):
    return "Start Time,End Time,Text\n" + "".join(f"{label},{label},Hello\n" for label in labels)


@pytest.mark.parametrize(
    ("name", "content", "rate", "timecode", "expected"),
    [
        ("a.sub", "{240}{300}Hello", FILM, None, [10.01]),
        ("a.sub", "{1}{1}25\n{250}{300}Hello", FILM, None, [10]),
        ("a.csv", premiere("00:00:01:12"), FrameRate(24), None, [1.5]),
        ("a.csv", premiere("00:00:01:00"), PAL, "01:00:00:00", [1]),
        ("a.csv", premiere("23:59:00:00", "00:00:10:00"), PAL, "23:58:30:00", [30, 100]),
        ("a.csv", premiere("00:00:05:00", "00:05:00:00"), PAL, "00:01:00:00", [5, 300]),
        ("a.csv", premiere("00;01;00;02"), None, None, [60.06]),
        ("a.ttml", '<tt><body><p begin="10:00:01:10" dur="1s">Hi</p></body></tt>', PAL, "10:00:00:00", [1.4]),
        (
            "a.scc",
            scc(("01:00:00;00", pairs(RCL, ROW_15, "Hi")), ("01:00:02;00", pairs(EOC))),
            NTSC,
            "01:00:00:00",
            [2.002],
        ),
    ],
)
def test_frames_and_timecodes_are_read_by_the_video(tmp_path, name, content, rate, timecode, expected):
    assert starts(tmp_path, name, content, rate, timecode) == expected


def test_a_sidecar_is_given_its_own_video(decoder, tmp_path):
    video = with_timecode(tmp_path / "talk.mov", "10:00:00:00", 50)
    (tmp_path / "talk.csv").write_text(premiere("10:00:01:10"))
    (transcript,) = read_sidecars(TranscriptFinder(), [video], decoder.probe).transcripts
    assert transcript.cues[0].start == 1.2
