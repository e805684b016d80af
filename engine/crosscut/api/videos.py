"""A collection's videos: their states, their segments, their captions and their files."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crosscut.api.models import Models
from crosscut.api.storage import Storage
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.vectors import chunks
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.captions import Attention, Caption
from crosscut.domain.media import Feed
from crosscut.domain.segments import Segment
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span
from crosscut.domain.versions import MadeBy
from crosscut.pipeline.freshness import Outdated, Weights, outdated_results, recogniser_of, weights_in_use
from crosscut.pipeline.status import VideoStatus, video_statuses
from crosscut.store.user_data.identities import plain_name
from crosscut.store.videos.video import Video

__all__ = ["Source", "Video", "Videos"]


@dataclass(frozen=True, slots=True)
class Source:
    """The file that a video can be played from, and the sound that its words came from.

    `feeds` lists all of that sound's tracks and channels. `audio_track` is the first of the tracks.
    """

    path: Path
    audio_track: int | None
    feeds: tuple[Feed, ...] = ()


class Videos:
    def __init__(self, storage: Storage, models: Models) -> None:
        self._storage, self._models = storage, models

    def status(self) -> list[VideoStatus]:
        """What is there, what failed and why."""
        model = self._models.get() if DEFAULT_MODEL in self._models.manifest().models else None
        return list(video_statuses(self._storage.catalog, model, self.removed()))

    def recognisers(self, model: str | None = None) -> dict[str, MadeBy]:
        """What recognised each video whose speech had to be recognised: at present, or as a model holds it."""
        table, manifest = self._models.get(model) if model else None, self._models.manifest()
        entries = map(table.entry, table.names) if table is not None else self.entries()
        found = {entry.name: recogniser_of(self._storage.folder, manifest, entry) for entry in entries}
        return {video: made_by for video, made_by in found.items() if made_by}

    def weights(self) -> list[Weights]:
        """The pretrained models that the collection uses, and whether each is still what it was."""
        return list(weights_in_use(self._storage.folder, self._models.manifest()))

    def outdated(self) -> list[Outdated]:
        """What `ingest(update=True)` would make again."""
        names = self._storage.user_data.names.names()
        return list(outdated_results(self._storage.folder, self._models.manifest(), self.entries(), names))

    def entries(self) -> list[VideoEntry]:
        """The current analysis of each video that has not been removed."""
        removed = self.removed()
        return [listing.entry for name, listing in self._storage.catalog.listings().items() if name not in removed]

    def removed(self) -> set[str]:
        return self._storage.user_data.identities.removed()

    def segments(self, video: str | None = None, model: str = DEFAULT_MODEL) -> Iterator[Segment]:
        """The segments of one video or of all, by video name and then by time."""
        table = self._models.get(model)
        rows = table.rows_by_name if video is None else np.arange(len(table))[table.rows_of(video)]
        return (segment for part in chunks(len(rows)) for segment in table.segments(rows[part].tolist()))

    def describe(self, span: Span) -> Segment:
        """What is said in any span, and whether it has pictures."""
        return self._models.get().describe(span)

    def captions(self, span: Span | None = None) -> list[Caption]:
        """The captions that overlap a span, or all of them."""
        model = self._models.get()
        return [caption for caption in self._models.captions.reader.of(span) if caption.span.video in model]

    def attention(self, caption: Caption) -> Attention | None:
        """Where the captioner looked for each word. Only the attention captioner records that."""
        return self._models.captions.reader.attention(caption)

    def get(self, name: str) -> Video:
        """One video's words, keyframes and timelines."""
        return self._models.get().video(name)

    def name_of(self, video: str) -> str:
        """A video's name, from that name, its file's stem or its file's path."""
        if self._storage.user_data.identities.duration(printable(video)) is not None:
            return video
        return self._storage.catalog.file(Path(video).absolute()).video or plain_name(video)

    def holds(self, span: Span) -> bool:
        """False if its video was removed or never ingested, or ends before it starts."""
        model = self._models.get()
        return span.video in model and bool(span.start < model.table["end"][model.rows_of(span.video)].max())

    def source_of(self, span: Span) -> Source:
        self.describe(span)
        video = self.get(span.video)
        if not video.entry.has_media:
            source = "vectors" if video.entry.imported else "a transcript"
            raise CrosscutError(f"{span.video} was imported as {source}, and has no file to play")
        if not (path := self._storage.catalog.unchanged_path(span.video)):
            raise CrosscutError(f"cannot read {span.video}: {self.why_no_file(span.video)}")
        return Source(path, video.feeds[0].track if video.feeds else None, video.feeds)

    def why_no_file(self, video: str) -> str:
        """Says what to do about a video of which no file has the content that was analysed."""
        relink = "`crosscut relink FOLDER` with the folder that has it"
        if changed := next(filter(os.path.exists, self._storage.catalog.paths_of(video)), None):
            ingest = f"`crosscut ingest {shlex.quote(printable(changed))}`"
            return f"its file has changed: run {ingest} to take the new one, or for the original {relink}"
        return f"its file is offline or was replaced: run {relink}"

    def preview_frames(self, span: Span, interval: float) -> list[tuple[float, bytes]]:
        """Small pictures of a span from its video's file, about `interval` seconds apart, with their times."""
        from crosscut.media.preview import preview_frames

        return preview_frames(self.source_of(span).path, span.start, span.end, interval)
