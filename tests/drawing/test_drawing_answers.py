"""What is learnt from a terminal's answers, and that none of them becomes a key press."""

from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut_tui.terminal.abilities import Abilities
from crosscut_tui.terminal.answers import AnswerFilter

XTERM = ["\x1bP1$r0;48:2::1:2:3m\x1b\\", "\x1bP>|XTerm(379)\x1b\\", "\x1b[>41;379;0c", "\x1b[6;20;10t"]
SIXEL = ["\x1b[?1;0;1024S", "\x1b[?63;1;2;4;6;9;15;16;22;28c"]
KITTY = ["\x1bP>|kitty(0.26.5)\x1b\\", "\x1b_Gi=31;OK\x1b\\", "\x1b[?62;c", "\x1b[0n"]
KEYS = ["j", "é", "0", "\x1b[B", "\x1b[6~", "\x1b[3~", "\x1b[6;5~", "\x1bOP", "\x1b[106;;106u", "\x1b[?2026;2$y"]


@pytest.mark.parametrize(
    ("environment", "answers", "method", "true_colour"),
    [
        ({}, [], "blocks", False),
        ({"COLORTERM": "truecolor"}, [], "blocks", True),
        ({}, [*XTERM, "\x1b[?64;1;2;6;9;15;16;17;18;21;22;28c"], "blocks", True),
        ({}, XTERM + SIXEL, "sixel", True),
        ({}, SIXEL, "blocks", False),  # The size of a cell is not known.
        ({}, ["\x1bP1$r0;48;5;16m\x1b\\", "\x1b[?4;6c"], "blocks", False),
        ({}, ["\x1b[>65;7006;1c"], "blocks", True),
        ({}, KITTY, "kitty", True),
        ({}, ["\x1b_Gi=31;ENOTSUPPORTED\x1b\\"], "blocks", False),
        ({"TMUX": "somewhere"}, [*SIXEL, "\x1b[6;20;10t"], "blocks", False),
        ({}, ["\x1bP>|tmux 3.4\x1b\\", *SIXEL, "\x1b[6;20;10t"], "blocks", False),
    ],
)
def test_the_best_that_the_terminal_has_is_chosen(environment, answers, method, true_colour):
    known = Abilities.from_environment({"TERM": "xterm-256color", **environment})
    known = reduce(Abilities.with_answer, answers, known)
    assert (known.method("auto"), known.method("sharp"), known.true_colour) == (method, method, true_colour)
    assert [known.method(wanted) for wanted in ("blocks", "sixel", "kitty")] == ["blocks", "sixel", "kitty"]


def test_a_multiplexer_is_not_sent_what_it_would_take_for_a_title():
    assert "\x1b_" not in Abilities.from_environment({"TERM": "tmux-256color"}).questions()


@given(st.lists(st.sampled_from(XTERM + SIXEL + KITTY + KEYS)), st.integers(1, 30))
def test_answers_and_keys_are_told_apart_however_the_input_is_cut(parts, length):
    data, answer_filter = "".join(parts), AnswerFilter()
    results = [answer_filter.feed(data[start : start + length], 0) for start in range(0, len(data), length)]
    assert "".join(keys for keys, _ in results) == "".join(part for part in parts if part in KEYS)
    assert [answer for _, answers in results for answer in answers] == [part for part in parts if part not in KEYS]


def test_escape_is_soon_a_key_and_half_an_answer_never_is():
    answer_filter = AnswerFilter()
    assert answer_filter.feed("j\x1b", 0) == ("j", [])
    assert (answer_filter.overdue(0.05), answer_filter.overdue(0.2)) == ("", "\x1b")
    answer_filter.feed("\x1b[?62;", 1)
    assert answer_filter.overdue(2) == "" and answer_filter.feed("4c1", 2) == ("1", ["\x1b[?62;4c"])
    answer_filter.feed("\x1bP>|kit", 3)
    assert answer_filter.overdue(60) == "" and answer_filter.feed("1", 60) == ("1", [])
