"""Reads the generated captions and those from files as one list, as they stand at each call."""

import io
import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import numpy as np

from crosscut.errors import CrosscutError
from crosscut.spans import Span
from crosscut.store.captions import Attention, Caption, Captions, captions_were_generated, shelved_captions
from crosscut.store.folder import Folder
from crosscut.store.people import People
from crosscut.text import printable
from crosscut.vectors import Vectors


class CaptionReader:
    """Threads may share it."""

    def __init__(self, folder: Folder, people: People) -> None:
        """`people` must not be written through while this is in use, or `version` would miss the change."""
        self._folder, self._people = folder, people
        self._lock = threading.Lock()
        self._opened: tuple[int, Captions] | None = None  # captions.sqlite, after its inode number
        self._shelf_digest: tuple[int, str] | None = None  # the digest, after the version of people.sqlite
        self._chosen_encoder: str | None = None
        self._unsaved_vectors: dict[tuple[str, str], Vectors] = {}  # by encoder and text

    @property
    def version(self) -> object:
        """Differs after any change to the captions, but not after other changes to people.sqlite, such as a grade."""
        file = self._file()
        with self._lock:
            people_version = self._people.database.value("PRAGMA data_version")
            if not self._shelf_digest or self._shelf_digest[0] != people_version:
                digest = sha256()
                for document in self._people.captions.all().values():
                    digest.update(document.encode())
                self._shelf_digest = people_version, digest.hexdigest()
            return self._shelf_digest[1], file, file and file.database.value("PRAGMA data_version")

    @property
    def encoder(self) -> str:
        """The sentence encoder of the captions' vectors."""
        file = self._file()
        if stored := file and file.encoder:
            return stored
        if not self._chosen_encoder:
            self._chosen_encoder = self._encode_texts("", [caption.text for caption in self.of()])
        return self._chosen_encoder

    def is_empty(self) -> bool:
        if self._people.database.value("SELECT 1 FROM shelf WHERE kind = 'captions' LIMIT 1"):
            return False
        file = self._file()
        return not (file and file.has_generated())

    def of(self, span: Span | None = None) -> list[Caption]:
        """The captions that overlap a span, or all of them, in order of video and time."""
        file = self._file()
        captions = file.of(span) if file else []
        for caption in shelved_captions(self._people, span.video if span else None):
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

    def _file(self) -> Captions | None:
        """captions.sqlite, opened again if `doctor --fix` has put a new file in its place."""
        try:
            inode = self._folder.captions.stat().st_ino
        except FileNotFoundError:
            return None
        with self._lock:
            if not self._opened or self._opened[0] != inode:
                self._opened = inode, Captions(self._folder)
            return self._opened[1]

    def _encode(self, captions: Sequence[Caption]) -> Vectors:
        """Encodes captions that reached the shelf without vectors, as those from a backup can, and saves them."""
        encoder = self.encoder
        if texts := [one.text for one in captions if (encoder, one.text) not in self._unsaved_vectors]:
            self._encode_texts(encoder, texts)
        vectors = np.stack([self._unsaved_vectors[encoder, caption.text] for caption in captions])
        # A new captions.sqlite would hide from `doctor` that one with generated captions was lost.
        if self._file() or not captions_were_generated(self._people):
            with suppress(CrosscutError, OSError):  # The collection may be read-only.
                (self._file() or Captions(self._folder)).put_vectors(encoder, captions, vectors)
        return vectors

    def _encode_texts(self, encoder: str, texts: Sequence[str]) -> str:
        """Fills `_unsaved_vectors`, and returns the encoder's name. Given no name, it chooses by the texts' language.

        A child process does the work, since importing torch into this one would freeze the explorer for seconds.
        """
        command = [sys.executable, "-P", "-m", "crosscut.encoders.encode_captions", encoder]
        child = subprocess.run(command, input=json.dumps(texts).encode(), capture_output=True, check=False)
        if child.returncode:
            cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise CrosscutError(f"the captions could not be encoded: {printable(cause)}")
        with np.load(io.BytesIO(child.stdout)) as result:
            encoder = str(result["encoder"])
            for text, vector in zip(texts, result["vectors"], strict=True):
                self._unsaved_vectors[encoder, text] = vector
        return encoder
