"""A model that lacks its tokenizer or some of its weights is completed or refused."""

import shutil

import pytest
from huggingface_hub import constants

from crosscut import CrosscutError, Progress
from crosscut.base.downloads import fetch_model
from crosscut.gpu import random_models
from crosscut.gpu.measuring import Setup
from crosscut.models.captioning.captioners import load_captioner
from crosscut.models.encoders.loading import load_description_encoder, load_picture_encoder, load_text_encoder
from crosscut.models.encoders.names import ENGLISH
from crosscut.speech.whisper_files import converted_whisper
from small_models import remove_tokenizer, rename_layers, save_bert

LOADERS = {
    "minilm": lambda name: load_text_encoder(name, "cpu", Progress()),
    "siglip pictures": lambda name: load_picture_encoder(name, "cpu", Progress()),
    "siglip text": lambda name: load_description_encoder(name, Progress()),
    "whisper": lambda name: converted_whisper(name, Progress()),
    "smolvlm": lambda name: load_captioner(name, 1, "cpu", Progress()),
}


def make(kind, tmp_path):
    folder = getattr(random_models, kind.split()[0])(Setup("cpu", tmp_path, small=True))
    if kind == "siglip text":
        for file in save_bert(tmp_path / "bert").glob("tokenizer*"):
            shutil.copy(file, folder)
    return folder


@pytest.mark.parametrize("kind", LOADERS)
def test_a_checkpoint_with_other_layer_names_is_refused(tmp_path, kind):
    rename_layers(folder := make(kind, tmp_path), "attention" if kind == "minilm" else "self_attn")
    with pytest.raises(CrosscutError, match="of its weights, such as"):
        LOADERS[kind](str(folder))


@pytest.mark.parametrize("kind", ["minilm", "siglip text", "whisper", "smolvlm"])
def test_a_folder_without_its_tokenizer_is_refused(tmp_path, kind):
    remove_tokenizer(folder := make(kind, tmp_path))
    with pytest.raises(CrosscutError, match="tokenizer"):
        LOADERS[kind](str(folder))


def test_a_model_that_is_partly_cached_is_refused_offline_and_completed_online(tmp_path, monkeypatch):
    whole = fetch_model(ENGLISH, Progress())
    (part := tmp_path / whole.relative_to(whole.parents[2])).mkdir(parents=True)
    shutil.copytree(whole.parents[1] / "refs", part.parents[1] / "refs")
    for name in ("config.json", "model.safetensors"):
        (part / name).symlink_to(whole / name)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with monkeypatch.context() as offline, pytest.raises(CrosscutError, match="tokenizer"):
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        LOADERS["minilm"](ENGLISH)
    one, other = LOADERS["minilm"](ENGLISH).encode(["the violin has strings", "a train carries coal"])
    assert one @ other < 0.3


def test_another_machine_downloads_the_recorded_commit_and_never_another(tmp_path, monkeypatch):
    name = "timm/resnet18.a1_in1k"
    commit = fetch_model(name, Progress()).name
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    folder = fetch_model(name, Progress(), commit)
    assert folder.is_relative_to(tmp_path) and folder.name == commit
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(CrosscutError, match="at commit 0000"):
        fetch_model(name, Progress(), "0" * 40)
