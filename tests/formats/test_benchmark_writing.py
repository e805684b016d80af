import math

import pytest

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span
from crosscut.formats.anchors import write_anchors
from crosscut.formats.qrels import Qrel, qrels_lines
from crosscut.formats.runs import Result, run_lines


def times(*spans, anchor=None):
    lines = run_lines("a", [Result(Span("v", *span), 1) for span in spans], "r", anchor)
    return [" ".join(line.split()[3:5]) for line in lines]


def test_linking_lines_have_consecutive_ranks_and_break_ties():
    spans = [Span("v", 64.5, 119.6), Span("v", 0, 5), Span("w", 0, 10)]
    assert run_lines("a", [Result(span, 0.5) for span in spans], "r") == [
        "a Q0 v 1.05 2.00 1 0.500000 r",
        "a Q0 w 0.00 0.10 2 0.499999 r",
    ]


def test_length_is_judged_after_rounding():
    assert times((0.5, 10.4), (20.4, 29.5), (100, 400)) == ["0.20 0.30", "1.40 3.40"]


def test_targets_may_touch_each_other_but_not_overlap():
    assert times((30, 60), (59, 90), (60, 90), (0, 30.4)) == ["0.30 1.00", "1.00 1.30", "0.00 0.30"]


def test_a_target_that_touches_the_anchor_loses_a_second():
    assert times((40, 70), (60, 90), (0, 30), anchor=Span("v", 30, 60)) == ["1.01 1.30", "0.00 0.29"]
    assert times((60, 70), anchor=Span("v", 30, 60)) == []
    assert times((30, 60), anchor=Span("w", 30, 60)) == ["0.30 1.00"]


def test_search_and_trec_lines():
    assert run_lines("q", [Result(Span("v", 0, 300), 2, 65)], "r") == ["q Q0 v 0.00 5.00 1.05 1 2.000000 r"]
    shots = [Result("s1", 0), Result("s1", 0), Result("s2", 0)]
    assert run_lines("1", shots, "r") == ["1 0 s1 1 0.000000 r", "1 0 s2 2 -0.000001 r"]


def test_a_judged_span_never_rounds_to_nothing():
    assert qrels_lines([Qrel("a", Span("v", 5.1, 5.3), 2)]) == ["a Q0 v 0.05 0.06 2"]


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: run_lines("my query", [], "r"), "query id 'my query' contains whitespace"),
        (lambda: run_lines("q", [], "my run"), "run name 'my run' contains whitespace"),
        (lambda: run_lines("q", [Result(Span("a b", 0, 10), 1)], "r"), "video name 'a b' contains white"),
        (lambda: run_lines("q", [Result("s", math.nan)], "r"), "must be finite"),
        (lambda: run_lines("q", [Result("s", 1), Result(Span("v", 0, 10), 1)], "r"), "cannot mix"),
        (lambda: qrels_lines([Qrel("q", "s", 1), Qrel("q", "t", 1, "2")]), "cannot mix"),
        (lambda: qrels_lines([Qrel("q", "", 1)]), "shot id is empty"),
        (lambda: write_anchors({"a\x00": Span("v", 0, 1)}), "cannot be printed"),
    ],
)
def test_what_could_not_be_read_back_is_refused(write, message):
    with pytest.raises(CrosscutError, match=message):
        write()
