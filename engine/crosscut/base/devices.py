"""Chooses where models run. Each GPU is tried before it is chosen."""

import ctypes
import gc
import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable

_GIB = 2**30
_MIN_FREE_BYTES = 3 * _GIB  # the default recogniser needs more than 2 GiB
_MIN_DRIVER_VERSIONS = {"12": 525, "13": 580}  # for each major version of CUDA
_CUDA_ERROR = re.compile(r"cuda|cublas|cudnn|curand", re.IGNORECASE)
_INSTALL_ADVICE = "install torch's {0} build, as in `uv pip install --reinstall --torch-backend {0} torch torchvision`"
_FREE_MEMORY_ADVICE = "wait for the jobs that `nvidia-smi` lists, or choose another GPU with CUDA_VISIBLE_DEVICES"


class DeviceError(CrosscutError):
    """A GPU failed. That is the machine's fault, and never that of the file that was being worked on."""


class MissingLibraryError(DeviceError):
    """A library that the GPU needs is not installed."""


@dataclass(frozen=True, slots=True)
class Gpu:
    """The result of trying one GPU. It can be used unless it has a `problem`, which comes with a `fix`."""

    device: str
    name: str
    free_bytes: int = 0
    problem: str | None = None
    fix: str | None = None

    def __str__(self) -> str:
        if self.problem:
            return f"{self.device} ({self.name}) cannot be used: {self.problem}"
        return f"{self.device} ({self.name}, {self.free_bytes / _GIB:.0f} GiB free)"


def resolve_device(name: str, progress: Progress | None = None) -> str:
    """Turn `auto`, `cpu`, `cuda` or `cuda:N` into `cpu` or `cuda:N`, choosing the first GPU that works."""
    return _choose(name, progress or Progress(), several=False)[0]


def resolve_devices(name: str, progress: Progress) -> list[str]:
    """Like `resolve_device`, but `auto` and `cuda` give every working GPU that CUDA_VISIBLE_DEVICES allows."""
    return _choose(name, progress, several=True)


def _choose(name: str, progress: Progress, several: bool) -> list[str]:
    name = name.lower()
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", name)
    if not match:
        raise CrosscutError(f"{name!r} is not a device: use auto, cpu, cuda or cuda:N")
    if name == "cpu":
        return [name]
    working: list[Gpu] = []
    broken: list[Gpu] = []
    for gpu in try_gpus(int(match[1]) if match[1] else None):
        if gpu.problem:
            broken.append(gpu)
        else:
            working.append(gpu)
        if working and not several:
            break
    if not working and name != "auto":
        if broken:
            raise DeviceError(f"{broken[0]}; {broken[0].fix}, or use --device cpu")
        raise DeviceError(f"cannot use {name}: torch sees {_gpu_count() or 'no'} GPU here; try --device cpu")
    for gpu in broken:
        progress.note(f"{gpu}; `crosscut doctor` names the fix")
    if working or broken:
        progress.note(f"using {', '.join(map(str, working)) or 'the CPU'}")
    return [gpu.device for gpu in working] or ["cpu"]


def try_gpus(only: int | None = None) -> Iterator[Gpu]:
    """Test each GPU, or only the one with that number. A card that torch cannot see is reported too."""
    if not (count := _gpu_count()):
        yield from _gpus_hidden_from_torch()
    for number in range(count):
        if only in (None, number):
            yield _try_gpu(number)


def _gpu_count() -> int:
    import torch

    with warnings.catch_warnings(action="ignore"):  # torch warns of an old driver, which is reported with its fix
        return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _try_gpu(number: int) -> Gpu:
    import torch

    device, name, capability = f"cuda:{number}", "NVIDIA GPU", None
    try:
        with warnings.catch_warnings(action="ignore"):
            name, capability = torch.cuda.get_device_name(number), torch.cuda.get_device_capability(number)
            _run_kernels(device)
        free = torch.cuda.mem_get_info(number)[0] + torch.cuda.memory_reserved(number)
    except RuntimeError as error:
        cause = _first_line(error)
        if capability and re.search(r"no kernel image|ARCH_MISMATCH", cause):
            problem = f"torch {torch.__version__} has no code for its architecture, sm_{capability[0]}{capability[1]}"
            return Gpu(device, name, 0, problem, _INSTALL_ADVICE.format("cu126" if capability < (7, 5) else "cu130"))
        if re.search(r"out of memory|ALLOC_FAILED|busy", cause):
            return Gpu(device, name, 0, "it is full or busy", _FREE_MEMORY_ADVICE)
        return Gpu(device, name, 0, cause, "ask the machine's administrator to check the card and its driver")
    if free < _MIN_FREE_BYTES:
        problem = f"it has {free / _GIB:.1f} GiB free, and the models need {_MIN_FREE_BYTES // _GIB}"
        return Gpu(device, name, free, problem, _FREE_MEMORY_ADVICE)
    return Gpu(device, name, free)


def _run_kernels(device: str) -> None:
    """Give the GPU a small job.

    A card that is too old for torch is listed like any other, and fails only when it is used.
    """
    import torch

    ones = torch.ones(8, 8, device=device)
    (ones @ ones).sum().item()


def _gpus_hidden_from_torch() -> Iterator[Gpu]:
    """Yield the first card that the driver lists, with the reason why torch lists none."""
    import torch

    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles") or not shutil.which("nvidia-smi"):
        return
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=30, check=False).stdout
    except subprocess.TimeoutExpired:
        yield Gpu("cuda", "NVIDIA GPU", 0, "its driver does not answer", "restart the machine")
        return
    if "version mismatch" in answer:
        yield Gpu("cuda", "NVIDIA GPU", 0, "its driver was updated while in use", "restart the machine")
    elif card := re.match(r"(.+), (\d+)\.", answer):
        name, driver, cuda = printable(card[1]), int(card[2]), torch.version.cuda
        if driver < _MIN_DRIVER_VERSIONS["12"]:
            install = f"update the NVIDIA driver to {_MIN_DRIVER_VERSIONS['13']} or later"
        else:
            install = _INSTALL_ADVICE.format("cu126" if driver < _MIN_DRIVER_VERSIONS["13"] else "cu130")
        if not cuda:
            yield Gpu("cuda", name, 0, f"torch {torch.__version__} was built without CUDA", install)
        elif driver < _MIN_DRIVER_VERSIONS.get(cuda.split(".")[0], 0):
            yield Gpu("cuda", name, 0, f"driver {driver} is too old for torch's CUDA {cuda}", install)
        else:
            fix = "check CUDA_VISIBLE_DEVICES, and that you may open /dev/nvidia*"
            yield Gpu("cuda", name, 0, "the driver lists it, but torch cannot start CUDA", fix)


@contextmanager
def gpu_errors(device: str = "the GPU") -> Iterator[None]:
    """Turn CUDA's errors into `DeviceError`. torch and CTranslate2 both raise them as a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if device == "cpu" or not _CUDA_ERROR.search(cause := _first_line(error)):
            raise
        if "out of memory" in cause:
            raise DeviceError(f"{device} is out of memory: free some, or use --device cpu") from error
        raise DeviceError(f"{device} failed ({cause}): run `crosscut doctor --gpu`, or use --device cpu") from error


def _first_line(error: Exception) -> str:
    return printable(str(error).strip().partition("\n")[0])


def release_gpu_memory() -> None:
    """Free the GPU memory of models that are no longer used, which torch would otherwise keep in its cache."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        gc.collect()
        with suppress(RuntimeError):  # a GPU that has failed raises its error again
            torch.cuda.empty_cache()


def cores() -> int:
    """Return the number of cores that this process may use. Ray and Slurm limit it through OMP_NUM_THREADS."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(present, int(allowed))) if allowed.isdecimal() else present


def opted_into(path: Literal["half", "graphs"]) -> bool:
    """Return whether CROSSCUT_GPU turns on this feature.

    A feature that only a GPU can run is off by default until it has been tested on one.
    """
    return path in os.environ.get("CROSSCUT_GPU", "").lower().replace(",", " ").split()


def load_cublas_12() -> None:
    """Load cuBLAS 12. CTranslate2 asks for it by name, and finds pip's copy only if that is already loaded."""
    from importlib import metadata

    try:
        files = {file.name: str(file.locate()) for file in metadata.files("nvidia-cublas-cu12") or ()}
    except metadata.PackageNotFoundError:
        files = {}
    for library in ("libcublasLt.so.12", "libcublas.so.12"):
        try:
            # RTLD_GLOBAL must not be used, because torch's cuBLAS 13 exports the same symbols.
            ctypes.CDLL(files.get(library, library))
        except OSError as error:
            message = f"recognition on a GPU needs {library}: run pip install nvidia-cublas-cu12"
            raise MissingLibraryError(message) from error
