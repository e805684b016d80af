import gzip

import pytest

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span
from crosscut.formats.anchors import read_anchors
from crosscut.formats.qrels import Qrel, read_qrels
from crosscut.formats.runs import Result, Run, read_run
from crosscut.formats.topics import read_topics

QRELS = "a1 Q0 harbour 16.38 17.35 1\na1 Q0 fjord 0.00 1.5 0\na2 Q0 fjord 2.00 2.30 2\n"
JUDGED = [
    Qrel("a1", Span("harbour", 998, 1055), 1),
    Qrel("a1", Span("fjord", 0, 65), 0),
    Qrel("a2", Span("fjord", 120, 150), 2),
]
ANCHORS = """<?xml version="1.0" ?>
<anchors>
  <anchor>
    <anchorId>a1</anchorId>
    <startTime>16.38</startTime><endTime>17.35</endTime>
    <fileName>harbour</fileName>
  </anchor>
</anchors>
"""
TOPICS = {"661": "a hang glider", "662": "a man, sitting"}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "given.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def reshaped(change):
    return "\n".join(change(line.split()) for line in QRELS.splitlines())


SAVED_QRELS = {
    "clean": QRELS,
    "tabs": QRELS.replace(" ", "\t"),
    "commas": QRELS.replace(" ", ", "),
    "decimal commas": QRELS.replace(" ", ";").replace(".", ","),
    "quotes": reshaped(lambda cells: ",".join(f'"{cell}"' for cell in cells)),
    "quotes and spaces": reshaped(lambda cells: " ".join(f'"{cell}"' for cell in cells)),
    "empty rows and cells": reshaped(lambda cells: ",".join(cells) + ",,\r\n,,,,\r"),
    "utf-16": QRELS.encode("utf-16"),
    "mark": QRELS.encode("utf-8-sig"),
    "gzip": gzip.compress(QRELS.encode()),
    "title": "Judgments of 2014\n\n# by the pool\nanchor Q0 video start end grade\n" + QRELS,
    "other order": "Grade,End time,Start time,Video,Q0,Anchor\n" + reshaped(lambda c: ",".join(c[::-1])),
    "extra column": "anchor,Q0,video,start,end,grade,note\n" + reshaped(lambda c: ",".join([*c, "seen"])),
    "unknown headings": "anchor Q0 video from to grade\n" + QRELS,
    "clock": QRELS.replace("16.38", "0:16:38"),
}


@pytest.mark.parametrize("form", SAVED_QRELS)
def test_qrels_read_the_same_however_saved(saved, form):
    assert read_qrels(saved(SAVED_QRELS[form])) == JUDGED


def test_a_file_name_with_spaces_is_the_video_with_underscores(saved):
    assert read_qrels(saved("a,Q0,my video,1.00,2.00,1")) == [Qrel("a", Span("my_video", 60, 120), 1)]


def test_qrels_of_shots(saved):
    assert read_qrels(saved("1 0 d1 2\n")) == [Qrel("1", "d1", 2)]
    assert read_qrels(saved("topic 0 shot stratum grade\n1661 0 s1 3 -1\n")) == [Qrel("1661", "s1", -1, "3")]


def test_odd_times_are_read_as_the_official_scorer_reads_them(saved):
    long, instant = read_qrels(saved("a Q0 v 0.60 1.75 1\na Q0 v 3.00 3.00 1\n"))
    assert (long.target, instant.target) == (Span("v", 60, 135), Span("v", 180, 180.001))


def test_linking_run_is_ordered_by_rank(saved):
    run = read_run(saved("a Q0 v 1.00 1.30 2 0.9 mine\na Q0 w 0.00 0.10 1 0.1 mine\n"))
    assert run == Run("mine", {"a": (Result(Span("w", 0, 10), 0.1), Result(Span("v", 60, 90), 0.9))})


@pytest.mark.parametrize(("ending", "name"), [(" mine", "mine"), ("", "given")])
def test_search_run_with_or_without_its_name(saved, ending, name):
    run = read_run(saved(f"q Q0 v 1.00 1.30 1.05 1 2{ending}\n"))
    assert run == Run(name, {"q": (Result(Span("v", 60, 90), 2, 65),)})


def test_numeric_name_does_not_make_a_search_run(saved):
    assert read_run(saved("a Q0 v 1.00 1.30 1 0.50 7")) == Run("7", {"a": (Result(Span("v", 60, 90), 0.5),)})


def test_trec_run_is_ordered_by_score_then_id_descending(saved):
    run = read_run(saved("1 0 a 1 0.5 r\n1 0 b 2 0.5 r\n1 0 c 3 9e-1 r\n"))
    assert [result.target for result in run.results["1"]] == ["c", "b", "a"]


@pytest.mark.parametrize(
    "text",
    [
        ANCHORS,
        ANCHORS.replace("fileName", "video"),
        ANCHORS.replace("anchor", "ANCHOR").replace("Time", "time"),
        "\n" + ANCHORS.replace("<anchors>", '<anchors xmlns="urn:example">'),
        ANCHORS.replace("?>", 'encoding="UTF-16"?>').encode("utf-16"),
    ],
)
def test_anchors_read_the_same_however_saved(saved, text):
    assert read_anchors(saved(text)) == {"a1": Span("harbour", 998, 1055)}


@pytest.mark.parametrize(
    "text",
    [
        "661  a hang glider\n662 a man, sitting\n\n",
        "TRECVID 2021 topics\n661: a hang glider\n662: a man, sitting",
        "number text\n661\ta hang glider\t\n662\ta man, sitting\t",
        'Export,\nid,query\n661,a hang glider\n"662","a man, sitting"',
        "text;note;topic\na hang glider;easy;661\na man, sitting;;662",
        "<topics><top><queryId>661</queryId><queryText>a hang\n glider</queryText></top>"
        "<top><itemId>662</itemId><queryText>a man, sitting</queryText></top></topics>",
    ],
)
def test_topics_read_the_same_however_saved(saved, text):
    assert read_topics(saved(text)) == TOPICS


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_qrels, "a0 Q0 v 1.00 oops 1\n" + QRELS, "line 1: the end 'oops'"),
        (read_qrels, "a0 Q0 v\n" + QRELS, "line 1: 3 columns where 6"),
        (read_qrels, "a0 Q0 v 1.00 1\n" + QRELS, "line 1: 5 columns where 6"),
        (read_qrels, "a0 v 1.00 2.00 1\n" + QRELS, "line 1: 5 columns where 6"),
        (read_qrels, "a1\n" + QRELS, "line 1: 1 column where 6"),
        (read_qrels, "#REF! Q0 v 1.00 2.00 1\n" + QRELS, "line 1: the query id '#REF!'"),
        (read_qrels, QRELS + "\na Q0 v 2.00 1.00 1", "line 5: the end '1.00' is before"),
        (read_qrels, "a Q0 v 90 120 1", "line 1: the start '90' is not minutes.seconds"),
        (read_qrels, "a Q0 v 1.500 2.00 1", "line 1: the start '1.500' is not minutes.seconds"),
        (read_qrels, "a Q0 v 1.00 99999.00 1", "line 1: .* past the limit of 48 hours"),
        (read_qrels, "my query,Q0,v,1.00,2.00,1", "line 1: .* contains whitespace"),
        (read_qrels, "1 0 d 0.5", "line 1: the grade '0.5' is not a whole number"),
        (read_qrels, "1 0 d 99999999", "line 1: the grade 99999999 is not between"),
        (read_qrels, "1 0 d 1\n1 0 d 0", "line 2: 'd' is judged differently"),
        (read_qrels, "topic,Q0,stratum,grade\n1,0,3,1", "the header names no column for video or shot"),
        (read_qrels, "", "has no data lines"),
        (read_qrels, ANCHORS, "is XML"),
        (read_run, QRELS, "line 1: 6 columns where 8"),
        (read_run, "1661 0 s1 3 1", "line 1: 5 columns where 6"),
        (read_run, "a Q0 v 1.00 2.00 1 nan r", "line 1: the score 'nan'"),
        (read_run, "a Q0 v 1.00 2.00 first 1 r", "line 1: the rank 'first'"),
        (read_run, "1 0 d 1 2 r\n1 0 d 2 1 r", "line 2: 'd' is ranked twice"),
        (read_topics, "a hang glider\n662 a man", "line 1: no topic number"),
        (read_topics, "661\n662 a man", "line 1: the topic '661' has no text"),
        (read_topics, "661 a\n661 b", "line 2: .* already names another text"),
        (read_anchors, ANCHORS.replace("fileName", "other"), "line 3: <video> is missing"),
        (read_anchors, ANCHORS.replace("17.35", "16.38"), "line 3: .* ends where it starts"),
        (read_anchors, "\n" + ANCHORS.replace("harbour", "a&b"), "line 7: not valid XML"),
        (read_anchors, '<!DOCTYPE a [<!ENTITY e "v">]><a>&e;</a>', "line 1: declares an XML entity"),
        (read_anchors, "<anchors/>", "has no <anchor> elements"),
        (read_anchors, QRELS, "is not XML"),
        pytest.param(read_run, gzip.compress(QRELS.encode())[:-12], "a gzip file that is damaged", id="gzip"),
    ],
)
def test_error_names_the_file_the_line_and_the_cause(saved, read, text, message):
    with pytest.raises(CrosscutError, match=rf"given\.txt: {message}"):
        read(saved(text))


def test_size_limit_applies_to_the_unpacked_file(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    with pytest.raises(CrosscutError, match="larger than the limit"):
        read_qrels(saved(gzip.compress(QRELS.encode() * 100)))


def test_real_anchors_and_topics(shared):
    folder = shared / "benchmarks"
    old = read_anchors(folder / "linking/mediaeval2014_anchors.xml")
    assert len(old) == 48
    assert old["anchor_1"] == Span("v20080629_184000_bbctwo_killer_whales_in_the", 998, 1055)
    new = read_anchors(folder / "linking/trecvid2016_anchors.xml")
    assert (len(new), next(iter(new.items()))) == (94, ("anchor_29", Span("vid06236", 1638, 1668)))
    topics = read_topics(folder / "adhoc/trecvid2021_topics.txt")
    assert (len(topics), topics["680"]) == (20, "a bow tie")
