import shutil

import pytest

from crosscut import Collection, CrosscutError, Span
from material import LIGHT, SAMPLES

FERRY = "The ferry leaves the harbour at seven. It carries forty cars and the morning post to the island."
CAKE = "Beat the butter with the sugar until it is pale. Then fold in the flour and bake the cake for an hour."
KUCHEN = "Die Butter wird mit dem Zucker geschlagen, bis sie hell ist. Danach wird der Kuchen eine Stunde gebacken."
WORDS = {"text_encoder": "word2vec"}


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"WEBVTT\n\n00:00:02.000 --> 00:00:14.000\n{text}\n")
    return path


@pytest.fixture
def collection(tmp_path):
    with Collection(tmp_path / "collection") as collection:
        yield collection


def said(collection):
    return {one.name: collection.describe(Span(one.name, 0, 14)).text for one in collection.status()}


def test_transcripts_become_videos_that_are_searched_linked_and_healthy(tmp_path, cli):
    save(tmp_path / "in/ferry.en.vtt", FERRY), save(tmp_path / "in/My cake.vtt", CAKE)
    (tmp_path / "in/queries.jsonl").write_text("{}")
    folder = ("-c", tmp_path / "collection")
    printed = cli("import", "transcripts", tmp_path / "in", "--text-encoder", "word2vec", *folder)
    assert "2 added" in printed.err and "queries.jsonl" in printed.err
    hit = cli("search", '"morning post"', "--json", *folder)[0]["targets"][0]
    assert (hit["video"], hit["speech"], hit["visual"], hit["origin"]) == ("ferry", "present", "absent", "transcript")
    assert 8 < hit["jump_in"] < 14
    with Collection(tmp_path / "collection") as collection:
        assert {(one.name, one.state) for one in collection.status()} == {("ferry", "ready"), ("My_cake", "ready")}
        assert collection.link(Span("ferry", 0, 12)).hits[0].span.video == "My_cake"
        assert not [one for one in collection.doctor() if one.fix]
        assert not list(collection.videos.outdated())
        with pytest.raises(CrosscutError, match="imported as a transcript"):
            collection.videos.source_of(Span("ferry", 0, 12))


def test_a_corrected_file_replaces_its_words_and_a_namesake_does_not(collection, tmp_path):
    first = save(tmp_path / "a/talk.vtt", FERRY)
    collection.import_transcripts(first, **WORDS)
    assert collection.import_transcripts(first).unchanged == ["talk"]
    assert collection.import_transcripts(save(tmp_path / "b/talk.vtt", CAKE)).added == ["talk~2"]
    save(first, FERRY.replace("seven", "eight"))
    report = collection.import_transcripts([tmp_path / "b", tmp_path / "a"])
    assert (report.updated, report.unchanged) == (["talk"], ["talk~2"])
    assert said(collection) == {"talk": FERRY.replace("seven", "eight"), "talk~2": CAKE}


def test_languages_are_not_mixed_and_a_second_format_is_not_a_second_video(collection, tmp_path):
    save(tmp_path / "in/cake.en.vtt", CAKE), save(tmp_path / "in/cake.de.vtt", KUCHEN)
    spare = save(tmp_path / "in/ferry.vtt", FERRY)
    (tmp_path / "in/ferry.srt").write_text(f"1\n00:00:02,000 --> 00:00:14,000\n{FERRY}\n")
    assert collection.import_transcripts(tmp_path / "in", **WORDS).other == [spare]
    assert said(collection) == {"cake.de": KUCHEN, "cake.en": CAKE, "ferry": FERRY}


def test_a_bad_file_is_named_and_costs_no_other(collection, tmp_path):
    (bad := save(tmp_path / "in/bad.srt", "")).write_text("no cues here")
    with pytest.raises(CrosscutError, match=r"bad\.srt"):
        collection.import_transcripts(tmp_path / "in")
    assert not collection.folder.root.exists()
    save(tmp_path / "in/ferry.vtt", FERRY)
    report = collection.import_transcripts(tmp_path / "in", **WORDS)
    assert (report.added, [path for path, _ in report.failed]) == (["ferry"], [bad])


def test_a_removed_video_stays_out_until_it_is_restored(collection, tmp_path):
    save(tmp_path / "in/ferry.vtt", FERRY), save(tmp_path / "in/cake.vtt", CAKE)
    collection.import_transcripts(tmp_path / "in", **WORDS)
    collection.remove(["cake"])
    assert collection.import_transcripts(tmp_path / "in").removed == ["cake"]
    assert collection.import_transcripts(tmp_path / "in", restore=True).added == ["cake"]


def test_media_takes_the_place_of_its_imported_transcript_and_not_the_reverse(collection, tmp_path):
    transcript = next(SAMPLES.glob("*.srt"))
    video = next(path for path in SAMPLES.glob(f"{transcript.stem}.*") if path != transcript)
    for folder, file in (("texts", transcript), ("media", video)):
        (tmp_path / folder).mkdir()
        shutil.copy(file, tmp_path / folder)
    collection.import_transcripts(tmp_path / "texts", **WORDS)
    assert collection.ingest(tmp_path / "media", **LIGHT | WORDS).updated == [video.stem]
    assert [(one.name, one.transcript.name) for one in collection.status()] == [(video.stem, transcript.name)]
    assert "has media" in collection.import_transcripts(tmp_path / "texts").failed[0][1]


def test_a_cue_that_was_left_on_for_minutes_has_its_words_at_its_start(collection, tmp_path):
    file = save(tmp_path / "in/talk.vtt", FERRY)
    file.write_text(file.read_text() + "\n00:00:20.000 --> 00:03:20.000\nAnything else that we should consider?\n")
    collection.import_transcripts(file, **WORDS)
    assert [20 < one.start < one.end <= 32 for one in collection.mentions("consider")] == [True]
