"""The same two sentences in each format."""

import json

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
}


def read(folder, name, content, recording=None):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(path, recording)


def rows(transcript):
    return [(cue.start, cue.end, cue.text) for cue in transcript.cues]


def srt(*texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1))
