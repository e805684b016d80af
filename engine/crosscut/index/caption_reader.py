"""Reads the generated captions and those from files as one list, as they stand at each call."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Vectors
from crosscut.domain.captions import Attention, Caption
from crosscut.domain.spans import Span
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.models.encoders.names import caption_encoder_for
from crosscut.models.encoders.queries import EncoderId, QueryEncoders
from crosscut.models.encoders.revisions import present_revision
from crosscut.store.caption_store import CaptionStore, captions_were_generated, shelved_captions
from crosscut.store.folder import Folder
from crosscut.store.user_data import UserData


def first_caption_encoder(captions: Sequence[Caption]) -> MadeBy:
    """The encoder for a collection whose captions have no vectors yet."""
    name = caption_encoder_for([caption.text for caption in captions])
    return MadeBy(name, present_revision(name), VERSIONS["captions"])


class CaptionReader:
    """Threads may share it."""

    def __init__(self, folder: Folder, user_data: UserData, encoders: Callable[[], QueryEncoders]) -> None:
        self._folder, self._user_data, self._encoders = folder, user_data, encoders
        self._lock = threading.Lock()
        self._opened: tuple[int, CaptionStore] | None = None  # captions.sqlite, after its inode number
        self._chosen_encoder: MadeBy | None = None
        self._unsaved_vectors: dict[tuple[MadeBy, str], Vectors] = {}  # by encoder and text

    @property
    def version(self) -> object:
        """Differs after any change to the captions, but not after other changes to people.sqlite, such as a grade."""
        file = self._file()
        return self._user_data.captions.version, file, file and file.database.version

    @property
    def encoder(self) -> MadeBy:
        """The sentence encoder of the captions' vectors, or the one that they will get."""
        file = self._file()
        if file and (stored := file.encoder):
            return stored
        if not self._chosen_encoder:
            self._chosen_encoder = first_caption_encoder(self.of())
        return self._chosen_encoder

    def encoder_id(self, kind: Literal["text", "document"]) -> EncoderId:
        """For encoding queries (`text`) or further captions (`document`) with the weights of the stored vectors."""
        encoder, file = self.encoder, self._file()
        samples = file.samples() if file and not encoder.revision else []
        return EncoderId(kind, encoder.name, revision=encoder.revision, samples=serial.dump(samples).decode())

    def is_empty(self) -> bool:
        if self._user_data.database.value("SELECT 1 FROM shelf WHERE kind = 'captions' LIMIT 1"):
            return False
        file = self._file()
        return not (file and file.has_generated())

    def of(self, span: Span | None = None) -> list[Caption]:
        """The captions that overlap a span, or all of them, in order of video and time."""
        file = self._file()
        captions = file.of(span) if file else []
        for caption in shelved_captions(self._user_data, span.video if span else None):
            if span is None or (caption.span.start < span.end and caption.span.end > span.start):
                captions.append(caption)
        return sorted(dict.fromkeys(captions), key=lambda caption: caption.span)

    def vectors(self, span: Span | None = None) -> tuple[list[Span], Vectors]:
        """The span and vector of each caption that `of` gives."""
        captions, file = self.of(span), self._file()
        if not captions:
            return [], np.zeros((0, 0), np.float32)
        vectors = file.vectors_by_text(span) if file else {}
        if lacking := [caption for caption in captions if (caption.span.video, caption.text) not in vectors]:
            for caption, vector in zip(lacking, self._encode(lacking), strict=True):
                vectors[caption.span.video, caption.text] = vector
        rows = [vectors[caption.span.video, caption.text] for caption in captions]
        return [caption.span for caption in captions], np.stack(rows)

    def attention(self, caption: Caption) -> Attention | None:
        file = self._file()
        return file.attention(caption) if file else None

    def _file(self) -> CaptionStore | None:
        """captions.sqlite, opened again if `doctor --fix` has put a new file in its place."""
        try:
            inode = self._folder.captions.stat().st_ino
        except FileNotFoundError:
            return None
        with self._lock:
            if not self._opened or self._opened[0] != inode:
                self._opened = inode, CaptionStore(self._folder)
            return self._opened[1]

    def _encode(self, captions: Sequence[Caption]) -> Vectors:
        """Encodes captions that reached the shelf without vectors, as those from a backup can, and saves them."""
        encoder = self.encoder
        if texts := [one.text for one in captions if (encoder, one.text) not in self._unsaved_vectors]:
            encoded = self._encoders().vectors(self.encoder_id("document"), texts)
            self._unsaved_vectors |= {(encoder, text): vector for text, vector in zip(texts, encoded, strict=True)}
        vectors = np.stack([self._unsaved_vectors[encoder, caption.text] for caption in captions])
        # A new captions.sqlite would hide from `doctor` that one with generated captions was lost.
        hides_loss = not self._file() and captions_were_generated(self._user_data)
        if not (hides_loss or encoder.is_outdated("captions")):
            with suppress(CrosscutError, OSError):  # The collection may be read-only.
                (self._file() or CaptionStore(self._folder)).put_vectors(encoder, captions, vectors)
        return vectors
