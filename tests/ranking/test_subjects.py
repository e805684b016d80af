"""Segments that are encoded whole, and links by the subject of the talk around them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from crosscut import Collection, Recipe, Span
from crosscut.index.query_encoders import query_encoder

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")
JARGON = {
    "sailing": ["keel", "rudder", "mainsail", "harbour", "anchor", "tide"],
    "baking": ["dough", "yeast", "oven", "crust", "flour", "loaf"],
    "chess": ["bishop", "gambit", "endgame", "pawn", "castling", "knight"],
}
SMALL_TALK = "Yes, I think so too, that is just what I wanted to say."
SUBJECT = Recipe(weights={"subject": 1})


def save_talk(folder, subject, number):
    """Six cues of 31 s. The fourth says nothing of the subject."""
    random, cues = np.random.default_rng(number), []
    for cue in range(6):
        text = (
            SMALL_TALK if cue == 3 else "Mind the {}, the {} and the {}.".format(*random.permutation(JARGON[subject]))
        )
        start, end = (f"{second // 60:02}:{second % 60:02}.000" for second in (31 * cue, 31 * cue + 31))
        cues.append(f"{start} --> {end}\n{text}\n")
    (folder / f"{subject}_{number}.vtt").write_text("WEBVTT\n\n" + "\n".join(cues))


@pytest.fixture(scope="module")
def imported_talks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talks")
    for number in range(12):
        save_talk(folder, list(JARGON)[number % 3], number)
    with Collection(folder / "collection") as collection:
        collection.import_transcripts(folder)
    return folder / "collection"


@pytest.fixture
def talks(imported_talks, tmp_path):
    with Collection(shutil.copytree(imported_talks, tmp_path / "talks")) as collection:
        yield collection


def subjects_of(ranking):
    return {hit.span.video.partition("_")[0] for hit in ranking.hits}


def small_talk(collection, video):
    return next(one.span for one in collection.segments() if (one.span.video, one.text) == (video, SMALL_TALK))


def test_talk_that_names_no_subject_is_linked_by_the_talk_around_it(talks):
    anchor = small_talk(talks, "baking_1")
    assert len(subjects_of(talks.link(anchor, 6, "speech"))) > 1
    assert subjects_of(talks.link(anchor, 3)) == {"baking"}
    assert talks.link(anchor, 3).basis == "speech 1 + keywords 1 + subject 4"
    assert subjects_of(talks.link(replace(anchor, start=anchor.start + 2), 3, SUBJECT)) == {"baking"}
    assert not talks.link(anchor, 3, replace(SUBJECT, hide="speech")).hits


def test_a_video_that_is_added_gets_its_subject_without_training(talks, tmp_path):
    folder = talks.models.get().record.folder
    save_talk(tmp_path, "chess", 99)
    talks.import_transcripts(tmp_path / "chess_99.vtt")
    assert talks.models.get().record.folder == folder
    assert subjects_of(talks.link(small_talk(talks, "chess_99"), 3, SUBJECT)) == {"chess"}


def test_a_pool_gets_the_scores_of_a_scan(talks):
    anchor = Span("sailing_0", 5, 50)
    scanned = talks.link(anchor, 2).hits
    pooled = talks.models.ranker().rank(anchor, Recipe(), 2, pool=[hit.span for hit in scanned])
    assert [hit.score for hit in pooled.hits] == pytest.approx([hit.score for hit in scanned], abs=1e-5)


def test_a_segment_is_encoded_whole_and_another_span_stays_near_its_own_words(samples, loaded_encoders):
    model = samples.models.get()
    video, encoder = model.video("fruit_citrus"), query_encoder(model, "text")

    def cosine(span, keys=model.keys):
        return video.pool([span], keys)[0][0] @ loaded_encoders.vector(encoder, samples.describe(span).text)

    segment = model.span(model.rows_of("fruit_citrus").start)
    assert cosine(segment) == pytest.approx(1, abs=1e-4) and cosine(segment, replace(model.keys, passages="")) < 0.97
    sentence = video.sentences_in(segment, model.keys)[1].words
    assert cosine(Span("fruit_citrus", sentence[0].start, sentence[-1].end)) > 0.95
