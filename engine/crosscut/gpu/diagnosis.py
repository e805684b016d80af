"""Says whether the GPUs can be used, and if not, why."""

import os
import shutil
from collections.abc import Iterator

from crosscut.devices import load_cublas_12
from crosscut.findings import Finding, checked
from crosscut.text import counted


def check_gpu() -> Iterator[Finding]:
    import torch

    if not torch.cuda.is_available():
        if shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1"):
            fix = f"install a torch built for the CUDA that nvidia-smi shows (this one is for {torch.version.cuda})"
            yield Finding("gpu", "there is an NVIDIA driver, but torch cannot use it", fix)
        else:
            yield Finding("gpu", "none; everything runs on the CPU")
        return
    yield Finding("gpu", f"{counted(torch.cuda.device_count(), 'GPU')}, the first a {torch.cuda.get_device_name()}")
    yield checked("gpu", load_cublas_12, "cuBLAS 12, which recognition needs, loads")
