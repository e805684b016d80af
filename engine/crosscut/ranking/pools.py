"""A model whose rows are given spans, so that a judged pool can be ranked as a collection is."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from crosscut.base.vectors import stack
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.ranking.vectors import subject_vectors
from crosscut.store.shard import SegmentedVideo, Shard, row_video_hashes


def pool_model(model: IndexedModel, spans: Iterable[Span]) -> IndexedModel | None:
    """It has a row for each span that lies in the collection, segment or not. None if no span does."""
    videos, pooled, frames = [], [], []
    for name, group in groupby(sorted({span for span in spans if span.video in model}), lambda span: span.video):
        video = model.video(name)
        if not (own := [span for span in group if span.start < video.entry.duration]):
            continue
        videos.append(SegmentedVideo.of(video, own))
        pooled.append(model.space.centred(video.pool_all(own, model.keys)))
        if (vectors := video.keyframe_vectors(model.keys)) is not None:
            frames.append(model.space.centre_visual(vectors))
    if not videos:
        return None
    speech, visual, shared = (np.concatenate(side) for side in zip(*pooled, strict=True))
    embedded = model.space.embed(speech, visual, shared, row_video_hashes(videos))
    subjects = subject_vectors(model, [segment.span for video in videos for segment in video.segments])
    embedded = replace(embedded, subject=subjects * embedded.has_speech[:, None])
    return model.over(Shard.in_memory(videos, embedded, stack([visual[:0], *frames])))


def with_their_videos(model: IndexedModel, spans: Iterable[Span]) -> set[Span]:
    """The spans, and every segment of their videos."""
    found = set(spans)
    for video in {span.video for span in found if span.video in model}:
        rows = model.rows_of(video)
        found.update(map(model.span, range(rows.start, rows.stop)))
    return found
