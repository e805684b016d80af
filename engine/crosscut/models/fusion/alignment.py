"""Scores what is said against what is shown, in the space that the picture encoder shares with its text tower.

The score of some words and a picture is their pretrained cosine after whitening, plus what the BiDNN has learnt,
less the hubness of each. A hub is a vector that scores well against everything, such as a face or "thank you".
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Vectors, chunks, present, unit
from crosscut.models.fusion.aligned_bidnn import CentralLayers, speech_input
from crosscut.models.fusion.smoothing import VideoHashes

EXTRA_COLUMNS = 2  # of a vector from `said` or `shown`, beyond those of the pictures' space
PICTURE_TERMS = 3
_FEWEST_REFERENCES = 20  # from other videos; with fewer, a vector's hubness would be mostly noise


@dataclass(frozen=True)
class Translator:
    """Takes words into the space of the centred picture vectors. The score is `said(...) @ (visual * scales(visual))`.

    `gain` is the share of the score that comes from `learnt`. The rest is the pretrained alignment.
    """

    shared_whitening: Vectors
    visual_whitening: Vectors
    learnt: Vectors  # from `speech_input` to the central layer
    learnt_visual: Vectors  # from the central layer on, which is the transpose of the other network's way in
    gain: float

    @classmethod
    def pretrained(cls, speech_width: int, shared_whitening: Vectors, visual_whitening: Vectors) -> "Translator":
        width = len(shared_whitening)
        nothing = np.zeros((speech_width + width, 0), np.float32), np.zeros((0, width), np.float32)
        return cls(shared_whitening, visual_whitening, *nothing, 0.0)

    def with_bidnn(self, central: CentralLayers, gain: float, visual: Vectors) -> "Translator":
        """Adds the BiDNN's translation, scaled on the pictures `visual` so that its score is about a cosine too."""
        length = np.linalg.norm(visual * self.scales(visual)[:, None] @ central.visual, axis=1).mean()
        return Translator(self.shared_whitening, self.visual_whitening, central.speech, central.visual.T / length, gain)

    def said(self, speech: Vectors, shared: Vectors) -> Vectors:
        """Returns the words as a vector to multiply with pictures. It is zero where there is no `shared` vector."""
        pretrained = unit(shared @ self.shared_whitening) @ self.visual_whitening
        learnt = unit(speech_input(speech, shared) @ self.learnt) @ self.learnt_visual
        said: Vectors = ((1 - self.gain) * pretrained + self.gain * learnt) * present(shared)[:, None]
        return said

    def scales(self, visual: Vectors) -> Vectors:
        """Returns what each picture is multiplied by to have unit length once whitened, or 0 for a missing one."""
        lengths = np.linalg.norm(visual @ self.visual_whitening, axis=1)
        scales: Vectors = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        return scales


@dataclass(frozen=True)
class References:
    """A sample of one modality's vectors, against which the hubness of the other's is measured.

    `owners` has the video of each. They are those that were there at training, so adding videos changes no score.
    """

    stored: NDArray[np.float16]
    owners: VideoHashes

    @cached_property
    def vectors(self) -> Vectors:
        return self.stored.astype(np.float32)

    def hubness(self, vectors: Vectors, owners: VideoHashes, spread: float) -> Vectors:
        """Returns a soft maximum of each vector's scores against other videos. `spread` sets how soft it is."""
        hubness = np.zeros(len(vectors), np.float32)
        for rows in chunks(len(vectors)):
            others = owners[rows, None] != self.owners
            weights = np.exp(np.minimum(vectors[rows] @ self.vectors.T / np.float32(spread), 60))
            # Scores that are normal with this spread have a mean weight of e ** 0.5, and that counts as no hubness.
            total = weights.sum(axis=1, where=others) * np.exp(-0.5) + _FEWEST_REFERENCES
            hubness[rows] = spread * np.log(total / (others.sum(axis=1) + _FEWEST_REFERENCES))
        return hubness


@dataclass(frozen=True)
class Alignment:
    """A translator with the references for hubness. `spread` is the deviation of its scores by chance."""

    translator: Translator
    words: References
    pictures: References
    spread: float

    def said(self, speech: Vectors, shared: Vectors, owners: VideoHashes) -> Vectors:
        """Returns vectors for words, whose product with a vector from `shown` is the score. Missing words give zeros.

        The last two columns are 1 and minus the hubness.
        """
        said = self.translator.said(speech, shared)
        hubness = self.pictures.hubness(said, owners, self.spread)
        return np.column_stack([said, np.ones_like(hubness), -hubness]) * present(said)[:, None]

    def picture_terms(self, visual: Vectors, owners: VideoHashes) -> Vectors:
        """Returns the numbers from which `shown` makes each picture's vector: its scale, minus its hubness, and 1.

        They are zeros for a missing picture. A model stores only these, since it has the pictures' vectors already.
        """
        scales = self.translator.scales(visual)
        hubness = self.words.hubness(visual * scales[:, None], owners, self.spread)
        return np.column_stack([scales, -hubness, np.ones_like(hubness)]) * present(visual)[:, None]


def shown(visual: Vectors, terms: Vectors) -> Vectors:
    """Returns vectors for pictures, to multiply with those from `Alignment.said`."""
    return np.hstack([visual * terms[:, :1], terms[:, 1:]])


def split_said(said: Vectors) -> tuple[Vectors, Vectors]:
    """Splits a vector from `Alignment.said` into what multiplies the centred picture, and what multiplies its terms."""
    return said[:-EXTRA_COLUMNS], said[-EXTRA_COLUMNS:]
