"""The occurrences of a phrase: how many there are, which rows hold them, and their words and times."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from crosscut.base.ranges import Integers, expanded
from crosscut.base.vectors import Mask, Rows
from crosscut.domain.mentions import SAID, SCREEN, Mention
from crosscut.domain.spans import Span
from crosscut.index.timed_text import ShardText, TimedText
from crosscut.store.text_index.windows import Windows

_CONTEXT = 6  # words on each side of a mention


class Found(NamedTuple):
    """Stretches of one shard's text, each from a first position up to a last."""

    firsts: Integers
    lasts: Integers


class Occurrences:
    """Takes what was found in each shard, and leaves out what lies in videos that are not visible."""

    def __init__(self, text: TimedText, found: Sequence[Found]) -> None:
        self._text = text
        self.touching, self.starting_in = lru_cache(1)(self._touching), lru_cache(1)(self._starting_in)
        self._parts: list[tuple[ShardText, Found, Rows]] = []
        for shard, (firsts, lasts) in zip(text.shards, found, strict=True):
            videos = shard.track_videos[shard.index.tracks_at(firsts)]
            if (shown := videos >= 0).any():
                self._parts.append((shard, Found(firsts[shown], lasts[shown]), videos[shown]))

    def __len__(self) -> int:
        return sum(len(videos) for _, _, videos in self._parts)

    def counts(self) -> dict[str, int]:
        """Returns the number of occurrences in each video that has any."""
        return {video: len(found.firsts) for video, (_, found) in self._by_video.items()}

    def _touching(self, windows: Windows) -> Mask:
        """Tells which windows hold any word of an occurrence."""
        held = np.zeros(len(windows), bool)
        for shard, found, _ in self._parts:
            held[windows.pairs(shard.index.places(expanded(*found)[1], shard.track_videos))[1]] = True
        return held

    def _starting_in(self, windows: Windows) -> tuple[Mask, Mask]:
        """Marks the windows that hold a whole occurrence, and those that start one which no window holds whole."""
        whole, cut = np.zeros(len(windows), bool), np.zeros(len(windows), bool)
        for shard, (firsts, lasts), _ in self._parts:
            occurrences, rows = windows.pairs(shard.index.places(firsts, shard.track_videos))
            is_whole = windows.holds(rows, shard.index.places(lasts - 1, shard.track_videos), occurrences)
            is_cut = np.ones(len(firsts), bool)
            is_cut[occurrences[is_whole]] = False
            whole[rows[is_whole]] = True
            cut[rows[is_cut[occurrences]]] = True
        return whole, cut

    def mentions(self, video: str | None = None) -> Iterator[Mention]:
        """Yields the occurrences, or one video's, in order of the videos' names and of time."""
        for name in sorted(self._by_video) if video is None else [video]:
            if name in self._by_video:
                shard, found = self._by_video[name]
                yield from sorted(self._mentions(name, shard, found), key=lambda one: (one.start, one.end))

    def in_span(self, span: Span, around: int = 0) -> Mention | None:
        """Returns the first occurrence that lies in a span, or else the first that runs out of it or into it.

        With `around`, that many words on each side are part of its text and of its times.
        """
        if span.video not in self._by_video:
            return None
        shard, (firsts, lasts) = self._by_video[span.video]
        whole = self._text.model.whole
        is_text_row = np.array([whole.row_at(span) is not None])
        window = Windows(np.array([self._text.model.number_of(span.video)]), [span.start], [span.end], is_text_row)
        owners, positions = expanded(firsts, lasts)
        held = np.zeros(len(positions), bool)
        held[window.pairs(shard.index.places(positions, shard.track_videos))[0]] = True
        if not held.any():
            return None
        counts = np.bincount(owners[held], minlength=len(firsts))
        starts_inside = held[positions == firsts[owners]]
        best = np.lexsort((~starts_inside, counts < lasts - firsts, counts == 0))[:1]
        return next(self._mentions(span.video, shard, _widened(shard, Found(firsts[best], lasts[best]), around)))

    @cached_property
    def _by_video(self) -> dict[str, tuple[ShardText, Found]]:
        names, by_video = self._text.model.names, {}
        for shard, (firsts, lasts), videos in self._parts:
            for video in np.flatnonzero(np.bincount(videos)).tolist():
                own = slice(*np.searchsorted(videos, (video, video + 1)))
                by_video[names[video]] = shard, Found(firsts[own], lasts[own])
        return by_video

    def _mentions(self, video: str, shard: ShardText, found: Found) -> Iterator[Mention]:
        index, context = shard.index, _widened(shard, found, _CONTEXT)
        starts, ends = index.arrays["starts"], index.arrays["ends"]
        # Words that are said follow each other. Words on screen are there together, for as long as all of them are.
        start_of, end_of = (max, min) if self._text.source == SCREEN else (min, max)
        for first, last, before, after in zip(*(edges.tolist() for edges in (*found, *context)), strict=True):
            written, (lead, trail) = index.text(first, last), index.punctuation(first, last)
            start, end = start_of(starts[first:last].tolist()) / 1000, end_of(ends[first:last].tolist()) / 1000
            yield Mention(
                video,
                start,
                end,
                written[lead : len(written) - trail],
                self._text.source,
                (index.text(before, first) + written[:lead]).lstrip(),
                (written[len(written) - trail :] + index.text(last, after)).rstrip(),
                corrected=self._text.source == SAID and self._text.model.is_corrected(video, start, end),
            )


def _widened(shard: ShardText, found: Found, words: int) -> Found:
    """Adds words on each side, as far as the track goes."""
    tracks, offsets = shard.index.tracks_at(found.firsts), shard.index.arrays["track_offsets"]
    return Found(
        np.maximum(found.firsts - words, offsets[tracks]), np.minimum(found.lasts + words, offsets[tracks + 1] - 1)
    )
