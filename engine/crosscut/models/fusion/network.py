"""Runs trained networks in NumPy, so that linking and browsing need not import torch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors


@dataclass(frozen=True)
class Bidirectional:
    """A trained BiDNN. `weights` has the names of `BiDNNModule`'s parameters."""

    weights: Mapping[str, Vectors]

    def embed(self, speech: Vectors, visual: Vectors) -> Vectors:
        return np.hstack([self.embed_speech(speech), self.embed_visual(visual)])

    def embed_speech(self, speech: Vectors) -> Vectors:
        w = self.weights
        return _layer(_layer(speech, w["W1_1"], w["b1_1"]), w["W2"], w["b2_1"])

    def embed_visual(self, visual: Vectors) -> Vectors:
        w = self.weights
        return _layer(_layer(visual, w["W1_2"], w["b1_2"]), w.get("W2_2", w["W3"].T), w["b2_2"])

    def to_visual(self, speech: Vectors) -> Vectors:
        w = self.weights
        return _layer(_layer(self.embed_speech(speech), w["W3"], w["b3_1"]), w["W4_1"], w["b4_1"])

    def to_speech(self, visual: Vectors) -> Vectors:
        w = self.weights
        return _layer(_layer(self.embed_visual(visual), w.get("W3_2", w["W2"].T), w["b3_2"]), w["W4_2"], w["b4_2"])


@dataclass(frozen=True)
class Autoencoder:
    """A trained autoencoder. `weights` has the names of `AutoencoderModule`'s parameters."""

    weights: Mapping[str, Vectors]

    def embed(self, speech: Vectors, visual: Vectors) -> Vectors:
        w = self.weights
        branches = np.hstack([_layer(speech, w["W1_1"], w["b1_1"]), _layer(visual, w["W1_2"], w["b1_2"])])
        return _layer(branches, w["W_central"], w["b_central"])

    def to_visual(self, speech: Vectors) -> Vectors:
        w = self.weights
        central = self.embed(speech, np.zeros((len(speech), len(w["b4_2"])), np.float32))
        return _layer(_layer(central, w["W3_2"], w["b3_2"]), w["W4_2"], w["b4_2"])

    def to_speech(self, visual: Vectors) -> Vectors:
        w = self.weights
        central = self.embed(np.zeros((len(visual), len(w["b4_1"])), np.float32), visual)
        return _layer(_layer(central, w["W3_1"], w["b3_1"]), w["W4_1"], w["b4_1"])


Network = Bidirectional | Autoencoder


def network_of(weights: Mapping[str, Vectors]) -> Network:
    return Autoencoder(weights) if "W_central" in weights else Bidirectional(weights)


def _layer(inputs: Vectors, weights: Vectors, bias: Vectors) -> Vectors:
    outputs: Vectors = np.tanh(inputs @ weights.T + bias)
    return outputs
