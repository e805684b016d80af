"""Finds where in a hit a search was found: the time to jump in at, and the frame and the words."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut.base.vectors import earliest_best
from crosscut.domain.hits import Hit, Match
from crosscut.domain.transcripts import Word
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.quoted import occurrences
from crosscut.ranking.queries.search import SearchQuery
from crosscut.store.videos.video import Video

_Quotation = tuple[float | None, Sequence[Word]]  # when the words that matched begin, and the words to show


def match_in(query: SearchQuery, hit: Hit, channels: Mapping[str, Channel]) -> Match:
    """It jumps in at a quoted phrase, or else at what the channel with the greatest share found."""
    video, step, text = query.model.video(hit.span.video), query.steps[0], hit.segment.text
    said = query.model.text.found_in(text, hit.span.video, query.keywords)
    keywords = tuple(dict.fromkeys(word for words in said.values() for word in words))
    if step.phrases:
        by, is_spoken = "phrase", True
        said_at, words = _phrase(query, hit, step.phrases[0])
    else:
        by = max(hit.shares, key=lambda name: (name in channels and hit.shares[name] != 0, hit.shares[name]))
        is_spoken = by in channels and channels[by].modality == "speech"
        said_at, words = _best_words(query, video, hit, keywords)
    keyframe = _best_frame(query, video, hit)
    shown_at = None if keyframe is None else max(video.keyframes[keyframe].start, hit.span.start)
    moment = said_at if is_spoken else shown_at
    jump_in = round(hit.span.start if moment is None else max(moment, hit.span.start), 3)
    return Match(jump_in, by, is_spoken, "".join(word.text for word in words).strip(), keywords, keyframe, shown_at)


def _best_frame(query: SearchQuery, video: Video, hit: Hit) -> int | None:
    shown, vectors = video.keyframes_in(hit.span), video.keyframe_vectors(query.model.keys)
    vector = query.visual_vector(query.steps[0]) if "visual" in hit.shares else None
    if not shown or vectors is None or vector is None:
        return None
    return shown[earliest_best(vectors[shown] @ vector)]


def _phrase(query: SearchQuery, hit: Hit, phrase: str) -> _Quotation:
    if not (found := occurrences(query.model, phrase).in_span(hit.span)):
        return None, ()
    return found.start, [Word(found.start, found.end, found.before + found.text + found.after)]


def _best_words(query: SearchQuery, video: Video, hit: Hit, keywords: tuple[str, ...]) -> _Quotation:
    """The stretch of speech with the most keywords, and of those the nearest in meaning."""
    vector = query.speech_vector(query.steps[0]) if "speech" in hit.shares else None
    if vector is None and not keywords:
        return None, ()

    def keywords_in(words: Sequence[Word]) -> int:
        return len(query.model.text.found_in("".join(word.text for word in words), hit.span.video, query.keywords))

    words: Sequence[Word] = video.words_in(hit.span)
    if stretches := video.sentences_in(hit.span, query.model.keys):
        counts = [keywords_in(stretch.words) for stretch in stretches]
        fullest = [stretch for stretch, count in zip(stretches, counts, strict=True) if count == max(counts)]
        nearest = 0 if vector is None else earliest_best(np.stack([one.vector for one in fullest]) @ vector)
        words = fullest[nearest].words
    return (words[0].start if words else None), words
