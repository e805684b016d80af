"""Sentence encoders such as MiniLM: the mean of a transformer's token states."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from crosscut.base.errors import CrosscutError
from crosscut.base.pretrained import loading
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors, unit
from crosscut.models.encoders.batching import Batcher

_PIECE = 128  # tokens; the shortest input that any of the usual models was trained on


class SentenceEncoder:
    def __init__(self, name: str, folder: Path, device: str) -> None:
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = AutoModel.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
        config = model.config
        if model.main_input_name != "input_ids" or config.is_encoder_decoder or config.sub_configs:
            raise CrosscutError(f"{name} is not a sentence encoder")
        self._model = for_inference(model, device)
        pooling = folder / "1_Pooling" / "config.json"
        self._first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        self._batched = Batcher(device, 32, 16 * 2**20)

    def encode(self, texts: Sequence[str]) -> Vectors:
        order = np.argsort([len(text) for text in texts], kind="stable")  # so that a batch has little padding
        return self._batched(self._encode, [texts[row] for row in order])[np.argsort(order)]

    def _encode(self, texts: Sequence[str]) -> Vectors:
        """Long text is encoded in pieces, because the tokenizer would cut it off silently."""
        pieces = self._tokenizer(
            list(texts),
            max_length=_PIECE,
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        owners = pieces.pop("overflow_to_sample_mapping").numpy()
        states = self._model(**pieces.to(self._model.device)).last_hidden_state.float()
        counted = pieces["attention_mask"][..., None]
        pooled = states[:, 0] * counted.sum(1) if self._first_token else (states * counted).sum(1)
        sums = np.zeros((len(texts), pooled.shape[1]), np.float32)
        np.add.at(sums, owners, pooled.cpu().numpy())
        return unit(sums)
