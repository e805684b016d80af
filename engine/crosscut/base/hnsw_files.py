"""Loads and saves hnswlib's graphs safely."""

from pathlib import Path
from typing import Any

from crosscut.base.errors import CrosscutError


def load_hnsw(graph: Any, path: Path) -> None:
    """hnswlib trusts its file, so the caller must have checked it."""
    with path.open("rb") as file:
        graph.load_index(_by_descriptor(file.fileno()))


def save_hnsw(graph: Any, path: Path) -> None:
    with path.open("wb") as file:
        graph.save_index(_by_descriptor(file.fileno()))
    if path.stat().st_size != graph.index_file_size():  # hnswlib ignores failed writes
        raise CrosscutError("cannot write the index: the disk is full")


def _by_descriptor(descriptor: int) -> str:
    """hnswlib takes only names that are UTF-8, and a collection may lie anywhere."""
    return f"/dev/fd/{descriptor}"
