"""Which words a video gets: people's, the recogniser's, or both."""

from crosscut import Span
from material import SAMPLES, copy_samples, narration, stored_files
from synthetic_media import Audio, Subtitles, write_media

FRENCH = """1
00:00:00,500 --> 00:00:04,900
Les oranges poussent sur des arbres toujours verts, là où les hivers sont doux.

2
00:00:05,500 --> 00:00:08,800
Comme les autres agrumes, elles sont très riches en vitamine C.
"""


def origins(archive, video):
    return {origin for segment in archive.collection.segments(video) for origin in segment.origin.split(" + ")}


def test_editing_a_transcript_updates_that_video_alone(archive):
    file, before = archive.videos / "fruit_citrus.srt", stored_files(archive.collection, "analysis/*/[kv]*")
    file.write_text(file.read_text().replace("Oranges", "Mandarins"), encoding="utf-16")
    report = archive.ingest()
    assert (report.updated, len(report.unchanged)) == (["fruit_citrus"], 2)
    assert next(archive.collection.segments("fruit_citrus")).text.startswith("Mandarins grow")
    assert stored_files(archive.collection, "analysis/*/[kv]*") == before


def test_speech_that_no_cue_covers_is_recognised_and_a_full_transcript_then_wins(empty):
    file = copy_samples(empty.videos, "fruit_citrus") / "fruit_citrus.srt"
    whole = file.read_text()
    file.write_text("\n\n".join(whole.split("\n\n")[:2]).replace("Oranges", "Mandarins"))
    empty.ingest()
    text = empty.text("fruit_citrus")
    assert text.startswith("Mandarins grow") and text.count("evergreen") == 1 and "sour taste" in text
    assert origins(empty, "fruit_citrus") == {"transcript", "recognised by whisper-tiny"}
    file.write_text(whole)
    empty.ingest()
    assert origins(empty, "fruit_citrus") == {"transcript"}


def test_a_translation_is_kept_apart_from_what_was_said(empty):
    write_media(empty.videos / "talk.m4a", Audio(narration()[: 9 * 16_000], rate=16_000))
    (empty.videos / "talk.srt").write_text(FRENCH, encoding="cp1252")
    empty.ingest()
    assert "evergreen" in empty.text("talk").lower() and "arbres" not in empty.text("talk")
    language, text = empty.collection.videos.get("talk").translation_of(Span("talk", 0, 5))
    assert language == "fr" and text.endswith("là où les hivers sont doux.")


def test_embedded_subtitles_and_a_folder_of_transcripts(empty, tmp_path):
    cues = [(0.5, 4.9, "<i>Mandarins</i> grow on evergreen trees"), (5.5, 8.8, "[music]")]
    write_media(empty.videos / "talk.mkv", Audio(narration()[: 9 * 16_000], rate=16_000), Subtitles(cues))
    empty.ingest()
    assert (empty.text("talk"), origins(empty, "talk")) == ("Mandarins grow on evergreen trees", {"subtitles"})

    (tmp_path / "typed").mkdir()
    typed = "Limes grow on evergreen trees in warm countries"  # far fewer words would be taken for a chapter's title
    (tmp_path / "typed" / "talk.en.vtt").write_text(f"WEBVTT\n\n00:00.500 --> 00:08.800\n{typed}\n")
    empty.ingest(transcripts=tmp_path / "typed")
    empty.ingest()
    assert (empty.text("talk"), origins(empty, "talk")) == (typed, {"transcript"})


def test_a_transcript_that_cannot_be_read_is_named_and_its_earlier_words_stay(archive):
    before = archive.text("fruit_citrus")
    (archive.videos / "fruit_citrus.srt").write_bytes((SAMPLES / "fruit_slideshow.mp4").read_bytes())
    assert "fruit_citrus.srt" in archive.ingest().partial[0][1]
    assert archive.text("fruit_citrus") == before and archive.states()["fruit_citrus"] == "partial"


def test_ingest_names_a_transcripts_code_page_once(archive):
    subtitles = next(archive.videos.glob("fruit_citrus.[sv][rt]t"))
    subtitles.write_text(subtitles.read_text().replace("lemon", "“lémon”"), encoding="cp1252")
    for _ in range(2):
        archive.ingest()
    assert sum(f"{subtitles.name}: read as Windows-125" in note for note in archive.recorder.notes) == 1
    assert "“lémon”" in archive.text("fruit_citrus")
