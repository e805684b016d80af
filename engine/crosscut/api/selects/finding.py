"""Finds the span to keep for a moment or a hit: the whole sentence that is said, or the shot that is shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from crosscut.api.footage import Footage
from crosscut.api.videos import Video
from crosscut.base.errors import MediaError
from crosscut.domain.hits import Match
from crosscut.domain.quotes import Quote
from crosscut.domain.spans import Span
from crosscut.domain.transcripts import Word
from crosscut.media.decoder import Decoder
from crosscut.ranking.explaining import Explanation
from crosscut.ranking.matching import WORDS_AROUND_PHRASE
from crosscut.text.sentences import sentence_ends, sentence_starts

NEAR_CUT = 0.4  # seconds by which a cut may differ from where shot detection put it

_LONG_PAUSE = 2.0  # seconds; ends a sentence that has no full stop
_MAX_WORDS = 80  # a longer run without a full stop is taken for a transcript without punctuation
_REACH = 180.0  # seconds on each side of a span in which its sentences are sure to begin and end
_TICK = 0.001  # spans are kept to this


def span_of_words(video: Video, words: Sequence[Word]) -> Span:
    """A word belongs to the span that holds its middle, so the span must pass a last word that has no length."""
    end = max(max(word.end, word.start + _TICK) for word in words)
    return Span(video.entry.name, min(word.start for word in words), end)


def sentences_around(video: Video, span: Span) -> Span | None:
    """Returns the whole sentences in which a span's words are said, or that are being said during it."""
    sentences = _sentences(video.words_in(Span(span.video, max(span.start - _REACH, 0), span.end + _REACH)))
    touched = [words for words in sentences if any(span.start <= _middle(word) < span.end for word in words)]
    touched = touched or [words for words in sentences if span_of_words(video, words).overlap(span)][-1:]
    return span_of_words(video, [word for words in touched for word in words]) if touched else None


def shot_around(video: Video, footage: Footage, time: float) -> Span:
    """Returns the shot that is shown at a time. If the file is there, its cuts are found to the frame."""
    shots = video.shots()
    start, end = shots[max(bisect_right(shots, time, key=lambda shot: shot[0]) - 1, 0)]
    if not footage.has_frames:
        return Span(video.entry.name, start, end)
    grid = footage.grid()
    edges = [start, end]
    if footage.path and footage.is_readable:
        with suppress(MediaError), Decoder() as decoder:
            edges = [decoder.exact_cut(footage.path, one) if 0 < one < shots[-1][1] else one for one in edges]
    first = min(max(grid.nearest_frame(edges[0]), 0), footage.length(grid) - 1)
    stop = max(min(grid.nearest_frame(edges[1]), footage.length(grid)), first + 1)
    return Span(video.entry.name, max(grid.time_of(first), 0), grid.time_of(stop))


def is_shot(video: Video, span: Span) -> bool:
    """Tells whether a span was cut for its pictures: it starts or ends at a cut, and neither end is at a word's."""
    if not video.keyframes:
        return False
    if words := video.words_in(span):
        said = span_of_words(video, words)
        if min(abs(said.start - span.start), abs(said.end - span.end)) < 2 * _TICK:
            return False
    shots = video.shots()
    starts_at = [start for start, _ in shots if abs(start - span.start) <= NEAR_CUT]
    ends_at = [end for _, end in shots if abs(end - span.end) <= NEAR_CUT]
    # The file's own start or end is no sign by itself.
    return bool(starts_at and ends_at) or any(0 < time < shots[-1][1] for time in starts_at + ends_at)


def is_rough_shot(video: Video, footage: Footage, span: Span) -> bool:
    """Tells whether a span is a shot whose cuts could not be found to the frame, since its file cannot be read."""
    if footage.is_readable or not (video.entry.has_media and video.keyframes) or len(video.shots()) < 2:
        return False
    return span == shot_around(video, footage, (span.start + span.end) / 2)


def words_matched(video: Video, match: Match) -> Span | None:
    """Returns when the words are said by which a search's hit was found, or None if it was found by its picture."""
    if not (match.is_spoken and match.quote):
        return None
    if match.by != "phrase":
        return span_of_quote(video, match.quote)
    # The quotation has some words on each side of the phrase, which may belong to other sentences.
    words = video.words_in(span_of_quote(video, match.quote))
    first = bisect_left(words, match.jump_in, key=_middle)
    phrase = words[first : max(len(words) - WORDS_AROUND_PHRASE, first + 1)]
    return span_of_words(video, phrase) if phrase else span_of_quote(video, match.quote)


def words_shared(video: Video, target: Span, explanation: Explanation) -> Span | None:
    """Returns a target's sentence that has most of the shared words, or else the one that fits the anchor's frame."""
    terms = [term.casefold() for term in explanation.words]

    def worth(words: Sequence[Word]) -> float:
        text = "".join(word.text for word in words).casefold()
        return sum(1 / (2 + position) for position, term in enumerate(terms) if term in text)  # the rarest is first

    best = max(_sentences(video.words_in(target)), key=worth, default=())
    if worth(best):
        return span_of_words(video, best)
    return span_of_quote(video, explanation.shown_to_said.sentence) if explanation.shown_to_said else None


def frame_shared(video: Video, target: Span, explanation: Explanation) -> float:
    """Returns when a link's target shows the frame that is most like the anchor's, or else that fits its words."""
    keyframe = explanation.said_to_shown.keyframe if explanation.said_to_shown else None
    if explanation.frames:
        keyframe = explanation.frames.target
    return target.start if keyframe is None else video.keyframes[keyframe].start


def span_of_quote(video: Video, quote: Quote) -> Span:
    return Span(video.entry.name, quote.start, max(quote.end, quote.start + _TICK))


def _sentences(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Divides words at full stops and long pauses, and where there is no punctuation at shorter pauses too."""
    ends = sentence_ends(words)
    breaks = [n for n in range(1, len(words)) if ends[n - 1] or words[n].start - words[n - 1].end >= _LONG_PAUSE]
    sentences = []
    for first, stop in pairwise([0, *breaks, len(words)] if words else []):
        run = words[first:stop]
        starts = sentence_starts(run) if len(run) > _MAX_WORDS else [0]
        sentences += [run[start:end] for start, end in pairwise([*starts, len(run)])]
    return sentences


def _middle(word: Word) -> float:
    return (word.start + word.end) / 2
