"""Runs every CUDA path, compares its result with the CPU's, and times it."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal
from unittest.mock import patch

import torch

from crosscut.base.devices import MissingLibraryError, release_gpu_memory
from crosscut.base.pretrained import quietly
from crosscut.base.strings import printable
from crosscut.base.torch_guards import seeded
from crosscut.gpu import inference_checks, training_checks
from crosscut.gpu.measuring import Measurement, Setup, Speed

CHECKS: dict[str, Callable[[Setup], Measurement]] = {
    "fusion": training_checks.check_fusion,
    "bidnn-speed": training_checks.check_bidnn_speed,
    "scan": inference_checks.check_scan,
    "minilm": inference_checks.check_sentence_encoder,
    "siglip": inference_checks.check_siglip,
    "siglip-text": inference_checks.check_siglip_text,
    "resnet50": partial(inference_checks.check_backbone, "resnet50"),
    "vgg19": partial(inference_checks.check_backbone, "vgg19"),
    "concepts": inference_checks.check_concepts,
    "w2vv": training_checks.check_w2vv,
    "attention-captioner": training_checks.check_attention_captioner,
    "smolvlm": inference_checks.check_pretrained_captioner,
    "whisper": inference_checks.check_recognition,
}


@dataclass(frozen=True)
class Outcome:
    name: str
    state: Literal["passed", "failed", "not run"]
    detail: str
    seconds: float
    speeds: tuple[Speed, ...] = ()

    def __str__(self) -> str:
        return "; ".join([f"{self.name} {self.state} ({self.seconds:.0f} s): {self.detail}", *map(str, self.speeds)])


def run_checks(device: str, names: Iterable[str] = CHECKS, small: bool = False) -> Iterator[Outcome]:
    for name in names:
        with tempfile.TemporaryDirectory(prefix="crosscut-gpu-") as scratch:
            outcome = _run(name, Setup(device, Path(scratch), small))
        release_gpu_memory()
        yield outcome


def _run(name: str, setup: Setup) -> Outcome:
    began = time.perf_counter()
    try:
        with quietly(), seeded(0, torch.device(setup.device)), patch.dict(os.environ, CROSSCUT_GPU="half,graphs"):
            result = CHECKS[name](setup)
    except ModuleNotFoundError as error:
        return Outcome(name, "not run", f"{error.name} is not installed", time.perf_counter() - began)
    except MissingLibraryError as error:
        return Outcome(name, "not run", str(error), time.perf_counter() - began)
    except Exception as error:  # whatever went wrong is this check's result, and the others still run
        cause = printable(f"{type(error).__name__}: {error}".strip().partition("\n")[0])
        return Outcome(name, "failed", cause, time.perf_counter() - began)
    detail = f"error {result.error:.2g}, limit {result.limit:g}"
    return Outcome(name, "passed" if result.passed else "failed", detail, time.perf_counter() - began, result.speeds)
