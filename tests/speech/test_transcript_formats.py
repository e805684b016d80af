import json

import pytest
from transcript_cases import EXPECTED, FILES, OTHER_FILES, STL, read, rows, srt

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Word
from crosscut.speech.transcripts import NotATranscript, read_transcript, recordings

SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "padded": lambda text: "\n\n" + text.replace("\n", " \n") + "\n\n",
    "decomposed": lambda text: text.replace("é", "e\u0301"),
}
TYPED = {
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "no numbers": lambda text: text[2:].replace("\n2\n", "\n"),
    "one number missing": lambda text: text.replace("\n2\n", "\n"),
    "number beside the times": lambda text: text.replace("\n2\n", "\n2 "),
    "blank after number": lambda text: text.replace("\n2\n", "\n2\n\n"),
    "blank after times": lambda text: text.replace("500\n", "500\n\n"),
    "blank in text": lambda text: text.replace("\nis", "\n\nis"),
    "text beside the times": lambda text: text.replace("500\n", "500 "),
    "title": lambda text: "Opening hours, take 2\n\n" + text,
    "points": lambda text: text.replace(",", "."),
    "short times": lambda text: text.replace("00:00:", "0:").replace(",000", "").replace(",500", ",5"),
    "autocorrected arrow": lambda text: text.replace(" --> ", "—>"),
    "coordinates": lambda text: text.replace("500\n", "500  X1:40 X2:600 Y1:20 Y2:50\n"),
    "really vtt": lambda text: FILES["a.vtt"],
    "really ass": lambda text: FILES["a.ass"],
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_each_format_however_it_is_saved(tmp_path, name, way):
    assert rows(read(tmp_path, name.upper(), SAVED[way](FILES[name]))) == EXPECTED


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", OTHER_FILES)
def test_formats_with_coarser_times_however_they_are_saved(tmp_path, name, way):
    cues = read(tmp_path, name.upper(), SAVED[way](OTHER_FILES[name])).cues
    assert [(round(cue.start), cue.text) for cue in cues] == [(start, text) for start, _, text in EXPECTED]


def test_ebu_stl_without_its_comments_and_colours(tmp_path):
    transcript = read(tmp_path, "a.stl", STL)
    assert (rows(transcript), transcript.language) == ([(1, 2.48, "The café is open"), (4, 6, "since 1984")], "en")
    with pytest.raises(TranscriptError, match="cut short"):
        read(tmp_path, "a.stl", STL[:-20])


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
@pytest.mark.parametrize("way", TYPED)
def test_subtitles_however_they_are_typed(tmp_path, name, way):
    assert rows(read(tmp_path, name, TYPED[way](FILES["a.srt"]))) == EXPECTED


@pytest.mark.parametrize("name", ["a.vtt", "a.json", "a.xml", "a.ttml", "a.smi", "a.lrc"])
def test_declared_language(tmp_path, name):
    assert read(tmp_path, name, FILES[name]).language == "en"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.srt", "00:00:04,000", "00:00:O4,000", "line 7: cannot read the times"),
        ("a.srt", " --> 00:00:06,000", "", "line 7: cannot read the times"),
        ("a.srt", "00:00:04,000 --> 00:00:06,000\n", "", "line 6: cue 2 is not followed by its times"),
        ("a.srt", "00:00:01,000 --> 00:00:02,500\n", "", "line 1: cue 1 is not followed by its times"),
        ("a.srt", "00:00:06,000", "00:00:06:12", "line 7: '00:00:06:12' is not a time"),
        ("a.srt", "00:00:06,000", "100:00:06,000", "line 7: a time is past the limit of 48 hours"),
        ("a.vtt", "00:06.000", "00:76.000", "line 15: '00:76.000' is not a time"),
        ("a.sbv", "0:00:06.000", "0:00:x6.000", "line 4: cannot read the times"),
        ("a.ass", "0:00:06.00", "soon", "line 6: 'soon' is not a time"),
        ("a.ass", ",Shadow,,0,0,0,,", ",", "line 9: a Dialogue line needs 10 fields"),
        ("a.json", "2.5", "NaN", "segment 1: 'nan' is not a time"),
        ("a.json", "2.5,", "2.5", "line 6: not valid JSON"),
        ("a.xml", 'stime="4.0" ', "", "speech segment 2: a time is missing"),
        ("a.xml", "</AudioDoc>", "", "not valid XML"),
        ("a.xml", "</AudioDoc>", "<Word>lost</Word></AudioDoc>", "not directly inside"),
        ("a.xml", "<AudioDoc>", '<!DOCTYPE a [<!ENTITY e "x">]><AudioDoc>&e;', "never expanded"),
        ("a.ctm", "2.0 0.5", "2.0 long", "line 10: 'long' is not a time"),
        ("a.ctm", "a 1 * * <ALT_END>\n", "", "line 7: <ALT> has no <ALT_END>"),
        ("a.ttml", "1500ms", "soon", "paragraph 1: 'soon' is not a time"),
        ("a.ttml", "<tt ", '<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]><tt ', "never expanded"),
        ("a.ttml", "1984", "<span>" * 200 + "</span>" * 200, "nested more deeply"),
        ("a.dfxp", ' begin="96f" end="6"', "", "paragraph 2: it has no times"),
        ("a.dfxp", '"24"', '"0"', "'0' is not a rate"),
        ("a.smi", "Start=2500", "Start=later", "line 9: 'later' is not a time"),
        ("a.sub", "{200}", "{2OO}", "line 3: cannot read the frame numbers"),
        ("a.sub", "{1}{1}50.000\n", "", "add a first line such as"),
        ("a.lrc", "[00:03.00]", "[00:O3.00]", "line 5: cannot read the time"),
        ("a.lrc", "[00:01.50]", "1. [00:01.50]", "line 4: cannot read the time"),
        ("a.sub", "{200}", "2. {200}", "line 3: cannot read the frame numbers"),
        ("a.json3", "4000", "null", "event 3: a time is missing"),
        ("a.scc", "942f", "942g", "line 5: '942g' is not four hexadecimal digits"),
        ("a.scc", "00:00:02;15", "00:00:O2;15", "line 7: '00:00:O2;15' is not a timecode"),
        ("otter.txt", "0:01", "0:09", "line 1: the next paragraph's time is earlier"),
        ("premiere.txt", "00:00:06:00", "00:00:O6:00", "line 5: cannot read the timecodes"),
        ("premiere.csv", "00:00:06:00", "soon", "line 3: 'soon' is not a timecode"),
    ],
)
def test_damage_is_named(tmp_path, name, old, new, message):
    with pytest.raises(TranscriptError, match=message) as caught:
        read(tmp_path, name, (FILES | OTHER_FILES)[name].replace(old, new))
    assert not isinstance(caught.value, NotATranscript)


@pytest.mark.parametrize("line", ["2024-05-01 10:00:00.000", "2024.5.1 10:00:00,123", "01/05/2024 10:00:00.5"])
def test_a_cameras_date_and_time_are_text(tmp_path, line):
    assert read(tmp_path, "a.srt", srt(line)).text == line


def test_a_name_that_may_be_speech_is_not_guessed(tmp_path):
    text = "WEBVTT\n\nintro\n00:01.000 --> 00:02.000\nHello\nending\n00:03.000 --> 00:04.000\nBye\n"
    with pytest.raises(TranscriptError, match="line 6: 'ending' may be speech"):
        read(tmp_path, "a.vtt", text)
    assert read(tmp_path, "a.vtt", text.replace("Hello", "Hello\n")).text == "Hello Bye"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", ["", "Just some notes.\n"])
def test_a_file_without_cues_is_refused(tmp_path, name, content):
    with pytest.raises(TranscriptError):
        read(tmp_path, name, content)


@pytest.mark.parametrize("name", ["gone.srt", "gone.ctm"])
def test_a_missing_file(tmp_path, name):
    with pytest.raises(TranscriptError, match="No such file"):
        read_transcript(tmp_path / name, "a")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"id": "x", "title": "A talk", "chapters": [{"start_time": 0}]}'),
        ("a.json", '{"segments": [{"start": 0, "end": 4, "category": "intro"}]}'),
        ("a.json", "[1, 2]"),
        ("a.sub", b"\x00\x00\x01\xba" + bytes(60)),
        ("a.stl", "solid cube\nendsolid cube\n"),
        ("a.smi", '<smil><body><video src="a.mp4"/></body></smil>'),
        ("a.txt", "Opening  0:00\nThe harbour  1:30\nThe end  4:00\n"),
        ("a.txt", "We meet at 5:30\nBring the tapes.\n"),
        ("a.txt", ""),
        ("a.txt", "\u2003 0:01\n"),
        ("a.csv", "video,start,end,text\na,1,2,a cat\n"),
        ("a.csv", "Video,Start Time,End Time,Text\na,00:00:01:00,00:00:02:00,a cat\n"),
        ("a.xml", '<NonRealTimeMeta xmlns="urn:camera"><Duration value="250"/></NonRealTimeMeta>'),
    ],
)
def test_other_documents_can_be_passed_over(tmp_path, name, content):
    with pytest.raises(NotATranscript):
        read(tmp_path, name, content)


def test_whisper_that_heard_nothing(tmp_path):
    assert read(tmp_path, "a.json", '{"text": "", "segments": []}').cues == ()


def test_whisper_cpp(tmp_path):
    document = {
        "result": {"language": "de"},
        "transcription": [{"offsets": {"from": 500, "to": 1500}, "text": " Guten Tag"}],
    }
    transcript = read(tmp_path, "a.json", json.dumps(document))
    assert (rows(transcript), transcript.language) == ([(0.5, 1.5, "Guten Tag")], "de")


def whisper_words(folder, text, *words):
    entries = [dict(zip(("word", "start", "end"), word, strict=False)) for word in words]
    segment = {"start": 0, "end": 5, "text": text, "words": entries}
    return read(folder, "a.json", json.dumps({"segments": [segment]})).cues[0].words


def test_untimed_numbers_lie_between_their_neighbours(tmp_path):
    assert whisper_words(tmp_path, "in 20 24 too.", ("in", 0, 1), ("20",), ("24",), ("too", 3, 4)) == (
        Word(0, 1, " in"),
        Word(1, 2, " 20"),
        Word(2, 3, " 24"),
        Word(3, 4, " too."),
    )


def test_words_of_scripts_without_spaces(tmp_path):
    words = whisper_words(tmp_path, "今日は", ("今日", 0, 1), ("は", 1, 2))
    assert [word.text for word in words] == ["今日", "は"]


def test_corrected_text_outranks_stale_words(tmp_path):
    assert whisper_words(tmp_path, "ice sheet", ("eye", 0, 1), ("sheet", 1, 2)) == ()


def test_a_ctm_of_several_recordings(tmp_path):
    text = "file channel start duration word\nTalk A 0 1 hello\nother A 0 1 bye\nTalk A 1 1 there\n"
    assert read(tmp_path, "all.ctm", text, "TALK").text == "hello there"
    assert read(tmp_path, "all.ctm", text).text == "hello there bye"
    assert recordings(tmp_path / "all.ctm") == ["Talk", "other"]
    assert read(tmp_path, "all.ctm", text + "talk A 2 1 again\n", "talk").text == "hello there again"
    with pytest.raises(TranscriptError, match="no recording is named 'third'"):
        read(tmp_path, "all.ctm", text, "third")


ROLLING = [
    ("00:01.000", "00:01.990", " \nno<00:00:01.500><c> way</c>"),
    ("00:01.990", "00:02.000", "no way\n "),
    ("00:02.000", "00:02.990", "no way\nno<00:00:02.500><c> way</c>"),
    ("00:02.990", "00:03.000", "no way\n "),
    ("00:03.000", "00:03.990", "no way\nyes"),
    ("00:03.990", "00:04.000", "yes\n "),
    ("00:04.000", "00:05.000", "yes\nyes"),
]


@pytest.mark.parametrize("converted", [False, True])
def test_rolling_captions_keep_what_was_said_twice(tmp_path, converted):
    text = "".join(f"{start} --> {end}\n{lines}\n\n" for start, end, lines in ROLLING)
    if converted:
        for tag in ("<00:00:01.500>", "<00:00:02.500>", "<c>", "</c>"):
            text = text.replace(tag, "")
    transcript = read(tmp_path, "a.srt", text if converted else "WEBVTT\n\n" + text)
    assert [cue.text for cue in transcript.cues] == ["no way", "no way", "yes", "yes"]


def test_repeated_lines_of_ordinary_files_stay(tmp_path):
    assert read(tmp_path, "a.srt", srt("Run", "Run", "Run\nnow")).text == "Run Run Run now"


def test_word_times_in_an_srt_file_are_not_speech(tmp_path):
    (cue,) = read(tmp_path, "a.srt", "1\n00:00:01,000 --> 00:00:03,000\none<00:00:01.500><c> two</c>\n").cues
    assert (cue.text, cue.words) == ("one two", (Word(1, 1.5, " one"), Word(1.5, 3, " two")))
