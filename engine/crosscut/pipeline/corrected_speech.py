"""Encodes the sentences and passages that corrections have changed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from crosscut.domain.analysis import VideoEntry
from crosscut.domain.segments import EncoderKeys
from crosscut.models.encoders.queries import Encode, EncoderId
from crosscut.pipeline.session import WriteSession
from crosscut.store.videos.corrected_vectors import CorrectedVectors
from crosscut.store.videos.ingested import IngestedVideo

_FEW_TEXTS = 100  # the query encoders take about as long for this many as it takes to load an encoder


def encode_corrected(
    session: WriteSession,
    entries: Sequence[VideoEntry],
    keys: EncoderKeys,
    stage: str,
    encode: Encode,
    identify: Callable[[], EncoderId] | None,
) -> None:
    """`stage` is `speech`, `passages` or `shared`. `encode` is called only if some text has no vector yet.

    A few texts go instead to the session's query encoders, if `identify` can name the same encoder among them.
    """
    work = list(_lacking_texts(session, entries, keys, stage))
    if session.query_encoders and identify and 0 < sum(len(texts) for _, _, texts in work) <= _FEW_TEXTS:
        encode = partial(session.query_encoders.vectors, identify())
    for entry, stored, texts in work:
        if texts:
            session.progress.begin(f"encoding the corrected words of {entry.name}")
        stored.add(dict(zip(texts, encode(texts), strict=True)) if texts else {})


def _lacking_texts(
    session: WriteSession, entries: Sequence[VideoEntry], keys: EncoderKeys, stage: str
) -> Iterator[tuple[VideoEntry, CorrectedVectors, list[str]]]:
    """Yields each video whose corrected vectors must be written, with the texts that have no vector yet."""
    for entry in (entry for entry in entries if entry.corrections and not entry.imported):
        video = IngestedVideo(session.folder, entry)
        if not (name := video.vector_stages(keys).get(stage)):
            continue
        stored = CorrectedVectors(video.stages, name)
        pairs = zip(video.encoded_texts(stage, name), video.uncorrected.encoded_texts(stage, name), strict=True)
        lacking = list(dict.fromkeys(new for new, old in pairs if new and new != old and new not in stored))
        if lacking or not stored.is_stored:
            yield entry, stored, lacking
