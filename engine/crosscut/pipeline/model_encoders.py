"""A model's two encoders: their exact weights, what they learnt from the collection, and the keys of their vectors."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache, partial
from typing import Literal, cast

from crosscut.base.devices import release_gpu_memory
from crosscut.base.errors import CrosscutError
from crosscut.domain.analysis import MODALITIES, Modality, VideoEntry
from crosscut.domain.segments import EncoderKeys, VersionedKeys
from crosscut.domain.settings import DEFAULT_MODEL, Cutting, ModelSettings
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.index.model import WORDS_FILE, IndexedModel
from crosscut.models.encoders.learnt import learn_encoder, learnt_encoder
from crosscut.models.encoders.loading import load_description_encoder, load_picture_encoder, load_text_encoder
from crosscut.models.encoders.names import LEARNT, concept_parts, is_sentence_encoder, network_name
from crosscut.models.encoders.protocols import PassageEncoder, PictureEncoder, TextEncoder
from crosscut.models.encoders.queries import EncoderId
from crosscut.models.encoders.revisions import Sample, is_pretrained, present_revision, require_matching_revision
from crosscut.pipeline.corrected_speech import encode_corrected
from crosscut.pipeline.encoding import encode_concepts, encode_passages, encode_pictures, encode_speech, sentences_of
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.shared_speech import can_share_space, encode_shared_speech
from crosscut.store.manifest import TrainingRecord
from crosscut.store.videos.ingested import IngestedVideo
from crosscut.store.videos.opening import open_video
from crosscut.store.videos.samples import stored_samples

_CONCEPTS = "concepts.safetensors"


@dataclass(frozen=True, slots=True)
class PinnedEncoder:
    """An encoder at one revision and version. `suffix` tells its keys from those of the others."""

    made_by: MadeBy
    suffix: str

    @classmethod
    def of(cls, learnt: TrainingRecord, modality: Modality) -> "PinnedEncoder":
        return cls(learnt.made_by(modality), learnt.key_suffix(modality))

    @property
    def network(self) -> str:
        return network_name(self.made_by.name)

    @property
    def network_key(self) -> str:
        """Names the vectors, or the classes, that the network gives."""
        return self.network + self.suffix

    def shared_key(self, version: int) -> str:
        """Names the vectors that a picture encoder's text tower gives to speech."""
        return self.network_key + (f" text version {version}" if version > 1 else "")


@dataclass(frozen=True)
class Encoders:
    """`files` holds what was learnt from the collection.

    `shared_key` names the vectors that the picture encoder's text tower gives to speech, or is empty if there are none.
    `passages` says how the speech is cut into passages that are encoded whole, if it is.
    """

    session: WriteSession
    text: PinnedEncoder
    visual: PinnedEncoder
    files: Mapping[str, bytes]
    shared_key: str
    shared_version: int
    passages: Cutting | None

    @classmethod
    def learnt_from(cls, session: WriteSession, settings: ModelSettings, entries: Sequence[VideoEntry]) -> "Encoders":
        text, visual = (pinned_encoder(session, settings, modality) for modality in MODALITIES)
        version = shared_version(session, settings)
        shared_key = visual.shared_key(version) if version and can_share_space(settings, entries) else ""
        reads_whole = is_sentence_encoder(text.made_by.name) and not any(entry.imported for entry in entries)
        encoders = cls(session, text, visual, {}, shared_key, version, settings.cutting if reads_whole else None)
        files, seed = {}, settings.training.seed
        if settings.text_encoder in LEARNT:
            session.progress.begin("learning from the words")
            texts = [text for entry in entries for text in sentences_of(IngestedVideo(session.folder, entry))[1]]
            files[WORDS_FILE] = learn_encoder(settings.text_encoder, texts, seed)
        if concepts := concept_parts(settings.visual_encoder):
            encoders._encode_pictures(entries)
            session.progress.begin("learning from the concepts")
            texts = [text for entry in entries for text in encoders._concepts(entry)]
            files[_CONCEPTS] = learn_encoder(concepts[0], texts, seed)
        return replace(encoders, files=files)

    @classmethod
    def of(cls, session: WriteSession, model: IndexedModel) -> "Encoders":
        files = {
            name: model.checked(name).read_bytes() for name in (WORDS_FILE, _CONCEPTS) if name in model.record.checksums
        }
        text, visual = (PinnedEncoder.of(model.learnt, modality) for modality in MODALITIES)
        learnt = model.learnt
        passages = learnt.settings.cutting if learnt.passages_key else None
        return cls(session, text, visual, files, learnt.shared_key, learnt.shared_version, passages)

    @property
    def keys(self) -> VersionedKeys:
        def key(encoder: PinnedEncoder, file: str) -> str:
            learnt = f"#{hashlib.sha256(self.files[file]).hexdigest()[:16]}" if file in self.files else ""
            return encoder.made_by.name + encoder.suffix + learnt

        text, visual = self.text, self.visual
        return VersionedKeys(
            key(text, WORDS_FILE),
            key(visual, _CONCEPTS),
            text.made_by,
            visual.made_by,
            self.shared_version,
            shared=self.shared_key,
            passages=f"{key(text, WORDS_FILE)} {astuple(self.passages)}" if self.passages else "",
        )

    def encode(self, entries: Sequence[VideoEntry]) -> None:
        """Stores the vectors that these videos lack. An encoder is checked and loaded only if some are lacking."""
        session, keys = self.session, self.keys
        self._encode_speech(entries)
        release_gpu_memory()
        self._encode_pictures(entries)
        self._encode_shared_speech(entries)
        release_gpu_memory()
        if concepts := concept_parts(self.visual.made_by.name):
            encoder = cache(lambda: learnt_encoder(concepts[0], self.files[_CONCEPTS]))
            encode_concepts(session, entries, keys, lambda entry: encoder().encode(self._concepts(entry)))

    def _encode_speech(self, entries: Sequence[VideoEntry]) -> None:
        """The stored words are encoded first. The vectors of corrected ones lie over theirs."""
        session, keys, load = self.session, self.keys, cache(self._text_encoder)
        uncorrected = [entry.uncorrected for entry in entries]
        encode_speech(session, uncorrected, keys, load)
        identify = partial(self._sentence_encoder_id, "document") if is_sentence_encoder(self.text.network) else None
        encode_corrected(session, entries, keys, "speech", lambda texts: load().encode(texts), identify)
        if self.passages:
            load_whole = cast(Callable[[], PassageEncoder], load)
            encode_passages(session, uncorrected, keys, self.passages, load_whole)
            identify = partial(self._sentence_encoder_id, "passage")
            encode_corrected(
                session, entries, keys, "passages", lambda texts: load_whole().encode_whole(texts), identify
            )

    def _encode_shared_speech(self, entries: Sequence[VideoEntry]) -> None:
        session, keys, load = self.session, self.keys, cache(self._text_tower)
        encode_shared_speech(session, [entry.uncorrected for entry in entries], keys, load)
        encode_corrected(session, entries, keys, "shared", lambda texts: load().encode(texts), self._text_tower_id)

    def _sentence_encoder_id(self, kind: Literal["document", "passage"]) -> EncoderId:
        return EncoderId(kind, self.text.network, revision=self._revision(self.text, "speech"))

    def _text_encoder(self) -> TextEncoder:
        name, revision = self.text.network, self._revision(self.text, "speech")
        if name in LEARNT:
            return learnt_encoder(name, self.files[WORDS_FILE])
        return load_text_encoder(name, self.session.device, self.session.progress, revision)

    def _text_tower(self) -> TextEncoder:
        session, tower = self.session, self._text_tower_id()
        return load_description_encoder(tower.name, session.progress, tower.revision, session.device, in_bulk=True)

    def _text_tower_id(self) -> EncoderId:
        """It is part of the picture encoder, so stored pictures are what an unknown revision is checked by."""
        session, made_by = self.session, replace(self.visual.made_by, version=self.shared_version)
        revision = revision_for_more_vectors(
            session, made_by, "shared", partial(samples_of, session, self.visual, "visual")
        )
        return EncoderId("shown", made_by.name, revision=revision)

    def _encode_pictures(self, entries: Sequence[VideoEntry]) -> None:
        session, keys = self.session, EncoderKeys("", self.visual.network_key)

        def load(device: str) -> PictureEncoder:
            revision = self._revision(self.visual, "visual")
            return load_picture_encoder(self.visual.network, device, session.progress, revision, in_bulk=True)

        encode_pictures(session.folder, entries, keys, load, lambda: session.devices, session.progress)
        release_gpu_memory()

    def _revision(self, encoder: PinnedEncoder, modality: Modality) -> str | None:
        samples = partial(samples_of, self.session, encoder, modality)
        return revision_for_more_vectors(self.session, encoder.made_by, modality, samples)

    def _concepts(self, entry: VideoEntry) -> list[str]:
        """Each picture's concepts as a sentence, whose words are ImageNet's class numbers."""
        video = IngestedVideo(self.session.folder, entry)
        name = video.vector_stages(EncoderKeys("", self.visual.network_key)).get("visual")
        return [" ".join(f"{number:.0f}" for number in row) for row in video.stages.array(name)] if name else []


def revision_for_more_vectors(
    session: WriteSession, made_by: MadeBy, stage: str, samples: Callable[[], list[Sample]]
) -> str | None:
    """The revision to load so that new vectors can lie beside the stored ones. It refuses if there is none."""
    if made_by.is_outdated(stage):
        raise CrosscutError(
            f"the stored vectors of {made_by.name} were made by an earlier algorithm, and new ones cannot join them: "
            "run `crosscut ingest --update`"
        )
    if not made_by.revision and is_pretrained(made_by.name) and (stored := samples()):
        return require_matching_revision(made_by.name, stored, session.progress)
    return made_by.revision


def samples_of(session: WriteSession, encoder: PinnedEncoder, modality: Modality) -> list[Sample]:
    entries = {entry.name: entry for entry in session.entries()}
    return stored_samples(
        list(entries), lambda name: open_video(session.folder, entries[name]), modality, encoder.network_key
    )


def pinned_encoder(session: WriteSession, settings: ModelSettings, modality: Modality) -> PinnedEncoder:
    """For a model that is about to be trained. It keeps the weights that it had, unless a task has chosen others."""
    name, model = settings.encoder(modality), _model_name(session, settings)
    made_by = (
        session.new_encoders.get((model, modality))
        or recorded_encoder(session, model, modality, name)
        or present_encoder(name, modality)
    )
    if name in LEARNT:  # Training makes all its vectors again.
        made_by = present_encoder(name, modality)
    for record in session.manifest.models.values():
        if record.learnt.made_by(modality) == made_by:  # Its vectors are shared, under whichever key they have.
            return PinnedEncoder.of(record.learnt, modality)
    if session.has_imported_videos:  # Naming an encoder changes none of their vectors.
        return PinnedEncoder(made_by, "")
    revision = f"@{made_by.revision}" if made_by.revision else ""
    return PinnedEncoder(made_by, revision + (f" version {made_by.version}" if made_by.version > 1 else ""))


def recorded_encoder(session: WriteSession, model: str, modality: Modality, name: str) -> MadeBy | None:
    """What the name stands for in this model, or else in the default one or in another."""
    models = session.manifest.models
    recorded = (models[one].learnt.made_by(modality) for one in (model, DEFAULT_MODEL, *models) if one in models)
    return next((made_by for made_by in recorded if made_by.name == name), None)


def present_encoder(name: str, stage: str) -> MadeBy:
    return MadeBy(name, present_revision(name) if is_pretrained(name) else None, VERSIONS[stage])


def stored_keys(learnt: TrainingRecord) -> list[EncoderKeys]:
    """The keys of every result that a model needs, including the classes behind its concepts."""
    return [replace(learnt.keys, visual=key) for key in {learnt.visual_key, learnt.pretrained_key("visual")}]


def shared_version(session: WriteSession, settings: ModelSettings) -> int:
    """Encoding all the speech again is slow, so a model keeps its version, even 0, unless a task has moved it on."""
    model = _model_name(session, settings)
    if model in session.manifest.models and (model, "shared") not in session.new_encoders:
        return session.manifest.models[model].learnt.shared_version
    return VERSIONS["shared"]


def _model_name(session: WriteSession, settings: ModelSettings) -> str:
    """Two models can have equal settings, and a comparison trains a model again with other seeds."""
    wanted = session.manifest.wanted
    own = [name for name, one in wanted.items() if one is settings]
    alike = [name for name, one in wanted.items() if one.changed(seed=settings.training.seed) == settings]
    return next(iter(own + alike), DEFAULT_MODEL)
