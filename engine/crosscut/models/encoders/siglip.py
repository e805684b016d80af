"""SigLIP's two towers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from transformers import AutoConfig, AutoImageProcessor, AutoTokenizer, SiglipTextModel, SiglipVisionModel

from crosscut.base.errors import CrosscutError
from crosscut.base.pretrained import complete_model, loading, require_vocabulary
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors, unit
from crosscut.models.encoders.batching import Batcher
from crosscut.models.encoders.pixels import Pixels, normalised, pixels_of
from crosscut.models.encoders.precision import multiply_in_bfloat16, uses_bfloat16


class Siglip:
    def __init__(self, name: str, folder: Path, device: str, in_bulk: bool = False) -> None:
        with loading(name):
            if AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type != "siglip":
                raise CrosscutError(f"{name} is not a SigLIP model of fixed resolution")
            processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
            # The text tower is three quarters of the weights, and linking has no use for it.
            model = complete_model(name, SiglipVisionModel, folder, dtype=torch.float32)
        self._model = _prepared(model, device, in_bulk)
        self._batched = Batcher(device, 4, 32 * 2**20)
        # The processor gives only its settings. It would normalise on the CPU, more slowly than a GPU encodes.
        self._size, self._resample = (processor.size["width"], processor.size["height"]), processor.resample
        self._mean, self._deviation = processor.image_mean, processor.image_std

    def encode(self, pictures: Sequence[Image]) -> Vectors:
        resized = [picture.resize(self._size, self._resample) for picture in pictures]
        return unit(self._batched(self._forward, pixels_of(resized)))

    def _forward(self, pixels: Pixels) -> Vectors:
        inputs = normalised(pixels, self._mean, self._deviation, self._model.device)
        outputs: Vectors = self._model(inputs).pooler_output.float().cpu().numpy()
        return outputs


class SiglipText:
    def __init__(self, name: str, folder: Path, device: str = "cpu", in_bulk: bool = False) -> None:
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            require_vocabulary(name, self._tokenizer, folder)
            model = complete_model(name, SiglipTextModel, folder, dtype=torch.float32)
        self._model = _prepared(model, device, in_bulk)
        self._batched = Batcher(device, 16, 8 * 2**20)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """It was trained on lower case, padded to the full length. A longer text is the mean of its pieces."""
        pieces = self._tokenizer(
            [text.lower() for text in texts],
            max_length=self._model.config.max_position_embeddings,
            padding="max_length",
            truncation=True,
            return_overflowing_tokens=True,
            return_tensors="np",
        )
        tokens, owners = pieces["input_ids"], pieces["overflow_to_sample_mapping"]
        vectors = unit(self._batched(self._forward, tokens))
        # A last piece of a word or two must not count as much as a full one.
        lengths = (tokens != self._tokenizer.pad_token_id).sum(axis=1, keepdims=True, dtype=np.float32)
        sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
        np.add.at(sums, owners, np.maximum(lengths, 1) * vectors)
        return unit(sums)

    def _forward(self, tokens: NDArray[np.int64]) -> Vectors:
        inputs = torch.from_numpy(tokens).to(self._model.device)
        outputs: Vectors = self._model(input_ids=inputs).pooler_output.float().cpu().numpy()
        return outputs


def _prepared(tower: Any, device: str, in_bulk: bool) -> Any:
    """Only work `in_bulk` is worth a lower precision. Queries and checks of weights stay in float32."""
    if in_bulk and device == "cpu" and uses_bfloat16():
        multiply_in_bfloat16(tower.encoder)
    return for_inference(tower, device)
