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


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("microdvd.sub", ["The baker opens at dawn. Bread sells out by noon.", "Nobody waits for long."]),
        ("premiere.csv", ["The bridge was painted last spring.", "It took nine weeks."]),
        ("otter.txt", ["The orchard floods each winter.", "We dug a new ditch."]),
    ],
)
def test_two_cues_from_one_second_without_speakers(sample, name, texts):
    cues = sample(name).cues
    assert ([cue.text for cue in cues], cues[0].start) == (texts, 1)


@pytest.mark.parametrize(
    ("name", "count", "phrases"),
    [
        ("pop-on.scc", 3, ["HEY, THE®E.", "Test ½ Caption Test test Captions"]),
        ("paint-on.scc", 2, ["Lorem ipsum dolor sit amet, consectetur", "Pellentesque", "Integer luctus"]),
        ("mix-rows-roll-up.scc", 16, ["AND AT INVESTOR'S BANK WE BELIEVE IN HELPING", "THE CROWD.", "And wildlife."]),
        ("captions.dfxp", 366, ["ASUKA 明日香", "Он подчеркнул"]),
    ],
)
def test_broadcast_captions_give_each_line_once(shared, name, count, phrases):
    transcript = read_transcript(shared / "broadcast" / name)
    assert len(transcript.cues) == count
    assert [transcript.text.count(phrase) for phrase in phrases] == [1] * len(phrases)


def test_one_programme_as_ebu_stl_and_as_ttml(shared):
    stl, ttml = (read_transcript(shared / "broadcast" / f"example-in.{suffix}") for suffix in ("stl", "ttml"))
    assert len(stl.cues) == 6
    assert stl.cues == ttml.cues
    assert (stl.cues[1].start, stl.cues[1].end, stl.cues[1].text) == (124.08, 127.12, "How did we end up here?")


def test_inspect_reads_a_binary_transcript(shared, cli):
    found = cli("inspect", shared / "broadcast" / "example-in.stl", "--json")
    assert (len(found["cues"]), found["encoding"]) == (6, None)


def test_inspect_reads_json3_ttml_and_sami_beside_a_video(shared, cli):
    found = cli("inspect", shared / "misleading" / "json3-sidecar.mp4", "--json")
    assert (len(found["transcripts"]), found["problems"]) == (3, [])
    for path in found["transcripts"]:
        first = cli("inspect", path, "--json")["cues"][0]
        assert (first["start"], first["end"]) == (1, 5)
        assert first["text"] == "The ferry leaves the harbour at seven every morning."
