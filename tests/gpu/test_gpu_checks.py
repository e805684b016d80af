"""The checks of `doctor --gpu`, with the CPU standing in for the GPU."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from crosscut.gpu import checks, diagnosis
from crosscut.gpu.checks import CHECKS, run_checks
from crosscut.gpu.measuring import Measurement
from crosscut.index.device_scan import DeviceScan
from crosscut.models.encoders import siglip
from stand_in_gpus import TOO_OLD, Card, install_cards

NEEDING_MORE = (
    "minilm",
    "siglip",
    "siglip-text",
    "resnet50",
    "vgg19",
    "concepts",
    "w2vv",
    "attention-captioner",
    "smolvlm",
    "whisper",
)


def test_with_only_the_four_libraries_the_rest_is_reported_as_not_run():
    code = """
import runpy, sys
absent = "PIL av ctranslate2 faster_whisper gensim hnswlib pydantic pydantic_core scipy torchvision"
absent += " sentence_transformers"
sys.modules.update(dict.fromkeys(absent.split()))
sys.argv[1:] = ["--device", "cpu", "--small"]
runpy.run_module("crosscut.gpu", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    states = [line.partition(" (")[0] for line in done.stdout.splitlines()[1:]]
    assert states == [f"{name} {'not run' if name in NEEDING_MORE else 'passed'}" for name in CHECKS]


@pytest.mark.parametrize("name", NEEDING_MORE)
def test_the_other_checks_pass_where_their_libraries_are(name):
    (outcome,) = run_checks("cpu", [name], small=True)
    assert outcome.state == "passed", outcome


def test_a_wrong_result_fails_its_check(monkeypatch):
    normalised = siglip.normalised
    monkeypatch.setattr(siglip, "normalised", lambda *arguments: normalised(*arguments).flip(1))  # BGR for RGB
    monkeypatch.setattr(DeviceScan, "__call__", lambda self, matrix, vectors: matrix.dot(vectors) * np.nan)
    outcomes = list(run_checks("cpu", ["siglip", "scan"], small=True))
    assert [(outcome.state, outcome.detail[:5]) for outcome in outcomes] == [("failed", "error")] * 2


def test_doctor_reports_each_check(cli, monkeypatch):
    def crash(setup):
        raise torch.AcceleratorError("CUDA error: misaligned address\nmore")

    def absent(setup):
        import no_such_library  # noqa: F401

    stand_ins = {"right": lambda setup: Measurement(0.01, 0.1), "crash": crash, "absent": absent}
    monkeypatch.setattr(checks, "CHECKS", stand_ins)
    monkeypatch.setattr(checks, "run_checks", lambda device: run_checks("cpu", stand_ins))
    monkeypatch.setattr(diagnosis, "can_recognise_on_gpu", lambda: False)
    install_cards(monkeypatch, Card())
    right, crashed, _, missing = cli("doctor", "--gpu", status=1).out.splitlines()[-4:]
    assert right.startswith("ok") and crashed.startswith("PROBLEM") and "misaligned address" in crashed
    assert missing.startswith("not run") and "no_such_library is not installed" in missing

    install_cards(monkeypatch, TOO_OLD)
    assert "cu126" in cli("doctor", "--gpu", "--json", status=1)[0]["fix"]
    install_cards(monkeypatch)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "no GPU" in cli("doctor", "--gpu", status=2).err


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_every_cuda_path_gives_the_cpus_results():
    assert [str(outcome) for outcome in run_checks("cuda:0", small=True) if outcome.state == "failed"] == []
