"""Describes many spans at once from a model's own files, so that a run of a thousand shots opens hardly any video."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from crosscut.base.vectors import Mask, Rows
from crosscut.domain.analysis import State
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.index.table import Moments, moments
from crosscut.index.timed_text import TimedText
from crosscut.store.text_index.windows import Places, Windows, milliseconds


def describe_spans(model: IndexedModel, spans: Sequence[Span]) -> list[Segment]:
    """Returns what `Video.describe` would for each span."""
    videos = np.array([model.number_of(span.video) for span in spans], np.intp)
    starts, ends = np.array([span.start for span in spans]), np.array([span.end for span in spans])
    texts, has_frames = _texts(model.text, videos, starts, ends), _have_frames(model, videos, starts, ends)
    entry_of, described = cache(model.entry), []
    for number, around in enumerate(_segments_around(model, videos, starts, ends)):
        span, text, entry = spans[number], texts[number], entry_of(spans[number].video)
        origins = {segment.origin for segment in around if segment.origin} if text else {""}
        origin = origins.pop() if len(origins) == 1 else None
        if same := [segment for segment in around if segment.span == span]:
            described.append(same[0])
        elif entry.speech.failure or entry.visual.failure or origin is None or " + " in origin:
            described.append(model.video(span.video).describe(span))  # only the video knows where those change
        elif entry.imported:
            speech, visual = (any(getattr(one, side) == "present" for one in around) for side in ("speech", "visual"))
            described.append(Segment(span, text, origin, _state(speech), _state(visual)))
        else:
            described.append(Segment(span, text, origin, _state(bool(text)), _state(has_frames[number])))
    return described


def _state(is_present: bool) -> State:
    return "present" if is_present else "absent"


def _segments_around(model: IndexedModel, videos: Rows, starts: Moments, ends: Moments) -> list[list[Segment]]:
    """The segments that overlap each span."""
    windows = model.cache.get(
        "overlaps",
        (),
        lambda: Windows(model.videos, model.table["start"], model.table["end"], np.zeros(len(model), bool)),
    )
    spans, rows = windows.pairs(Places.of(videos, milliseconds(starts), milliseconds(ends), np.ones(len(videos), bool)))
    around: list[list[Segment]] = [[] for _ in videos]
    for span, segment in zip(spans.tolist(), model.segments(rows.tolist()), strict=True):
        around[span].append(segment)
    return around


def _have_frames(model: IndexedModel, videos: Rows, starts: Moments, ends: Moments) -> Mask:
    frame_starts, frame_ends = model.frame_bounds
    first = np.searchsorted(frame_ends, moments(videos, starts), "right")
    return first < np.searchsorted(frame_starts, moments(videos, ends))


def _texts(text: TimedText, videos: Rows, starts: Moments, ends: Moments) -> list[str]:
    """What is said in each span. Words that are timed only by their row count if the span has all of that time."""
    windows, texts = Windows(videos, starts, ends, np.ones(len(videos), bool)), [""] * len(videos)
    earliest, latest = milliseconds(starts), milliseconds(ends)
    nearby: dict[int, list[tuple[int, Rows]]] = {}  # by shard: a span's number, and the positions near it
    for number, video in enumerate(videos.tolist()):
        for shard_number, track in text.tracks.get(video, ()):
            positions = text.shards[shard_number].index.positions_between(track, earliest[number], latest[number])
            nearby.setdefault(shard_number, []).append((number, positions))
    for shard_number, parts in nearby.items():
        shard, positions = text.shards[shard_number], np.concatenate([own for _, own in parts])
        owners = np.repeat([number for number, _ in parts], [len(own) for _, own in parts])
        held = windows.holds(owners, shard.index.places(positions, shard.track_videos), np.arange(len(positions)))
        for number, token in zip(owners[held].tolist(), shard.index.token_texts(positions[held]), strict=True):
            texts[number] += token
    return [one.strip() for one in texts]
