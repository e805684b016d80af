"""Real files from other projects."""

import pytest

from crosscut.speech.transcripts import read_transcript, recordings


@pytest.fixture
def sample(shared):
    return lambda name, *recording: read_transcript(shared / "transcripts" / name, *recording)


def test_rolling_captions_give_each_word_once(sample):
    rolling = sample("youtube_rolling.vtt")
    assert rolling.text == sample("youtube_rolling_as_plain.srt").text
    assert len(rolling.text.split()) == 206
    assert rolling.language == "en"
    word = rolling.cues[0].words[1]
    assert (word.start, word.end, word.text) == (1.92, 2.48, " audiobook")


@pytest.mark.parametrize(
    ("one", "other", "count", "phrase"),
    [
        ("windows-1252.srt", "utf-8.srt", 1332, "ÉVÉNEMENTS"),
        ("bom-utf-16-le.srt", "no-indexes.srt", 7, "About 2 months ago"),
    ],
)
def test_the_same_text_saved_in_two_ways(sample, one, other, count, phrase):
    transcript = sample(one)
    assert transcript.text == sample(other).text
    assert len(transcript.cues) == count
    assert phrase in transcript.text


def test_notes_and_sounds_are_not_speech(sample):
    transcript = sample("notes_and_sounds.vtt")
    assert len(transcript.cues) == 107
    assert transcript.cues[0].text == ""
    assert transcript.text.startswith("Just before lunch one day, a puppet show was put on at school. It was")
    assert "delicious [and was huge!]." in transcript.text


def test_cue_ids_and_voices_are_not_speech(sample):
    text = sample("meeting_voices.vtt").text
    assert text.startswith("OK, I think now we should be recording properly. Good. Yeah.")
    assert "Speaker" not in text
    assert "62357a1d" not in text


def test_japanese(sample):
    transcript = sample("japanese.vtt")
    assert (len(transcript.cues), transcript.language, transcript.cues[0].text) == (15, "ja", "")
    assert transcript.cues[1].text == "あなたはWebサイトのビジターを必要としています。"
    assert "クリックする無名の大衆" in transcript.text


def test_sbv_keeps_a_cue_that_ends_before_it_starts(sample):
    cues = sample("youtube.sbv").cues
    assert len(cues) == 5
    assert (cues[4].start, cues[4].end, cues[4].text) == (17.484, 17.484, "Caption text #5")


def test_whisper(sample):
    assert len(sample("openai_whisper.json").cues) == 544
    cues = sample("whisperx.json").cues
    assert len(cues) == 30
    assert all("".join(word.text for word in cue.words).strip() == cue.text for cue in cues)


def test_limsi(sample):
    transcript = sample("limsi_arabic.xml")
    assert sum(len(cue.words) for cue in transcript.cues) == 117
    assert transcript.language == "ar"


def test_ctm(sample, shared):
    assert recordings(shared / "transcripts" / "nist.ctm") == ["2347", "3129"]
    first, second, both = sample("nist.ctm", "2347"), sample("nist.ctm", "3129"), sample("nist.ctm")
    assert first.text.startswith("THEY PRIDE ABOUT")
    assert sorted(both.text.split()) == sorted(first.text.split() + second.text.split())
    assert sum(len(cue.words) for cue in both.cues) == 1724  # 1,736 rows, less 9 markers and 3 runners-up
