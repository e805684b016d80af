"""The table reader, through the readers of topics, captions, shots, qrels and runs."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import CrosscutError, Progress, Span
from crosscut.formats.caption_files import read_captions
from crosscut.formats.qrels import Qrel, read_qrels
from crosscut.formats.runs import Result, read_run
from crosscut.formats.shots import NO_SHOT, read_shots
from crosscut.formats.topics import read_topics
from crosscut.text.query_syntax import parse


class Notes(Progress):
    text = ""

    def note(self, message):
        self.text += message + "\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "v.csv"

    def save(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return save


def captions(path):
    return [(line.name, line.times, line.text) for line in read_captions(path)]


@pytest.mark.parametrize(
    ("name", "read", "result"),
    [
        ("multiline_topics.csv", read_topics, {"661": "a person with 2 dogs on a beach", "662": "a red car"}),
        ("quoted_topics.txt", read_topics, {"1": '"i am"'}),
        ("narrative_topics.tsv", read_topics, {"661": "a dog runs", "662": "a cat"}),
        ("hash_in_cell.csv", captions, [("birds_farm", (0, 10), "a hen #farm #birds in the yard")]),
        ("in_out_captions.csv", captions, [("a", (10, 20), "a dog")]),
        ("two_text_columns.csv", captions, [("a", None, "a cat")]),
        ("numbered_shots.csv", read_shots, {"numbered_shots": [(0, 5), NO_SHOT, (8, 12), (12, 20)]}),
    ],
)
def test_real_tables_give_their_listed_results(shared, name, read, result):
    assert read(shared / "tables" / name) == result


def test_real_tables_that_are_ambiguous_are_refused(shared):
    with pytest.raises(CrosscutError, match="line 2: more cells than headings"):
        read_topics(shared / "tables/comma_topics.csv")
    with pytest.raises(CrosscutError, match=r"line 2: the start '1,200' is ambiguous.* write 1200 or 1\.2"):
        read_captions(shared / "tables/thousands_captions.csv")


sentences = st.text('ab1 ,;|#"\n\t', max_size=12).map(lambda text: f"x{text}")


@given(st.lists(sentences, min_size=1, max_size=4), st.sampled_from(",;|\t"), st.sampled_from([0, csv.QUOTE_ALL]))
def test_whatever_csv_writes_is_read_back(saved, texts, separator, quoting):
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, quoting=quoting)
    writer.writerows([("video", "caption", "note"), *(("v", text, text) for text in texts)])
    assert captions(saved(buffer.getvalue())) == [("v", None, " ".join(text.split())) for text in texts]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ('7\t"cast off"', '"cast off"'),
        ('7 "cast off"', '"cast off"'),
        ('id\ttext\n7\t"cast off" -night', '"cast off" -night'),
        ('7\t"""cast off"" now"', '"cast off" now'),
        ('id,text\n7,"""cast off"""', '"cast off"'),
        ('7 a 12" record, "cast off"', 'a 12" record, "cast off"'),
        ('7,"cast off"', "cast off"),
        ('"id"\t"text"\n7\t"cast off"', "cast off"),
        ('id\ttext\n7\t"cast\n8 off"', "cast 8 off"),
        ('7\t"cast\toff"', "cast off"),
        ("7\t\tcast off", "cast off"),
        ("7\tcast off\tthe ropes must be seen\tmore", "cast off"),
        ("Topic titles\nid;description;query\n7;ropes;cast off", "cast off"),
        ("# id,text\n7,cast off", "cast off"),
    ],
)
def test_a_topic_keeps_its_own_quotes_and_nothing_of_other_columns(saved, text, query):
    assert read_topics(saved(text)) == {"7": query}


def test_a_quoted_topic_is_a_phrase(saved):
    assert parse(read_topics(saved('7\t"cast off"'))["7"])[0].phrases == ("cast off",)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("video,Time In,Time Out,caption\nv,1:10,1:20,x", (70, 80)),
        ("video;start;end;caption\nv;5E-01;1\u00a0200,5;x", (0.5, 1200.5)),
        ("clip;from;to;text\nv;0,5;1,200;x", (0.5, 1.2)),
        ('video,start,end,caption\nv,"1,200.5","1,230.0",x', (1200.5, 1230)),
        ("video;start;end;caption\nv;1.200,5;1.230,0;x", (1200.5, 1230)),
        ('video,start,end,caption\nv,"00:00:01,200","00:00:02,500",x', (1.2, 2.5)),
        ("video,start (ms),start (s),end (ms),end (s),caption\nv,1000,1,2000,2,x", (1, 2)),
        ("Video captions\nvideo,duration,caption\nv,1:30,x", None),
        ('{"video": "v", "in": 3, "out": 4, "description": "y", "caption": "x"}', (3, 4)),
    ],
)
def test_captions_times_under_any_usual_heading_and_in_any_clear_notation(saved, text, times):
    assert captions(saved(text)) == [("v", times, "x")]


def test_shots_keep_their_numbers_and_their_videos(saved):
    text = "video,shot id,start,end\na,shota_2,0,5\nb,shotb_1,0,3\na,shota_3,5,6"
    assert read_shots(saved(text)) == {"a": [NO_SHOT, (0, 5), (5, 6)], "b": [(0, 3)]}


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_topics, "id;text\n1;a dog; running", "line 2: more cells than headings"),
        (read_topics, "1,a dog, running", "line 1: 3 columns where 2"),
        (read_topics, 'id,text\n1,"a dog\n2,a cat', "line 2: a cell starts with a quote"),
        (read_topics, "1,a dog\nid,text\n2,a cat", "line 1: this looks like data"),
        (read_captions, "video,caption,caption\nv,x,y", "two columns are headed 'caption'"),
        (read_captions, "video,von,bis,caption\nv,10,20,x", "cannot tell what 'von' holds"),
        (read_captions, "video,at,caption\nv,1:30,x", "cannot tell what 'at' holds"),
        (read_captions, "video,in_ms,out_ms,caption\nv,0,0,x", "cannot tell what 'in_ms' holds"),
        (read_captions, "video,start,duration,caption\nv,1,2,x", "both a start and an end"),
        (read_captions, "video;start;end;caption\nv;999,5;1.230;x", "'1.230' is ambiguous"),
        (read_captions, "video,start,end,caption\nv,0,900000,x", "48 hours; milliseconds"),
        (read_shots, 'start,end\n0,"1,200"', "line 2: the end '1,200' is ambiguous"),
        (read_shots, "shot,start,end\n0,0,5", "line 2: .* numbered from 1"),
        (read_shots, "shot,start,end\n2,0,5\n2,5,6", "line 3: .* this one is 2"),
        (read_shots, "0 0.0 11 0.44\nlost row\n12 0.48 374 14.96", "line 2: the start 'row'"),
        (read_qrels, "query,video,start,grade\na,v,1.00,1", "both the start and the end"),
        (read_qrels, "a Q0 v 4.75 5.1 1", "before the start .* --seconds"),
    ],
)
def test_what_could_be_misread_is_refused(saved, read, text, cause):
    with pytest.raises(CrosscutError, match=cause):
        read(saved(text))


@pytest.mark.parametrize(
    ("read", "text", "said"),
    [
        (read_captions, "Mine\nclip,description,caption\nv,y,x", "'clip' as video, 'caption' as text; ignored 'descr"),
        (read_captions, "Mine\nclip,caption\nv,x", "as a title: line 1 'Mine'"),
        (read_captions, "clip,caption\nv,x\n#1 hit,y", "as a comment: line 3"),
        (read_captions, "clip,caption\nv,x\nw,", "for want of text: line 3"),
        (read_captions, '{"video": "v", "text": "x", "by": "y"}', "took the columns video, text; ignored 'by'"),
        (read_topics, "1\ta dog\tseen whole", "ignored what follows column 2 on line 1"),
        (read_topics, 'id,text\n1,"a dog\n2,a cat"', "one row of the lines 2-3"),
        (read_topics, "1 It’s déjà vu, très élégant", "read as Windows-1252"),
        (read_qrels, "a Q0 v 1.00 2.00 1", "took its columns as query, Q0, video, start, end, grade"),
        (read_qrels, "a Q0 v 4.2 39.3 1", "so 4.2 is 4 min 2 s; if the file's times are seconds"),
        (read_run, "topic,shot,rank,score,grade\n1,s,1,2,0", "shot, rank, score; ignored 'grade'"),
        (read_shots, "startframe starttime endframe endtime\n0 0.0 11 0.44", "ignored 'startframe', 'endframe'"),
    ],
)
def test_a_reader_says_what_it_took_and_what_it_passed_over(saved, read, text, said):
    read(saved(text, "cp1252"), notes := Notes())
    assert said in notes.text


def test_a_folder_of_shots_gets_each_note_once_and_names_files_that_were_passed_over(tmp_path):
    for name in ("a.csv", "b.csv", "c.csv", "d.xlsx"):
        (tmp_path / name).write_text("start,end\n0,5")
    notes = Notes()
    assert list(read_shots(tmp_path, notes)) == ["a", "b", "c"]
    first, second = notes.text.splitlines()
    assert "a.csv and 2 other files: took the columns start, end" in first and "d.xlsx: passed over" in second


def test_times_are_seconds_when_asked_or_when_the_header_says_so(saved):
    judged = [Qrel("a", Span("v", 33.6, 90), 1)]
    assert read_qrels(saved("a Q0 v 33.6 90 1"), seconds=True) == judged
    assert read_qrels(saved("query,video,start (s),end_seconds,grade\na,v,33.6,90,1")) == judged
    for line, jump_in in (
        ("10 40 1 0.5 r", None),
        ("10 40 1 0.5", None),
        ("10 40 15 1 2 r", 15),
        ("10 40 15 1 .5", 15),
    ):
        (result,) = read_run(saved(f"a Q0 v {line}"), seconds=True).results["a"]
        assert result == Result(Span("v", 10, 40), result.score, jump_in)
