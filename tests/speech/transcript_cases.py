"""The same two sentences in each format."""

import json

from broadcast_cases import CR, EDM, EOC, RCL, ROW_14, ROW_15, RU2, pairs, scc, stl, stl_block

from crosscut.speech.transcripts import read_transcript

EXPECTED = [(1.0, 2.5, "The café is open"), (4.0, 6.0, "since 1984")]

FILES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,500\nThe <i>café</i>\nis open\n\n"
    "2\n00:00:04,000 --> 00:00:06,000\nsince\n1984\n",
    "a.vtt": "WEBVTT\nLanguage: en-GB\n\nNOTE a comment\nof two lines\n\n"
    "1\n00:01.000 --> 00:02.500 align:start\n<v Ann Lee>The café\nis open</v>\n\nNOTE more\n\n"
    "2\n00:04.000 --> 00:06.000\nsince <00:05.000><c>1984</c>\n",
    "a.sbv": "0:00:01.000,0:00:02.500\nThe café[br]is open\n\n0:00:04.000,0:00:06.000\nsince 1984\n",
    "a.ass": "[Script Info]\nTitle: A\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:04.00,0:00:06.00,Default,Ann,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}since 1984{check this}\n"
    "Comment: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,not said\n"
    "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,The {\\i1}café{\\i0}\\Nis open\n"
    "Dialogue: 1,0:00:01.00,0:00:02.50,Shadow,,0,0,0,,The café\\Nis open\n",
    "a.json": json.dumps(
        {
            "segments": [
                {"start": 1.0, "end": 2.5, "text": " The café is open"},
                {
                    "start": 4.0,
                    "end": 6.0,
                    "text": " since 1984",
                    "words": [{"word": "since", "start": 4.0, "end": 4.5}, {"word": "1984"}],
                },
            ],
            "language": "en",
        },
        ensure_ascii=False,
        indent=1,
    ),
    "a.xml": '<AudioDoc>\n<SpeechSegment lang="eng">\n'
    '<Word stime="1.0" dur="0.2"> The </Word>\n<Word stime="1.2" dur="0.4"> café </Word>\n'
    '<Word stime="1.6" dur="0.1"> {fw} </Word>\n'
    '<Word stime="1.7" dur="0.3"> is </Word>\n<Word stime="2.0" dur="0.5"> open </Word>\n'
    '</SpeechSegment>\n<SpeechSegment lang="eng">\n'
    '<Word stime="4.0" dur="1"> since </Word>\n<Word stime="5.0" dur="1"> 1984 </Word>\n'
    "</SpeechSegment>\n</AudioDoc>\n",
    "a.ctm": ";; a comment\na 1 1.0 0.2 The 0.9\na 1 1.2 0.4 café\na 1 1.6 0.1 <unk>\n"
    "a 1 * * <ALT_BEGIN>\na 1 1.7 0.3 is\na 1 * * <ALT>\na 1 1.7 0.3 his\na 1 * * <ALT_END>\n"
    "a 1 2.0 0.5 open\na 1 4.0 1.0 (since)\na 1 5.0 1.0 1984\n",
    "a.ttml": '<tt xmlns="http://www.w3.org/ns/ttml" xml:lang="en-GB">\n<head><metadata>A title</metadata></head>\n'
    '<body><div begin="1s">\n<p begin="0s" dur="1500ms">The <span>café</span><br/>\nis open</p>\n'
    '<p begin="00:00:03.000" end="00:00:05.000">since <span begin="1s">1984</span></p>\n</div></body>\n</tt>\n',
    "a.dfxp": '<tt xmlns="http://www.w3.org/2006/04/ttaf1" xmlns:p="http://www.w3.org/2006/04/ttaf1#parameter"\n'
    'p:frameRate="24" p:tickRate="10">\n<body><div>\n<p begin="10t" end="00:00:02:12">The café is open</p>\n'
    '<p begin="96f" end="6">since 1984</p>\n</div></body>\n</tt>\n',
    "a.smi": "<SAMI>\n<HEAD><STYLE><!--\n.ENUSCC { Name: English; lang: en-US; }\n--></STYLE></HEAD>\n<BODY>\n"
    "<SYNC Start=1000><P Class=ENUSCC ID=Source>Ann Lee\n<P Class=ENUSCC>The <font color=red>café</font><br>\nis open\n"
    "<SYNC Start=2500><P Class=ENUSCC>&nbsp\n<!-- <SYNC Start=3000><P>not said -->\n"
    '<sync start="4000"><p class="enuscc">since 1984</p></sync>\n<SYNC Start=6000><P>&nbsp;\n</BODY>\n</SAMI>\n',
    "a.sub": "{1}{1}50.000\n{50}{125}{y:i}The café|/is open\n{200}{300}{c:$0000FF}since 1984\n",
    "a.lrc": "[ti:A title]\n[la:en]\n[offset:+500]\n[00:01.50]The café is open\n[00:03.00]\n"
    "[00:04.50]since <00:05.50>1984\n[00:06.50]\n",
    "a.json3": json.dumps(
        {
            "wireMagic": "pb3",
            "events": [
                {"tStartMs": 0, "dDurationMs": 9000, "id": 1},
                {"tStartMs": 1000, "dDurationMs": 1500, "segs": [{"utf8": "The café\n"}, {"utf8": "is open"}]},
                {"tStartMs": 4000, "dDurationMs": 2000, "segs": [{"utf8": "since 1984"}]},
            ],
        },
        ensure_ascii=False,
        indent=1,
    ),
}

# The times of these formats cannot be exactly those of EXPECTED.
OTHER_FILES = {
    "a.scc": scc(
        ("00:00:00;10", pairs(RCL, ROW_14, "The café", ROW_15, "is open")),
        ("00:00:01;00", pairs(EOC)),
        ("00:00:02;15", pairs(EDM)),
        ("00:00:04;00", pairs(RU2, CR, ROW_15, "since 1984")),
    ),
    "otter.txt": "Ann Lee  0:01  \nThe café is open\n\nUnknown Speaker  0:04  \nsince 1984\n\n"
    "Transcribed by https://otter.ai\n",
    "premiere.txt": "00:00:01:00 - 00:00:02:12\nAnn Lee\nThe café is open\n\n"
    "00:00:04:00 - 00:00:06:00\nBo\nsince 1984\n",
    "premiere.csv": '"Speaker Name","Start Time","End Time","Text"\n'
    '"Ann Lee","00:00:01:00","00:00:02:12","The café is open"\n"Bo","00:00:04:00","00:00:06:00","since 1984"\n',
    "premiere.json": json.dumps(
        {
            "language": "en-us",
            "segments": [
                {"start": start, "duration": 1.5, "words": [{"start": start, "duration": 1.5, "text": text}]}
                for start, _, text in EXPECTED
            ],
        }
    ),
}
STL = stl(
    stl_block("00:00:01:00", "00:00:02:12", b"\x0d\x0b\x0bThe \x03caf\xc2e\x0a\x0a\x8a\x8ais  open"),
    stl_block("00:00:03:00", "00:00:04:00", b"check this line", comment=1),
    stl_block("00:00:04:00", "00:00:06:00", b"\x80since\x81 19", extension=0),
    stl_block("00:00:04:00", "00:00:06:00", b"84"),
)


def read(folder, name, content, recording=None):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(path, recording)


def rows(transcript):
    return [(cue.start, cue.end, cue.text) for cue in transcript.cues]


def srt(*texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1))
