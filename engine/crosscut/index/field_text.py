"""Searches the words of the catalogue's fields, with the same BM25 and the same phrases as speech."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from crosscut.base.vectors import Mask, Vectors, earliest_best
from crosscut.domain.mentions import CATALOGUE, Mention
from crosscut.index.bm25 import Bm25
from crosscut.index.model import IndexedModel
from crosscut.index.occurrences import Occurrences
from crosscut.index.phrases import find_phrase
from crosscut.store.folder import Folder
from crosscut.store.shard import TABLE, Shard
from crosscut.store.text_index.field_text import (
    BETWEEN_VALUES,
    ROWS,
    SLOT_SECONDS,
    field_text_index,
    indexed_videos,
    searched_values,
)
from crosscut.store.user_data.metadata import StoredFields

_PHRASES_KEPT = 16


class FieldText:
    """The fields' words, as a small model of their own whose videos are those that have fields."""

    def __init__(self, model: IndexedModel, folder: Folder, stored: StoredFields) -> None:
        self.model, self.stored = model, stored
        index = field_text_index(folder, stored)
        names = indexed_videos(index)
        table = np.zeros(len(names) * len(ROWS), TABLE)
        table["video"] = np.repeat(np.arange(len(names)), len(ROWS))
        table["start"], table["end"] = np.tile(np.array(ROWS).T, len(names))
        self._records = model.over(Shard(lambda *_: [(name,) for name in names], {"table": table}, {}, lambda: index))
        self._records.whole = self._records  # the idf of a word is that among the records
        self.text = self._records.timed_text(CATALOGUE)
        self.mentions = lru_cache(_PHRASES_KEPT)(self._mentions)

    def scores(self, query: str, model: IndexedModel) -> tuple[Vectors, Vectors]:
        """Returns, for each video of a model or a pool, its BM25 and the share of the keywords that it has."""
        bm25 = Bm25(self.text, self.text.keywords(query))
        scores, coverage = (
            # The zero at the end is for the videos that have no fields.
            np.append(values.reshape(-1, len(ROWS)).max(axis=1), np.float32(0))
            for values in (bm25.of_rows(), bm25.coverage(np.arange(len(self._records))))
        )

        def numbers() -> list[int]:
            return [self._records.number_of(name) if name in self._records else -1 for name in model.names]

        own = model.cache.get("records", self, lambda: np.array(numbers()))
        return scores[own], coverage[own]

    def have_phrase(self, phrase: str, model: IndexedModel) -> Mask:
        """Tells which videos of a model or a pool have a phrase in a field."""
        counts = self.mentions(phrase, False).counts()
        return np.array([name in counts for name in model.names], bool)

    def best_value(self, query: str, video: str) -> tuple[str, str] | None:
        """Returns the field and the value of a video that best fit a query, if any has one of its keywords."""
        if video not in self._records or not (values := list(searched_values(self.stored.of(video)).values())):
            return None
        scores = self._text_scores(query, video, [text for _, text in values])
        return values[earliest_best(scores)] if scores.any() else None

    def best_of(self, query: str, video: str, texts: Sequence[str]) -> str:
        """Returns the one of some pieces of a video's fields that best fits a query."""
        return texts[earliest_best(self._text_scores(query, video, texts))]

    def _text_scores(self, query: str, video: str, texts: Sequence[str]) -> Vectors:
        return Bm25(self.text, self.text.keywords(query)).of_texts(texts, video)

    def _mentions(self, phrase: str, word_forms: bool) -> "FieldMentions":
        return FieldMentions(self, find_phrase(self.text, phrase, word_forms))


class FieldMentions:
    """The occurrences of a phrase in the fields. Each has the times of its whole video, which is what it describes."""

    def __init__(self, text: FieldText, found: Occurrences) -> None:
        self._model, self._stored, self._found = text.model, text.stored, found

    def counts(self) -> dict[str, int]:
        return {video: count for video, count in self._found.counts().items() if video in self._model}

    def mentions(self, video: str) -> Iterator[Mention]:
        if not (found := list(self._found.mentions(video))):
            return
        slots, duration = searched_values(self._stored.of(video)), self._model.entry(video).duration
        for one in found:
            field, _ = slots.get(int(one.start // SLOT_SECONDS), ("", ""))
            before, after = one.before.rpartition(BETWEEN_VALUES)[2], one.after.partition(BETWEEN_VALUES)[0]
            yield Mention(video, 0.0, duration, one.text.replace(BETWEEN_VALUES, " "), CATALOGUE, before, after, field)
