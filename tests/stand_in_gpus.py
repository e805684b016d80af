"""Stand-ins for GPUs. They answer as torch and CTranslate2 do on real ones, with those libraries' own messages."""

import os
import threading
from collections import defaultdict
from dataclasses import dataclass

import ctranslate2
import faster_whisper
import torch

from crosscut.base import devices
from crosscut.speech import recogniser


@dataclass
class Card:
    name: str = "NVIDIA A100"
    free_gib: float = 40
    capability: tuple = (8, 0)
    error: str | None = None


TOO_OLD = Card("Tesla V100", 32, (7, 0), "CUDA error: no kernel image is available for execution on the device\nmore")
FULL = Card(error="CUDA error: out of memory")
NEARLY_FULL = Card(free_gib=0.8)


def install_cards(monkeypatch, *cards):
    def run_kernels(device):
        if error := cards[torch.device(device).index].error:
            raise torch.AcceleratorError(error)

    monkeypatch.setattr(devices, "_gpu_count", lambda: len(cards))
    monkeypatch.setattr(devices, "_run_kernels", run_kernels)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda number: cards[number].name)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda number: cards[number].capability)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda number: (int(cards[number].free_gib * 2**30), 2**37))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda number: 0)


def install_driver(monkeypatch, folder, answer):
    """torch's CUDA 13 build sees no GPU, and `nvidia-smi` prints this."""
    install_cards(monkeypatch)
    (program := folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{answer}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.version, "cuda", "13.0")


class Whispers:
    """Runs the real Whisper on the CPU in place of each GPU, and records which thread touched which."""

    def __init__(self, monkeypatch, errors=None):
        self.gpus_of_thread, self.models = defaultdict(set), []
        whispers = self

        class Whisper(faster_whisper.WhisperModel):
            def __init__(self, folder, device, number, **options):
                assert device == "cuda"
                super().__init__(folder, "cpu", compute_type="int8", cpu_threads=1)
                self.number = number
                whispers.models.append(self)

            def encode(self, features):
                whispers.gpus_of_thread[threading.current_thread()].add(self.number)
                if self.number in (errors or {}):
                    raise RuntimeError(errors[self.number])
                return super().encode(features)

        monkeypatch.setattr(faster_whisper, "WhisperModel", Whisper)
        monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 2)
        monkeypatch.setattr(recogniser, "load_cublas_12", lambda: None)
