"""Paragraph vectors, PV-DM and PV-DBOW."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crosscut.base.vectors import Vectors, unit
from crosscut.models.encoders.word2vec import GENSIM_SETTINGS
from crosscut.text.tokens import terms

_INFERENCE_STEPS = 50


def learn(sentences: Sequence[Sequence[str]], dm: bool, epochs: int, seed: int) -> tuple[list[str], dict[str, Any]]:
    from gensim.models.doc2vec import TaggedDocument

    model = _model(dm, seed)
    documents = [TaggedDocument(sentence, [number]) for number, sentence in enumerate(sentences)]
    model.build_vocab(documents)
    model.train(documents, total_examples=len(documents), epochs=epochs)
    counts = np.ascontiguousarray(model.wv.expandos["count"], np.int64)
    return model.wv.index_to_key, {"vectors": model.wv.vectors, "output": model.syn1, "counts": counts}


class Paragraphs:
    def __init__(self, words: Sequence[str], arrays: Mapping[str, Any], dm: bool) -> None:
        # The same words and counts in the same order give the same Huffman tree, which `output` belongs to.
        self._model, self._dm = _model(dm, 0, sorted_vocab=0), dm
        self._model.build_vocab_from_freq(dict(zip(words, arrays["counts"].tolist(), strict=True)))
        self._model.wv.vectors, self._model.syn1 = arrays["vectors"].copy(), arrays["output"].copy()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """As `infer_vector` does, but from zeros: that starts from Python's hash, which differs in each run."""
        from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm

        model, step = self._model, train_document_dm if self._dm else train_document_dbow
        vectors, unlocked = np.zeros((len(texts), model.vector_size), np.float32), np.ones(1, np.float32)
        for row, words in enumerate(map(terms, texts)):
            model.random = np.random.RandomState(0)
            for rate in np.linspace(model.alpha, model.min_alpha, _INFERENCE_STEPS):
                learning = {"doctag_vectors": vectors[row : row + 1], "doctags_lockf": unlocked}
                step(model, words, [0], rate, learn_words=False, learn_hidden=False, **learning)
        return unit(vectors)


def _model(dm: bool, seed: int, **more: int) -> Any:
    from gensim.models import Doc2Vec

    return Doc2Vec(dm=int(dm), seed=seed, **GENSIM_SETTINGS, **more)
