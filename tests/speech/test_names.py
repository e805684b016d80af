import pytest

from crosscut import CrosscutError
from crosscut.formats.names import read_names
from crosscut.speech.names import Names
from crosscut.speech.phrases import Phrase
from crosscut.speech.whisper import HeardWord, Hypothesis

NAMES = Names(["ANDI", "Paige", "WebAIM", "Ada Lovelace"], {"page", "web", "aim", "open", "frames"}.__contains__)


def heard(text):
    """A word that ends in ? was heard with doubt."""
    return tuple(
        HeardWord(n, n + 0.9, " " + word.rstrip("?"), 0.2 if word.endswith("?") else 0.95)
        for n, word in enumerate(text.split())
    )


def phrase(text):
    return Phrase(heard(text), Hypothesis((), -0.2, 0.0, False))


@pytest.mark.parametrize(
    ("first", "guided", "result"),
    [
        ("Launch Andy's tool, Andy.", "Launch ANDI's tool ANDI", "Launch ANDI's tool, ANDI."),
        ("Go to Web aim now.", "Go to WebAIM now.", "Go to WebAIM now."),
        ("It was Aida Loveless.", "It was Ada Lovelace.", "It was Ada Lovelace."),
        ("Ask Andy about it.", "Ask Andy about it.", "Ask Andy about it."),  # Whisper did not hear the name.
        ("Open the tool now.", "ANDI. Open the ANDI tool now. Paige.", "Open the tool now."),
        ("Open the Window now.", "Open the ANDI now.", "Open the Window now."),
        ("Open the page and I go.", "Open the Paige ANDI go.", "Open the page and I go."),
        ("Page one is a page? of it.", "Paige one is a Paige of it.", "Page one is a page of it."),
        ("Ask payge? about it.", "Ask Paige about that.", "Ask Paige about it."),
        ("The Andy I frames.", "The ANDI iFrames.", "The ANDI I frames."),
    ],
)
def test_a_name_only_respells_words_that_sound_like_it(first, guided, result):
    (respelt,) = NAMES.respelt([phrase(first)], heard(guided))
    assert respelt.text == result
    assert (respelt.words[0].start, respelt.words[-1].end) == (0, len(first.split()) - 0.1)


def test_only_names_that_something_sounds_like_are_suggested_to_whisper():
    assert NAMES.prompt_for([phrase("Open the page in Andy.")]) == "ANDI."
    assert NAMES.prompt_for([phrase("Open the page in ANDI.")]) == NAMES.prompt_for([]) == ""


def test_a_list_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "names.txt"
    path.write_bytes('ANDI\r\n\r\n"Zoë  Ball", WebAIM;ANDI \r\n'.encode("utf-16"))
    assert read_names(path) == ["ANDI", "WebAIM", "Zoë Ball"]
    path.write_text("some prose " * 9)
    with pytest.raises(CrosscutError, match="too long to be a name"):
        read_names(path)
