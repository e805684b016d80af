"""One source's timed text in a whole model, whatever shards it lies in. Keywords are looked up here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import Integers, counted_values, first_of_each
from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.mentions import SAID
from crosscut.index.stems import stems_found, unsure_stems_found
from crosscut.index.table import Table
from crosscut.store.text_index.reading import TextIndex, Vocabulary
from crosscut.store.text_index.windows import Windows
from crosscut.text.query_words import QueryWord, other_spellings, query_words
from crosscut.text.words import ENGLISH, is_stop_word, spelling, stem, tokenise, written

if TYPE_CHECKING:
    from crosscut.index.model import IndexedModel

POSTINGS_KEPT = 512  # a query asks for each keyword's twice, and anchors share their commonest words
_SHOT_POSTINGS_KEPT = 32
_UNSURE = 0.25  # what "who" counts for "WHO", in a transcript whose capitals do not tell them apart


@dataclass(frozen=True, slots=True)
class Keyword:
    """A word to look for. Two keywords are equal if they find the same words, as "dog" and "dogs" do.

    `stems` and `unsure_stems` hold pairs of a language and a stem. The unsure ones count only in text without case.
    """

    text: str = field(compare=False)
    stems: frozenset[tuple[str, str]]
    unsure_stems: frozenset[tuple[str, str]] = frozenset()
    prefix: str = ""

    def stems_in(self, language: str, is_cased: bool) -> Iterator[tuple[str, float]]:
        """Yields each stem that it finds in such a text, with what one occurrence counts."""
        yield from ((one, 1.0) for own, one in self.stems if own == language)
        yield from ((one, _UNSURE) for own, one in self.unsure_stems if own == language and not is_cased)


class Postings(NamedTuple):
    """The rows that have a keyword, in order, and how often each has it."""

    rows: Rows
    counts: Vectors


@dataclass(frozen=True)
class ShardText:
    """One shard's index. `track_videos` has the model's number for each track's video, or -1 if that is not visible."""

    index: TextIndex
    vocabularies: Sequence[Vocabulary]
    track_videos: Rows
    first_row: int


class TimedText:
    def __init__(self, model: "IndexedModel", source: str = SAID) -> None:
        self.model, self.source = model, source
        self.shards: list[ShardText] = []
        for index, numbers, first_row in zip(model.text_indexes, model.video_numbers(), model.first_rows, strict=False):
            vocabularies = [one for one in index.vocabularies if one.source == source]
            self.shards.append(ShardText(index, vocabularies, numbers[index.arrays["track_videos"]], first_row))
        self.postings = lru_cache(POSTINGS_KEPT)(self._postings)
        self.frequency = lru_cache(2**16)(self._frequency)
        self.keyword = lru_cache(2**14)(self._resolve)

    @property
    def whole(self) -> "TimedText":
        """The collection's text. It differs from this one only for a pool."""
        return self.model.whole.timed_text(self.source)

    @cached_property
    def languages(self) -> list[str]:
        return sorted({one.language for _, one in self.vocabularies() if one.terms}) or [ENGLISH]

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        """Each row's length for BM25, which is 0 if it has no words."""
        return self.model.visible_rows.of(np.concatenate([one.index.lengths(self.source) for one in self.shards]))

    @cached_property
    def tracks(self) -> dict[int, list[tuple[int, int]]]:
        """For each video's number, the number of the shard and of the track that hold its text."""
        tracks: dict[int, list[tuple[int, int]]] = {}
        for number, shard in enumerate(self.shards):
            vocabularies = shard.index.arrays["track_vocabularies"].tolist()
            for track, video in enumerate(shard.track_videos.tolist()):
                if shard.index.vocabularies[vocabularies[track]].source == self.source:
                    tracks.setdefault(video, []).append((number, track))
        return tracks

    def vocabularies(self) -> Iterator[tuple[ShardText, Vocabulary]]:
        return ((shard, vocabulary) for shard in self.shards for vocabulary in shard.vocabularies)

    def keywords(self, text: str, stop_words: bool = True) -> list[Keyword]:
        """Returns a text's keywords, with repeats. With `stop_words`, a text that has only stop words keeps them."""
        whole = self.whole
        return list(map(whole.keyword, query_words(text, whole.languages, stop_words)))

    def _postings(self, keyword: Keyword) -> Postings:
        """Returns the model's rows that have the keyword."""
        if keyword.prefix:
            return self.postings_in(self.model, keyword)
        parts = [part for shard in self.shards if (part := self._stored_postings(shard, keyword))]
        rows, counts = _joined(parts)
        visible = self.model.visible_rows
        if len(visible.mask) > len(self.model):
            shown = visible.mask[rows]
            rows, counts = visible.renumbered(rows[shown]), counts[shown]
        return Postings(rows, counts)

    def postings_in(self, table: Table, keyword: Keyword) -> Postings:
        """The same for any table of the model's videos, such as its shots. It is slower, since it reads positions."""
        windows, found = self.windows(table), [np.zeros(0, np.intp)]
        for shard, vocabulary in self.vocabularies():
            positions, _ = shard.index.instances(self.terms(shard.index, vocabulary, keyword))
            positions = counted_values(positions)[0]  # "e-mail" is both "e" and "email" at one position
            found.append(windows.pairs(shard.index.places(positions, shard.track_videos))[1])
        rows, counts = counted_values(np.concatenate(found))
        return Postings(rows.astype(np.intp), counts.astype(np.float32))

    def coverage(self, table: Table, weights: Mapping[Keyword, float]) -> Vectors:
        """Returns the share of some keywords, by weight, that each row of a table has."""
        shares, total = np.zeros(len(table), np.float32), sum(weights.values())
        postings_of = self.postings if table is self.model else self._cached_postings_in(table)
        for keyword, weight in weights.items():
            shares[postings_of(keyword).rows] += weight / total
        return shares

    def terms(self, index: TextIndex, vocabulary: Vocabulary, keyword: Keyword) -> Rows:
        """Returns the terms of one vocabulary that a keyword finds."""
        if keyword.prefix:
            return np.array(index.spellings.starting_with(keyword.prefix, vocabulary.terms), np.intp)
        stems = [one for one, _ in keyword.stems_in(vocabulary.language, vocabulary.is_cased)]
        return index.terms_with_stems(vocabulary, stems)

    def windows(self, table: Table, extra_seconds: float = 0.0) -> Windows:
        """Returns the rows of a table as windows on the text. They can be made longer at their ends."""

        def make() -> Windows:
            are_text_rows = np.zeros(len(table), bool) if extra_seconds else self._are_text_rows(table)
            return Windows(table.videos, table.table["start"], table.table["end"] + extra_seconds, are_text_rows)

        return table.cache.get(("windows", extra_seconds), (), make)

    def found_in(self, text: str, video: str, keywords: Iterable[Keyword]) -> dict[Keyword, list[str]]:
        """Returns each keyword that a piece of a video's text has, with its occurrences as they are written there."""
        language, is_cased = self._reading_of(video)
        tokens = tokenise(text, is_cased)
        words = [(position, token.form, token.word) for position, token in enumerate(tokens)]
        words += [(run.first, run.form, written(tokens, run)) for run in other_spellings(tokens, language, is_cased)]
        by_stem: dict[str, list[tuple[int, str]]] = {}
        for position, form, word in words:
            by_stem.setdefault(stem(form, language), []).append((position, word))
        found = {}
        for keyword in keywords:
            if keyword.prefix:
                own = [(at, word) for at, form, word in words if spelling(form).startswith(keyword.prefix)]
            else:
                own = [one for key, _ in keyword.stems_in(language, is_cased) for one in by_stem.get(key, ())]
            if own:  # of two that start at one place, the longer is kept
                found[keyword] = list(dict(sorted(own)).values())
        return found

    def length_of(self, text: str) -> int:
        """Returns a text's length as BM25 measures it."""
        return sum(not is_stop_word(token.form) for token in tokenise(text))

    def _cached_postings_in(self, table: Table) -> Callable[[Keyword], Postings]:
        """A search asks for each keyword's for its scores, and again for the strength of each batch of hits."""
        return table.cache.get(
            ("postings", self.source), (), lambda: lru_cache(_SHOT_POSTINGS_KEPT)(partial(self.postings_in, table))
        )

    def _frequency(self, keyword: Keyword) -> int:
        """The number of rows that have a keyword."""
        return sure_rows(self.postings(keyword))

    def _resolve(self, word: QueryWord) -> Keyword:
        if word.prefix:
            return Keyword(word.text, frozenset(), prefix=word.prefix)
        stems: set[tuple[str, str]] = set()
        unsure: set[tuple[str, str]] = set()
        for language, form in word.forms:
            said = [(shard.index, one) for shard, one in self.vocabularies() if one.language == language]
            stems.update((language, one) for one in stems_found(form, language, said))
            unsure.update((language, one) for one in unsure_stems_found(form, language))
        return Keyword(word.text, frozenset(stems), frozenset(unsure - stems))

    def _stored_postings(self, shard: ShardText, keyword: Keyword) -> Postings | None:
        parts = []
        for vocabulary in shard.vocabularies:
            for key, weight in keyword.stems_in(vocabulary.language, vocabulary.is_cased):
                for number in shard.index.stems.equal_to(key, vocabulary.stems):
                    rows, counts = shard.index.postings(number)
                    parts.append(Postings(np.add(rows, shard.first_row, dtype=np.intp), counts * np.float32(weight)))
        return _merged(parts) if parts else None

    def _are_text_rows(self, table: Table) -> Mask:
        model = self.model
        own = model.visible_rows.of(np.concatenate([shard.index.arrays["are_text_rows"] for shard in self.shards]))
        if table is model:
            return own
        # A complex number lets a start and an end be compared together.
        wanted, rows = (starts + 1j * ends for starts, ends in (table.bounds, model.bounds))
        return np.isin(wanted, rows[own]) if own.any() else np.zeros(len(table), bool)

    def _reading_of(self, video: str) -> tuple[str, bool]:
        """The language of a video's text, and whether it has case."""
        for shard_number, track in self.tracks.get(self.model.number_of(video), ()):
            index = self.shards[shard_number].index
            vocabulary = index.vocabularies[index.arrays["track_vocabularies"][track]]
            return vocabulary.language, vocabulary.is_cased
        return ENGLISH, True


def sure_rows(postings: Postings) -> int:
    """Counts the rows that have a keyword, without those that only may have it, unless there are no others."""
    return int(np.count_nonzero(postings.counts >= 1)) or len(postings.rows)


def _joined(parts: Sequence[Postings]) -> Postings:
    if len(parts) == 1:
        return parts[0]
    rows: list[Integers] = [np.zeros(0, np.intp), *(part.rows for part in parts)]
    return Postings(np.concatenate(rows), np.concatenate([np.zeros(0, np.float32), *(part.counts for part in parts)]))


def _merged(parts: Sequence[Postings]) -> Postings:
    """A row takes its highest count and not their sum, since one word can have several of the stems."""
    if len(parts) == 1:
        return parts[0]
    rows, counts = _joined(parts)
    order = np.argsort(rows, kind="stable")
    firsts = np.flatnonzero(first_of_each(rows[order]))
    return Postings(rows[order[firsts]], np.maximum.reduceat(counts[order], firsts))
