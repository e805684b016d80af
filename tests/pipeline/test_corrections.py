import json
import re
import shutil

import numpy as np
import pytest

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.speech.names import Names
from crosscut.store.lock import writer_lock
from material import ranker_with, stored_files

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")
WHOLE = Span("fruit_citrus", 0, 55)


def said(collection, query):
    return [(one.video, one.start, one.end) for one in collection.mentions(query)]


def speech_vectors(collection):
    model = collection.models.get()
    return {model.span(row): vector for row, vector in enumerate(model.take("speech", np.arange(len(model))))}


def changed_vectors(collection, before):
    now = speech_vectors(collection)
    assert now.keys() == before.keys()
    return {span for span in now if not np.allclose(now[span], before[span], atol=1e-5)}


def test_a_correction_reaches_search_mentions_quotes_and_vectors_and_undo_takes_it_out_of_all(samples, cli):
    root, before, places = samples.folder.root, speech_vectors(samples), said(samples, '"lemon"')
    stages, anchor = stored_files(samples), next(samples.segments("fruit_citrus")).span
    samples.assessor("me").judge(anchor, samples.link(anchor).hits[0].span, 2)
    grades, states = samples.judgments(), samples.status()

    preview = cli("correct", "lemon", "submarine", "--dry-run", "-c", root)
    assert "The [lemon → submarine] is a citrus" in preview.out and not said(samples, "submarine")
    assert len(cli("correct", "lemon", "submarine", "--json", "-c", root)["places"]) == len(places)

    assert said(samples, "submarine") == places and not said(samples, '"lemon"')
    assert not samples.corrections.unfinished()
    assert changed_vectors(samples, before) == {one.span for one in samples.segments() if "submarine" in one.text}
    by_meaning = samples.search("a u-boat under the sea", recipe=Recipe(weights={"speech": 1}))
    assert "submarine" in by_meaning.hits[0].segment.text and by_meaning.hits[0].segment.origin.endswith("+ corrected")
    found = samples.search("submarine")
    match = samples.match("submarine", found, found.hits[0])
    assert "submarine" in match.words and match.corrected
    assert all(one["corrected"] for one in cli("mentions", "submarine", "--json", "-c", root))
    assert "said, corrected" in cli("mentions", "submarine", "-c", root).out
    assert samples.judgments() == grades and stored_files(samples).items() >= stages.items()
    assert samples.status() == states

    cli("undo", cli("correct", "--list", "--json", "-c", root)[0]["change"], "-c", root)
    assert said(samples, '"lemon"') == places and not changed_vectors(samples, before)
    assert not samples.corrections.all() and not samples.corrections.unfinished()


def test_a_small_correction_uses_the_encoders_of_searches_and_gets_the_vectors_of_a_large_one(
    samples, tmp_path, monkeypatch
):
    def corrected_vectors(collection):
        collection.corrections.correct("citrus", "hesperid", video="fruit_citrus", at="0:15")
        files = sorted(collection.folder.root.glob("analysis/*/corrected-*"))
        assert len(files) == 3  # for sentences, for passages and for the pictures' space
        return np.concatenate([np.load(file)["vectors"].ravel() for file in files])

    copy = shutil.copytree(samples.folder.root, tmp_path / "copy")
    with monkeypatch.context() as patch:
        for loader in ("load_text_encoder", "load_description_encoder"):
            patch.setattr(f"crosscut.pipeline.model_encoders.{loader}", lambda *_, **__: pytest.fail("it was loaded"))
        as_small = corrected_vectors(samples)
    monkeypatch.setattr("crosscut.pipeline.corrected_speech._FEW_TEXTS", 0)
    with Collection(copy) as other:
        assert as_small == pytest.approx(corrected_vectors(other), abs=1e-5)


def test_it_outlives_training_and_a_transcript_with_other_times_and_leaves_later_videos_alone(archive):
    collection = archive.collection
    collection.corrections.correct("citrus", "hesperid", video="fruit_citrus", at="0:15")
    collection.corrections.correct("trees", "shrubs")
    text = archive.text("fruit_citrus")
    assert text.count("hesperid") == 1 and "other citrus fruit" in text and "evergreen shrubs" in text

    subtitles = archive.videos / "fruit_citrus.srt"
    subtitles.write_text(subtitles.read_text().replace("00:00:14,416", "00:00:14,900").replace("few people", "few"))
    (archive.videos / "later.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nThe trees are tall.\n")
    assert archive.ingest(use_transcript="always").updated
    collection.import_transcripts(archive.videos / "later.srt")
    collection.train(seed=1)
    assert archive.text("fruit_citrus") == text.replace("few people", "few")
    assert [one.video for one in collection.mentions('"trees"')] == ["later"]

    collection.corrections.correct("The trees are tall", "")  # It was made from a transcript alone.
    assert not collection.describe(Span("later", 0, 4)).text and not collection.mentions('"trees"')


def test_it_outlives_recognising_the_speech_and_names_guide_that(archive, monkeypatch):
    collection, video = archive.collection, archive.videos / "fruit_citrus.mp4"
    collection.corrections.correct("lemon", "citron", video="fruit_citrus", at=14.7)
    archive.ingest(video, use_transcript="never", language="en")
    unguided, stages = archive.text("fruit_citrus"), collection.videos.get("fruit_citrus").entry.stages
    assert unguided.count("citron") == 1 and "recognised by" in collection.describe(WHOLE).origin
    assert [one.places_now for one in collection.corrections.all()] == [1]

    assert not archive.ingest(video, names=[]).updated
    collection.storage.user_data.names.put("Zanzibar", "")
    assert not archive.ingest(video).updated and "list of names" in str(collection.videos.outdated()[0])
    # Whisper is prompted although nothing sounds like these names, and still they must not appear.
    prompts = []
    monkeypatch.setattr(Names, "prompt_for", lambda self, _: prompts.append(self._names) or "Zanzibar, Quixote.")
    archive.ingest(video, names=["Zanzibar", "Quixote"])
    assert prompts[0] == ["Quixote", "Zanzibar"]
    assert collection.videos.get("fruit_citrus").entry.stages["recognised"] != stages["recognised"]
    assert archive.text("fruit_citrus") == unguided and not collection.videos.outdated()
    assert collection.corrections.names() == ["Quixote", "Zanzibar"]


def test_while_another_writer_works_the_words_are_right_and_that_writer_makes_the_vectors(archive):
    collection, before = archive.collection, speech_vectors(archive.collection)
    with Collection(collection.folder.root) as other, other.storage.writing("ingest", builds=True):
        collection.corrections.correct("lemon", "violin")
        assert "being changed by" in archive.recorder.notes[-1]
        assert "fruit_citrus" in collection.corrections.unfinished() and not changed_vectors(collection, before)
        found = collection.search('"violin is a citrus"')
        assert "The violin is a citrus" in collection.match('"violin is a citrus"', found, found.hits[0]).words
        assert any("no vectors yet" in note for note in found.notes) and not collection.mentions('"lemon"')
        assert any("correct --finish" in (finding.fix or "") for finding in collection.doctor())
    assert not collection.corrections.unfinished() and changed_vectors(collection, before)

    with writer_lock(collection.folder, "ingest"):
        collection.history.undo()
        assert "lemon" in collection.describe(WHOLE).text and "corrected" not in collection.describe(WHOLE).origin


@pytest.mark.parametrize(
    "step", ["corrected_speech.CorrectedVectors.add", "building.write_shard", "session.write_manifest"]
)
def test_a_stop_at_any_step_loses_nothing(archive, monkeypatch, cli, step):
    def stop(*_):
        raise KeyboardInterrupt

    collection, before = archive.collection, speech_vectors(archive.collection)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"crosscut.pipeline.{step}", stop)
        collection.corrections.correct("lemon", "violin")
    with Collection(collection.folder.root) as reopened:
        assert "The violin is" in reopened.describe(WHOLE).text and not reopened.mentions('"lemon"')
    assert "finished the corrections" in cli("correct", "--finish", "-c", collection.folder.root).err
    assert changed_vectors(collection, before) and not collection.corrections.unfinished()


def test_corrections_and_names_come_back_from_a_backup_and_go_with_a_removed_video(archive, tmp_path):
    collection, before = archive.collection, speech_vectors(archive.collection)
    copy = shutil.copytree(collection.folder.root, tmp_path / "copy")
    archive.ingest(names=["ANDI"])
    collection.corrections.correct("lemon", "violin", video="fruit_citrus")
    (backup := tmp_path / "backup.json").write_text(collection.exchange.export_judgments())
    with Collection(copy) as other:
        other.exchange.import_judgments(backup)
        assert said(other, "violin") == said(collection, "violin") and other.corrections.names() == ["ANDI"]
        assert changed_vectors(other, before) and not changed_vectors(other, speech_vectors(collection))
        other.remove(["fruit_citrus"])
        other.exchange.import_judgments(backup)
        assert not re.search("lemon|violin|is a citrus fruit", other.exchange.export_judgments())


def test_imported_rows_get_the_words_and_keep_their_vectors_and_only_that_video_is_written(topics, cli):
    before, name = speech_vectors(topics), "t0_00000"
    cli("correct", "glacier", "ice sheet", "--video", name, "--at", 25, "--later", "-c", topics.folder.root)
    waiting = [(hit.span, hit.score) for hit in topics.search("sheet").hits]
    assert waiting and topics.corrections.unfinished() == [name]
    topics.corrections.finish()
    assert [(hit.span, hit.score) for hit in topics.search("sheet").hits] == waiting
    assert [(one.text[:9], one.origin) for one in topics.segments(name)] == [
        ("glacier i", "imported"),
        ("ice sheet", "imported + corrected"),
        ("glacier i", "imported"),
    ]
    assert topics.models.get().shards[-1].names == [name] and not changed_vectors(topics, before)
    cues = json.loads(topics.transcripts.text(name, "json"))["segments"]
    assert " ".join(cue["text"] for cue in cues) == " ".join(one.text for one in topics.segments(name))


def test_the_vector_index_proposes_a_video_whose_correction_is_not_finished(topics):
    anchor = next(topics.segments("t0_00000")).span
    best = ranker_with(topics, 20).rank(anchor, Recipe(), 3)
    topics.storage.finishes_corrections = False
    topics.corrections.correct("glacier", "Glacier", video=best.hits[0].span.video)
    again = ranker_with(topics, 20).rank(anchor, Recipe(), 3)
    assert again.indexed and [hit.span for hit in again.hits] == [hit.span for hit in best.hits]


def test_a_collection_of_format_1_is_corrected_and_keeps_its_segments(stored):
    before, grades = speech_vectors(stored), stored.judgments()
    stored.corrections.correct("lemon", "violin")
    assert changed_vectors(stored, before) and stored.judgments() == grades
    assert not stored.mentions('"lemon"') and not stored.corrections.unfinished()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lemon"], "give the OLD words and the NEW"),
        (["lemon", "lemon"], "are the same"),
        (["...", "x"], "at least one letter"),
        (["lemon", "a\x1b[2Jb"], "not text"),
        (["lemon", "x" * 1001], "at most 1000"),
        (["lemo", "x"], "there is no 'lemo' to correct"),
        (["Lemon", "x"], "which 'lemon' would match"),
        (["lemon", "x", "--at", "3"], "give --video too"),
        (["lemon", "x", "--video", "fruit_citrus", "--at", "3"], "the nearest is at 0:15"),
        (["lemon", "x", "--video", "nothing"], "nothing"),
    ],
)
def test_a_bad_correction_is_refused_with_its_cause(stored, cli, arguments, cause):
    assert cause in cli("correct", *arguments, "-c", stored.folder.root, status=2).err
    assert not stored.corrections.all()


def test_an_export_beside_its_video_changes_nothing_until_somebody_edits_it(archive, cli):
    collection, root = archive.collection, archive.collection.folder.root
    own = archive.videos / "fruit_citrus.srt"
    assert "never writes over" in cli("export", "transcript", "fruit_citrus", "-o", own, "-c", root, status=2).err
    own.rename(own.with_suffix(".vtt"))
    archive.ingest()
    change = collection.corrections.correct("lemon", "violin")
    for suffix in ("srt", "srt", "txt", "json"):
        cli("export", "transcript", "fruit_citrus", "-o", own.with_suffix(f".{suffix}"), "-c", root)
    words = [word for cue in json.loads(own.with_suffix(".json").read_text())["segments"] for word in cue["words"]]
    assert {(word["word"], word["heard"]) for word in words if "corrected" in word} >= {(" violin", "lemon")}

    collection.history.undo(change.id)
    assert not archive.ingest().updated and "The lemon is" in archive.text("fruit_citrus")
    own.write_text(own.read_text().replace("evergreen", "tall"))
    assert archive.ingest().updated == ["fruit_citrus"] and "tall trees" in archive.text("fruit_citrus")
    assert "never writes over" in cli("export", "transcript", "fruit_citrus", "-o", own, "-c", root, status=2).err


def test_an_export_beside_an_imported_transcript_does_not_replace_it(archive, tmp_path):
    collection, folder = archive.collection, tmp_path / "transcripts"
    folder.mkdir()
    (folder / "talk.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:09.000\nWe ran Andy twice.\n")
    collection.import_transcripts(folder)
    collection.corrections.correct("Andy", "ANDI")
    collection.transcripts.export("talk", folder / "talk.srt")
    assert collection.import_transcripts(folder).unchanged == ["talk"]
    with pytest.raises(CrosscutError, match="does not say a format"):
        collection.transcripts.export("talk", folder / "talk.docx")


def test_no_summary_keeps_the_corrected_words_of_a_removed_video(topics):
    history, name = topics.history, "t0_00000"
    topics.corrections.correct("glacier", "Perito", video=name, at=25)
    history.undo(history.undo().id)
    topics.corrections.correct("Perito", "Moreno")
    topics.corrections.correct("Moreno", "", video=name)
    topics.remove([name])
    assert not re.search("glacier|Perito|Moreno", topics.exchange.export_judgments())
