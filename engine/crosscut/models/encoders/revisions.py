"""Finds the exact revision of an encoder's weights, also for vectors that were stored without one."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.base import serial
from crosscut.base.checksums import remembered
from crosscut.base.downloads import TRAIN, WeightsError, fetch_model
from crosscut.base.downloads import present_revision as present_revision_of_source
from crosscut.base.downloads import revisions_at_hand as revisions_of_source
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors
from crosscut.domain.versions import VERSIONS
from crosscut.models.encoders.names import CLASSIFIER, LEARNT, network_name, source_of, torchvision_architecture

_SAME_VECTOR = 0.02  # the distance between unit vectors that a GPU's half precision stays within
_SAME_CONCEPTS = 0.8  # the share of classes that must agree, since near ties can fall either way


@dataclass(frozen=True, slots=True)
class Sample:
    """A stored vector, with the text or the picture (a WebP file, in hexadecimal) that it was made from."""

    vector: list[float]
    text: str = ""
    picture: str = ""


def is_pretrained(name: str) -> bool:
    return bool(name) and name not in LEARNT


def present_revision(name: str) -> str | None:
    """What an encoder's name stands for today. None if it has no pretrained weights, or they are out of reach."""
    if source := source_of(name):
        return present_revision_of_source(source)
    return next(iter(revisions_at_hand(name)), None)


def revisions_at_hand(name: str) -> list[str]:
    """The present one comes first. torchvision's own weights are known by their name, such as IMAGENET1K_V2."""
    if source := source_of(name):
        return revisions_of_source(source)
    if architecture := torchvision_architecture(name):
        from torchvision import models

        return [models.get_model_weights(architecture).DEFAULT.name]
    return []


def matching_revision(name: str, samples: Sequence[Sample], progress: Progress) -> str | None:
    """The revision at hand that gives the samples' vectors again, if there is one."""
    return next((one for one in revisions_at_hand(name) if _reproduces(name, one, samples, progress)), None)


def require_matching_revision(name: str, samples: Sequence[Sample], progress: Progress) -> str:
    """As `matching_revision`, but it downloads a model that is not cached, and refuses if nothing matches."""
    if (source := source_of(name)) and not revisions_at_hand(name):
        fetch_model(source, progress)
    if revision := matching_revision(name, samples, progress):
        return revision
    raise WeightsError(
        f"{printable(name)} no longer gives the vectors that this collection holds",
        f"put its earlier weights back if they changed, or {TRAIN} to make the vectors again",
    )


def _reproduces(name: str, revision: str, samples: Sequence[Sample], progress: Progress) -> bool:
    def compare() -> str:
        stored = np.array([sample.vector for sample in samples], np.float32)
        fresh = _encode(name, revision, samples, progress)
        if fresh.shape != stored.shape:
            return "different"
        if network_name(name).startswith(CLASSIFIER):
            same = np.mean([np.isin(a, b) for a, b in zip(fresh, stored, strict=True)]) >= _SAME_CONCEPTS
        else:
            same = np.linalg.norm(fresh - stored, axis=1).max() <= _SAME_VECTOR
        return "same" if same else "different"

    return remembered("comparisons", serial.key(name, revision, samples, VERSIONS), compare) == "same"


def _encode(name: str, revision: str, samples: Sequence[Sample], progress: Progress) -> Vectors:
    from PIL import Image

    from crosscut.models.encoders.loading import load_picture_encoder, load_text_encoder

    if not samples[0].picture:
        return load_text_encoder(name, "cpu", progress, revision).encode([sample.text for sample in samples])
    pictures = [Image.open(io.BytesIO(bytes.fromhex(sample.picture))).convert("RGB") for sample in samples]
    return load_picture_encoder(network_name(name), "cpu", progress, revision).encode(pictures)
