"""The BiDNN that builds on a pretrained alignment of words and pictures.

Like the paper's, it is two networks, one for each way, that share their central weights transposed. Its layers are
linear, so the weights with the least squared error need no gradient descent. They are the singular vectors of the
covariance between the whitened inputs, which is known as canonical correlation analysis. The two central layers are
therefore in one space, and either can stand in for the other.
"""

from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors, unit
from crosscut.models.fusion.spectrum import Spectrum

_CENTRAL = 128  # units in each central layer
_SHARED_INPUT = 0.5  # how much the text tower's vector counts as an input, where the sentence encoder's counts 1
_LEAST_SHRINKAGE = 0.5
_RIDGE = 1e-3  # of the central units' mean variance


def speech_input(speech: Vectors, shared: Vectors) -> Vectors:
    """Joins both vectors of the same words: the sentence encoder's, and the one in the pictures' space."""
    return np.hstack([speech, np.float32(_SHARED_INPUT) * shared])


@dataclass(frozen=True)
class CentralLayers:
    """The weights that lead from each input to its central layer."""

    speech: Vectors
    visual: Vectors

    @classmethod
    def pretrained(cls, speech_width: int, shared_whitening: Vectors, visual_whitening: Vectors) -> "CentralLayers":
        """Before it has learnt anything, each central layer is the pretrained vector, whitened."""
        unused = np.zeros((speech_width, len(shared_whitening)), np.float32)
        return cls(np.vstack([unused, shared_whitening]), visual_whitening)

    @classmethod
    def learn(cls, said: Vectors, shown: Vectors, shown_spectrum: Spectrum) -> "CentralLayers":
        """Learns from pairs. `said` comes from `speech_input`."""
        # With few pairs for each dimension, anything correlates with anything, so the inputs are whitened less.
        shrinkage = _LEAST_SHRINKAGE + shown.shape[1] / len(shown)
        speech_basis = Spectrum.of(said).whitened_basis(shrinkage)
        visual_basis = shown_spectrum.whitened_basis(shrinkage)
        covariance = (said @ speech_basis).T @ (shown @ visual_basis)
        singular = Spectrum.of(covariance)
        right = singular.directions[:, :_CENTRAL]
        left = unit((covariance @ right).T).T
        # Each central unit counts as much as it correlates between the modalities.
        scales = np.sqrt(singular.variances[:_CENTRAL] / singular.variances[:1])
        return cls(speech_basis @ left * scales, visual_basis @ right * scales)

    def of_speech(self, said: Vectors) -> Vectors:
        return unit(said @ self.speech)

    def of_visual(self, shown: Vectors) -> Vectors:
        return unit(shown @ self.visual)


@dataclass(frozen=True)
class AlignedBidnn:
    """The whole network. `to_speech` and `to_visual` lead from a central layer to each encoder's centred vector."""

    central: CentralLayers
    to_speech: Vectors
    to_visual: Vectors

    @classmethod
    def around(cls, central: CentralLayers, said: Vectors, speech: Vectors, shown: Vectors) -> "AlignedBidnn":
        """Adds the output layers. The central layers are aligned, so each is fitted on one modality, without pairs."""
        to_speech = _least_squares(central.of_speech(said), speech)
        return cls(central, to_speech, _least_squares(central.of_visual(shown), shown))

    def embed(self, said: Vectors, shown: Vectors) -> tuple[Vectors, Vectors]:
        """Returns both central layers. Where a modality is missing, the other's layer is its translation."""
        speech, visual = self.central.of_speech(said), self.central.of_visual(shown)
        return (
            np.where(speech.any(axis=1, keepdims=True), speech, visual),
            np.where(visual.any(axis=1, keepdims=True), visual, speech),
        )


def _least_squares(inputs: Vectors, outputs: Vectors) -> Vectors:
    products = inputs.T @ inputs
    ridge = _RIDGE * max(float(np.trace(products)), 1) / len(products)
    return np.linalg.solve(products + ridge * np.eye(len(products)), inputs.T @ outputs).astype(np.float32)
