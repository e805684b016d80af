"""Edit lists, logs and clips have exactly the frames that were chosen."""

import csv
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import av
import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio.opentime import RationalTime, from_timecode, to_timecode

from crosscut import Collection, CrosscutError, Span
from crosscut.api.screen_text import ScreenTexts
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.selects import Event
from crosscut.domain.timecode import FrameGrid, FrameRate, Timecode
from crosscut.formats.edit_lists import edit_list
from material import SAMPLES
from numbered_footage import CUTS, FILM, FRAMES, MASTERS, NTSC, SENTENCES, numbers_in

CHOSEN = [range(0, 1), range(31, 97), range(107, FRAMES)]


def first_frame(video):
    """The start timecode as a count of frames, by OpenTimelineIO's reckoning and not Crosscut's."""
    _, rate, timecode, *_ = MASTERS[video]
    return round(from_timecode(timecode or "00:00:00:00", float(rate)).value)


def label(video, frame):
    _, rate, timecode, *_ = MASTERS[video]
    return to_timecode(RationalTime(first_frame(video) + frame, float(rate)), float(rate), ";" in (timecode or ""))


def keep(footage, video, frames, **options):
    span = footage.queries.span(video, label(video, frames.start), label(video, frames.stop))
    return footage.selects.add(span, **options)


def read_back(path, rate=25):
    return otio.adapters.read_from_file(str(path), **({"rate": float(rate)} if path.suffix == ".edl" else {}))


def clips_on(track):
    """Each clip's file, and its frames as counted from midnight."""
    found = []
    for clip in track.find_clips():
        first, length = round(clip.source_range.start_time.value), round(clip.source_range.duration.value)
        found.append((Path(unquote(urlparse(clip.media_reference.target_url).path)), range(first, first + length)))
    return found


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("video", ["pal", "drop", "film", "nondrop", "fast", "late", "stream"])
def test_edit_lists_the_log_and_clips_have_exactly_the_chosen_frames(footage, export, tmp_path, video):
    for frames in CHOSEN:
        keep(footage, video, frames)
    start, shown = first_frame(video), numbers_in(footage.videos.source_of(Span(video, 0, 1)).path)
    for name in ("a.edl", "a.otio", "a.xml"):
        timeline = read_back(export(name), MASTERS[video][1])
        for track in (timeline.video_tracks()[0], timeline.audio_tracks()[0]):
            assert {clip.source_range.start_time.rate for clip in track.find_clips()} == {float(MASTERS[video][1])}
            files, used = zip(*clips_on(track), strict=True)
            assert {file.name for file in files} == {MASTERS[video][0]} and files[0].exists()
            assert [shown[one.start - start : one.stop - start] for one in used] == [list(one) for one in CHOSEN], name
    logged = [(row["in"], row["out"]) for row in rows(export("a.csv"))]
    assert logged == [(label(video, one.start), label(video, one.stop)) for one in CHOSEN]
    clips = footage.selects.export_clips(tmp_path / "clips")
    assert [numbers_in(path) for _, path in clips] == [list(one) for one in CHOSEN]


def test_an_edl_is_as_editors_write_them(footage, export):
    keep(footage, "drop", range(89, 91), bin="Day 1\nFCM: x", name="Ünïcode\n002  BL V C", note="M2 \u2028 note")
    lines = export("a.edl").read_text().splitlines()
    assert lines[:3] == ["TITLE: Day 1 FCM: x", "FCM: DROP FRAME", ""]
    assert lines[3] == "001  DROP     AA/V  C        01:00:59;29 01:01:00;03 00:00:00;00 00:00:00;02"
    assert lines[4] == "* FROM CLIP NAME:  drop.mov"
    assert lines[6:] == ["* SELECT: Ünïcode 002  BL V C", "* NOTE: M2   note"]


def test_each_file_has_its_own_reel_and_an_edl_has_a_limit():
    names = ["interview_1.mov", "interview_2.mov", "black.mov", "東京.mov", "interview_1.mov"]
    start = Timecode(0, FrameRate(25))
    events = [Event("it", "", "", "", Path("/", name), start, 9, range(1, 2), (4, 4)) for name in names]
    reels = re.findall(r"^\d{3}  (\S+) +V ", edit_list("t", events, ".edl"), re.MULTILINE)
    assert reels == ["INTERVIE", "INTERV_2", "BLACK_2", "REEL", "INTERVIE"]
    with pytest.raises(CrosscutError, match="ends at 999 events"):
        edit_list("t", events * 200, ".edl")


def test_mixed_rates_sound_alone_and_odd_names_in_one_bin(footage, export):
    videos = ["film", "Été_<&>_#1", "drop", "film", "pal"]
    for number, video in enumerate(videos):
        keep(footage, video, range(31, 97), name="<a> & \x1b[31m\uffff", note=str(number))
    footage.selects.add(footage.queries.span("radio", "14:00:01:00", "14:00:03:00"))
    wanted = [(MASTERS[video][0], range(first_frame(video) + 31, first_frame(video) + 97)) for video in videos]
    for name in ("a.otio", "a.xml"):
        timeline = read_back(export(name))
        pictures, sound = timeline.video_tracks()[0], timeline.audio_tracks()[0]
        assert [(file.name, frames) for file, frames in clips_on(pictures)] == wanted
        assert clips_on(sound)[:5] == clips_on(pictures) and pictures[0].name.startswith("<a> &  [31m")
        assert not any(isinstance(item, otio.schema.Gap) for item in sound)
        radio = sound[5].source_range
        assert radio.start_time.to_seconds() == pytest.approx(14 * 3600 + 1, abs=0.09)
        assert radio.duration.to_seconds() == pytest.approx(2, abs=0.09)
    items = ElementTree.parse(export("b.xml")).findall(".//video/track/clipitem")
    assert {(item.findtext("in"), item.findtext("out")) for item in items} == {("31", "97")}
    message = export("a.edl", status=2)
    assert re.search(r"select 3 \(<a>.*its rate is 29.97 drop-frame, and the list has one rate, 23.976", message)
    assert message.endswith("export to .xml or .otio or .csv\n")


def test_sound_alone_takes_the_rate_of_the_list(footage, export):
    keep(footage, "pal", range(5, 10))
    footage.selects.add(Span("radio", 1, 3))
    assert "002  RADIO    A     C        14:00:01:00 14:00:03:00 00:00:00:05" in export("a.edl").read_text()


def test_midnight(footage, export):
    keep(footage, "midnight", range(110, 120), bin="after")
    keep(footage, "midnight", range(90, 110), bin="across")
    assert "00:00:00:10 00:00:00:20" in export("after.edl", "--bin", "after").read_text()
    assert "its timecodes cross midnight" in export("across.edl", "--bin", "across", status=2)
    across, _ = rows(export("a.csv"))
    assert (across["in"], across["out"]) == ("23:59:59:15", "00:00:00:10")
    for name in ("a.otio", "a.xml"):
        clips = read_back(export(name)).video_tracks()[0].find_clips()
        starts = [clip.source_range.start_time - clip.available_range().start_time for clip in clips]
        assert [(start.value, clip.duration().value) for start, clip in zip(starts, clips, strict=True)] == [
            (90, 20),
            (110, 10),
        ]


@pytest.mark.parametrize(
    ("span", "refused", "reason", "able"),
    [
        (Span("slow", 1, 2), "a.xml", "15 frames a second", ".otio or .csv"),
        (Span("variable", 1, 2), "a.edl", "its frame rate varies", ".otio or .csv"),
        (Span("late", 0.2, 2), "a.otio", "before the file's first picture", ".csv"),
        (Span("paper", 1, 2), "a.otio", "imported as a transcript", ".csv"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_by_name(footage, export, span, refused, reason, able):
    keep(footage, "pal", range(5, 10))
    footage.selects.add(span, name="the odd one")
    message = export(refused, status=2)
    assert "select 2 (the odd one)" in message and "select 1" not in message
    assert reason in message and message.endswith(f"export to {able}\n")
    export("b" + able.split()[0])


def test_handles_stop_at_the_ends_of_the_file(footage, export, cli, tmp_path):
    keep(footage, "drop", range(5, 20), name="head")
    keep(footage, "drop", range(150, 190), name="tail")
    start = first_frame("drop")
    for handles in ("15f", "0.5s"):
        track = read_back(export("a.edl", "--handles", handles), NTSC).video_tracks()[0]
        assert [frames for _, frames in clips_on(track)] == [range(start, start + 35), range(start + 135, start + 200)]
    cli("export", "clips", "--selects", "--handles", "15f", "-o", tmp_path / "clips", "-c", footage.folder.root)
    assert numbers_in(tmp_path / "clips" / "tail.mp4") == list(range(135, 200))
    assert "12f or 2s" in export("b.edl", "--handles", "12", status=2)


def test_clips_take_their_selects_names_and_a_failure_spares_the_others(footage, cli, tmp_path):
    for frames, name in [(range(3), "Opening"), (range(4), "opening"), (range(5), "../up: ?"), (range(6), "")]:
        keep(footage, "pal", frames, bin="a", name=name)
    footage.selects.add(Span("paper", 1, 2), "a")
    printed = cli("export", "clips", "--bin", "a", "-o", tmp_path / "clips", "-c", footage.folder.root, status=1)
    names = [Path(line).name for line in printed.out.splitlines()]
    assert names[:3] == ["Opening.mp4", "opening (2).mp4", "_up_ _.mp4"] and names[3].startswith("04 pal")
    assert sorted(names) == sorted(path.name for path in (tmp_path / "clips").iterdir())
    assert "failed: select 5 (paper" in printed.err
    with av.open(tmp_path / "clips" / "Opening.mp4") as clip:
        assert clip.streams.audio[0].layout.name == "stereo"


def test_the_log_names_the_source_of_its_words_and_is_safe_in_a_spreadsheet(footage, export):
    footage.selects.add(Span("pal", 2.5, 4.5), name="=1+1", note='@SUM(A1), "so"')
    footage.selects.add(Span("paper", 0.5, 2))
    export("log.csv")
    first, second = rows(export("log.csv"))  # A log may replace an earlier one.
    assert (first["words"], first["words_from"]) == (SENTENCES[1][2], "transcript (pal.vtt)")
    assert (first["name"], first["note"], first["in"]) == ("'=1+1", '\'@SUM(A1), "so"', "10:00:02:12")
    assert Path(first["file"]).name == "pal.mov"
    assert (second["words"], second["file"], second["in"], second["start"]) == (SENTENCES[0][2], "", "", "0.5")


def test_the_log_has_corrected_words_and_text_on_screen(footage, export, monkeypatch):
    footage.selects.add(Span("pal", 2.5, 4.5))
    footage.selects.add(Span("film", 1, 2))
    footage.corrections.apply(footage.corrections.plan("Lee", "Leigh", video="pal"))
    lines = [ScreenLine(text, 0, 9, 1, (0, 0, 1, 1), 0, 0, text == "BBC") for text in ("Ann Leigh", "BBC", "painter")]
    monkeypatch.setattr(ScreenTexts, "lines", lambda self, span: lines)
    said, shown = ((row["words"], row["words_from"], row["on_screen"]) for row in rows(export("log.csv")))
    assert said == (SENTENCES[1][2].replace("Lee", "Leigh"), "transcript (pal.vtt) + corrected", "Ann Leigh, painter")
    assert shown == ("Ann Leigh, painter", "on screen", "Ann Leigh, painter")


def test_an_offline_file_is_pointed_at_and_a_changed_one_is_not(footage, export, tmp_path):
    catalog, moved = footage.storage.catalog, tmp_path / "drive" / "renamed.mov"
    moved.parent.mkdir()
    (original,) = catalog.paths_of("pal")
    shutil.copy(original, moved)
    footage.relink(moved.parent)
    catalog.forget_file(original)
    keep(footage, "pal", range(5, 10))
    moved.unlink()
    assert footage.selects.export(tmp_path / "a.otio") == ["offline, and given at the path where last seen: pal"]
    assert clips_on(read_back(tmp_path / "a.otio").tracks[0]) == [(moved, range(900_005, 900_010))]
    moved.write_bytes(b"another film")
    assert "its file has changed" in export("b.otio", status=2)


def test_a_collection_of_format_1_reads_timecodes_from_its_files(stored, tmp_path):
    stored.selects.add(Span("fruit_citrus", 1, 3))
    with pytest.raises(CrosscutError, match="its timecode was never read"):
        stored.selects.export(tmp_path / "a.otio")
    assert "has no timecodes" in stored.selects.export(tmp_path / "a.csv")[0]
    stored.relink(SAMPLES / "fruit_citrus.mp4")
    with Collection(stored.folder.root) as collection:
        collection.selects.add(collection.queries.span("fruit_citrus", "00:00:04:02", "00:00:05:00"))
        collection.selects.export(tmp_path / "a.otio")
    assert [frames for _, frames in clips_on(read_back(tmp_path / "a.otio").tracks[0])] == [range(5, 15), range(22, 25)]


@pytest.mark.parametrize("video", ["pal", "drop", "film", "late"])
def test_a_shot_runs_from_cut_to_cut(footage, select, video):
    (shot,) = select("add", video, label(video, 100), "--shot")
    assert (shot["in"], shot["out"]) == (label(video, CUTS[0]), label(video, CUTS[1]))


@given(
    st.sampled_from([(25, False), (FILM, False), (NTSC, False), (NTSC, True), (2 * NTSC, True), (50, False)]),
    st.integers(0, 2_000_000),
    st.integers(0, 4_000_000),
    st.integers(0, 5_000_000),
)
def test_frames_survive_being_stored_as_milliseconds(rate, start, frame, delay):
    grid = FrameGrid(Timecode(start, FrameRate.of(*rate)), delay / 1e6)
    span = Span("video", grid.time_of(frame), grid.time_of(frame + 1))
    assert grid.frames_in(span.start, span.end) == range(frame, frame + 1)
    assert str(grid.start.plus(frame)) == to_timecode(
        RationalTime(start + frame, float(rate[0])), float(rate[0]), rate[1]
    )
