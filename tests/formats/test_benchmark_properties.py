import subprocess
import sys
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span, whole_seconds
from crosscut.formats.anchors import read_anchors, write_anchors
from crosscut.formats.qrels import Qrel, qrels_lines, read_qrels
from crosscut.formats.runs import Result, read_run, run_lines
from crosscut.formats.topics import read_topics


def spans(videos, starts, lengths):
    return st.builds(lambda video, start, length: Span(video, start, start + length), videos, starts, lengths)


names = st.text("abQ019_.,;|&<'é-", min_size=1, max_size=6).filter(lambda name: name.strip(",;|"))
grades = st.integers(-1, 3)
scores = st.sampled_from([0.0, 0.5, 1e15]) | st.floats(-1e30, 1e30)
whole_spans = spans(names, st.integers(0, 9000), st.integers(1, 500))
crowded_spans = spans(st.sampled_from("vw"), st.floats(0, 300), st.floats(0.01, 200))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("properties") / "file"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@given(st.dictionaries(names, whole_spans, min_size=1, max_size=4))
def test_anchors_round_trip(saved, anchors):
    assert list(read_anchors(saved(write_anchors(anchors))).items()) == list(anchors.items())


@given(
    st.sampled_from(
        [
            st.builds(Qrel, names, whole_spans, grades, st.none()),
            st.builds(Qrel, names, names, grades, st.none()),
            st.builds(Qrel, names, names, grades, st.sampled_from("123")),
        ]
    ).flatmap(lambda qrels: st.lists(qrels, min_size=1, max_size=5, unique_by=lambda qrel: qrel.target))
)
def test_qrels_round_trip(saved, qrels):
    assert read_qrels(saved("\n".join(qrels_lines(qrels)))) == qrels


@given(st.dictionaries(names, scores, min_size=1, max_size=8), names, names)
def test_a_trec_run_keeps_its_order_whatever_the_scores(saved, shots, query, name):
    run = read_run(saved("\n".join(run_lines(query, [Result(*pair) for pair in shots.items()], name))))
    assert (run.name, [result.target for result in run.results[query]]) == (name, list(shots))


@given(st.lists(st.builds(Result, crowded_spans, scores, st.none()), max_size=15), crowded_spans)
def test_written_linking_runs_obey_the_rules(saved, results, anchor):
    lines = run_lines("a", [*results, Result(Span("elsewhere", 0, 30), 0)], "r", anchor)
    assert [int(line.split()[5]) for line in lines] == list(range(1, len(lines) + 1))
    written = read_run(saved("\n".join(lines))).results["a"]
    assert all(first.score > second.score for first, second in pairwise(written))
    targets = [result.target for result in written]
    assert not any(one.overlap(other) for one, other in combinations(targets, 2))
    for target in targets:
        assert 10 <= target.length <= 120
        if target.video == anchor.video:
            assert target.end < whole_seconds(anchor.start) or target.start > whole_seconds(anchor.end)
    assert run_lines("a", written, "r", anchor) == lines


PIECES = [
    *' \t\n,;"#<>&\x00\x1b-:.1',
    *["a Q0 v ", "1.00 ", "2.30 ", "1 ", "1e999", "9" * 5000, "topic,", "shot,", "grade,", "text\n", "²"],
    *["<anchor>", "</anchor>", "<top>", "</top>", "<?xml version='1.0' encoding='x'?>", "<id>a</id>"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.binary(max_size=40))
def test_any_file_gives_a_result_or_one_line_that_names_it(saved, content):
    path = saved(content)
    for read in (read_anchors, read_qrels, read_run, read_topics):
        try:
            assert read(path)
        except CrosscutError as error:
            assert str(error).startswith(f"{path}: ")
            assert not set(str(error)) & set("\n\x00\x1b")


def test_importing_formats_and_scorers_loads_no_numpy():
    code = (
        "import sys, crosscut.evaluation.official, crosscut.formats.anchors, crosscut.formats.topics;"
        "print(sorted({'numpy', 'ir_measures'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
