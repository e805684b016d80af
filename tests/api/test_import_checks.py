"""Imports are checked against the collection. In `topics`, each video lasts a minute."""

import json
from pathlib import Path

import pytest

from crosscut import Collection, CrosscutError, Progress, Span
from crosscut.formats.caption_files import read_captions
from crosscut.pipeline.known_videos import KnownVideos, captions_for

VIDEO = "t0_00000"
ANCHOR = "<anchor><anchorId>a</anchorId><video>{}</video><startTime>{}</startTime><endTime>{}</endTime></anchor>"


@pytest.fixture
def import_text(cli, topics, tmp_path):
    """Imports a file with this text, and returns the messages."""

    def call(kind, text, *options, name="given", status=0):
        (tmp_path / name).write_text(text)
        return cli("import", kind, tmp_path / name, *options, "-c", topics.folder.root, status=status).err

    return call


def test_real_qrels_in_the_demo(samples, shared, cli):
    def graded(assessor):
        return sorted(one.target for one in samples.judgments() if one.assessor == assessor)

    here = ("-c", samples.folder.root)
    cli("import", "qrels", shared / "tables/filenames.qrels", "--assessor", "names", *here)
    assert [span.video for span in graded("names")] == ["fruit_market", "fruit_orchard"]
    seconds = ("import", "qrels", shared / "tables/seconds.qrels", "--assessor", "seconds", *here)
    assert "add --seconds" in cli(*seconds, status=2).err and not graded("seconds")
    cli(*seconds, "--seconds")
    times = [time for span in graded("seconds") for time in (span.start, span.end)]
    assert times == [4.2, 39.3, 33.6, 56.1]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("qrels", f"a Q0 {VIDEO} 12.5 33.25 1"),
        ("run", f"a Q0 {VIDEO} 12.5 33.25 1 0.5 mine"),
        ("anchors", ANCHOR.format(VIDEO, 12.5, 33.25)),
    ],
)
def test_seconds_are_refused_as_minutes_and_taken_when_asked(import_text, topics, kind, text):
    assert "add --seconds" in import_text(kind, text, status=2)
    assert not topics.judgments() and not topics.queries.anchors() and not topics.storage.user_data.runs.all()
    assert "read its times as seconds" in import_text(kind, text, "--seconds")
    spans = [one.target for one in topics.judgments()] + [one.span for one in topics.queries.anchors()]
    assert (spans or topics.study.source("mine").results["a"]) == [Span(VIDEO, 12.5, 33.25)]


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(250, 1250, "frames"), (10_000, 50_000, "be milliseconds"), (36_010, 36_020, "timecodes"), (50, 99, "longer cut")],
)
def test_late_times_are_refused_with_their_likely_cause(import_text, topics, tmp_path, start, end, cause):
    assert cause in import_text("qrels", f"a Q0 {VIDEO} {start} {end} 1", "--seconds", status=2)
    assert cause in import_text("shots", f"start,end\n{start},{end}", name=f"{VIDEO.upper()}.mp4.csv", status=2)
    (tmp_path / "captions").write_text(f"video,start,end,caption\n{VIDEO},{start},{end},x")
    with pytest.raises(CrosscutError, match=cause):
        topics.import_captions(tmp_path / "captions")


def test_a_span_may_overshoot_a_little(import_text, topics):
    import_text("qrels", f"a Q0 {VIDEO} 0.50 1.04 1")
    assert topics.judgments()[0].target == Span(VIDEO, 50, 64)


def test_unknown_videos_and_anchors_are_counted_named_and_kept(import_text, topics):
    said = import_text(
        "qrels", "a1 Q0 later.mp4 0.00 9.00 1\na2 Q0 gone 0.00 0.10 1\nT0_00000@0-5 Q0 t1_00001 0.03 0.10 1"
    )
    assert "2 videos not yet in the collection: gone, later" in said and "2 unknown anchor or topic ids: a1, a2" in said
    assert {(one.query, one.target.video) for one in topics.judgments()} == {
        ("a1", "later"),
        ("a2", "gone"),
        (f"{VIDEO}@0-5", "t1_00001"),
    }


def test_files_are_imported_before_there_is_a_collection(tmp_path):
    (tmp_path / "qrels").write_text("a Q0 later 0.00 9.00 1")
    with Collection(tmp_path / "new") as collection:
        assert collection.exchange.import_qrels(tmp_path / "qrels") == 1


def videos():
    names = ["talk", "Talk", "ferry_trip", "news", "news~2", "v1", "v1.2"]
    paths = {"news": [Path("/a/2019/news.mp4")], "news~2": [Path("/a/2020/news.mp4")]}
    return KnownVideos(dict.fromkeys(names, 60), lambda: paths)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Talk", "Talk"),
        ("talk.MP4", "talk"),
        ("FERRY TRIP", "ferry_trip"),
        ("D:\\films\\Ferry_Trip.mov", "ferry_trip"),
        ("films/ferry_trip", "ferry_trip"),
        ("news", "news"),
        ("2020/news.mp4", "news~2"),
        ("V1.2", "v1.2"),
        ("v1.3", "v1.3"),
    ],
)
def test_names_match_with_an_extension_a_folder_or_another_case(given, name):
    assert videos().name(given) == name


@pytest.mark.parametrize("given", [["TALK"], ["news.mp4"], ["day1/ferry_trip.mp4", "day2/ferry_trip.mp4"]])
def test_an_ambiguous_name_is_refused(given):
    with pytest.raises(CrosscutError, match=r"could be any|would both be"):
        list(map(videos().name, given))


def test_a_topic_that_cannot_be_searched_for_is_refused(import_text, topics):
    assert "topic '2' cannot be searched for" in import_text("topics", f"1 ice\n2 {'ice ' * 600}", status=2)
    assert topics.queries.topics() == []


def test_link_and_eval_take_seconds(cli, topics, tmp_path):
    (tmp_path / "anchors").write_text(ANCHOR.format(f"{VIDEO}.mp4", 12.5, 33))
    link = ("link", "--anchors", tmp_path / "anchors", "-c", topics.folder.root)
    assert "--seconds" in cli(*link, status=2).err
    assert f"{VIDEO} 0:13-0:33" in cli(*link, "--seconds").out

    (qrels := tmp_path / "qrels").write_text("a Q0 v 90 120.5 1")
    (run := tmp_path / "run").write_text("a Q0 v 95 110 1 0.5 r")
    assert cli("eval", qrels, run, "--seconds", "--json")["all"]["map"] == 1
    run.write_text("a Q0 v 1.35 1.50 1 0.5 r")
    assert cli("eval", qrels, run, "--qrels-seconds", "--json")["all"]["map"] == 1


@pytest.mark.parametrize(
    ("claimed", "origin"),
    [
        ("generated by discs (0a1b2c3d)", "generated by discs (0a1b2c3d)"),
        ("Generated", "generated by an unnamed model"),
        ("imported", "imported"),
        ("speech", "imported"),
        ("vector only", "imported"),
        (None, "imported"),
    ],
)
def test_a_caption_is_generated_or_imported_whatever_its_file_says(topics, tmp_path, claimed, origin):
    (tmp_path / "captions").write_text(json.dumps({"video": VIDEO, "caption": "ice", "origin": claimed}))
    entries = [topics.videos.get(VIDEO).entry]
    assert [one.origin for one in captions_for(read_captions(tmp_path / "captions"), entries, Progress())] == [origin]


def test_generated_captions_survive_an_export_and_import_with_no_second_copy(import_text, cli, topics):
    import_text("captions", f"video,start,end,caption,origin\n{VIDEO},0,5.125,ice,generated by x\n{VIDEO},,,snow,")
    before = topics.captions()
    import_text("captions", cli("export", "captions", "-c", topics.folder.root).out)
    assert topics.captions() == before and {one.origin for one in before} == {"generated by x", "imported"}


def test_shots_keep_their_numbers_where_a_table_skips_one(import_text, topics, tmp_path):
    assert "imported 3 shots" in import_text("shots", "shot,start,end\n1,0,5\n3,8,12\n4,12,20", name=f"{VIDEO}.csv")
    shots = topics.models.ranker().shots()
    own = {shots.id(row): shots.span(row).start for row in range(len(shots)) if shots.span(row).video == VIDEO}
    assert own == {f"shot{VIDEO}_1": 0, f"shot{VIDEO}_3": 8, f"shot{VIDEO}_4": 12}
    assert "not a known shot" in import_text("qrels", f"1 0 shot{VIDEO}_2 1", status=2)

    (tmp_path / "backup").write_text(topics.exchange.export_judgments())
    (tmp_path / "run").write_text(f"1 0 shot{VIDEO}_3 1 0.5 mine")
    with Collection(tmp_path / "other") as other:
        other.exchange.import_judgments(tmp_path / "backup")
        assert other.exchange.read_run(tmp_path / "run").results == {"1": [Span(VIDEO, 8, 12)]}
