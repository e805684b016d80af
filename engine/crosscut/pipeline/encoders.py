"""A model's two encoders: those that are learnt from the collection, and the keys of their vectors."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from crosscut.analysis.ingested import IngestedVideo
from crosscut.analysis.results import Entry
from crosscut.analysis.video import EncoderKeys
from crosscut.devices import release_gpu_memory
from crosscut.encoders.kinds import TextEncoder
from crosscut.encoders.learnt import learn_encoder, learnt_encoder
from crosscut.encoders.loading import load_picture_encoder, load_text_encoder
from crosscut.encoders.names import LEARNT, concept_parts
from crosscut.pipeline.encoding import encode_concepts, encode_pictures, encode_speech, stretches
from crosscut.pipeline.workshop import Workshop
from crosscut.settings import ModelSettings
from crosscut.store.manifest import Learnt
from crosscut.store.model import WORDS_FILE, Model

_CONCEPTS = "concepts.safetensors"


@dataclass(frozen=True)
class Encoders:
    """`files` holds what was learnt."""

    shop: Workshop
    settings: ModelSettings
    files: Mapping[str, bytes]

    @classmethod
    def learnt_from(cls, shop: Workshop, settings: ModelSettings, entries: Sequence[Entry]) -> "Encoders":
        files, seed = {}, settings.training.seed
        if settings.text_encoder in LEARNT:
            shop.progress.begin("learning from the words")
            texts = [text for entry in entries for text in stretches(IngestedVideo(shop.folder, entry))[1]]
            files[WORDS_FILE] = learn_encoder(settings.text_encoder, texts, seed)
        if concepts := concept_parts(settings.visual_encoder):
            kind, classifier = concepts
            _encode_pictures(shop, entries, classifier)
            shop.progress.begin("learning from the concepts")
            texts = [text for entry in entries for text in _concepts(shop, entry, classifier)]
            files[_CONCEPTS] = learn_encoder(kind, texts, seed)
        return cls(shop, settings, files)

    @classmethod
    def of(cls, shop: Workshop, model: Model) -> "Encoders":
        files = {
            name: model.checked(name).read_bytes() for name in (WORDS_FILE, _CONCEPTS) if name in model.record.seals
        }
        return cls(shop, model.learnt.settings, files)

    @property
    def keys(self) -> EncoderKeys:
        def key(name: str, file: str) -> str:
            return f"{name}#{hashlib.sha256(self.files[file]).hexdigest()[:16]}" if file in self.files else name

        return EncoderKeys(
            key(self.settings.text_encoder or "", WORDS_FILE), key(self.settings.visual_encoder, _CONCEPTS)
        )

    def encode(self, entries: Sequence[Entry]) -> None:
        """Stores the vectors that these videos lack."""
        shop, keys = self.shop, self.keys
        encode_speech(shop, entries, keys, self._text_encoder)
        release_gpu_memory()
        if concepts := concept_parts(self.settings.visual_encoder):
            kind, classifier = concepts
            _encode_pictures(shop, entries, classifier)
            encoder = cache(lambda: learnt_encoder(kind, self.files[_CONCEPTS]))
            encode_concepts(shop, entries, keys, lambda entry: encoder().encode(_concepts(shop, entry, classifier)))
        else:
            _encode_pictures(shop, entries, keys.visual)

    def _text_encoder(self) -> TextEncoder:
        name = self.settings.text_encoder or ""
        if name in LEARNT:
            return learnt_encoder(name, self.files[WORDS_FILE])
        return load_text_encoder(name, self.shop.device, self.shop.progress)


def stored_keys(learnt: Learnt) -> list[EncoderKeys]:
    """Of every result that a model needs, the pictures' concepts included."""
    concepts = concept_parts(learnt.settings.visual_encoder)
    return [EncoderKeys(learnt.text_key, visual) for visual in (learnt.visual_key, *(concepts or ())[1:])]


def _encode_pictures(shop: Workshop, entries: Sequence[Entry], name: str) -> None:
    load = partial(load_picture_encoder, name, progress=shop.progress)
    encode_pictures(shop.folder, entries, EncoderKeys("", name), load, lambda: shop.devices, shop.progress)
    release_gpu_memory()


def _concepts(shop: Workshop, entry: Entry, classifier: str) -> list[str]:
    """Each picture's concepts as a sentence, whose words are ImageNet's class numbers."""
    video = IngestedVideo(shop.folder, entry)
    name = video.vector_stages(EncoderKeys("", classifier)).get("visual")
    return [" ".join(f"{number:.0f}" for number in row) for row in video.stages.array(name)] if name else []
