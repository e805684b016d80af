"""Offers the BiDNN on plain arrays, without a collection."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from crosscut.base import serial
from crosscut.base.devices import resolve_device
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.vectors import Vectors, distances_from, present, unit
from crosscut.domain.settings import Training
from crosscut.formats.features import matrix
from crosscut.models.fusion.fit import Fit, Pairs, why_untrainable
from crosscut.models.fusion.space import Embedded, Space, without_translation
from crosscut.outputs.saving import saving

_SPEECH, _VISUAL = 0, 1


@dataclass(frozen=True, slots=True)
class _Saved:
    """The metadata in a saved model's file."""

    format: Literal[1]
    settings: Training
    fit: Fit


class BiDNN:
    """Learns a joint embedding of speech and visual vectors, and translates between them.

    Each row is one sample, and a row of zeros is a missing modality. The settings are `Training`'s fields.
    """

    def __init__(self, **settings: Any) -> None:
        self.settings = Training(**settings)
        self.fitted: Fit | None = None
        self._space: Space | None = None

    def fit(
        self,
        speech: ArrayLike,
        visual: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        device: str = "auto",
        progress: Progress | None = None,
    ) -> Self:
        """Trains on the rows that have both modalities. Rows of one group, such as a video, are held out together."""
        from crosscut.models.fusion.training import train_network

        inputs = _unit_matrices(speech, visual)
        space = Space.around(*inputs, self.settings.centre)
        x1, x2 = space.centre(*inputs)
        if groups is not None and np.shape(groups) != (len(x1),):
            raise CrosscutError(f"groups must have one value for each of the {len(x1):,} rows")
        paired = np.flatnonzero(present(x1) & present(x2))
        owners = paired if groups is None else np.unique(np.asarray(groups)[paired], return_inverse=True)[1]
        if obstacle := why_untrainable(owners):
            raise CrosscutError(f"cannot train: {obstacle}")
        # Plain rows have no times, so each is given an interval that overlaps no other.
        pairs = Pairs(x1[paired], x2[paired], owners, np.column_stack([paired, paired + 1.0]))
        progress = progress or Progress()
        try:
            network, self.fitted = train_network(pairs, self.settings, resolve_device(device, progress), progress)
        finally:
            progress.end()
        self._space = space.with_network(network, pairs.speech, pairs.visual, self.settings.centre)
        return self

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of columns of each modality."""
        return len(self._trained.speech_centre), len(self._trained.visual_centre)

    def embed(
        self, speech: ArrayLike, visual: ArrayLike, missing: Literal["translate", "double", "zero"] = "translate"
    ) -> Vectors:
        """Returns the joint embedding, of unit length, so that the dot product of two rows is their cosine.

        `missing` says what fills the half of a missing modality: its translation, a copy of the other half, or zeros.
        """
        if missing not in ("translate", "double", "zero"):
            raise CrosscutError(f"missing must be translate, double or zero, not {missing!r}")
        embedded = self._embedded(speech, visual)
        if missing == "translate" or not self._trained.has_halves:
            return embedded.fused
        return without_translation(embedded.fused, embedded.has_speech, embedded.has_visual, missing == "double")

    def embed_speech(self, speech: ArrayLike) -> Vectors:
        return self._half(self.embed(speech, self._zeros(speech, _VISUAL)), _SPEECH)

    def embed_visual(self, visual: ArrayLike) -> Vectors:
        return self._half(self.embed(self._zeros(visual, _SPEECH), visual), _VISUAL)

    def to_visual(self, speech: ArrayLike) -> Vectors:
        return self.expand(speech, self._zeros(speech, _VISUAL))[_VISUAL]

    def to_speech(self, visual: ArrayLike) -> Vectors:
        return self.expand(self._zeros(visual, _SPEECH), visual)[_SPEECH]

    def expand(self, speech: ArrayLike, visual: ArrayLike) -> tuple[Vectors, Vectors]:
        """Returns both inputs, with each missing row replaced by a translation of unit length."""
        embedded, (x1, x2) = self._embedded(speech, visual), _matrices(speech, visual)
        return (
            np.where(embedded.has_speech[:, None], x1, _uncentred(embedded.speech, self._trained.speech_centre)),
            np.where(embedded.has_visual[:, None], x2, _uncentred(embedded.visual, self._trained.visual_centre)),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = self._trained.arrays()
        assert self.fitted
        with saving(Path(path)) as file:
            file.write(save(arrays, {"crosscut": serial.dump(_Saved(1, self.settings, self.fitted)).decode()}))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        model = cls()
        try:
            with safe_open(path, "numpy") as file:
                saved = serial.load(_Saved, (file.metadata() or {})["crosscut"])
                model._space = Space.from_arrays({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except FileNotFoundError:
            raise CrosscutError(f"{printable(path)} does not exist") from None
        except (SafetensorError, OSError, KeyError, ValueError) as error:
            raise CrosscutError(f"{printable(path)} is not a model that this Crosscut saved") from error
        model.settings, model.fitted = saved.settings, saved.fit
        return model

    @property
    def _trained(self) -> Space:
        if self._space is None:
            raise CrosscutError("the BiDNN is not trained yet: call fit or load")
        return self._space

    def _embedded(self, speech: ArrayLike, visual: ArrayLike) -> Embedded:
        inputs = _unit_matrices(speech, visual)
        if (given := (inputs[0].shape[1], inputs[1].shape[1])) != self.sizes:
            raise CrosscutError("the model takes {} and {} columns, not {} and {}".format(*self.sizes, *given))
        return self._trained.embed(*self._trained.centre(*inputs))

    def _zeros(self, other: ArrayLike, side: int) -> Vectors:
        """Returns zeros for a missing modality, one row for each row of `other`."""
        return np.zeros((len(np.atleast_1d(other)), self.sizes[side]), np.float32)

    def _half(self, fused: Vectors, side: int) -> Vectors:
        return unit(np.hsplit(fused, 2)[side]) if self._trained.has_halves else fused


def _matrices(speech: ArrayLike, visual: ArrayLike) -> tuple[Vectors, Vectors]:
    x1, x2 = matrix("speech", np.asarray(speech)), matrix("visual", np.asarray(visual))
    if len(x1) != len(x2):
        raise CrosscutError(f"speech has {len(x1):,} rows, but visual has {len(x2):,}")
    return x1, x2


def _unit_matrices(speech: ArrayLike, visual: ArrayLike) -> tuple[Vectors, Vectors]:
    x1, x2 = _matrices(speech, visual)
    return unit(x1), unit(x2)


def _uncentred(directions: Vectors, centre: Vectors) -> Vectors:
    """Reverses centring: returns the unit vectors that lie in these directions from the centre."""
    distances = distances_from(centre, directions @ centre)
    vectors: Vectors = (centre + distances[:, None] * directions) * present(directions)[:, None]
    return vectors
