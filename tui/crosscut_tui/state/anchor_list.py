"""The anchors to choose from. Segments stay row numbers until they are drawn, since there may be 300,000."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut import Anchor, Span, Topic
from crosscut.api.models import IndexedModel
from crosscut.base.vectors import Mask
from crosscut.domain.judging import Question
from crosscut.domain.metadata import folded


class AnchorList:
    """`listed` comes first, followed by the model's segments if `with_segments`."""

    def __init__(
        self,
        model: IndexedModel,
        listed: Sequence[Question],
        with_segments: bool,
        anchor_filter: str = "",
        titles: Mapping[str, str] | None = None,
    ) -> None:
        self._model, self.has_segments = model, with_segments
        rows = model.rows_by_name if with_segments else np.zeros(0, np.intp)
        anchors = [one for one in listed if isinstance(one, Anchor)]
        on_segments = {one: row for one in anchors if with_segments and (row := self._row_of(one.span)) >= 0}
        self._stored = {anchor.span: anchor for anchor in reversed(anchors)}
        self._listed = [one for one in listed if isinstance(one, Topic) or one.made or one not in on_segments]
        rows = rows[~np.isin(rows, [row for one, row in on_segments.items() if one.made])]
        self._titles = {video: folded(title) for video, title in titles.items()} if titles and anchor_filter else {}
        for word in anchor_filter.casefold().split():
            named = np.array([word in name.casefold() or self._is_in_title(word, name) for name in model.names])[
                model.videos
            ]
            saying = self._segments_saying(word)
            rows = rows[(named | saying)[rows]]
            self._listed = [one for one in self._listed if self._matches(one, word)]
        self._rows = rows

    def __len__(self) -> int:
        return len(self._listed) + len(self._rows)

    def __getitem__(self, position: int) -> Question:
        if position < len(self._listed):
            return self._listed[position]
        span = self._model.span(self._rows[position - len(self._listed)])
        return self._stored.get(span) or Anchor.of(span)

    def position_of(self, anchor: Question) -> int | None:
        ids = [one.id for one in self._listed]
        if anchor.id in ids:
            return ids.index(anchor.id)
        found = np.flatnonzero(self._rows == (self._row_of(anchor.span) if isinstance(anchor, Anchor) else -1))
        return len(ids) + int(found[0]) if len(found) else None

    def _row_of(self, span: Span) -> int:
        row = self._model.row_at(span) if span.video in self._model else None
        return -1 if row is None else row

    def _is_in_title(self, word: str, video: str) -> bool:
        return video in self._titles and folded(word) in self._titles[video]

    def _segments_saying(self, word: str) -> Mask:
        text = self._model.text
        mask = np.full(len(self._model), bool(keywords := text.keywords(word)))
        for keyword in keywords:
            mask &= np.isin(np.arange(len(mask)), text.postings(keyword)[0])
        return mask

    def _matches(self, anchor: Question, word: str) -> bool:
        if isinstance(anchor, Topic):
            return word in f"{anchor.id} {anchor.text}".casefold()
        if word in f"{anchor.id} {anchor.name} {anchor.span.video}".casefold() or self._is_in_title(
            word, anchor.span.video
        ):
            return True
        text, said = self._model.text, self._model.describe(anchor.span).text
        keywords = set(text.keywords(word))
        return bool(keywords) and keywords <= text.found_in(said, anchor.span.video, list(keywords)).keys()
