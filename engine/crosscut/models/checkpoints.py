"""A network as one safetensors file, with what is needed to build it again."""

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


def packed(module: nn.Module, settings: object, vocabulary: Vocabulary) -> bytes:
    tensors = {name: tensor.detach().cpu().clone() for name, tensor in module.state_dict().items()}
    return save(tensors, {type(settings).__name__: serial.dump(settings).decode(), "words": " ".join(vocabulary.words)})


def unpacked(path: Path, kind: type[S]) -> tuple[dict[str, Tensor], S, Vocabulary]:
    try:
        with safe_open(path, "pt") as file:
            about = file.metadata() or {}
        return load_file(path), serial.load(kind, about[kind.__name__]), Vocabulary(about["words"].split(" "))
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise CrosscutError(f"{printable(path)} is not a model of this kind that Crosscut saved") from error
