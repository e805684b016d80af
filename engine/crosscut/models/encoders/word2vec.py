"""The paper's speech encoder: the mean of a text's word vectors."""

import gzip
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Vectors, unit
from crosscut.text.tokens import terms

# One worker, because more would make two runs differ.
GENSIM_SETTINGS = {"vector_size": 100, "window": 5, "hs": 1, "negative": 0, "min_count": 1, "workers": 1}


def learn(sentences: Sequence[Sequence[str]], epochs: int, seed: int) -> tuple[list[str], dict[str, Any]]:
    from gensim.models import Word2Vec

    model = Word2Vec(sentences, sg=1, epochs=epochs, seed=seed, **GENSIM_SETTINGS)
    return model.wv.index_to_key, {"vectors": model.wv.vectors}


class WordVectors:
    def __init__(self, words: Sequence[str], vectors: Vectors) -> None:
        # Published vectors come commonest first, so of "The" and "the" the commoner is kept.
        self._rows = {word.lower(): row for row, word in reversed(list(enumerate(words))) if word}
        self._vectors = vectors

    @classmethod
    def from_file(cls, path: Path) -> "WordVectors":
        """word2vec's text or `.bin` format, or GloVe's; any of them gzipped."""
        from gensim.models import KeyedVectors

        binary = ".bin" in path.suffixes
        try:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                headed = re.fullmatch(rb"\d+ \d+\s*", file.readline(100))
            loaded = KeyedVectors.load_word2vec_format(path, binary=binary, no_header=not (headed or binary))
        except (OSError, ValueError, EOFError, TypeError) as error:
            raise CrosscutError(f"{path} cannot be read as word vectors in word2vec's or GloVe's format") from error
        return cls(loaded.index_to_key, loaded.vectors)

    def encode(self, texts: Sequence[str]) -> Vectors:
        sums = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for row, text in enumerate(texts):
            sums[row] = self._vectors[[self._rows[term] for term in terms(text) if term in self._rows]].sum(axis=0)
        return unit(sums)
