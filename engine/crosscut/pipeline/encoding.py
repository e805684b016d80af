"""Gives ingested videos the vectors of a model's encoders. It needs only what analysis stored, no video file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

import numpy as np

from crosscut.base.errors import DamagedError
from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.segments import EncoderKeys
from crosscut.domain.settings import Cutting
from crosscut.models.encoders.names import ENGLISH, MULTILINGUAL
from crosscut.models.encoders.picture_files import encode_files
from crosscut.models.encoders.protocols import PassageEncoder, PictureEncoder, TextEncoder
from crosscut.pipeline.session import WriteSession
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages, array_bytes
from crosscut.store.videos.ingested import IngestedVideo
from crosscut.text.sentences import sentence_starts

_MOSTLY_ENGLISH = 0.95


def text_encoder_for(entries: Sequence[VideoEntry]) -> str | None:
    words: Counter[bool] = Counter()
    for entry in entries:
        words[entry.language in ("en", None)] += entry.words
    if not words.total():
        return None
    return ENGLISH if words[True] >= _MOSTLY_ENGLISH * words.total() else MULTILINGUAL


def sentences_of(video: IngestedVideo) -> tuple[list[int], list[str]]:
    """The position of each sentence's first word, and its text."""
    starts = sentence_starts(video.stored_words)
    return starts, video.sentence_texts(starts)


def encode_speech(
    session: WriteSession, entries: Sequence[VideoEntry], keys: EncoderKeys, load: Callable[[], TextEncoder]
) -> None:
    if not (lacking := lacking_vectors(session.folder, entries, keys, "speech")):
        return
    encoder = load()
    for video, name in _with_progress(session, "encoding speech", lacking):
        starts, texts = sentences_of(video)
        video.stages.put(name, starts, [("vectors.npy", array_bytes(encoder.encode(texts)))])


def encode_passages(
    session: WriteSession,
    entries: Sequence[VideoEntry],
    keys: EncoderKeys,
    cutting: Cutting,
    load: Callable[[], PassageEncoder],
) -> None:
    """A segment's words are encoded together, which keeps more of their meaning than the mean of its sentences."""
    if not (lacking := lacking_vectors(session.folder, entries, keys, "passages")):
        return
    encoder = load()
    for video, name in _with_progress(session, "encoding passages", lacking):
        spoken = [segment for segment in map(video.describe, video.cut(cutting)) if segment.text]
        vectors = encoder.encode_whole([one.text for one in spoken] or [""])[: len(spoken)]
        times = [(one.span.start, one.span.end) for one in spoken]
        video.stages.put(name, times, [("vectors.npy", array_bytes(vectors))])


def _with_progress(
    session: WriteSession, doing: str, lacking: Sequence[tuple[VideoEntry, str]]
) -> Iterator[tuple[IngestedVideo, str]]:
    """Yields each video with the name of the stage that it lacks, and reports progress in words."""
    session.progress.begin(doing, sum(entry.words for entry, _ in lacking))
    done = 0
    for entry, name in lacking:
        session.progress.advance_to(done, entry.name)
        yield IngestedVideo(session.folder, entry), name
        done += entry.words


def encode_pictures(
    folder: Folder,
    entries: Sequence[VideoEntry],
    keys: EncoderKeys,
    load: Callable[[str], PictureEncoder],
    devices: Callable[[], Sequence[str]],
    progress: Progress,
) -> None:
    """Batches run across videos."""
    if not (lacking := lacking_vectors(folder, entries, keys, "visual")):
        return
    encoders, total = list(map(load, devices())), sum(entry.pictures for entry, _ in lacking)
    files = chain.from_iterable(
        Stages(folder, entry.content).members(entry.stages["keyframes"], map("{}.webp".format, range(entry.pictures)))
        for entry, _ in lacking
    )
    progress.begin("encoding pictures", total)
    with closing(encode_files(files, encoders, devices()[0] != "cpu", progress)) as vectors:
        for entry, name in lacking:
            own = np.stack(list(islice(vectors, entry.pictures)))
            Stages(folder, entry.content).put(name, None, [("vectors.npy", array_bytes(own))])


def encode_concepts(
    session: WriteSession, entries: Sequence[VideoEntry], keys: EncoderKeys, embed: Callable[[VideoEntry], Vectors]
) -> None:
    lacking = lacking_vectors(session.folder, entries, keys, "visual")
    session.progress.begin("encoding concepts", len(lacking))
    for done, (entry, name) in enumerate(lacking):
        session.progress.advance_to(done, entry.name)
        IngestedVideo(session.folder, entry).stages.put(name, None, [("vectors.npy", array_bytes(embed(entry)))])


def lacking_vectors(
    folder: Folder, entries: Sequence[VideoEntry], keys: EncoderKeys, stage: str
) -> list[tuple[VideoEntry, str]]:
    lacking = []
    for entry in entries:
        video = IngestedVideo(folder, entry)
        if name := video.vector_stages(keys).get(stage):
            try:
                video.stages.check(name)
            except DamagedError:
                lacking.append((entry, name))
    return lacking
