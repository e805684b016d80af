"""What is particular to TTML, SAMI, LRC, json3, and the exports of Premiere and Otter."""

import json

import pytest
from transcript_cases import read, rows

from crosscut.domain.transcripts import Word
from crosscut.speech.transcripts import read_transcripts


def ttml(body, parameters="", head=""):
    return (
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" '
        f'xmlns:tts="http://www.w3.org/ns/ttml#styling" {parameters}><head>{head}</head><body>{body}</body></tt>'
    )


def languages(folder, name, text):
    (folder / name).write_text(text)
    return [(one.language, rows(one)) for one in read_transcripts(folder / name)]


@pytest.mark.parametrize(
    "body",
    [
        '<div><p begin="10s" end="12s">one</p><p begin="12s" end="15s">two</p></div>',
        '<div begin="10s"><p dur="2s">one</p><p begin="2s" dur="3s">two</p></div>',
        '<div begin="10s" timeContainer="seq"><p dur="2s">one</p><p dur="3s">two</p></div>',
        '<div begin="10s" end="15s"><p begin="10s" end="12s">one</p><p begin="12s" end="15s">two</p></div>',
        '<div begin="0:10" end="0:12"><p>one</p></div><div><p><span begin="0.2m" end="15s">two</span></p></div>',
        '<div><p begin="10s">one</p><p begin="12s" end="15s">two<metadata>a note</metadata></p></div>',
    ],
)
def test_ttml_times_are_inherited(tmp_path, body):
    assert rows(read(tmp_path, "a.xml", ttml(body))) == [(10, 12, "one"), (12, 15, "two")]


@pytest.mark.parametrize(
    ("parameters", "start"),
    [
        ("", 600.5),
        ('ttp:timeBase="smpte"', 601.1),
        ('ttp:timeBase="smpte" ttp:dropMode="dropNTSC"', 600.5),
    ],
)
def test_ttml_frames_at_29_97(tmp_path, parameters, start):
    rate = 'ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001" '
    text = ttml('<div><p begin="00:10:00:15" dur="1s">one</p></div>', rate + parameters)
    assert read(tmp_path, "a.itt", text).cues[0].start == pytest.approx(start, abs=0.001)


@pytest.mark.parametrize(("lengths", "ends"), [((4, 4, 4), [2, 4, 8]), ((4, 1, 1), [4, 3, 5])])
def test_ttml_lines_that_all_linger_end_where_the_next_begins(tmp_path, lengths, ends):
    body = "".join(f'<p begin="{2 * n}s" dur="{length}s">line {n}</p>' for n, length in enumerate(lengths))
    assert [cue.end for cue in read(tmp_path, "a.ttml", ttml(body)).cues] == ends


def test_ttml_readings_are_not_speech_and_its_text_is_not_markup(tmp_path):
    head = '<styling><style xml:id="r" tts:ruby="text"/></styling>'
    body = '<div><p begin="1s" end="2s">漢字<span style="r">かんじ</span>です &lt;b&gt; &amp;amp;</p></div>'
    assert read(tmp_path, "a.ttml", ttml(body, head=head)).text == "漢字です <b> &amp;"


def test_ttml_translations_are_kept_apart_but_a_foreign_line_is_not(tmp_path):
    english = '<p begin="1s" end="2s">Hello</p><p xml:lang="fr" begin="3s" end="4s">Voilà</p>'
    body = f'<div xml:lang="en">{english}</div><div xml:lang="de"><p begin="1s" end="2s">Hallo</p></div>'
    assert languages(tmp_path, "a.ttml", ttml(body)) == [
        ("en", [(1, 2, "Hello"), (3, 4, "Voilà")]),
        ("de", [(1, 2, "Hallo")]),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "<SYNC Start=1000><P Class=KRCC>안녕<P Class=B>Hello<SYNC Start=2000><P>&nbsp;",
        "<SYNC Start=1000><P Class=KRCC>안녕<SYNC Start=2000><P Class=KRCC>&nbsp;"
        "<SYNC Start=1000><P Class=B>Hello<SYNC Start=2000>&nbsp;",
    ],
    ids=["side by side", "one after the other"],
)
def test_sami_languages_are_never_mixed(tmp_path, body):
    text = f"<SAMI><STYLE><!-- .KRCC {{lang: ko-KR}} .B {{lang: en-US}} --></STYLE><BODY>{body}</BODY></SAMI>"
    assert languages(tmp_path, "a.smi", text) == [("ko", [(1, 2, "안녕")]), ("en", [(1, 2, "Hello")])]


def test_an_lrc_line_is_sung_at_each_of_its_times(tmp_path):
    text = "[00:01.00][00:05.00]row <00:02.00>on\n[00:03.00]gently\n[00:07.00]\n"
    transcript = read(tmp_path, "a.lrc", text)
    assert rows(transcript) == [(1, 3, "row on"), (3, 5, "gently"), (5, 7, "row on")]
    assert transcript.cues[2].words == (Word(5, 6, " row"), Word(6, 7, " on"))


def test_an_lrc_translation_is_kept_apart(tmp_path):
    text = "[00:01.00]one\n[00:01.00]eins\n[00:03.00]two\n[00:03.00]zwei\n[00:05.00]\n"
    assert [cues for _, cues in languages(tmp_path, "a.lrc", text)] == [
        [(1, 3, "one"), (3, 5, "two")],
        [(1, 3, "eins"), (3, 5, "zwei")],
    ]


def test_a_cue_without_an_end_does_not_last_through_a_long_silence(tmp_path):
    first, _ = read(tmp_path, "a.lrc", "[00:01.00]one\n[10:00.00]two\n").cues
    assert first.end < 10


@pytest.mark.parametrize("name", ["a.json3", "a.json"])
def test_automatic_json3_captions_have_word_times_and_do_not_overlap(tmp_path, name):
    events = [
        {"tStartMs": 1000, "dDurationMs": 4000, "segs": [{"utf8": "no"}, {"utf8": " way", "tOffsetMs": 500}]},
        {"tStartMs": 2990, "dDurationMs": 2010, "aAppend": 1, "segs": [{"utf8": "\n"}]},
        {"tStartMs": 3000, "dDurationMs": 2000, "segs": [{"utf8": "no"}, {"utf8": " way", "tOffsetMs": 1000}]},
    ]
    transcript = read(tmp_path, name, json.dumps({"events": events}))
    assert rows(transcript) == [(1, 3, "no way"), (3, 5, "no way")]
    assert transcript.cues[0].words == (Word(1, 1.5, " no"), Word(1.5, 3, " way"))


@pytest.mark.parametrize(
    ("blocks", "text"),
    [
        (["Unknown\nGood morning.", "Unknown\nHello."], "Good morning. Hello."),
        (["Ann de Vries\nGood morning.", "Bo\nHello."], "Good morning. Hello."),
        (["Good morning\nto you all.", "Hello\nthere."], "Good morning to you all. Hello there."),
        (["GOOD MORNING\nTO YOU ALL.", "HELLO\nTHERE."], "GOOD MORNING TO YOU ALL. HELLO THERE."),
        (["\u2003\nGood morning."], "Good morning."),
        (["Paris\nis far.", "Hello"], "Paris is far. Hello"),
    ],
)
def test_premiere_text_loses_names_but_not_the_first_line_of_a_caption(tmp_path, blocks, text):
    export = "".join(f"00;00;0{n};00 - 00;00;0{n};20\n{block}\n\n" for n, block in enumerate(blocks))
    assert read(tmp_path, "a.txt", export).text == text


def test_otter_without_its_summary_and_with_a_time_in_its_speech(tmp_path):
    text = (
        "Harbour talk\nMon, 3/2 10:00AM • 1:02:30\n\nSUMMARY KEYWORDS\nferry, coffee\n\nSPEAKERS\nAnn Lee\n\n"
        "Ann Lee 00:02\nWe leave at 5:30\n\n0:05\nGood.\n\nSpeaker 2  1:00:07\nBye.\n"
    )
    cues = read(tmp_path, "a.txt", text).cues
    assert [(cue.start, cue.text) for cue in cues] == [(2, "We leave at 5:30"), (5, "Good."), (3607, "Bye.")]


def test_subviewer_shares_its_suffix_with_microdvd(tmp_path):
    text = "[INFORMATION]\n[TITLE]A\n[END INFORMATION]\n[SUBTITLE]\n00:00:01.00,00:00:02.50\nOne[br]two\n"
    assert rows(read(tmp_path, "a.sub", text)) == [(1, 2.5, "One two")]


def test_otters_paragraph_may_open_with_a_line_that_ends_in_a_time(tmp_path):
    (file := tmp_path / "talk.txt").write_text("Ron  0:01\nWe meet at  10:30\n\nAnn  0:20\nMost cities.\n")
    assert [cue.text for cue in read_transcripts(file)[0].cues] == ["We meet at 10:30", "Most cities."]
