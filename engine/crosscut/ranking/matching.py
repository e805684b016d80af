"""Finds where in a hit a search was found: the time to jump in at, the frame, and the words with their own times."""

from collections.abc import Mapping

import numpy as np

from crosscut.base.vectors import Vectors, earliest_best
from crosscut.domain.hits import Hit, Match
from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import Quote, WrittenText
from crosscut.domain.spans import Span
from crosscut.index.bm25 import Bm25
from crosscut.index.model import IndexedModel
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.quoted import occurrences
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Sources
from crosscut.store.videos.video import Video

WORDS_AROUND_PHRASE = 6  # words quoted on each side of a phrase
_KEYWORDS_AGAINST_MEANING = 0.7  # BM25's share against the cosine, in choosing a hit's sentence


def match_in(query: SearchQuery, hit: Hit, channels: Mapping[str, Channel], sources: Sources) -> Match:
    """It jumps in at a quoted phrase, or else at the sentence, the frame or the written text that added most."""
    video, span = query.model.video(hit.span.video), hit.span
    keyframe = _best_frame(query, video, hit)
    shown_at = None if keyframe is None else max(video.keyframes[keyframe].start, span.start)
    phrases = query.steps[0].phrases
    moment, quote = _phrase(query.model, span, phrases[0]) if phrases else (None, None)
    ranks_speech = any(channels[name].modality == "speech" for name in hit.shares if name in channels)
    by, written = ("phrase", None) if quote and ranks_speech else _found_by(query, hit, channels, sources)
    if written:
        moment, is_spoken = written.start, False
        if written.source == SCREEN:
            shown_at = max(written.start, span.start)
            keyframe = _keyframe_at(video, span, shown_at)
    elif by == "phrase":
        is_spoken = True
    else:
        is_spoken = by in channels and channels[by].modality == "speech"
        quote = _best_sentence(query, video, hit) if is_spoken else None
        if quote is None and shown_at is not None:  # A silent shot can rank by the words that are said around it.
            is_spoken = False
        moment = quote.start if quote else shown_at
    jump_in = round(span.start if moment is None else max(moment, span.start), 3)
    if not is_spoken:
        quote = next((one for one in _sentences(query.model, video, span)[0] if one.start <= jump_in < one.end), None)
    # The quotation can lie partly outside the hit, as a phrase does that runs past a cut.
    said = query.model.text.found_in(f"{hit.segment.text} | {quote.text if quote else ''}", span.video, query.keywords)
    seen = query.model.text.found_in(written.text, span.video, query.keywords) if written else {}
    keywords = tuple(dict.fromkeys(word for words in (*seen.values(), *said.values()) for word in words))
    corrected = quote is not None and query.model.is_corrected(span.video, quote.start, quote.end)
    return Match(jump_in, by, is_spoken, quote, keywords, keyframe, shown_at, written, corrected)


def _found_by(
    query: SearchQuery, hit: Hit, channels: Mapping[str, Channel], sources: Sources
) -> tuple[str, WrittenText | None]:
    """The channel that found a hit, and its text if that is not speech. A phrase that is not written is said."""
    if not query.steps[0].phrases:
        by = _leading_channel(hit, channels)
        return by, channels[by].written_match(query, hit, sources) if by in channels else None
    for name in sorted(hit.shares, key=hit.shares.__getitem__, reverse=True):
        if name in channels and (written := channels[name].written_match(query, hit, sources)):
            return name, written
    return "phrase", None


def _keyframe_at(video: Video, span: Span, moment: float) -> int | None:
    """The keyframe that stands for a moment of the span."""
    return next((one for one in video.keyframes_in(span) if video.keyframes[one].end > moment), None)


def _leading_channel(hit: Hit, channels: Mapping[str, Channel]) -> str:
    """The channel that added most, of the modality that added most. Speech divides its part between two channels."""
    shares = {channels[name]: share for name, share in hit.shares.items() if name in channels and share}

    def part_of_its_modality(channel: Channel) -> float:
        alike = (one for one in shares if one is channel or (channel.modality and one.modality == channel.modality))
        return sum(shares[one] for one in alike)

    if not shares:
        return next(iter(hit.shares))
    return max(shares, key=lambda channel: (part_of_its_modality(channel), shares[channel])).name


def _best_frame(query: SearchQuery, video: Video, hit: Hit) -> int | None:
    shown, vectors = video.keyframes_in(hit.span), video.keyframe_vectors(query.model.keys)
    vector = query.visual_vector(query.steps[0]) if "visual" in hit.shares else None
    if not shown or vectors is None or vector is None:
        return None
    return shown[earliest_best(vectors[shown] @ vector)]


def _phrase(model: IndexedModel, span: Span, phrase: str) -> tuple[float | None, Quote | None]:
    """When the phrase itself begins, and the phrase among the words around it."""
    alone, among = (occurrences(model, phrase).in_span(span, around) for around in (0, WORDS_AROUND_PHRASE))
    return (alone.start, Quote(among.text, among.start, among.end)) if alone and among else (None, None)


def _best_sentence(query: SearchQuery, video: Video, hit: Hit) -> Quote | None:
    quotes, vectors = _sentences(query.model, video, hit.span)
    if not quotes:
        return None
    bm25 = Bm25(query.model.text, query.keywords)
    scores = np.float32(_KEYWORDS_AGAINST_MEANING) * bm25.of_texts([one.text for one in quotes], hit.span.video)
    if vectors is not None and "speech" in hit.shares and (wanted := query.speech_vector(query.steps[0])) is not None:
        scores += vectors @ wanted
    return quotes[earliest_best(scores)]


def _sentences(model: IndexedModel, video: Video, span: Span) -> tuple[list[Quote], Vectors | None]:
    """A span's sentences and their vectors. Imported rows have neither, so the rows that it overlaps stand in."""
    if sentences := video.sentences_in(span, model.keys):
        return [Quote.of(one.words) for one in sentences], np.stack([one.vector for one in sentences])
    if not video.entry.imported:
        return [], None
    rows = model.rows_making_up(span).tolist()
    return [Quote(one.text, one.span.start, one.span.end) for one in model.segments(rows) if one.text], None
