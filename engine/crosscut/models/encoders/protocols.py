"""What every encoder offers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from crosscut.base.vectors import Vectors

if TYPE_CHECKING:
    from PIL.Image import Image


class TextEncoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors: ...


class PictureEncoder(Protocol):
    def encode(self, pictures: Sequence["Image"]) -> Vectors: ...


class PassageEncoder(Protocol):
    def encode_whole(self, texts: Sequence[str]) -> Vectors: ...
