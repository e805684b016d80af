"""Speech in the pictures' own space, with the real text tower."""

import numpy as np
import pytest

from crosscut import CrosscutError, Span
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.settings import ModelSettings
from crosscut.pipeline.shared_speech import can_share_space
from material import stored_files, topic_of


def first_segment(collection, video):
    return next(collection.segments(video)).span


def is_said(collection, video, quote):
    words = [
        word for word in collection.videos.get(video).words if quote.start <= (word.start + word.end) / 2 <= quote.end
    ]
    return "".join(word.text for word in words).strip() == quote.text


def test_silent_pictures_and_a_radio_programme_link_to_their_subjects(samples):
    for video in ("fruit_slideshow", "music_radio"):
        anchor = first_segment(samples, video)
        assert [topic_of(hit.span) for hit in samples.link(anchor, 2, "crossmodal").hits] == [topic_of(anchor)] * 2


def test_expansion_and_explanations_quote_single_sentences_at_their_own_times(samples):
    slides, radio = first_segment(samples, "fruit_slideshow"), first_segment(samples, "music_radio")
    expansion = samples.expand(slides)
    assert topic_of(expansion.transcripts[0].span) == "fruit" and expansion.words
    for one in expansion.transcripts:
        assert is_said(samples, one.span.video, one.sentence) and len(one.sentence.text) < len(one.segment.text)
    best = samples.expand(radio).frames[0]
    keyframe = samples.videos.get(best.span.video).keyframes[best.keyframe]
    assert topic_of(best.span) == "music"
    assert keyframe.start - 0.001 <= best.frame.start < best.frame.end <= keyframe.end + 0.001

    ranking = samples.link(radio, 1, "crossmodal")
    explanation = samples.explain(ranking, ranking.hits[0])
    assert explanation.shown_to_said is None and is_said(samples, radio.video, explanation.said_to_shown.sentence)
    assert explanation.said_to_shown.frame.overlap(ranking.hits[0].span)


def test_a_span_that_is_no_segment_is_pooled_from_its_own_sentences(samples):
    model, span = samples.models.get(), first_segment(samples, "fruit_citrus")
    video = model.video(span.video)
    sentence = video.shared_sentences(span, model.keys)[1]
    alone = Span(span.video, sentence.words[0].start, sentence.words[-1].end)
    np.testing.assert_allclose(video.pool_shared([alone], model.keys)[0], sentence.vector, atol=1e-3)


def test_speech_is_not_encoded_for_pictures_that_are_not_there():
    spoken, silent = VideoEntry("a", "a", 9, {}, words=20), VideoEntry("b", "b", 9, {}, pictures=2)
    assert can_share_space(ModelSettings(), [spoken, silent]) and not can_share_space(ModelSettings(), [spoken])
    assert not can_share_space(ModelSettings(visual_encoder="vgg19"), [spoken, silent])


def test_format_1_ranks_without_the_vectors_until_it_is_asked_to_make_them(stored):
    def is_waiting():
        return any("what is said with what is shown" in one.what for one in stored.videos.outdated())

    anchor = first_segment(stored, "fruit_citrus")
    assert is_waiting() and "crossmodal" not in stored.link(anchor).weights
    with pytest.raises(CrosscutError, match="run `crosscut train`"):
        stored.link(anchor, recipe="crossmodal")
    assert stored.expand(anchor).transcripts[0].sentence.text

    others = [name for name in stored.models.get().names if name != anchor.video]
    stored.remove(others[2:])  # which trains again, but must not encode the whole collection's speech
    assert is_waiting() and not stored_files(stored, "analysis/*/shared*")
    pictures = stored_files(stored, "analysis/*/visual*")
    stored.train()
    assert not is_waiting() and stored.link(anchor, recipe="crossmodal").hits
    assert stored_files(stored, "analysis/*/shared*") and stored_files(stored, "analysis/*/visual*") == pictures
