"""A model's two encoders: those that are learnt from the collection, and the keys of their vectors."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from crosscut.base.devices import release_gpu_memory
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.segments import EncoderKeys
from crosscut.domain.settings import ModelSettings
from crosscut.index.model import WORDS_FILE, IndexedModel
from crosscut.models.encoders.learnt import learn_encoder, learnt_encoder
from crosscut.models.encoders.loading import load_picture_encoder, load_text_encoder
from crosscut.models.encoders.names import LEARNT, concept_parts
from crosscut.models.encoders.protocols import TextEncoder
from crosscut.pipeline.encoding import encode_concepts, encode_pictures, encode_speech, stretches
from crosscut.pipeline.session import WriteSession
from crosscut.store.manifest import TrainingRecord
from crosscut.store.videos.ingested import IngestedVideo

_CONCEPTS = "concepts.safetensors"


@dataclass(frozen=True)
class Encoders:
    """`files` holds what was learnt."""

    session: WriteSession
    settings: ModelSettings
    files: Mapping[str, bytes]

    @classmethod
    def learnt_from(cls, session: WriteSession, settings: ModelSettings, entries: Sequence[VideoEntry]) -> "Encoders":
        files, seed = {}, settings.training.seed
        if settings.text_encoder in LEARNT:
            session.progress.begin("learning from the words")
            texts = [text for entry in entries for text in stretches(IngestedVideo(session.folder, entry))[1]]
            files[WORDS_FILE] = learn_encoder(settings.text_encoder, texts, seed)
        if concepts := concept_parts(settings.visual_encoder):
            kind, classifier = concepts
            _encode_pictures(session, entries, classifier)
            session.progress.begin("learning from the concepts")
            texts = [text for entry in entries for text in _concepts(session, entry, classifier)]
            files[_CONCEPTS] = learn_encoder(kind, texts, seed)
        return cls(session, settings, files)

    @classmethod
    def of(cls, session: WriteSession, model: IndexedModel) -> "Encoders":
        files = {
            name: model.checked(name).read_bytes() for name in (WORDS_FILE, _CONCEPTS) if name in model.record.checksums
        }
        return cls(session, model.learnt.settings, files)

    @property
    def keys(self) -> EncoderKeys:
        def key(name: str, file: str) -> str:
            return f"{name}#{hashlib.sha256(self.files[file]).hexdigest()[:16]}" if file in self.files else name

        return EncoderKeys(
            key(self.settings.text_encoder or "", WORDS_FILE), key(self.settings.visual_encoder, _CONCEPTS)
        )

    def encode(self, entries: Sequence[VideoEntry]) -> None:
        """Stores the vectors that these videos lack."""
        session, keys = self.session, self.keys
        encode_speech(session, entries, keys, self._text_encoder)
        release_gpu_memory()
        if concepts := concept_parts(self.settings.visual_encoder):
            kind, classifier = concepts
            _encode_pictures(session, entries, classifier)
            encoder = cache(lambda: learnt_encoder(kind, self.files[_CONCEPTS]))
            encode_concepts(
                session, entries, keys, lambda entry: encoder().encode(_concepts(session, entry, classifier))
            )
        else:
            _encode_pictures(session, entries, keys.visual)

    def _text_encoder(self) -> TextEncoder:
        name = self.settings.text_encoder or ""
        if name in LEARNT:
            return learnt_encoder(name, self.files[WORDS_FILE])
        return load_text_encoder(name, self.session.device, self.session.progress)


def stored_keys(learnt: TrainingRecord) -> list[EncoderKeys]:
    """Of every result that a model needs, the pictures' concepts included."""
    concepts = concept_parts(learnt.settings.visual_encoder)
    return [EncoderKeys(learnt.text_key, visual) for visual in (learnt.visual_key, *(concepts or ())[1:])]


def _encode_pictures(session: WriteSession, entries: Sequence[VideoEntry], name: str) -> None:
    load = partial(load_picture_encoder, name, progress=session.progress)
    encode_pictures(session.folder, entries, EncoderKeys("", name), load, lambda: session.devices, session.progress)
    release_gpu_memory()


def _concepts(session: WriteSession, entry: VideoEntry, classifier: str) -> list[str]:
    """Each picture's concepts as a sentence, whose words are ImageNet's class numbers."""
    video = IngestedVideo(session.folder, entry)
    name = video.vector_stages(EncoderKeys("", classifier)).get("visual")
    return [" ".join(f"{number:.0f}" for number in row) for row in video.stages.array(name)] if name else []
