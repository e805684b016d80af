"""SigLIP in bfloat16. Every processor can compute in it, if only slowly, so these tests choose it by name."""

import numpy as np
import pytest
import torch
from PIL import Image

from crosscut import CrosscutError, Progress
from crosscut.domain.settings import SIGLIP
from crosscut.models.encoders.loading import load_description_encoder, load_picture_encoder
from crosscut.models.encoders.precision import CPU_PRECISION, uses_bfloat16
from synthetic_media import scene


@pytest.mark.parametrize(
    ("load", "inputs"),
    [
        (lambda **how: load_picture_encoder(SIGLIP, "cpu", Progress(), **how), [Image.fromarray(scene(0))]),
        (lambda **how: load_description_encoder(SIGLIP, Progress(), **how), ["The glacier is melting."]),
    ],
    ids=["pictures", "text"],
)
def test_only_work_in_bulk_is_rounded_and_its_vectors_can_lie_beside_exact_ones(monkeypatch, load, inputs):
    monkeypatch.setenv(CPU_PRECISION, "bfloat16")
    exact, rounded = (load(in_bulk=in_bulk).encode(inputs) for in_bulk in (False, True))
    assert rounded.dtype == np.float32 and 1e-4 < np.linalg.norm(exact - rounded) < 0.07


@pytest.mark.parametrize(
    ("choice", "processor", "expected"),
    [
        ("", {"cpu_name": "AMD EPYC", "avx512_bf16": True}, True),
        ("auto", {"cpu_name": "AMD EPYC 7763", "avx2": True, "avx512_bf16": False}, False),
        ("", {"cpu_name": "Intel Xeon Platinum 8380H", "avx512_bf16": True, "amx_bf16": False}, False),
        ("", {"cpu_name": "Intel Xeon Platinum 8480C", "avx512_bf16": True, "amx_bf16": True}, True),
        ("", {"architecture": "arm64", "bf16": True}, False),
        (" Float32", {"cpu_name": "AMD EPYC", "avx512_bf16": True}, False),
        ("bfloat16", {}, True),
    ],
)
def test_bfloat16_is_the_default_only_where_it_is_quicker(monkeypatch, choice, processor, expected):
    monkeypatch.setenv(CPU_PRECISION, choice)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: processor)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert uses_bfloat16() is expected


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv(CPU_PRECISION, "half")
    with pytest.raises(CrosscutError, match="must be auto, float32 or bfloat16, not 'half'"):
        uses_bfloat16()
