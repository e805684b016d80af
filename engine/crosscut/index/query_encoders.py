"""Names the encoders whose queries can be compared with a published model's vectors."""

from typing import Literal
from weakref import WeakKeyDictionary

from crosscut.base import serial
from crosscut.domain.analysis import Modality
from crosscut.index.model import WORDS_FILE, IndexedModel
from crosscut.models.encoders.names import LEARNT
from crosscut.models.encoders.queries import EncoderId
from crosscut.store.videos.samples import stored_samples

_SAMPLES: WeakKeyDictionary[IndexedModel, dict[Modality, str]] = WeakKeyDictionary()


def query_encoder(model: IndexedModel, kind: Literal["text", "shown", "picture"]) -> EncoderId:
    modality: Modality = "speech" if kind == "text" else "visual"
    made_by = model.learnt.made_by(modality)
    if made_by.name in LEARNT:
        return EncoderId(kind, made_by.name, str(model.path / WORDS_FILE))
    if made_by.revision:
        return EncoderId(kind, made_by.name, revision=made_by.revision)
    samples = _SAMPLES.setdefault(model.whole, {})
    if modality not in samples:
        found = stored_samples(model.whole.names, model.video, modality, model.learnt.pretrained_key(modality))
        samples[modality] = serial.dump(found).decode()
    return EncoderId(kind, made_by.name, samples=samples[modality])
