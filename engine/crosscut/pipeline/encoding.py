"""Gives ingested videos the vectors of a model's encoders. It needs only what analysis stored, no video file."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import chain, islice, pairwise

import numpy as np

from crosscut.analysis.ingested import IngestedVideo
from crosscut.analysis.results import Entry, Modality
from crosscut.analysis.video import EncoderKeys
from crosscut.encoders.kinds import PictureEncoder, TextEncoder
from crosscut.encoders.names import ENGLISH, MULTILINGUAL
from crosscut.encoders.picture_files import encode_files
from crosscut.errors import DamagedError
from crosscut.pipeline.workshop import Workshop
from crosscut.progress import Progress
from crosscut.segmenting.stretches import stretch_starts
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages, array_bytes
from crosscut.vectors import Vectors

_MOSTLY_ENGLISH = 0.95


def text_encoder_for(entries: Sequence[Entry]) -> str | None:
    words: Counter[bool] = Counter()
    for entry in entries:
        words[entry.language in ("en", None)] += entry.words
    if not words.total():
        return None
    return ENGLISH if words[True] >= _MOSTLY_ENGLISH * words.total() else MULTILINGUAL


def stretches(video: IngestedVideo) -> tuple[list[int], list[str]]:
    """The position of each stretch's first word, and its text."""
    starts = stretch_starts(video.words)
    parts = pairwise([*starts, len(video.words)])
    return starts, ["".join(word.text for word in video.words[a:b]).strip() for a, b in parts]


def encode_speech(shop: Workshop, entries: Sequence[Entry], keys: EncoderKeys, load: Callable[[], TextEncoder]) -> None:
    if not (lacking := _lacking(shop.folder, entries, keys, "speech")):
        return
    encoder, done = load(), 0
    shop.progress.begin("encoding speech", sum(entry.words for entry, _ in lacking))
    for entry, name in lacking:
        shop.progress.advance_to(done, entry.name)
        video = IngestedVideo(shop.folder, entry)
        starts, texts = stretches(video)
        video.stages.put(name, starts, [("vectors.npy", array_bytes(encoder.encode(texts)))])
        done += entry.words


def encode_pictures(
    folder: Folder,
    entries: Sequence[Entry],
    keys: EncoderKeys,
    load: Callable[[str], PictureEncoder],
    devices: Callable[[], Sequence[str]],
    progress: Progress,
) -> None:
    """Batches run across videos."""
    if not (lacking := _lacking(folder, entries, keys, "visual")):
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
    shop: Workshop, entries: Sequence[Entry], keys: EncoderKeys, embed: Callable[[Entry], Vectors]
) -> None:
    lacking = _lacking(shop.folder, entries, keys, "visual")
    shop.progress.begin("encoding concepts", len(lacking))
    for done, (entry, name) in enumerate(lacking):
        shop.progress.advance_to(done, entry.name)
        IngestedVideo(shop.folder, entry).stages.put(name, None, [("vectors.npy", array_bytes(embed(entry)))])


def _lacking(
    folder: Folder, entries: Sequence[Entry], keys: EncoderKeys, modality: Modality
) -> list[tuple[Entry, str]]:
    lacking = []
    for entry in entries:
        video = IngestedVideo(folder, entry)
        if name := video.vector_stages(keys).get(modality):
            try:
                video.stages.check(name)
            except DamagedError:
                lacking.append((entry, name))
    return lacking
