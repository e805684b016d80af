"""Makes the features that a study's model reads: other arrays of a features file, or vectors learnt from them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from crosscut.base.downloads import fetch_model
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors, present
from crosscut.domain.studies import Arrays
from crosscut.formats.features import Features, matrix, read_arrays
from crosscut.formats.locations import in_file
from crosscut.models.encoders.learnt import learn_encoder, learnt_encoder
from crosscut.models.encoders.names import LEARNT

_CONCEPTS = 10  # the likeliest classes that describe a picture
_USUAL = ("", "speech", "visual", "speech_shared", "text")  # these are part of each video's own hash


def further_arrays(arrays: Arrays) -> set[str]:
    """Returns the names of the arrays that a model reads beyond the usual ones. It refuses a malformed name."""
    names = set()
    for given in (arrays.speech, arrays.visual):
        *way, name = given.lower().split("/")
        if way and (way[-1] not in LEARNT or way[:-1] not in ([], ["concepts"])):
            kinds = ", ".join(LEARNT)
            raise CrosscutError(f"{given!r} is not ARRAY, KIND/ARRAY or concepts/KIND/ARRAY, where KIND is {kinds}")
        if way[:1] == ["concepts"] and not arrays.classifier:
            raise CrosscutError("concepts need a classifier, whose last layer reads those vectors")
        names.add(name)
    if arrays.speech_shared not in ("", "speech_shared"):
        raise CrosscutError('speech_shared is "speech_shared", or "" to leave it out')
    return names.difference(_USUAL)


def array_hash(paths: Sequence[Path], name: str) -> str:
    digest = hashlib.sha256()
    for path in paths:
        values = _array(path, name)
        digest.update(f"{values.dtype.str} {values.shape}".encode() + values.tobytes())
    return digest.hexdigest()[:32]


def features_for(features: Features, paths: Sequence[Path], arrays: Arrays, seed: int, progress: Progress) -> Features:
    """Returns the rows that were read from `paths`, with the modalities that `arrays` chooses."""

    def vectors(given: str) -> Vectors:
        *way, name = given.lower().split("/")
        if not name:
            return np.zeros((len(features.spans), 1), np.float32)
        values = np.concatenate([_array(path, name) for path in paths])
        if not way:
            return matrix(name, values)
        if way[0] == "concepts":
            texts = _concepts(matrix(name, values), arrays.classifier, progress)
        elif values.dtype.kind == "U" and values.ndim == 1:
            texts = values.tolist()
        else:
            raise CrosscutError(f"{name} must have one string in each row, for {way[-1]} to learn from")
        progress.begin(f"learning {way[-1]} from {name}")
        return learnt_encoder(way[-1], learn_encoder(way[-1], texts, seed)).encode(texts)

    if arrays == Arrays():
        return features
    speech, visual = vectors(arrays.speech), vectors(arrays.visual)
    # The words in the pictures' space fit only the pictures of the array `visual`.
    is_shared = arrays.speech_shared and arrays.speech and arrays.visual == "visual"
    shared = features.speech_shared * present(speech)[:, None] if is_shared else features.speech_shared[:, :0]
    return Features(features.spans, speech, visual, features.texts if arrays.speech else [""] * len(speech), shared)


def _array(path: Path, name: str) -> Any:
    with in_file(path):
        return read_arrays(path, ("video", name), ())[name]


def _concepts(vectors: Vectors, classifier: str, progress: Progress) -> list[str]:
    """Describes each picture in a sentence whose words are the numbers of its likeliest classes, in order."""
    weights = load_file(next(fetch_model(classifier, progress).glob("model*.safetensors")))
    if "fc.weight" not in weights or weights["fc.weight"].shape[1] != vectors.shape[1]:
        raise CrosscutError(f"{classifier} has no last layer named fc that reads {vectors.shape[1]} numbers")
    likeliest = np.sort(np.argsort(-(vectors @ weights["fc.weight"].T + weights["fc.bias"]))[:, :_CONCEPTS])
    return [" ".join(map(str, row)) if has else "" for row, has in zip(likeliest, present(vectors), strict=True)]
