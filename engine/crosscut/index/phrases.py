"""Finds every place where some words follow each other, in any of their spellings, wherever the cuts fall.

A phrase is a small graph. Its nodes are the gaps between its words, and each way to write one or more of the words is
an edge. The search starts from the word with the fewest instances, and follows the edges outwards from there.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crosscut.base.ranges import Integers, expanded, first_of_each
from crosscut.base.vectors import Rows
from crosscut.domain.mentions import SCREEN
from crosscut.index.occurrences import Found, Occurrences
from crosscut.index.timed_text import ShardText, TimedText
from crosscut.store.text_index.reading import TextIndex, Vocabulary
from crosscut.text.query_words import QueryWord, other_spellings, prefix_at, query_tokens
from crosscut.text.sentences import ends_sentence
from crosscut.text.words import Run, Token, between, is_name, is_stop_word, is_unspaced

_LONGEST_SILENCE = 30_000  # milliseconds between two words of a phrase, unless it ends a sentence there
_NOTHING = Found(np.zeros(0, np.int32), np.zeros(0, np.int32))


class _Edge(NamedTuple):
    first: int
    last: int
    terms: Rows


def find_phrase(text: TimedText, phrase: str, word_forms: bool = False) -> Occurrences:
    """Returns every occurrence of a phrase, each once. With `word_forms`, "ice melts" also finds "ice melted"."""
    found, stops = [], _sentence_stops(query_tokens(phrase))
    for shard, graphs in zip(text.shards, _graphs(text, phrase, word_forms), strict=True):
        own = _each_once(_together([_paths(shard.index, edges, stops) for edges in graphs]))
        found.append(_shown_together(shard.index, own) if text.source == SCREEN else own)
    return Occurrences(text, found)


def has_other_forms(text: TimedText, phrase: str) -> bool:
    """Tells whether `word_forms` makes any difference to a phrase. That is quick, since no position is read."""
    exact, loose = (
        [len(edge.terms) for graphs in _graphs(text, phrase, word_forms) for edges in graphs for edge in edges]
        for word_forms in (False, True)
    )
    return exact != loose


def _shown_together(index: TextIndex, found: Found) -> Found:
    """On screen, a phrase can run from one line into the next, but only if there is a moment that shows both."""
    if not len(found.firsts):
        return found
    owners, positions = expanded(*found)
    firsts = np.flatnonzero(first_of_each(owners))
    latest_starts = np.maximum.reduceat(index.arrays["starts"][positions], firsts)
    together = latest_starts < np.minimum.reduceat(index.arrays["ends"][positions], firsts)
    return Found(found.firsts[together], found.lasts[together])


def _sentence_stops(tokens: Sequence[Token]) -> set[int]:
    """Returns the nodes at which the phrase has a mark that ends a sentence."""
    return {node for node, pair in enumerate(pairwise(tokens), 1) if any(map(ends_sentence, between(*pair).split()))}


def _graphs(text: TimedText, phrase: str, word_forms: bool) -> Iterator[list[list[_Edge]]]:
    """Yields, for each shard, the phrase's edges in each of its vocabularies."""
    tokens = query_tokens(phrase)
    runs = {language: _runs(tokens, language) for language in {one.language for _, one in text.vocabularies()}}
    for shard in text.shards:
        vocabularies = shard.vocabularies if tokens else ()
        yield [list(_edges(text, shard, one, tokens, runs[one.language], word_forms)) for one in vocabularies]


def _runs(tokens: Sequence[Token], language: str) -> list[Run]:
    """Every way to write a part of the phrase. Pairs of characters would find nothing that the characters do not."""
    others = [run for run in other_spellings(tokens, language) if not is_unspaced(run.form)]
    return [*(Run(position, position + 1, token.form) for position, token in enumerate(tokens)), *others]


def _edges(
    text: TimedText,
    shard: ShardText,
    vocabulary: Vocabulary,
    tokens: Sequence[Token],
    runs: Sequence[Run],
    word_forms: bool,
) -> Iterator[_Edge]:
    """Words match in any case, except a name such as "US" that stands alone, where nothing else tells it from "us".

    An acronym does not take the word forms of an ordinary word.
    """
    for first, last, form in runs:
        prefix = prefix_at(tokens, first) if form == tokens[first].form else ""
        is_lone_name = is_name(form) and last - first == len(tokens)
        terms = same = np.array(shard.index.terms_spelt_like(vocabulary, form), np.intp)
        if prefix or word_forms or is_lone_name:
            typed = form.lower() if is_stop_word(form.lower()) and not is_lone_name else form
            word = QueryWord(form, ((vocabulary.language, typed),), prefix)
            terms = text.terms(shard.index, vocabulary, text.whole.keyword(word))
        if is_lone_name and not (prefix or word_forms):
            terms = np.intersect1d(same, terms)
        elif word_forms and not (prefix or is_lone_name):
            terms = np.union1d(same, terms)
        yield _Edge(first, last, terms)


def _paths(index: TextIndex, edges: Sequence[_Edge], stops: set[int]) -> Found:
    """Returns the stretches of the text that spell a path from the first node to the last."""
    length = max(edge.last for edge in edges)
    edges = [edge for edge in edges if len(edge.terms)]
    instances = np.zeros(length, np.int64)
    for edge in edges:
        instances[edge.first : edge.last] += index.count(edge.terms)
    rarest, found = int(instances.argmin()), []
    for edge in edges:
        if edge.first <= rarest < edge.last:
            to_the_end = _followed(index, edges, stops, Found(*index.instances(edge.terms)), edge.last, length)
            found.append(_followed(index, edges, stops, to_the_end, edge.first, 0))
    return _together(found)


def _followed(index: TextIndex, edges: Sequence[_Edge], stops: set[int], found: Found, start: int, goal: int) -> Found:
    """Extends stretches that reach the node `start` until they reach the node `goal`, forwards or backwards."""
    forwards = goal > start
    reached = {start: [found]}
    for node in range(start, goal, 1 if forwards else -1):
        here = _together(reached.pop(node, []))
        for edge in edges if len(here.firsts) else ():
            if node == (edge.first if forwards else edge.last):
                reached.setdefault(edge.last if forwards else edge.first, []).extend(
                    _extended(index, here, edge.terms, forwards, may_pause=node in stops)
                )
    return _together(reached.get(goal, []))


def _extended(index: TextIndex, found: Found, terms: Rows, forwards: bool, may_pause: bool) -> Iterator[Found]:
    """Yields the stretches that go on with one of these terms: first as a token, and then as a run of tokens."""
    fixed_ends, moving_ends = found if forwards else found[::-1]

    def moved(kept: Rows, new_ends: Integers) -> Found:
        if not may_pause:  # The times are read last, since the words have ruled out nearly every stretch by then.
            goes_on = index.silences_before(moving_ends[kept]) <= _LONGEST_SILENCE
            kept, new_ends = kept[goes_on], new_ends[goes_on]
        return Found(fixed_ends[kept], new_ends) if forwards else Found(new_ends, fixed_ends[kept])

    kept = np.flatnonzero(index.are_terms(moving_ends if forwards else moving_ends - 1, terms))
    yield moved(kept, moving_ends[kept] + (1 if forwards else -1))
    near_ends, far_ends = index.runs(terms)[:: 1 if forwards else -1]
    if len(near_ends):
        kept, runs = _equal_pairs(moving_ends, near_ends)
        yield moved(kept, far_ends[runs])


def _equal_pairs(left: Integers, right: Integers) -> tuple[Rows, Rows]:
    """Returns the indexes of every pair of equal values."""
    order = np.argsort(left, kind="stable")
    ordered = left[order]
    rights, lefts = expanded(np.searchsorted(ordered, right), np.searchsorted(ordered, right, "right"))
    return order[lefts], rights


def _together(parts: Sequence[Found]) -> Found:
    """Joins stretches, and drops those that were found twice."""
    parts = [part for part in parts if len(part.firsts)]
    if len(parts) < 2:
        return parts[0] if parts else _NOTHING
    firsts, lasts = _in_order(Found(*map(np.concatenate, zip(*parts, strict=True))))
    distinct = first_of_each(firsts, lasts)
    return Found(firsts[distinct], lasts[distinct])


def _in_order(found: Found) -> Found:
    order = np.argsort(found.firsts.astype(np.int64) << 32 | found.lasts, kind="stable")
    return Found(found.firsts[order], found.lasts[order])


def _each_once(found: Found) -> Found:
    """Of stretches that start or end together, keeps the shortest: "million" is said once in "one million"."""
    firsts, lasts = _in_order(found)
    shortest = first_of_each(firsts)
    firsts, lasts = firsts[shortest][::-1], lasts[shortest][::-1]
    kept = first_of_each(lasts)
    return Found(firsts[kept][::-1], lasts[kept][::-1])
