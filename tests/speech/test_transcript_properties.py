import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcript_cases import FILES, OTHER_FILES, read, srt

from crosscut.base import limits
from crosscut.base.errors import TranscriptError

ALL_FILES = FILES | OTHER_FILES
PIECES = st.sampled_from(
    [
        *'\n\n :,.-<>[](){}&"\\*09²٣',
        "-->",
        "NOTE ",
        "\n\n",
        "99999",
        "1e999",
        "null",
        "<00:00:09.000>",
        "&#0;",
    ]
) | st.text(max_size=3)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), min_size=1, max_size=4)
VALUES = st.none() | st.floats() | st.integers(-9, 99) | st.text("ab [].", max_size=6) | st.just([])
WORDS = st.lists(st.dictionaries(st.sampled_from(["word", "start", "end"]), VALUES) | VALUES, max_size=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("transcripts")


def check(folder, name, content):
    try:
        cues = read(folder, name, content).cues
    except TranscriptError as error:
        assert str(error).isprintable()
        return
    assert [cue.start for cue in cues] == sorted(cue.start for cue in cues)
    for cue in cues:
        assert 0 <= cue.start <= cue.end <= limits.MAX_SECONDS
        assert cue.text == " ".join(cue.text.split())
        assert all(character >= " " for character in cue.text)
        assert all(cue.start <= word.start <= word.end <= cue.end for word in cue.words)
        assert not cue.words or "".join(word.text for word in cue.words).strip() == cue.text


@pytest.mark.parametrize("name", ALL_FILES)
@settings(max_examples=40)
@given(edits=EDITS)
def test_edited_files_end_in_a_result_or_our_error(folder, name, edits):
    text = ALL_FILES[name]
    for place, length, piece in edits:
        at = int(place * len(text))
        text = text[:at] + piece + text[at + length :]
    check(folder, name, text)


@given(name=st.sampled_from([*ALL_FILES, "a.stl"]), content=st.binary(max_size=60) | st.lists(PIECES).map("".join))
def test_arbitrary_files_end_in_a_result_or_our_error(folder, name, content):
    check(folder, name, content)


@given(text=st.text("ab [].", max_size=12), words=WORDS)
def test_whisper_words_of_any_shape(folder, text, words):
    check(folder, "a.json", json.dumps({"segments": [{"start": 1, "end": 9, "text": text, "words": words}]}))


@given(
    name=st.sampled_from(["a.srt", "a.vtt", "a.sbv"]),
    cues=st.lists(st.lists(st.sampled_from(["ice", "7", "a < b", "no no"]), min_size=1), min_size=1, max_size=9),
    gap=st.sampled_from(["\n", "\n\n", "\n \n\n"]),
)
def test_no_line_is_lost_or_gained(folder, name, cues, gap):
    text = srt(*map("\n".join, cues)).replace("\n\n", gap)
    assert [cue.text for cue in read(folder, name, text).cues] == [" ".join(lines) for lines in cues]
