"""Chooses where models run."""

import ctypes
import os
import re
from typing import Literal

from crosscut.errors import CrosscutError
from crosscut.progress import Progress


def resolve_device(name: str) -> str:
    """`cpu` or `cuda:N`, from `auto`, `cpu`, `cuda` or `cuda:N`."""
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", name := name.lower())
    if not match:
        raise CrosscutError(f"{name!r} is not a device: use auto, cpu, cuda or cuda:N")
    if name == "cpu":
        return name
    import torch

    number, gpus = int(match[1] or 0), torch.cuda.device_count() if torch.cuda.is_available() else 0
    if number < gpus:
        return f"cuda:{number}"
    if name == "auto":
        return "cpu"
    raise CrosscutError(f"cannot use {name}: torch sees {gpus or 'no'} GPU here; try --device cpu")


def resolve_devices(name: str, progress: Progress) -> list[str]:
    """Every GPU that CUDA_VISIBLE_DEVICES leaves, unless one device is named."""
    if (first := resolve_device(name)) == "cpu" or ":" in name:
        return [first]
    import torch

    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


def cores() -> int:
    """Those that this process may use. Ray and Slurm say so through OMP_NUM_THREADS."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(present, int(allowed))) if allowed.isdecimal() else present


def opted_into(path: Literal["half", "graphs"]) -> bool:
    """Paths that only a GPU can run stay off until they have run on one, unless CROSSCUT_GPU lists them."""
    return path in os.environ.get("CROSSCUT_GPU", "").lower().replace(",", " ").split()


def load_cublas_12() -> None:
    """CTranslate2 asks the loader for cuBLAS 12 by name, and finds pip's copy only once that is loaded."""
    from importlib import metadata

    try:
        files = {file.name: str(file.locate()) for file in metadata.files("nvidia-cublas-cu12") or ()}
    except metadata.PackageNotFoundError:
        files = {}
    for library in ("libcublasLt.so.12", "libcublas.so.12"):
        try:
            # Not RTLD_GLOBAL: torch's cuBLAS 13 exports the same symbols.
            ctypes.CDLL(files.get(library, library))
        except OSError as error:
            raise CrosscutError(f"recognition on a GPU needs {library}: run pip install nvidia-cublas-cu12") from error
