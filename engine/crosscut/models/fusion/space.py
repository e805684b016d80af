"""Turns the encoders' vectors into those that are compared, by centring, translating, fusing and smoothing them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from crosscut.base.graph import Links
from crosscut.base.vectors import Mask, Matrix, Vectors, centre_of, centred, chunks, present, unit
from crosscut.models.fusion.aligned_bidnn import AlignedBidnn, speech_input
from crosscut.models.fusion.alignment import EXTRA_COLUMNS, PICTURE_TERMS, Alignment, shown
from crosscut.models.fusion.flattening import flattened, unflattened
from crosscut.models.fusion.network import Bidirectional, Network, network_of
from crosscut.models.fusion.smoothing import Smoother, VideoHashes

_SAMPLE = 20_000  # about this many pairs are used to find the centre of the fused vectors
_BIAS_PREFIXES = ("b1", "b2", "b3", "b4", "b_")


class Pooled(NamedTuple):
    """The encoders' vectors for some spans, of unit length or zeros. `shared` is speech in the pictures' own space."""

    speech: Vectors
    visual: Vectors
    shared: Vectors


@dataclass(frozen=True)
class Embedded:
    """The vectors of some segments, each of unit length.

    A missing modality is filled with its translation, if there is a network. `fused` holds the central layers, speech
    first. It and `smoothed` have width 0 if the model has none.

    `said` and `picture_terms` are those of `Alignment`, and are not of unit length. They have width 0 without one.
    `subject` comes from `Subjects`, since it needs the segments' words and times. It has width 0 until it is given.
    """

    speech: Vectors
    visual: Vectors
    fused: Vectors
    smoothed: Vectors
    has_speech: Mask
    has_visual: Mask
    said: Vectors
    picture_terms: Vectors
    subject: Vectors

    @property
    def shown(self) -> Vectors:
        """The pictures as vectors whose product with a `said` is the crossmodal score."""
        return shown(self.visual, self.picture_terms)


@dataclass(frozen=True)
class Space:
    """Holds all that a model has learnt about its vectors.

    With no `fused_centre`, the central layers are compared as they are, which is the paper's way. There is a
    `shared_centre` and an `alignment` if speech was also embedded in the pictures' own space.
    """

    speech_centre: Vectors
    visual_centre: Vectors
    network: Network | AlignedBidnn | None = None
    fused_centre: Vectors | None = None
    smoother: Smoother | None = None
    shared_centre: Vectors | None = None
    alignment: Alignment | None = None

    @classmethod
    def around(cls, speech: Matrix, visual: Matrix, centre: bool) -> "Space":
        """Makes a space centred on these vectors' means, or on zero if `centre` is False."""
        return cls(centre_of(speech) * np.float32(centre), centre_of(visual) * np.float32(centre))

    def with_network(self, network: Network, speech: Matrix, visual: Matrix, centre: bool) -> "Space":
        """Returns this space with a trained network. `speech` and `visual` are the pairs that it was trained on."""
        if not centre:
            return replace(self, network=network, fused_centre=None)
        sample = np.arange(0, len(speech), max(1, len(speech) // _SAMPLE))
        fused = np.vstack([network.embed(speech[sample[part]], visual[sample[part]]) for part in chunks(len(sample))])
        return replace(self, network=network, fused_centre=centre_of(fused))

    @property
    def centres(self) -> tuple[Vectors, Vectors]:
        return self.speech_centre, self.visual_centre

    @property
    def has_halves(self) -> bool:
        """Whether each half of a fused vector comes from one modality."""
        return isinstance(self.network, Bidirectional | AlignedBidnn)

    def centre(self, speech: Vectors, visual: Vectors) -> tuple[Vectors, Vectors]:
        return _centred(speech, self.speech_centre), self.centre_visual(visual)

    def centre_visual(self, visual: Vectors) -> Vectors:
        return _centred(visual, self.visual_centre)

    def centre_shared(self, shared: Vectors) -> Vectors:
        """Centres speech in the pictures' space. The result has width 0 if this space has no use for it."""
        return _centred(shared, self.shared_centre) if self.shared_centre is not None else shared[:, :0]

    def centred(self, pooled: Pooled) -> Pooled:
        return Pooled(*self.centre(pooled.speech, pooled.visual), self.centre_shared(pooled.shared))

    def embed(
        self, speech: Vectors, visual: Vectors, shared: Vectors | None = None, owners: VideoHashes | None = None
    ) -> Embedded:
        """Embeds segments.

        All the vectors are centred. `owners` tells each row's video, which smoothing and an alignment need. An
        alignment needs `shared` too.
        """
        nothing = np.zeros((len(speech), 0), np.float32)
        has_speech, has_visual = present(speech), present(visual)
        embedded = Embedded(speech, visual, nothing, nothing, has_speech, has_visual, nothing, nothing, nothing)
        if self.alignment and owners is not None and shared is not None:
            embedded = _with_alignment(embedded, self.alignment, shared, owners)
        if isinstance(self.network, AlignedBidnn):
            assert shared is not None
            embedded = _through_aligned_network(embedded, self.network, shared)
        elif self.network:
            embedded = self._through_deep_network(embedded, self.network)
        if self.smoother and owners is not None:
            embedded = replace(embedded, smoothed=self.smoother.smooth(embedded.fused, owners))
        return embedded

    def embed_anchor(self, speech: Vectors, visual: Vectors, shared: Vectors, owner: VideoHashes) -> Embedded:
        """Embeds one span, without a scan of the collection."""
        embedded = replace(self, smoother=None).embed(speech, visual, shared, owner)
        if not self.smoother:
            return embedded
        return replace(embedded, smoothed=self.smoother.smooth_anchor(embedded.fused, owner))

    def _through_deep_network(self, given: Embedded, network: Network) -> Embedded:
        speech, visual, has_speech, has_visual = given.speech, given.visual, given.has_speech, given.has_visual
        width = network.embed(speech[:0], visual[:0]).shape[1]
        filled, fused = (speech.copy(), visual.copy()), np.zeros((len(speech), width), np.float32)
        for rows in chunks(len(speech)):
            x1, x2 = filled[0][rows], filled[1][rows]
            only_visual, only_speech = has_visual[rows] & ~has_speech[rows], has_speech[rows] & ~has_visual[rows]
            x1[only_visual] = unit(network.to_speech(x2[only_visual]))
            x2[only_speech] = unit(network.to_visual(x1[only_speech]))
            # An autoencoder was trained on zeros for what is missing, and does its own translating.
            layers = network.embed(x1, x2) if self.has_halves else network.embed(speech[rows], visual[rows])
            if self.fused_centre is not None:
                parts = np.hsplit(layers - self.fused_centre, 2 if self.has_halves else 1)
                layers = np.hstack([unit(part) for part in parts])
            fused[rows] = unit(layers) * (has_speech[rows] | has_visual[rows])[:, None]
        return replace(given, speech=filled[0], visual=filled[1], fused=fused)

    def arrays(self) -> dict[str, Any]:
        """Returns the arrays to save.

        The smoother's reference and links are left out: they are as long as the collection, and stored apart.
        """
        arrays: dict[str, Any] = {"speech_centre": self.speech_centre, "visual_centre": self.visual_centre}
        if isinstance(self.network, AlignedBidnn):
            arrays |= flattened(self.network, "network")
        elif self.network:
            arrays |= self.network.weights
        if self.alignment:
            arrays |= flattened(self.alignment, "alignment") | {"shared_centre": self.shared_centre}
        if self.fused_centre is not None:
            arrays["fused_centre"] = self.fused_centre
        if self.smoother:
            arrays |= {"basis": self.smoother.basis, "owners": self.smoother.owners}
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Any], reference: Vectors | None = None, links: Links | None = None
    ) -> "Space":
        weights = {name: array for name, array in arrays.items() if name.startswith(("W", *_BIAS_PREFIXES))}
        smoother = None if reference is None else Smoother(arrays["basis"], reference, arrays["owners"], links)
        return cls(
            arrays["speech_centre"],
            arrays["visual_centre"],
            network_of(weights) if weights else unflattened(AlignedBidnn, arrays, "network"),
            arrays.get("fused_centre"),
            smoother,
            arrays.get("shared_centre"),
            unflattened(Alignment, arrays, "alignment"),
        )


def _with_alignment(given: Embedded, alignment: Alignment, shared: Vectors, owners: VideoHashes) -> Embedded:
    said = np.zeros((len(shared), shared.shape[1] + EXTRA_COLUMNS), np.float32)
    terms = np.zeros((len(shared), PICTURE_TERMS), np.float32)
    for rows in chunks(len(shared)):
        said[rows] = alignment.said(given.speech[rows], shared[rows], owners[rows])
        terms[rows] = alignment.picture_terms(given.visual[rows], owners[rows])
    return replace(given, said=said, picture_terms=terms)


def _through_aligned_network(given: Embedded, network: AlignedBidnn, shared: Vectors) -> Embedded:
    speech, visual = given.speech.copy(), given.visual.copy()
    fused = np.zeros((len(speech), 2 * network.central.visual.shape[1]), np.float32)
    for rows in chunks(len(speech)):
        from_speech, from_visual = network.embed(speech_input(speech[rows], shared[rows]), visual[rows])
        fused[rows] = unit(np.hstack([from_speech, from_visual]))
        no_speech, no_visual = ~given.has_speech[rows], ~given.has_visual[rows]
        speech[rows][no_speech] = unit(from_visual[no_speech] @ network.to_speech)
        visual[rows][no_visual] = unit(from_speech[no_visual] @ network.to_visual)
    return replace(given, speech=speech, visual=visual, fused=fused)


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
