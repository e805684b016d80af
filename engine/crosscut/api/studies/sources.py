"""Finds a study's data, in a collection or in files, and compares it with the study's hashes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from crosscut.api.collection import Collection
from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.spans import Span
from crosscut.domain.studies import Arrays, Data, DataKind
from crosscut.formats.features import Features, read_features
from crosscut.pipeline.encoding import text_encoder_for
from crosscut.pipeline.feature_arrays import array_hash, features_for
from crosscut.pipeline.importing import content_hashes, import_rows
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.studying import analysis_hash, borrow_videos
from crosscut.store.user_data.identities import plain_name


class Source(Protocol):
    """The data that a study runs on.

    `found` is the study's `Data` with the hashes that are really there, and `key` changes whenever the data does.
    `rows` are those of the features files, and `text_encoder` is the one that suits the videos' language.
    """

    found: Data
    key: str
    rows: Sequence[Span]
    text_encoder: str | None

    def store(self, session: WriteSession, arrays: Arrays, seed: int) -> None:
        """Puts the videos into one of the study's own collections, unless they are there."""


class Borrowed:
    """The videos of a collection. Those that the study does not name are left out."""

    rows: Sequence[Span] = ()

    def __init__(self, data: Data, lender: Collection, among: Sequence[str] | None = None) -> None:
        self._lender, entries = lender, entries_of(lender)
        if among is not None:
            entries = {name: entries[name] for name in among if name in entries}
        names = matched(data.videos, {name: entry.content for name, entry in entries.items()})
        self._entries = {name: entries[own] for name, own in names.items()}
        self.found = described(data, lender, self._entries)
        stages = [(name, entry.content, entry.stages) for name, entry in sorted(self._entries.items())]
        self.key = serial.key(stages, data.screen_text)
        self.text_encoder = text_encoder_for(list(self._entries.values()))

    def store(self, session: WriteSession, arrays: Arrays, seed: int) -> None:
        # This is repeated for each model, since a training deletes the vectors that no model uses yet.
        borrow_videos(session, self._lender.folder, self._lender.storage.catalog, self._entries)
        session.publish(screen_text=self.found.screen_text)


class FeatureFiles:
    """The rows of features files. `further` names the arrays that models read beyond the usual ones."""

    text_encoder: str | None = None

    def __init__(self, data: Data, paths: Sequence[Path], further: set[str]) -> None:
        self._paths, self._features = paths, _joined([read_features(path) for path in paths])
        self.rows = self._features.spans
        hashes = content_hashes(self._features)
        videos = {name: content for name, content in hashes.items() if name in data.videos or not data.videos}
        self.found = replace(data, videos=videos, arrays={name: array_hash(paths, name) for name in sorted(further)})
        self.key = serial.key(sorted(videos.items()))

    def store(self, session: WriteSession, arrays: Arrays, seed: int) -> None:
        if session.catalog.names():
            return
        features = features_for(self._features, self._paths, arrays, seed, session.progress)
        rows = [row for row, span in enumerate(features.spans) if plain_name(span.video) in self.found.videos]
        import_rows(session, _chosen(features, rows), restore=False)


def entries_of(collection: Collection) -> dict[str, VideoEntry]:
    removed = collection.videos.removed()
    return {name: one.entry for name, one in collection.storage.catalog.listings().items() if name not in removed}


def kind_of(entries: Mapping[str, VideoEntry]) -> DataKind:
    if any(entry.imported for entry in entries.values()):
        return "features"
    return "videos" if any(entry.has_media for entry in entries.values()) else "transcripts"


def described(data: Data, collection: Collection, entries: Mapping[str, VideoEntry]) -> Data:
    """Returns `data` with the hashes of these videos of a collection."""
    analysis = {
        name: analysis_hash(collection.folder, entry, data.screen_text)
        for name, entry in entries.items()
        if entry.has_media
    }
    return replace(data, videos={name: entry.content for name, entry in entries.items()}, analysis=analysis)


def matched(wanted: Mapping[str, str], held: Mapping[str, str]) -> dict[str, str]:
    """Returns the name in `held` of each wanted video: by its hash, or failing that by its name.

    Both have hashes by name. If nothing is wanted in particular, all that is held is taken.
    """
    if not wanted:
        return {name: name for name in held}
    by_content = {content: name for name, content in held.items()}
    names = {name: by_content[content] for name, content in wanted.items() if content in by_content}
    unmatched = held.keys() - names.values()
    return dict(sorted((names | {name: name for name in wanted.keys() - names.keys() if name in unmatched}).items()))


def _joined(parts: Sequence[Features]) -> Features:
    if len(parts) == 1:
        return parts[0]
    videos = [video for part in parts for video in {span.video for span in part.spans}]
    if repeated := len(videos) - len(set(videos)):
        raise CrosscutError(f"the features files have {counted(repeated, 'video')} in common: give each video once")
    try:
        speech, visual = np.concatenate([one.speech for one in parts]), np.concatenate([one.visual for one in parts])
    except ValueError as error:
        raise CrosscutError("the features files differ in their numbers of columns") from error
    width = max(one.speech_shared.shape[1] for one in parts)
    shared = np.concatenate(
        [np.pad(one.speech_shared, [(0, 0), (0, width - one.speech_shared.shape[1])]) for one in parts]
    )
    spans, texts = [span for one in parts for span in one.spans], [text for one in parts for text in one.texts]
    return Features(spans, speech, visual, texts, shared)


def _chosen(features: Features, rows: list[int]) -> Features:
    if len(rows) == len(features.spans):
        return features
    spans, texts = [features.spans[row] for row in rows], [features.texts[row] for row in rows]
    return Features(spans, features.speech[rows], features.visual[rows], texts, features.speech_shared[rows])
