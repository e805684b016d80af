"""Builds the arrays of a shard's index of timed text. `reading.py` explains them.

Pairs of numbers are sorted as the two halves of one 64-bit number, which is many times quicker than `argsort`.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import Integers, counted_values, expanded, first_of_each, offsets_of
from crosscut.base.vectors import Mask, Rows
from crosscut.domain.intervals import Interval
from crosscut.store.text_index.arrays import Arrays, string_arrays
from crosscut.store.text_index.reading import TextIndex
from crosscut.store.text_index.tokenising import Tokenised
from crosscut.store.text_index.tracks import Track
from crosscut.store.text_index.windows import Windows
from crosscut.text.words import is_stop_word, spelling, stem

_BLOCK = 2**18  # about this many words are matched with their rows at a time, which bounds the memory used


class VideoText(NamedTuple):
    """A video's tracks, and the times of its rows in the shard."""

    tracks: Sequence[Track]
    rows: Sequence[Interval]


class _Postings(NamedTuple):
    """The rows in which one block's stems occur, and how often. `sizes` has the number of rows for each stem."""

    stems: Integers
    sizes: Rows
    rows: NDArray[np.int32]
    counts: NDArray[np.uint16]


def build_text_index(videos: Sequence[VideoText]) -> TextIndex:
    tracks = [track for video in videos for track in video.tracks]
    tokenised = Tokenised(tracks)
    vocabulary, new_numbers, is_stop = _vocabulary_arrays(tokenised)
    arrays: dict[str, NDArray[Any]] = {
        **vocabulary,
        **string_arrays("token_texts", [token.text for token in tokenised.tokens]),
        "token_margins": tokenised.margins,
        "token_terms": new_numbers[tokenised.token_terms],
        "track_offsets": 1 + offsets_of(np.array([len(stream.tokens) + 1 for stream in tokenised.streams], np.intp)),
        "track_videos": np.array([number for number, video in enumerate(videos) for _ in video.tracks], np.int32),
        "track_is_rough": np.array([track.is_rough for track in tracks], bool),
        "are_text_rows": np.array(
            [any(row in track.rows for track in video.tracks) for video in videos for row in video.rows], bool
        ),
    }
    arrays |= _stream_arrays(tokenised, arrays["track_offsets"], new_numbers)
    tokenised.streams.clear()  # `tokenised` refers to itself, so deleting it would not free them at once
    terms = arrays["token_terms"][arrays["tokens"]]
    arrays |= _position_arrays(terms, len(is_stop))
    times = np.array([row for video in videos for row in video.rows]).reshape(-1, 2)
    row_videos = np.repeat(np.arange(len(videos)), [len(video.rows) for video in videos])
    windows = Windows(row_videos, times[:, 0], times[:, 1], arrays["are_text_rows"])
    return TextIndex({**arrays, **_row_arrays(TextIndex(arrays), windows, terms, is_stop)})


def _vocabulary_arrays(tokenised: Tokenised) -> tuple[Arrays, NDArray[np.int32], Mask]:
    """Sorts the terms. Also returns their new numbers, with -1 at the end for no term, and which are stop words."""
    terms = sorted((key, spelling(form), form, number) for (key, form), number in tokenised.terms.items())
    term_stems = [(key, stem(form, key.language)) for key, _, form, _ in terms]
    stems = sorted(set(term_stems))
    stem_numbers = {one: number for number, one in enumerate(stems)}
    keys = sorted(set(tokenised.keys))
    vocabularies = [(*key, _extent(terms, key), _extent(stems, key)) for key in keys]
    new_numbers = np.full(len(terms) + 1, -1, np.int32)
    new_numbers[[term[3] for term in terms]] = np.arange(len(terms))
    arrays: Arrays = {
        "vocabularies": np.frombuffer(json.dumps(vocabularies).encode(), np.uint8),
        "track_vocabularies": np.array([bisect_left(keys, key) for key in tokenised.keys], np.int32),
        "term_stems": np.array([stem_numbers[one] for one in term_stems], np.int32),
        **string_arrays("spellings", [term[1] for term in terms]),
        **string_arrays("forms", [term[2] for term in terms]),
        **string_arrays("stems", [text for _, text in stems]),
    }
    return arrays, new_numbers, np.array([is_stop_word(term[2]) for term in terms], bool)


def _extent(items: Sequence[tuple[Any, ...]], key: tuple[Any, ...]) -> tuple[int, int]:
    return bisect_left(items, key, key=lambda item: item[0]), bisect_right(items, key, key=lambda item: item[0])


def _stream_arrays(tokenised: Tokenised, track_offsets: Rows, new_numbers: NDArray[np.int32]) -> Arrays:
    """Lays the tracks end to end, and sorts their runs by term."""
    arrays = {name: np.zeros(track_offsets[-1], np.int32) for name in ("tokens", "starts", "ends")}
    runs = [np.zeros((0, 3), np.int32)]
    for stream, offset in zip(tokenised.streams, track_offsets.tolist(), strict=False):
        for name, values in arrays.items():
            values[offset : offset + len(stream.tokens)] = getattr(stream, name)
        runs.append(stream.runs + np.array([offset, offset, 0], np.int32))
    firsts, lasts, terms = np.concatenate(runs).T
    order = np.lexsort((firsts, new_numbers[terms]))
    run_offsets = offsets_of(np.bincount(new_numbers[terms], minlength=len(new_numbers) - 1))
    return {**arrays, "run_firsts": firsts[order], "run_lasts": lasts[order], "run_offsets": run_offsets}


def _position_arrays(terms: NDArray[np.int32], count: int) -> Arrays:
    """Lists the positions of each term."""
    packed = terms.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(terms), dtype=np.int32)
    packed.sort()
    packed = packed[np.searchsorted(packed, 0) :]  # without the empty tokens
    return {"positions": packed.astype(np.int32), "term_offsets": np.searchsorted(packed, np.arange(count + 1) << 32)}


def _row_arrays(index: TextIndex, windows: Windows, terms: NDArray[np.int32], is_stop: Mask) -> Arrays:
    """Counts each stem in each row, so that BM25 need not look at positions, and measures the rows' lengths."""
    arrays = index.arrays
    sources = sorted({vocabulary.source for vocabulary in index.vocabularies})
    term_sources = np.repeat(
        np.array([sources.index(one.source) for one in index.vocabularies], np.intp),
        [len(one.terms) for one in index.vocabularies],
    )
    run_terms = np.repeat(np.arange(len(is_stop)), np.diff(arrays["run_offsets"]))
    run_order = np.argsort(arrays["run_firsts"], kind="stable")
    run_firsts, run_terms = arrays["run_firsts"][run_order], run_terms[run_order]
    lengths, has_words = np.zeros((len(sources), len(windows)), np.int32), np.zeros((len(sources), len(windows)), bool)
    blocks = []
    for first, last in _blocks(arrays["track_offsets"]):
        tokens = first + np.flatnonzero(terms[first:last] >= 0)
        runs = slice(*np.searchsorted(run_firsts, (first, last)))
        words, rows = windows.pairs(index.places(np.concatenate([tokens, run_firsts[runs]]), arrays["track_videos"]))
        held = np.concatenate([terms[tokens], run_terms[runs]])[words]
        cells = term_sources[held] * len(windows) + rows
        has_words.reshape(-1)[cells] = True
        np.add.at(lengths.reshape(-1), cells[(words < len(tokens)) & ~is_stop[held]], np.int32(1))
        keys, counts = counted_values(arrays["term_stems"][held].astype(np.int64) << 32 | rows)
        counts16 = np.minimum(counts, np.iinfo(np.uint16).max).astype(np.uint16)
        blocks.append(_Postings(*counted_values(keys >> 32), keys.astype(np.int32), counts16))
    return {
        **_stem_arrays(blocks, len(index.stems)),
        **{f"lengths_{source}": np.maximum(lengths[n], has_words[n]) for n, source in enumerate(sources)},
    }


def _stem_arrays(blocks: Sequence[_Postings], stems: int) -> Arrays:
    """Joins the blocks stem by stem. A later block has later rows of a stem, so nothing needs to be sorted."""
    sizes = np.zeros(stems, np.intp)
    for block in blocks:
        sizes[block.stems] += block.sizes
    offsets = offsets_of(sizes)
    rows, counts, filled = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint16), offsets[:-1].copy()
    for block in blocks:
        _, places = expanded(filled[block.stems], filled[block.stems] + block.sizes)
        rows[places], counts[places] = block.rows, block.counts
        filled[block.stems] += block.sizes
    return {"stem_rows": rows, "stem_counts": counts, "stem_offsets": offsets}


def _blocks(track_offsets: Integers) -> Iterator[tuple[int, int]]:
    """Yields ranges of positions that hold whole tracks."""
    edges = [*track_offsets[:-1][first_of_each(track_offsets[:-1] // _BLOCK)].tolist(), int(track_offsets[-1])]
    return pairwise(edges)
