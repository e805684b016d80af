"""A cross-encoder, which reads a query and a passage together and says how well the passage answers it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from crosscut.base.pretrained import complete_model, loading, require_vocabulary
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors, chunks

_LONGEST = 512  # tokens; a segment of two minutes has fewer
_BATCH = 4  # small, so that little of it is padding


class CrossEncoder:
    def __init__(self, name: str, folder: Path) -> None:
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            require_vocabulary(name, self._tokenizer, folder)
            model = complete_model(name, AutoModelForSequenceClassification, folder, dtype=torch.float32)
        self._model = for_inference(model, "cpu")

    def logits(self, texts: Sequence[str]) -> Vectors:
        """Takes a query followed by passages, and returns one logit for each passage."""
        query, *passages = texts
        order, logits = np.argsort([len(text) for text in passages]), np.zeros(len(passages), np.float32)
        for rows in (order[chunk] for chunk in chunks(len(order), _BATCH)):
            pairs = [(query, passages[row]) for row in rows]
            inputs = self._tokenizer(pairs, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt")
            with torch.inference_mode():
                logits[rows] = self._model(**inputs).logits[:, 0].numpy()
        return logits
