"""Picks a few stored vectors with what they were made from, so that an encoder can be checked against them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from crosscut.base.errors import DamagedError
from crosscut.domain.analysis import Modality
from crosscut.domain.segments import EncoderKeys
from crosscut.models.encoders.names import WORD_VECTORS
from crosscut.models.encoders.revisions import Sample
from crosscut.store.videos.ingested import IngestedVideo
from crosscut.store.videos.video import Video

_VIDEOS = 4
_SENTENCES = 8  # of each video
_SENTENCES_FOR_WORD_VECTORS = 100  # A sentence checks only its own words, and costs almost nothing.


def stored_samples(
    names: Sequence[str], open_video: Callable[[str], Video], modality: Modality, key: str
) -> list[Sample]:
    """From videos all over the collection. There are none for imported vectors, which Crosscut did not make."""
    samples: list[Sample] = []
    for part in range(_VIDEOS):
        for name in names[len(names) * part // _VIDEOS : len(names) * (part + 1) // _VIDEOS]:
            if not isinstance(video := open_video(name), IngestedVideo):
                return []
            if found := _samples_of(video.uncorrected, modality, key):
                samples += found
                break
    return samples


def _samples_of(video: IngestedVideo, modality: Modality, key: str) -> list[Sample]:
    if not (stage := video.vector_stages(EncoderKeys(key, key)).get(modality)):
        return []
    with suppress(DamagedError):
        vectors = video.stages.array(stage)
        if modality == "visual":
            middle = len(vectors) // 2
            return [Sample(vectors[middle].tolist(), picture=video.pictures([middle])[0].hex())]
        count = _SENTENCES_FOR_WORD_VECTORS if key.startswith(WORD_VECTORS) else _SENTENCES
        texts = video.sentence_texts(video.stages.result(stage, list[int]))[:count]
        return [Sample(vector.tolist(), text) for vector, text in zip(vectors, texts, strict=False)]
    return []
