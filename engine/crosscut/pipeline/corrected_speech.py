"""Encodes the sentences and passages that corrections have changed."""

from collections.abc import Callable, Sequence

from crosscut.base.vectors import Vectors
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.segments import EncoderKeys
from crosscut.pipeline.session import WriteSession
from crosscut.store.videos.corrected_vectors import CorrectedVectors
from crosscut.store.videos.ingested import IngestedVideo


def encode_corrected(
    session: WriteSession,
    entries: Sequence[VideoEntry],
    keys: EncoderKeys,
    stage: str,
    encode: Callable[[list[str]], Vectors],
) -> None:
    """`stage` is `speech`, `passages` or `shared`. `encode` is called only if some text has no vector yet."""
    for entry in (entry for entry in entries if entry.corrections and not entry.imported):
        video = IngestedVideo(session.folder, entry)
        if not (name := video.vector_stages(keys).get(stage)):
            continue
        stored = CorrectedVectors(video.stages, name)
        pairs = zip(video.encoded_texts(stage, name), video.uncorrected.encoded_texts(stage, name), strict=True)
        lacking = list(dict.fromkeys(new for new, old in pairs if new and new != old and new not in stored))
        if lacking:
            session.progress.begin(f"encoding the corrected words of {entry.name}")
            stored.add(dict(zip(lacking, encode(lacking), strict=True)))
        elif not stored.is_stored:
            stored.add({})
