"""Embeds speech in the pictures' own space, sentence by sentence, with the picture encoder's text tower."""

from collections.abc import Callable, Sequence

import numpy as np

from crosscut.base.progress import Progress
from crosscut.base.strings import counted
from crosscut.base.vectors import chunks
from crosscut.base.wording import listed
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.segments import EncoderKeys
from crosscut.domain.settings import ModelSettings
from crosscut.models.encoders.names import reads_text
from crosscut.models.encoders.protocols import TextEncoder
from crosscut.pipeline.encoding import lacking_vectors, sentences_of
from crosscut.pipeline.session import WriteSession
from crosscut.store.stages import array_bytes
from crosscut.store.videos.ingested import IngestedVideo

_SENTENCES_AT_ONCE = 256


def uses_text_tower(settings: ModelSettings) -> bool:
    """A model without centring keeps to the paper, which has no such vectors."""
    return reads_text(settings.visual_encoder) and settings.training.centre


def can_share_space(settings: ModelSettings, entries: Sequence[VideoEntry]) -> bool:
    has_both = any(entry.words for entry in entries) and any(entry.pictures for entry in entries)
    return has_both and uses_text_tower(settings)


def encode_shared_speech(
    session: WriteSession, entries: Sequence[VideoEntry], keys: EncoderKeys, load: Callable[[], TextEncoder]
) -> None:
    if not (lacking := lacking_vectors(session.folder, entries, keys, "shared")):
        return
    if foreign := [entry.language for entry, _ in lacking if entry.language and entry.language != "en"]:
        session.progress.note(
            f"speech that is not English is matched with pictures less well: {counted(len(foreign), 'video')} "
            f"({listed(sorted(set(foreign)), 5)})"
        )
    encoder, done = load(), 0
    session.progress.begin("encoding speech for pictures", sum(entry.words for entry, _ in lacking))
    for entry, _ in lacking:
        store_shared_speech(IngestedVideo(session.folder, entry), keys, encoder, session.progress, done)
        done += entry.words


def store_shared_speech(
    video: IngestedVideo, keys: EncoderKeys, encoder: TextEncoder, progress: Progress, words_before: int = 0
) -> None:
    (starts, texts), parts = sentences_of(video), []
    for rows in chunks(len(texts), _SENTENCES_AT_ONCE):
        progress.advance_to(words_before + starts[rows.start], video.entry.name)
        parts.append(encoder.encode(texts[rows]).astype(np.float16))
    video.stages.put(video.vector_stages(keys)["shared"], starts, [("vectors.npy", array_bytes(np.concatenate(parts)))])
