"""Text encoders that are learnt from the collection's own words, and kept with its model."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load, save

from crosscut.models.encoders import paragraphs, word2vec
from crosscut.models.encoders.protocols import TextEncoder
from crosscut.text.tokens import terms

_WORDS_TO_SEE = 1_000_000  # a small collection is read more often, or its vectors stay as they began


def learn_encoder(kind: str, texts: Sequence[str], seed: int) -> bytes:
    """A safetensors file, since gensim's own format is a pickle."""
    # Hierarchical softmax never returns from a vocabulary of fewer than two words.
    sentences = [*map(terms, texts), ["<start>", "<end>"]]
    epochs = min(max(_WORDS_TO_SEE // sum(map(len, sentences)), 5), 50)
    if kind == "word2vec":
        words, arrays = word2vec.learn(sentences, epochs, seed)
    else:
        words, arrays = paragraphs.learn(sentences, kind == "pv-dm", epochs, seed)
    return save({"words": np.frombuffer(" ".join(words).encode(), np.uint8), **arrays})


def learnt_encoder(kind: str, data: bytes) -> TextEncoder:
    arrays = load(data)
    words = arrays["words"].tobytes().decode().split(" ")
    if kind == "word2vec":
        return word2vec.WordVectors(words, arrays["vectors"])
    return paragraphs.Paragraphs(words, arrays, kind == "pv-dm")
