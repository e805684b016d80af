"""Gives a shard from an earlier version today's index of timed text, built from the words that its videos store."""

from typing import TYPE_CHECKING

import numpy as np

from crosscut.base.errors import DamagedError
from crosscut.base.progress import Progress
from crosscut.domain.mentions import SAID
from crosscut.store.folder import Folder
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.files import add_text_index, added_checksum, open_text_index
from crosscut.store.text_index.reading import TextIndex
from crosscut.store.text_index.tracks import Track, tracks_of
from crosscut.store.videos.opening import open_video

if TYPE_CHECKING:
    from crosscut.index.model import IndexedModel

_SLOW_ROWS = 5000  # fewer are indexed in a few seconds, which needs no explanation


def upgraded_text_index(folder: Folder, model: "IndexedModel", shard_number: int) -> TextIndex:
    """Opens the index that an earlier reader added to the shard, or else builds it and tries to add it.

    A video whose analysis cannot be read is indexed from its segments' texts, which time its words only roughly. That
    is not worth storing, unless the video has been replaced or removed, so that nobody will see those times.
    """
    shard, path = model.shards[shard_number], model.path / model.record.shards[shard_number]
    if added_checksum(path):
        return open_text_index(path)
    videos, is_complete = [], True
    first_rows = np.searchsorted(shard.table["video"], np.arange(len(shard.names) + 1)).tolist()
    progress = model.progress if len(shard.table) >= _SLOW_ROWS else Progress()
    progress.begin("indexing the words of a collection from an earlier version", len(shard.names))
    for number, name in enumerate(shard.names):
        progress.advance_to(number, name)
        rows, entry = range(first_rows[number], first_rows[number + 1]), shard.entry(number)
        times = shard.table[rows.start : rows.stop][["start", "end"]].tolist()
        try:
            tracks = tracks_of(open_video(folder, entry))
        except DamagedError:
            texts = [text for _, text, _ in sorted(shard.texts(list(rows)))]
            tracks = [Track.of_rows(SAID, entry.language, times, texts)]
            is_complete &= name not in model or model.entry(name) != entry
        videos.append(VideoText(tracks, times))
    index = build_text_index(videos)
    progress.end()
    if is_complete and not add_text_index(folder, path, index):
        progress.note("the index of words cannot be stored: one search by somebody who can write here will store it")
    return index
