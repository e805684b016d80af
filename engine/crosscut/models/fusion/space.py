"""Turns the encoders' vectors into those that are compared, by centring, translating, fusing and smoothing them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crosscut.base.vectors import Mask, Vectors, centre_of, centred, chunks, present, unit
from crosscut.models.fusion.network import Bidirectional, Network, network_of
from crosscut.models.fusion.smoothing import Smoother, VideoHashes

_SAMPLE = 20_000  # about this many pairs are used to find the centre of the fused vectors
_BIAS_PREFIXES = ("b1", "b2", "b3", "b4", "b_")


@dataclass(frozen=True)
class Embedded:
    """The vectors of some segments, each of unit length.

    A missing modality is filled with its translation, if there is a network. `fused` holds the central layers, speech
    first. It and `smoothed` have width 0 if the model has none.
    """

    speech: Vectors
    visual: Vectors
    fused: Vectors
    smoothed: Vectors
    has_speech: Mask
    has_visual: Mask


@dataclass(frozen=True)
class Space:
    """Holds all that a model has learnt about its vectors.

    With no `fused_centre`, the central layers are compared as they are, which is the paper's way.
    """

    speech_centre: Vectors
    visual_centre: Vectors
    network: Network | None = None
    fused_centre: Vectors | None = None
    smoother: Smoother | None = None

    @classmethod
    def around(cls, speech: Vectors, visual: Vectors, centre: bool) -> "Space":
        """Makes a space centred on these vectors' means, or on zero if `centre` is False."""
        return cls(centre_of(speech) * np.float32(centre), centre_of(visual) * np.float32(centre))

    def with_network(self, network: Network, speech: Vectors, visual: Vectors, centre: bool) -> "Space":
        """Returns this space with a trained network. `speech` and `visual` are the pairs that it was trained on."""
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
        """Embeds segments.

        `speech` and `visual` are centred. `owners` tells each row's video, which smoothing needs.
        """
        has_speech, has_visual = present(speech), present(visual)
        nothing = np.zeros((len(speech), 0), np.float32)
        if self.network is None:
            return Embedded(speech, visual, nothing, nothing, has_speech, has_visual)
        width = self.network.embed(speech[:0], visual[:0]).shape[1]
        filled, fused = (speech.copy(), visual.copy()), np.zeros((len(speech), width), np.float32)
        for rows in chunks(len(speech)):
            x1, x2 = filled[0][rows], filled[1][rows]
            only_visual, only_speech = has_visual[rows] & ~has_speech[rows], has_speech[rows] & ~has_visual[rows]
            x1[only_visual] = unit(self.network.to_speech(x2[only_visual]))
            x2[only_speech] = unit(self.network.to_visual(x1[only_speech]))
            # An autoencoder was trained on zeros for what is missing, and does its own translating.
            layers = self.network.embed(x1, x2) if self.has_halves else self.network.embed(speech[rows], visual[rows])
            if self.fused_centre is not None:
                parts = np.hsplit(layers - self.fused_centre, 2 if self.has_halves else 1)
                layers = np.hstack([unit(part) for part in parts])
            fused[rows] = unit(layers) * (has_speech[rows] | has_visual[rows])[:, None]
        smoothed = self.smoother.smooth(fused, owners) if self.smoother and owners is not None else nothing
        return Embedded(*filled, fused, smoothed, has_speech, has_visual)

    def arrays(self) -> dict[str, Any]:
        """Returns the arrays to save.

        The smoother's reference is left out: it is as long as the collection, and stored apart.
        """
        arrays: dict[str, Any] = {"speech_centre": self.speech_centre, "visual_centre": self.visual_centre}
        if self.network:
            arrays |= self.network.weights
        if self.fused_centre is not None:
            arrays["fused_centre"] = self.fused_centre
        if self.smoother:
            arrays |= {"basis": self.smoother.basis, "owners": self.smoother.owners}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], reference: Vectors | None = None) -> "Space":
        weights = {name: array for name, array in arrays.items() if name.startswith(("W", *_BIAS_PREFIXES))}
        smoother = None if reference is None else Smoother(arrays["basis"], reference, arrays["owners"])
        network = network_of(weights) if weights else None
        return cls(arrays["speech_centre"], arrays["visual_centre"], network, arrays.get("fused_centre"), smoother)


def without_translation(fused: Vectors, has_speech: Mask, has_visual: Mask, double: bool) -> Vectors:
    """Replaces each translated half with zeros or, if `double`, with the other half, as the paper does."""
    speech, visual = np.hsplit(fused, 2)
    first = np.where(has_speech[:, None], speech, np.float32(double) * visual)
    return unit(np.hstack([first, np.where(has_visual[:, None], visual, np.float32(double) * speech)]))


def _centred(vectors: Vectors, centre: Vectors) -> Vectors:
    result = np.zeros((len(vectors), len(centre)), np.float32)
    if vectors.shape[1]:
        for rows in chunks(len(vectors)):
            result[rows] = centred(vectors[rows], centre)
    return result
