"""Gives a reader the corrections that no writer has put in a model's files yet.

A correction is saved at once, but the files are written under the writer's lock, and the speech must be encoded
first. Until then, the corrected videos are read from one more shard, which is held in memory. It has the new words
and the earlier vectors.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from crosscut.base.errors import DamagedError
from crosscut.base.vectors import stack
from crosscut.domain.corrections import Correction
from crosscut.index.model import IndexedModel
from crosscut.store.folder import Folder
from crosscut.store.manifest import ModelRecord
from crosscut.store.shard import SegmentedVideo, Shard
from crosscut.store.videos.opening import open_video

MOST_ROWS = 20_000  # More would make every command wait too long, so a note says that they are not shown yet.


def differing_videos(record: ModelRecord, digests: Mapping[str, str]) -> set[str]:
    """Returns the videos whose corrections are not those in a model's files. `digests` describes the present ones."""
    return {video for video in {*record.corrected, *digests} if record.corrected.get(video) != digests.get(video)}


def unindexed_videos(model: IndexedModel, digests: Mapping[str, str]) -> list[str]:
    """Lists those of the differing videos that the model has."""
    return sorted(video for video in differing_videos(model.record, digests) if video in model)


def add_corrected_rows(
    folder: Folder, model: IndexedModel, names: Sequence[str], corrections_of: Callable[[str], tuple[Correction, ...]]
) -> None:
    """Replaces these videos' rows in a model that has just been opened."""
    model.unindexed = tuple(names)
    rows = [range(own.start, own.stop) for own in map(model.rows_of, names)]
    if not 0 < sum(map(len, rows)) <= MOST_ROWS:
        return
    videos, frames = [], []
    try:
        for name, own in zip(names, rows, strict=True):
            video = open_video(folder, replace(model.entry(name), corrections=corrections_of(name)))
            videos.append(SegmentedVideo.of(video, [model.span(row) for row in own]))
            if (vectors := video.keyframe_vectors(model.keys)) is not None:
                frames.append(model.space.centre_visual(vectors))
    except DamagedError:  # One video's damaged analysis must not close the collection. The same note is given.
        return
    embedded = model.embedded(np.concatenate(rows))
    model.append(Shard.in_memory(videos, embedded, stack([embedded.visual[:0], *frames])))
