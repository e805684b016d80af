"""Saves and loads a network as one safetensors file, together with its settings and vocabulary."""

from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.models.vocabulary import Vocabulary

S = TypeVar("S")


def checkpoint_bytes(module: nn.Module, settings: object, vocabulary: Vocabulary) -> bytes:
    """Returns the bytes of the network's file."""
    tensors = {name: tensor.detach().cpu().clone() for name, tensor in module.state_dict().items()}
    return save(tensors, {type(settings).__name__: serial.dump(settings).decode(), "words": " ".join(vocabulary.words)})


def read_checkpoint(path: Path, kind: type[S]) -> tuple[dict[str, Tensor], S, Vocabulary]:
    """Reads a file's weights, settings and vocabulary. `kind` is the class of the settings that it must have."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        return load_file(path), serial.load(kind, metadata[kind.__name__]), Vocabulary(metadata["words"].split(" "))
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise CrosscutError(f"{printable(path)} is not a model of this kind that Crosscut saved") from error
