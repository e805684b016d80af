"""What counts as speech."""

import pytest
from transcript_cases import read, srt

SUFFIXES = pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.sbv"])


@SUFFIXES
@pytest.mark.parametrize(
    "text",
    [
        "if a < b and c > d",
        "a List<T> of {x, y}",
        "AT&T &notes; R&D",
        "It works (most of the time) here",
        "My first love (music) came back",
        "(I never liked the music)",
        "Note: this is hot",
        "NOTE: This is hot",
        "DNA: the molecule of life",
        "Remember: Paris is far",
        "Speakers: the loud kind",
        "Well [/laughs] that is that",
        "[/laughs]",
        "He said [the minister] was wrong",
        "[He] Went home",
        "[the minister] was wrong",
        "[1] See the note",
        "(A) Paris",
        "(Sadly) it is gone",
        "- Hi. - Hello.",
        "42",
        "9:00 -> 9:30 is coffee",
        "input --> output",
        "from 0:01:02.5 until 0:01:09.5",
        "می\u200cخواهم",
    ],
)
def test_words_stay_as_written(tmp_path, name, text):
    assert read(tmp_path, name, srt("Hello", text, text)).text == f"Hello {text} {text}"


@SUFFIXES
@pytest.mark.parametrize(
    ("shown", "said"),
    [
        ("", ""),
        ("[music]", ""),
        ("(applause)", ""),
        ("♪ ♪", ""),
        ("[a door opens\nin the distance]", ""),
        ("- [gasps]\n- (upbeat music)", ""),
        ("♪ Row your boat ♪", "Row your boat"),
        ("So [laughs] we left (applause)", "So we left"),
        ("[engine revs]\nGet in", "Get in"),
        ('{\\an8}<font color="#fff">Fish &amp; chips</font>', "Fish & chips"),
        ("&lt;i&gt; means italic", "<i> means italic"),
        ("<ruby>漢<rt>かん</rt></ruby>\n字", "漢字"),
        ("red \x1b[31malert\x07\u202e", "red alert"),
        ("NARRATOR: Long ago", "Long ago"),
        (">> Ann Lee: thank you", "thank you"),
        ("[SPEAKER_01]: so then", "so then"),
        ("Speaker 2:", ""),
        ("-[Ron] Hello.\n-[Ann Lee] hi there", "Hello. hi there"),
        ("– [woman on radio] ¿Qué? - [Ron] [laughs] No.", "¿Qué? No."),
        ("[Ron, whispering] Quiet.", "Quiet."),
        ("[Ron]: Quiet.", "Quiet."),
        ("(RON) Quiet.", "Quiet."),
        ("（田中）こんにちは", "こんにちは"),
    ],
)
def test_what_is_not_speech(tmp_path, name, shown, said):
    cues = read(tmp_path, name, srt("Héllo", shown, "Bye")).cues
    assert [cue.text for cue in cues] == ["Héllo", said, "Bye"]


def test_zoom_names(tmp_path):
    text = srt("Ann Lee (she/her): Note: we begin", "bo's iPhone: Hi", "Ann Lee (she/her): At 10:30", "Yes")
    assert read(tmp_path, "a.vtt", "WEBVTT\n\n" + text).text == "Note: we begin Hi At 10:30 Yes"


def test_steps_are_not_speakers(tmp_path):
    assert read(tmp_path, "a.srt", srt("Step 1: Mix", "Step 2: Bake")).text == "Step 1: Mix Step 2: Bake"


def test_markup_left_in_json(tmp_path):
    text = '{"segments": [{"start": 0, "end": 1, "text": "<|en|><b> Ice</b>&nbsp;melts [BLANK_AUDIO]"}]}'
    assert read(tmp_path, "a.json", text).text == "Ice melts"
