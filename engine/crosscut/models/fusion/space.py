"""From an encoder's vectors to the ones that are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crosscut.base.vectors import Mask, Vectors, centre_of, centred, chunks, present, unit
from crosscut.models.fusion.network import Bidirectional, Network, network_of
from crosscut.models.fusion.smoothing import Smoother, VideoHashes

_SAMPLE = 20_000


@dataclass(frozen=True)
class Embedded:
    """Rows of unit length. A missing modality is filled with its translation, where there is a network.

    `fused` is the central layers, speech first. It and `smoothed` have width 0 where the model has none.
    """

    speech: Vectors
    visual: Vectors
    fused: Vectors
    smoothed: Vectors
    has_speech: Mask
    has_visual: Mask


@dataclass(frozen=True)
class Space:
    """With no `fused_centre`, the central layers are compared as they are, which is the paper's way."""

    speech_centre: Vectors
    visual_centre: Vectors
    network: Network | None = None
    fused_centre: Vectors | None = None
    smoother: Smoother | None = None

    @classmethod
    def around(cls, speech: Vectors, visual: Vectors, centre: bool) -> "Space":
        return cls(centre_of(speech) * np.float32(centre), centre_of(visual) * np.float32(centre))

    def with_network(self, network: Network, speech: Vectors, visual: Vectors, centre: bool) -> "Space":
        """`speech` and `visual` are the pairs that it was trained on."""
        step = max(1, len(speech) // _SAMPLE)
        fused_centre = centre_of(network.embed(speech[::step], visual[::step])) if centre else None
        return replace(self, network=network, fused_centre=fused_centre)

    @property
    def centres(self) -> tuple[Vectors, Vectors]:
        return self.speech_centre, self.visual_centre

    @property
    def has_halves(self) -> bool:
        """Whether each half of a fused vector comes from one modality."""
        return isinstance(self.network, Bidirectional)

    def centre(self, speech: Vectors, visual: Vectors) -> tuple[Vectors, Vectors]:
        return _centred(speech, self.speech_centre), self.centre_visual(visual)

    def centre_visual(self, visual: Vectors) -> Vectors:
        return _centred(visual, self.visual_centre)

    def embed(self, speech: Vectors, visual: Vectors, owners: VideoHashes | None = None) -> Embedded:
        """`speech` and `visual` are centred. `owners` tells each row's video, which smoothing needs."""
        has_speech, has_visual = present(speech), present(visual)
        nothing = np.zeros((len(speech), 0), np.float32)
        if self.network is None:
            return Embedded(speech, visual, nothing, nothing, has_speech, has_visual)
        width = self.network.embed(speech[:0], visual[:0]).shape[1]
        filled, fused = (speech.copy(), visual.copy()), np.zeros((len(speech), width), np.float32)
        for rows in chunks(len(speech)):
            x1, x2 = filled[0][rows], filled[1][rows]
            silent, blind = has_visual[rows] & ~has_speech[rows], has_speech[rows] & ~has_visual[rows]
            x1[silent] = unit(self.network.to_speech(x2[silent]))
            x2[blind] = unit(self.network.to_visual(x1[blind]))
            # An autoencoder was trained on zeros for what is missing, and does its own translating.
            layers = self.network.embed(x1, x2) if self.has_halves else self.network.embed(speech[rows], visual[rows])
            if self.fused_centre is not None:
                parts = np.hsplit(layers - self.fused_centre, 2 if self.has_halves else 1)
                layers = np.hstack([unit(part) for part in parts])
            fused[rows] = unit(layers) * (has_speech[rows] | has_visual[rows])[:, None]
        smoothed = self.smoother.smooth(fused, owners) if self.smoother and owners is not None else nothing
        return Embedded(*filled, fused, smoothed, has_speech, has_visual)

    def arrays(self) -> dict[str, Any]:
        """All but the smoother's reference, which is as long as the collection and is kept apart."""
        arrays: dict[str, Any] = {"speech_centre": self.speech_centre, "visual_centre": self.visual_centre}
        arrays |= self.network.weights if self.network else {}
        arrays |= {} if self.fused_centre is None else {"fused_centre": self.fused_centre}
        return arrays | ({"basis": self.smoother.basis, "owners": self.smoother.owners} if self.smoother else {})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], reference: Vectors | None = None) -> "Space":
        weights = {name: array for name, array in arrays.items() if name[0] == "W" or name[:2] in _BIASES}
        smoother = None if reference is None else Smoother(arrays["basis"], reference, arrays["owners"])
        network = network_of(weights) if weights else None
        return cls(arrays["speech_centre"], arrays["visual_centre"], network, arrays.get("fused_centre"), smoother)


_BIASES = ("b1", "b2", "b3", "b4", "b_")


def without_translation(fused: Vectors, has_speech: Mask, has_visual: Mask, double: bool) -> Vectors:
    """Puts zeros, or the other central layer as the paper does, in place of a translated half."""
    speech, visual = np.hsplit(fused, 2)
    first = np.where(has_speech[:, None], speech, np.float32(double) * visual)
    return unit(np.hstack([first, np.where(has_visual[:, None], visual, np.float32(double) * speech)]))


def _centred(vectors: Vectors, centre: Vectors) -> Vectors:
    result = np.zeros((len(vectors), len(centre)), np.float32)
    if vectors.shape[1]:
        for rows in chunks(len(vectors)):
            result[rows] = centred(vectors[rows], centre)
    return result
