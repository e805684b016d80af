"""Imports a file of vectors as a channel, and says what the imported channels cover."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crosscut.api.name_resolution import NameResolver
from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.strings import counted, printable
from crosscut.base.vectors import chunks, present, unit
from crosscut.base.wording import listed
from crosscut.domain.additions import ImportedVectors
from crosscut.domain.analysis import Modality
from crosscut.domain.judging import Question
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.formats.channel_vectors import ChannelVectors, read_channel_vectors
from crosscut.formats.locations import DeferredNotes, in_file
from crosscut.index.pooled_vectors import SpanVectors, in_milliseconds
from crosscut.models.encoders.names import reads_text
from crosscut.pipeline.known_videos import KnownVideos
from crosscut.ranking.channels.imported import ImportedChannel
from crosscut.store.lock import writer_lock
from crosscut.store.user_data.changes import source_of
from crosscut.store.vector_store import StoredVectors, content_hash, imported_channels, open_vectors, vectors_path

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


@dataclass(frozen=True, slots=True)
class ChannelStatus:
    """An imported channel, which has a vector for `covered` of the default model's `segments`.

    `problem` says why it cannot be used, and what to do.
    """

    name: str
    vectors: ImportedVectors
    covered: int
    segments: int
    uncovered_videos: list[str]
    problem: str | None = None

    def __str__(self) -> str:
        if self.problem:
            return f"channel {self.name}: {self.problem}"
        record, searches = self.vectors, []
        if record.queries:
            searches.append(f"{record.queries:,} given {'search' if record.queries == 1 else 'searches'}")
        if record.space:
            searches.append(f"any search, by the {record.space} encoder")
        serves = " and ".join(["links", *searches]) if searches else "links only"
        line = (
            f"channel {self.name}: {counted(record.rows, 'vector')} of {counted(record.width, 'number')} "
            f"({record.hash[:12]}), for {serves}; covers {self.covered:,} of {counted(self.segments, 'segment')}"
        )
        if videos := self.uncovered_videos:
            line += f", and nothing of {counted(len(videos), 'video')}: {listed(videos)}"
        return line


@dataclass(frozen=True, slots=True)
class VectorChannels:
    collection: "Collection"

    def all(self) -> dict[str, ImportedVectors]:
        return imported_channels(self.collection.storage.user_data)

    def require(self, name: str) -> ImportedVectors:
        """Returns a channel's record. If it or its vectors are not here, the error says how to get them."""
        if (record := self.all().get(name)) is None:
            raise CrosscutError(f"there is no imported channel {name!r}: `crosscut import vectors` makes one")
        open_vectors(self.collection.folder, name, record)
        return record

    def statuses(self) -> list[ChannelStatus]:
        return [self.status(name) for name in self.all()] if self.collection.models.manifest().models else []

    def status(self, name: str) -> ChannelStatus:
        record, model = self.all()[name], self.collection.models.get()
        try:
            covered = SpanVectors(open_vectors(self.collection.folder, name, record)).for_table(model).covered
        except DamagedError as error:
            return ChannelStatus(name, record, 0, len(model), [], str(error))
        lacking = np.setdiff1d(model.videos, model.videos[covered]).tolist()
        return ChannelStatus(name, record, int(covered.sum()), len(model), sorted(model.names[n] for n in lacking))

    def unserved_notes(self, recipe: Recipe, questions: Sequence[Question]) -> Iterator[str]:
        """Names the queries that a recipe ranks without an imported channel, since that changes what a score means."""
        registry, models = self.collection.registry, self.collection.models
        for addition in registry.additions(recipe):
            channel = registry.channels.get(addition.name)
            if not isinstance(channel, ImportedChannel):
                continue
            if ids := [one.id for one in channel.unserved(questions, models.get(recipe.model), models.sources)]:
                yield f"{channel.name} has no vector for {len(ids):,} of the queries, ranked without it: {listed(ids)}"

    def import_file(
        self, path: str | os.PathLike[str], name: str, *, space: Modality | None = None, replace: bool = False
    ) -> ImportedVectors:
        """Makes the arrays `video`, `start`, `end` and `vectors` of an `.npz` file the channel `name`.

        `space` says that they are in the space of the model's `speech` or `visual` encoder, which then serves searches.
        Other vectors than those that the channel has are refused, unless `replace` is true.
        """
        collection, path = self.collection, Path(path)
        user_data = collection.storage.user_data
        collection.registry.added.require_free(name)
        with DeferredNotes(collection.progress) as progress:
            with in_file(path, progress) as notes:
                stored, record = self._read(path, space, notes)
            with writer_lock(collection.folder, "import"):
                before = self.all().get(name)
                is_same = before is not None and before.hash == record.hash
                if before and not (is_same or replace):
                    raise CrosscutError(f"the channel {name} has other vectors: give --replace, or another name")
                # Vectors that are known already are written too, since their file may have been lost or damaged.
                kept = stored.without(user_data.identities.removed())
                kept.save(collection.folder, vectors_path(collection.folder, record))
                if not is_same:
                    with user_data.changes.importing("vectors", path):
                        user_data.channels.put(name, serial.dump(record).decode())
        return self.all()[name]

    def _read(self, path: Path, space: Modality | None, notes: list[str]) -> tuple[StoredVectors, ImportedVectors]:
        given, known = read_channel_vectors(path), NameResolver(self.collection).videos
        width = given.vectors.shape[1]
        if space:
            self._require_space(space, width)
        stored = _in_order(given, known, notes)
        self._check_videos(stored, known, notes)
        digest = content_hash(stored.videos, stored.spans, stored.vectors, stored.queries, stored.query_vectors, space)
        for vectors in (stored.vectors, stored.query_vectors):
            for chunk in chunks(len(vectors)):
                vectors[chunk] = unit(vectors[chunk])
        notes += self._topic_notes(stored.queries, space)
        return stored, ImportedVectors(digest, source_of(path), len(stored.spans), width, len(stored.queries), space)

    def _require_space(self, space: Modality, width: int) -> None:
        model = self.collection.models.get()
        settings, (speech, visual) = model.learnt.settings, model.space.centres[:2]
        if space not in ("speech", "visual"):
            raise CrosscutError(f"the space is speech or visual, not {space!r}")
        encoder, centre = (settings.text_encoder, speech) if space == "speech" else (settings.visual_encoder, visual)
        if not encoder or (space == "visual" and not reads_text(encoder)):
            raise CrosscutError(f"the collection has no {space} encoder that reads text: leave out --space")
        if len(centre) not in (0, width):
            raise CrosscutError(f"vectors has {width} columns, but {printable(encoder)} gives {len(centre)}")

    def _check_videos(self, stored: StoredVectors, known: KnownVideos, notes: list[str]) -> None:
        model, removed = self.collection.models.get(), self.collection.storage.user_data.identities.removed()
        if not any(video in model for video in stored.videos):
            raise CrosscutError(f"no row is of a video in this collection: it names {listed(stored.videos)}")
        lengths = np.array([known.durations.get(video, np.inf) for video in stored.videos])
        past_the_end = stored.spans[stored.spans[:, 2] > 1000 * lengths[stored.spans[:, 0]]]
        known.require_within_videos((_span(stored.videos, row) for row in past_the_end.tolist()), seconds=True)
        notes += known.renaming_notes()
        counts = dict(zip(stored.videos, np.bincount(stored.spans[:, 0]).tolist(), strict=True))
        if gone := sorted(removed & counts.keys()):
            rows = counted(sum(counts[video] for video in gone), "row")
            notes.append(f"left out {rows} of {counted(len(gone), 'removed video')}: {listed(gone)}")
        if unknown := known.unknown():
            rows = counted(sum(counts[video] for video in unknown), "row")
            videos = f"{counted(len(unknown), 'video')} not in the collection"
            notes.append(f"kept for later {rows} of {videos}: {known.unknown_listed()}")

    def _topic_notes(self, queries: list[str], space: Modality | None) -> list[str]:
        given = set(queries)
        unserved = [one.id for one in self.collection.queries.topics() if given.isdisjoint((one.id, one.text))]
        if not (queries and unserved) or space:
            return []
        return [f"has no vector for {counted(len(unserved), 'topic')}: {listed(unserved)}"]


def _in_order(given: ChannelVectors, known: KnownVideos, notes: list[str]) -> StoredVectors:
    """Returns the rows that are not zeros, sorted, under the collection's names for their videos."""
    rows = np.flatnonzero(present(given.vectors))
    if zeros := len(given.vectors) - len(rows):
        notes.append(f"left out {counted(zeros, 'row')} of zeros")
    names = [known.name(given.videos[row]) for row in rows.tolist()]
    videos = sorted(set(names))
    numbers = {video: number for number, video in enumerate(videos)}
    starts = in_milliseconds(given.starts[rows])
    ends = np.maximum(in_milliseconds(given.ends[rows]), starts + 1)  # a frame may be given as one instant
    spans = np.column_stack([[numbers[name] for name in names], starts, ends]).astype(np.int64)
    order = np.lexsort(spans.T[::-1])
    rows, spans = rows[order], spans[order]
    if len(repeats := np.flatnonzero((spans[1:] == spans[:-1]).all(axis=1))):
        first = repeats[0]
        raise CrosscutError(f"row {rows[first + 1]}: {_span(videos, spans[first].tolist())} is also row {rows[first]}")
    by_query = sorted(range(len(given.queries)), key=given.queries.__getitem__)
    return StoredVectors(videos, spans, given.vectors[rows], sorted(given.queries), given.query_vectors[by_query])


def _span(videos: list[str], row: list[int]) -> Span:
    video, start, end = row
    return Span(videos[video], start / 1000, end / 1000)
