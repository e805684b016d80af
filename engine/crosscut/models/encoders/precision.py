"""Lets a transformer multiply in bfloat16 on the processors that do so much more quickly than in float32."""

import os

import torch

from crosscut.base.errors import CrosscutError

CPU_PRECISION = "CROSSCUT_CPU_PRECISION"


def uses_bfloat16() -> bool:
    """Returns the user's choice, or else whether this processor gains by it."""
    choice = os.environ.get(CPU_PRECISION, "").strip().lower() or "auto"
    if choice not in ("auto", "float32", "bfloat16"):
        raise CrosscutError(f"{CPU_PRECISION} must be auto, float32 or bfloat16, not {choice!r}")
    return _has_fast_bfloat16() if choice == "auto" else choice == "bfloat16"


def _has_fast_bfloat16() -> bool:
    """Intel's AVX-512 instructions for it gain little over float32, so there it takes AMX."""
    processor = torch.cpu.get_capabilities()
    is_amd = str(processor.get("cpu_name")).startswith("AMD")
    return torch.backends.mkldnn.is_available() and bool(processor.get("avx512_bf16" if is_amd else "amx_bf16"))


def multiply_in_bfloat16(layers: torch.nn.Module) -> None:
    """Converts the linear layers. The residual stream and its normalisation stay in float32, which keeps accuracy."""
    for layer in layers.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.bfloat16()
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
