import re
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosscut.domain.transcripts import Word
from crosscut.speech.transcripts import read_transcripts
from crosscut.speech.transcripts.writing import WRITERS, VideoTranscript
from crosscut.text.cues import LINE_COLUMNS, LONGEST_CUE, columns, readable_cues

AWKWARD = [
    *("<b>", "</i>", "a<b", "<", ">", "&", "&amp;", "R&D", "-->", "00:00:01,000 --> 00:00:02,000", "{\\an8}", "{x}"),
    *("C:\\New", "\\h", "[laughs]", "(music)", "*sighs*", "♪", "JOHN:", ">>", "5:30", "10:00:08.12", "1984", "2", "%"),
    *("NOTE", "WEBVTT", "<00:00:01.000>", "<|en|>", "word", "end.", "Then,", "東京。", "-"),
]


def spoken(text, pace=0.3):
    return [Word(round(n * pace, 3), round((n + 1) * pace, 3), f" {one}") for n, one in enumerate(text.split())]


def test_cues_end_with_sentences_and_lines_with_clauses():
    text = (
        "Oranges grow on evergreen trees, in places where the winters are mild. They do not ripen at all after they "
        "are picked, so the growers taste them before the harvest and again at the market."
    )
    assert [cue.lines for cue in readable_cues(spoken(text), 60)] == [
        ("Oranges grow on evergreen trees,", "in places where the winters are mild."),
        ("They do not ripen at all", "after they are picked,"),
        ("so the growers taste them before", "the harvest and again at the market."),
    ]


def test_a_script_without_spaces_is_divided_but_never_before_punctuation():
    text = "今日は東京に行きました、そして「友達」とラーメンを食べてからGoogleで調べました。" * 4
    cues = readable_cues([Word(0, 40, text)], 40)
    lines = [line for cue in cues for line in cue.lines]
    assert "".join(lines) == text and max(map(columns, lines)) <= LINE_COLUMNS
    assert not any(line[0] in "、。」ー" or line[-1] == "「" for line in lines)
    assert sum("Google" in line for line in lines) == 4


def test_people_who_speak_at_once_get_cues_that_do_not_overlap():
    first = spoken("I was going to say that it works")
    cues = readable_cues([*first, Word(1.0, 1.4, " Really?"), Word(9, 9, " Yes.")], 9.5)
    assert [(cue.start, cue.end, cue.text[:5]) for cue in cues] == [
        (0, 1.2, "I was"),
        (1.2, 2.2, "Reall"),
        (9, 9.5, "Yes."),
    ]


@given(
    st.lists(
        st.tuples(st.integers(-8, 25), st.integers(0, 12), st.sampled_from(["a", "word,", "lengthy."])), max_size=60
    )
)
def test_each_word_is_in_one_cue_within_the_limits(steps):
    words, time = [], 0.0
    for pause, length, text in steps:
        start = max(round(time + pause / 10, 3), 0)
        words.append(Word(start, time := round(start + length / 10, 3), f" {len(words)}{text}"))
    cues = readable_cues(words, 1000)
    assert sorted(word.text for cue in cues for word in cue.words) == sorted(word.text for word in words)
    assert all(one.end <= following.start for one, following in pairwise(cues))
    for cue in cues:
        assert 0 < cue.end - cue.start <= LONGEST_CUE + 1 and " ".join(cue.lines) == cue.text
        assert len(cue.lines) <= 2 and max(map(columns, cue.lines)) <= LINE_COLUMNS


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=60)
@given(texts=st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=25), pace=st.sampled_from([0.3, 4]))
def test_what_is_written_reads_back_with_the_same_words(tmp_path_factory, format, texts, pace):
    words = spoken(" ".join(texts), pace)
    path = tmp_path_factory.getbasetemp() / f"written.{format}"
    path.write_text(WRITERS[format](VideoTranscript("v", "en", "transcript", readable_cues(words, 500))), "utf-8")
    (read,) = read_transcripts(path)
    # A space between two Japanese words is not kept where a line ends.
    assert read.text.replace("。 東", "。東") == " ".join(texts).replace("。 東", "。東")


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_other_readers_see_the_same_cues_and_no_markup(format):
    cues = readable_cues(spoken("If a < b & <i> c --> d, then it is so. " * 6), 60)
    text = WRITERS[format](VideoTranscript("v", "en", "transcript", cues))
    read = pysubs2.SSAFile.from_string(text)
    assert [(one.start / 1000, one.end / 1000) for one in read] == [(cue.start, cue.end) for cue in cues]
    assert text.count("-->") == len(cues) and not re.search("<i>", text)
