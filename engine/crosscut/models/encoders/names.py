"""The names by which people ask for encoders."""

import re
from collections.abc import Sequence
from pathlib import Path

from crosscut.base.downloads import fetch_model, revisions_at_hand
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.domain.settings import SIGLIP
from crosscut.speech.language import written_language

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_CROSS_ENCODER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
LEARNT = ("word2vec", "pv-dm", "pv-dbow")
WORD_VECTORS = "vectors:"
CLASSIFIER = "classifier:"

_SHORT_NAMES = {"minilm": ENGLISH, "multilingual": MULTILINGUAL, "siglip2": SIGLIP}
_CONCEPTS = re.compile(rf"concepts/({'|'.join(LEARNT)})/(.+)")
_BACKBONE = re.compile(r"(alexnet|vgg1[69]|resnet(?:18|34|50|101|152)|resnext(?:50_32x4d|101_32x8d))(?::(.+))?")


def backbone(name: str) -> tuple[str, str | None] | None:
    """A torchvision architecture and its weights, from `resnet50` or `resnet50:WEIGHTS`."""
    match = _BACKBONE.fullmatch(name)
    return (match[1], match[2]) if match else None


def reads_text(visual_encoder: str) -> bool:
    return bool(visual_encoder) and not (backbone(visual_encoder) or concept_parts(visual_encoder))


def is_sentence_encoder(text_encoder: str) -> bool:
    """Whether it is a pretrained network that reads a whole text, and not a table of word vectors."""
    return bool(text_encoder) and text_encoder not in LEARNT and not text_encoder.startswith(WORD_VECTORS)


def cross_encoder_for(text_encoder: str, languages: Sequence[str]) -> str:
    """The English one is several times quicker. A collection that is mostly English has the English text encoder."""
    is_english = text_encoder != MULTILINGUAL and (
        list(languages) == ["en"] or (text_encoder == ENGLISH and "en" in languages)
    )
    return ENGLISH_CROSS_ENCODER if is_english else MULTILINGUAL_CROSS_ENCODER


def source_of(name: str) -> str | None:
    """The file, folder or Hugging Face model that an encoder's full name needs, if any."""
    if parts := _backbone_within(name):
        return parts[1]
    return None if name in LEARNT else name.removeprefix(WORD_VECTORS)


def torchvision_architecture(name: str) -> str | None:
    parts = _backbone_within(name)
    return parts[0] if parts else None


def _backbone_within(name: str) -> tuple[str, str | None] | None:
    match = _CONCEPTS.fullmatch(name)
    return backbone(match[2] if match else name.removeprefix(CLASSIFIER))


def resolve_text_encoder(name: str, progress: Progress) -> str:
    """The name to record, once the model is known to be at hand."""
    if name.lower() in LEARNT:
        return name.lower()
    if name.startswith(WORD_VECTORS):
        if not (file := Path(name.removeprefix(WORD_VECTORS))).is_file():
            raise CrosscutError(f"there is no file {file}")
        return f"{WORD_VECTORS}{file.absolute()}"
    return resolve_model(name, progress, f"minilm, multilingual, {', '.join(LEARNT)}, vectors:FILE")


def concept_parts(name: str) -> tuple[str, str] | None:
    """From `concepts/word2vec/resnet50`: how the concepts are embedded, and the encoder that finds them."""
    match = _CONCEPTS.fullmatch(name)
    return (match[1], CLASSIFIER + match[2]) if match else None


def network_name(name: str) -> str:
    """The encoder to load for this name. For concepts, it is the classifier that finds them."""
    concepts = concept_parts(name)
    return concepts[1] if concepts else name


def resolve_visual_encoder(name: str, progress: Progress) -> str:
    if name.startswith("concepts/"):
        if not ((match := _CONCEPTS.fullmatch(name)) and backbone(match[2])):
            raise CrosscutError(f"concepts are named concepts/KIND/NETWORK, where KIND is {', '.join(LEARNT)}")
        return f"concepts/{match[1]}/{resolve_visual_encoder(match[2], progress)}"
    if not (parts := backbone(name) or backbone(name.lower())):
        return resolve_model(name, progress, "siglip2, alexnet, vgg16, vgg19, resnet50, resnext101_32x8d")
    architecture, weights = parts
    if weights is None:
        from crosscut.models.encoders.backbones import pretrained_network

        pretrained_network(architecture, None, progress)
        return architecture
    if Path(weights).is_file():
        return f"{architecture}:{Path(weights).resolve()}"
    return f"{architecture}:{resolve_model(weights, progress, 'a weights file')}"


def resolve_model(name: str, progress: Progress, others: str) -> str:
    full = _SHORT_NAMES.get(name.lower(), name)
    if Path(full).is_dir():
        return str(Path(full).resolve())
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", full):
        raise CrosscutError(f"there is no model {name!r}: use {others}, a folder or a Hugging Face name")
    if not revisions_at_hand(full):
        fetch_model(full, progress)
    return full


def caption_encoder_for(texts: Sequence[str]) -> str:
    """The sentence encoder that suits the language of a collection's first captions."""
    if texts and written_language(" ".join(texts[:500])) not in ("en", None):
        return MULTILINGUAL
    return ENGLISH
