"""Sentences that describe pictures. They are never treated as speech.

Captions that came from files cannot be made again, so they are kept in people.sqlite, on the shelf `captions`.
captions.sqlite holds what can be recomputed: the generated captions, and a vector for every caption of either kind.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.vectors import Vectors, chunks
from crosscut.domain.captions import IMPORTED, Attention, Caption
from crosscut.domain.spans import Span
from crosscut.domain.versions import MadeBy
from crosscut.models.encoders.revisions import Sample
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.user_data import UserData
from crosscut.store.user_data.shelves import Shelf

# A row with this origin only holds the vector of a caption from a file. The row stays when its import is
# withdrawn, so undoing the withdrawal needs no encoding.
_VECTOR_ONLY = "vector only"
_MIGRATIONS = [
    [
        """CREATE TABLE captions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, video TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            origin TEXT NOT NULL, text TEXT NOT NULL, vector BLOB NOT NULL,
            UNIQUE (video, start, end, origin, text))""",
        "CREATE TABLE attention (id INTEGER PRIMARY KEY, picture BLOB NOT NULL, weights BLOB NOT NULL)",
        "CREATE TRIGGER tidy AFTER DELETE ON captions BEGIN DELETE FROM attention WHERE id = old.id; END",
        "CREATE TABLE encoder (name TEXT NOT NULL)",
    ],
    [
        "ALTER TABLE encoder ADD COLUMN revision TEXT",
        "ALTER TABLE encoder ADD COLUMN version INTEGER NOT NULL DEFAULT 1",
    ],
]
_SAMPLES = 8  # from each end of the table
_SAME_CAPTION = "video = ? AND start = ? AND end = ? AND origin = ? AND text = ?"


class CaptionStore:
    """The file captions.sqlite, which is created if it is missing. `CaptionIndex` reads captions of both kinds."""

    def __init__(self, folder: Folder, read_only: bool = False) -> None:
        """With `read_only`, the file must exist, and is read as it is without being migrated."""
        if not read_only:
            folder.touch(folder.captions)
        self._folder = folder
        self.database = Database(folder.captions, () if read_only else _MIGRATIONS, "run `crosscut doctor --fix`")

    @property
    def encoder(self) -> MadeBy | None:
        """The sentence encoder that made every vector."""
        rows = self.database.rows("SELECT * FROM encoder")
        return MadeBy(*rows[0]) if rows else None

    def set_encoder(self, encoder: MadeBy) -> None:
        with self.database.transaction():
            self.database.rows("DELETE FROM encoder")
            self.database.rows("INSERT INTO encoder VALUES (?, ?, ?)", encoder.name, encoder.revision, encoder.version)

    def samples(self) -> list[Sample]:
        """The oldest and the newest vectors, against which an encoder can be checked."""
        query = "SELECT text, vector FROM captions ORDER BY id {} LIMIT ?"
        rows = [row for order in ("ASC", "DESC") for row in self.database.rows(query.format(order), _SAMPLES)]
        return [Sample(np.frombuffer(vector, "<f4").tolist(), text) for text, vector in rows]

    def of(self, span: Span | None = None) -> list[Caption]:
        """The captions that were generated here and overlap a span, or all of them."""
        rows = self._select("video, start, end, origin, text", span)
        return [Caption(Span(*row[:3]), *row[3:]) for row in rows if row[3] != _VECTOR_ONLY]

    def videos(self) -> set[str]:
        return {video for (video,) in self.database.rows("SELECT DISTINCT video FROM captions")}

    def has_generated(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM captions WHERE origin != ? LIMIT 1", _VECTOR_ONLY))

    def vectors_by_text(self, span: Span | None = None) -> dict[tuple[str, str], Vectors]:
        """The stored vectors, by video and text."""
        rows = self._select("video, text, vector", span)
        return {(video, text): np.frombuffer(vector, "<f4") for video, text, vector in rows}

    def without_vectors(self, captions: Iterable[Caption]) -> list[Caption]:
        """Those of some captions from files whose vectors are not stored yet."""
        query = f"SELECT 1 FROM captions WHERE {_SAME_CAPTION}"
        with self.database.snapshot():
            return [caption for caption in captions if not self.database.value(query, *_key(_vector_row(caption)))]

    def attention(self, caption: Caption) -> Attention | None:
        query = f"SELECT picture, weights FROM attention JOIN captions USING (id) WHERE {_SAME_CAPTION}"
        for picture, data in self.database.rows(query, *_key(caption)):
            weights = np.frombuffer(data, "<f2").astype(np.float32).reshape(len(caption.text.split()), -1)
            side = round(weights.shape[1] ** 0.5)
            return Attention(picture, weights.reshape(-1, side, side))
        return None

    def put(self, encoder: MadeBy, made: Iterable[tuple[Caption, Vectors, Attention | None]]) -> None:
        """Stores generated captions."""
        with self.database.transaction():
            if not (stored := self.encoder):
                self.set_encoder(encoder)
            elif stored != encoder:
                raise CrosscutError("the captions were given another encoder meanwhile: run this again")
            for caption, vector, attention in made:
                insert = "INSERT OR IGNORE INTO captions VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id"
                id = self.database.value(insert, *_key(caption), vector.astype("<f4").tobytes())
                if id and attention:
                    weights = attention.weights.astype("<f2").tobytes()
                    self.database.rows("INSERT INTO attention VALUES (?, ?, ?)", id, attention.picture, weights)

    def put_vectors(self, encoder: MadeBy, captions: Iterable[Caption], vectors: Vectors) -> None:
        """Stores the vectors of captions that came from files."""
        pairs = zip(captions, vectors, strict=True)
        self.put(encoder, ((_vector_row(caption), vector, None) for caption, vector in pairs))

    def encode_again(self, encoder: MadeBy, encode: Callable[[list[str]], Vectors]) -> None:
        """Replaces every vector in one transaction, so that no reader sees those of two encoders."""
        vectors: dict[str, Vectors] = {}

        def encode_lacking() -> None:
            texts = [
                text for (text,) in self.database.rows("SELECT DISTINCT text FROM captions") if text not in vectors
            ]
            for part in chunks(len(texts), 512):
                vectors.update(zip(texts[part], encode(texts[part]), strict=True))

        encode_lacking()  # before the transaction, which keeps readers waiting
        with self.database.transaction():
            encode_lacking()  # A reader may have added some.
            rows = self.database.rows("SELECT id, text FROM captions")
            changes = ((vectors[text].astype("<f4").tobytes(), id) for id, text in rows)
            self.database.for_each("UPDATE captions SET vector = ? WHERE id = ?", changes)
            self.set_encoder(encoder)

    def delete(self, captions: Iterable[Caption]) -> None:
        with self.database.transaction():
            for caption in captions:
                self.database.rows(f"DELETE FROM captions WHERE {_SAME_CAPTION}", *_key(caption))

    def purge(self, videos: Collection[str]) -> None:
        """Erases the captions of removed videos, here and in people.sqlite, including its history."""
        user_data, had_generated = UserData(self._folder), self.has_generated()
        with closing(user_data.database):
            with user_data.database.transaction():
                for video in set(user_data.captions.names()).intersection(videos):
                    user_data.captions.delete(video)
                user_data.changes.forget("captions", videos)
            for video in self.videos():
                if video in videos:
                    self.database.rows("DELETE FROM captions WHERE video = ?", video)
            if had_generated and not self.has_generated():
                record_generated(user_data, False)

    def _select(self, columns: str, span: Span | None) -> list[Any]:
        if span is None:
            return self.database.rows(f"SELECT {columns} FROM captions ORDER BY video, start, end, id")
        query = f"SELECT {columns} FROM captions WHERE video = ? AND start < ? AND end > ? ORDER BY start, end, id"
        return self.database.rows(query, span.video, span.end, span.start)


def shelved_captions(user_data: UserData, video: str | None = None) -> Iterator[Caption]:
    """The captions that came from files, for one video or for all."""
    documents = user_data.captions.all().values() if video is None else [user_data.captions.get(video) or "[]"]
    for document in documents:
        yield from serial.load(list[Caption], document)


def shelve_captions(user_data: UserData, captions: Iterable[Caption]) -> None:
    """Adds captions to those that came from files. One that is already there is not added again."""
    by_video = defaultdict(list)
    for caption in captions:
        by_video[caption.span.video].append(caption)
    with user_data.database.transaction():
        for video, added in by_video.items():
            before = list(shelved_captions(user_data, video))
            after = list(dict.fromkeys([*before, *added]))
            if after != before:
                user_data.captions.put(video, serial.dump(after).decode())


def keep_imported_captions(folder: Folder, user_data: UserData) -> None:
    """Moves imported captions to people.sqlite from captions.sqlite, where format 1 kept them.

    It is safe to repeat. Call it outside any transaction: the copy must be on disk before the originals are let go.
    """
    if not folder.captions.exists():
        return
    try:
        store = CaptionStore(folder)
        with closing(store.database):
            if imported := [caption for caption in store.of() if caption.origin == IMPORTED]:
                shelve_captions(user_data, imported)
                store.database.rows(
                    "UPDATE OR REPLACE captions SET origin = ? WHERE origin = ?", _VECTOR_ONLY, IMPORTED
                )
            if store.has_generated():
                record_generated(user_data, True)
    except DamagedError:
        return  # `doctor` reports a damaged file, and it must not stop the collection from opening.


def captions_were_made(user_data: UserData) -> bool:
    """Whether captions.sqlite should exist, because captions were generated or imported."""
    return captions_were_generated(user_data) or bool(user_data.captions.names())


def captions_were_generated(user_data: UserData) -> bool:
    return _records(user_data).get("generated") is not None


def record_generated(user_data: UserData, generated: bool) -> None:
    """Notes in people.sqlite whether captions.sqlite holds generated captions, so that their loss can be noticed."""
    if not generated:
        _records(user_data).delete("generated")
    elif not captions_were_generated(user_data):
        _records(user_data).put("generated", "true")


def _records(user_data: UserData) -> Shelf:
    return Shelf(user_data.database, "captioning")


def _vector_row(caption: Caption) -> Caption:
    return Caption(caption.span, _VECTOR_ONLY, caption.text)


def _key(caption: Caption) -> tuple[object, ...]:
    return caption.span.video, caption.span.start, caption.span.end, caption.origin, caption.text
