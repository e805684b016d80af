"""Sentence encoders such as MiniLM. sentence-transformers applies each model's prompts, pooling and dense layers."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Normalize, Transformer
from sentence_transformers.util import batch_to_device
from transformers import PreTrainedTokenizerBase

from crosscut.base.checksums import model_folders
from crosscut.base.errors import CrosscutError
from crosscut.base.pretrained import complete_model, loading, require_vocabulary
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors, unit
from crosscut.models.encoders.batching import Batcher

_PIECE = 128  # tokens; the shortest input that any of the usual models was trained on
_LONGEST_PASSAGE = 512
_MARGIN = 8  # tokens, since a piece of text can have a few more on its own than it had in the whole
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


class SentenceEncoder:
    """It encodes either queries or stored text, since a model can have a prompt for each.

    Long text would be cut off silently. So it is encoded in pieces, whose vectors are weighted by their lengths.
    """

    def __init__(self, name: str, folder: Path, device: str, for_queries: bool = False) -> None:
        model = _load(name, folder)
        while isinstance(model[-1], Normalize):  # Only the sum of the pieces is normalised.
            del model[-1]
        self._model, self._device = for_inference(model, device), torch.device(device)
        self._task = "query" if for_queries else "document"
        prompt_names = (*_PROMPT_NAMES[self._task], model.default_prompt_name)
        self._prompt = next(filter(None, map(model.prompts.get, prompt_names)), None)
        self._batched = Batcher(device, 32, 16 * 2**20)

    def encode(self, texts: Sequence[str], piece: int = _PIECE) -> Vectors:
        order = np.argsort([len(text) for text in texts], kind="stable")  # so that a batch has little padding
        return self._batched(partial(self._encode, piece), [texts[row] for row in order])[np.argsort(order)]

    def encode_whole(self, texts: Sequence[str]) -> Vectors:
        """For passages, which are split only if they are longer than the model takes."""
        return self.encode(texts, _LONGEST_PASSAGE)

    def _encode(self, piece: int, texts: Sequence[str]) -> Vectors:
        features, owners = self._pieces(list(texts), piece)
        mask = features.get("attention_mask")
        lengths = np.ones(len(owners)) if mask is None else mask.sum(1).numpy()
        outputs = self._model(batch_to_device(features, self._device), task=self._task)
        vectors = outputs["sentence_embedding"].float().cpu().numpy()
        sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
        np.add.at(sums, owners, vectors * lengths[:, None].astype(np.float32))
        return unit(sums)

    def _pieces(self, texts: list[str], piece: int) -> tuple[dict[str, Any], list[int]]:
        """The network's input, and the position of the text that each of its rows belongs to."""
        model = self._model
        if self._prompt or "message" in model.modalities or not isinstance(model[0], Transformer):
            # Each piece needs the prompt or the template, so the text is split before they are added.
            pieces = [(owner, part) for owner, text in enumerate(texts) for part in self._split(text, piece)]
            features = model.preprocess([part for _, part in pieces], prompt=self._prompt, task=self._task)
            return features, [owner for owner, _ in pieces]
        overflowing = {"max_length": min(piece, model.max_seq_length), "return_overflowing_tokens": True}
        features = model.preprocess(texts, task=self._task, processing_kwargs={"text": overflowing})
        return features, features.pop("overflow_to_sample_mapping").tolist()

    def _split(self, text: str, piece: int) -> list[str]:
        model = self._model
        if not isinstance(model.tokenizer, PreTrainedTokenizerBase):  # Static embeddings take any length.
            return [text]
        added = model.preprocess([""], prompt=self._prompt, task=self._task)["input_ids"].shape[-1]
        room = min(piece, model.max_seq_length - added - _MARGIN)
        if room < 1:
            raise CrosscutError("the sentence encoder's prompt leaves no room for any text")
        tokens = model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        cuts = [start for start, _ in tokens["offset_mapping"][room::room]]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _load(name: str, folder: Path) -> Any:
    parts = model_folders(folder)
    for part in parts:
        if (part / "pytorch_model.bin").exists() and not any(part.glob("model*.safetensors")):
            raise CrosscutError(f"{name} has weights that are not in safetensors, the only kind that Crosscut loads")
    with loading(name):
        model = SentenceTransformer(
            str(folder),
            device="cpu",
            trust_remote_code=False,
            local_files_only=True,
            model_kwargs={"use_safetensors": True, "dtype": torch.float32},
        )
        for module in model.modules():
            if isinstance(module, Transformer):
                _require_complete(name, module, parts)
    if model.get_embedding_dimension() is None or "text" not in model.modalities:
        raise CrosscutError(f"{name} is not a sentence encoder")
    return model


def _require_complete(name: str, module: Any, parts: Sequence[Path]) -> None:
    network = module.model
    if network.main_input_name != "input_ids" or network.config.is_encoder_decoder or network.config.sub_configs:
        raise CrosscutError(f"{name} is not a sentence encoder")
    for part in parts:
        if (config := part / "config.json").exists() and "model_type" in json.loads(config.read_bytes()):
            require_vocabulary(name, module.tokenizer, part)
            # sentence-transformers does not say which layers it found. It never uses BERT's pooler.
            complete_model(name, type(network), part, unused=("pooler.",), dtype="auto")
