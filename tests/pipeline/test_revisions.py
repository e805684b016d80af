"""Vectors from different weights are never mixed."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save_file
from torchvision import models

from crosscut import Collection, CrosscutError, Progress, Recipe, Span
from crosscut.base import checksums
from crosscut.base.downloads import fetch_model, present_revision
from crosscut.models.encoders.names import ENGLISH
from crosscut.pipeline import updating
from crosscut.speech.recogniser import CPU_RECOGNISER
from material import copy_samples, stored_files
from small_models import forget_revisions, save_bert, save_sentence_encoder

SPEECH = Recipe(weights={"speech": 1})
CAPTIONS = Recipe(weights={"captions": 1})
FIRST, SECOND = "a" * 40, "b" * 40


def search(collection, query="fruit", recipe=SPEECH):
    """As a new process would, with no encoder loaded."""
    with Collection(collection.folder.root) as fresh:
        return [(hit.span, round(hit.score, 4)) for hit in fresh.search(query, 5, recipe).hits]


def problems(collection):
    return [f"{one.message}: {one.fix}" for one in collection.doctor() if one.fix and one.area == "models"]


@pytest.fixture(scope="module", autouse=True)
def cached_recogniser():
    """The stored collection names it, so `doctor` looks for it. It is fetched by its commit, as ingest does."""
    fetch_model(CPU_RECOGNISER, Progress(), present_revision(CPU_RECOGNISER))


class Hub:
    """An offline cache, in which a test can move a model's `main`. The real cache's other models are there too."""

    def __init__(self, folder, monkeypatch):
        folder.mkdir()
        for entry in os.scandir(constants.HF_HUB_CACHE):
            if entry.name.startswith("models--") and "MiniLM" not in entry.name:
                (folder / entry.name).symlink_to(entry.path)
        self.model = folder / f"models--{ENGLISH.replace('/', '--')}"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def move_main(self, commit, seed):
        save_bert(self.model / "snapshots" / commit, seed)
        (self.model / "refs").mkdir(exist_ok=True)
        (self.model / "refs" / "main").write_text(commit)

    def delete(self, commit):
        shutil.rmtree(self.model / "snapshots" / commit)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub", monkeypatch)
    hub.move_main(FIRST, 1)
    return hub


def test_a_changed_file_is_refused_until_train_moves_to_it(archive, tmp_path, cli):
    collection, file = archive.collection, tmp_path / "vectors.txt"
    file.write_text(original := "fruit 1 0\nviolin 0 1\nthe 1 1\n")
    collection.train(text_encoder=f"vectors:{file}")
    before, links = search(collection), collection.link(Span("fruit_citrus", 0, 20)).hits
    file.write_text("fruit 0 1\nviolin 1 0\nthe 1 2\n")
    with pytest.raises(CrosscutError, match=r"vectors.txt has changed.*crosscut train"):
        search(collection)
    assert collection.link(Span("fruit_citrus", 0, 20)).hits == links
    assert "has changed" in problems(collection)[0]
    assert "has changed" in cli("status", "-c", collection.folder.root).err
    file.write_text(original)
    assert search(collection) == before and not problems(collection)

    file.write_text("fruit 0 1\nviolin 1 0\nthe 1 2\n")
    copy_samples(archive.videos, "music_radio")
    with pytest.raises(CrosscutError, match="has changed"):
        collection.ingest(archive.videos)
    collection.train()
    assert search(collection) != before and "music_radio" in collection.models.get() and not problems(collection)
    file.unlink()
    with pytest.raises(CrosscutError, match="is gone"):
        search(collection)
    collection.remove(["music_radio"])


def test_changed_picture_weights_are_refused_for_a_picture_query(stored, tmp_path):
    def save(seed):
        torch.manual_seed(seed)
        save_file(models.resnet18().state_dict(), tmp_path / "weights.safetensors")

    (tmp_path / "query.webp").write_bytes(stored.videos.get("fruit_citrus").pictures([0])[0])
    query, visual = f"image:{tmp_path / 'query.webp'}", Recipe(weights={"visual": 1})
    save(0)
    stored.train(visual_encoder=f"resnet18:{tmp_path / 'weights.safetensors'}", epochs=1)
    assert search(stored, query, visual)
    save(1)
    with pytest.raises(CrosscutError, match="has changed"):
        search(stored, query, visual)


def test_a_large_file_is_read_once_and_a_copy_is_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "_ALWAYS_READ", 0)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    revision = checksums.content_revision(folder := save_bert(tmp_path / "model"))
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    save_bert(copy / "checkpoint-100", 5)
    assert checksums.content_revision(copy) == revision
    assert checksums.content_revision(save_bert(copy, 1)) != revision
    monkeypatch.delattr("hashlib.file_digest")
    assert checksums.content_revision(folder) == revision


def test_a_hub_model_stays_at_its_commit_after_main_has_moved(stored, hub):
    stored.train(text_encoder="minilm", epochs=1)
    before, vectors = search(stored), stored_files(stored, "analysis/*/speech*")
    hub.move_main(SECOND, 2)
    assert search(stored) == before
    stored.train()
    assert search(stored) == before and stored_files(stored, "analysis/*/speech*") == vectors
    assert json.loads(stored.study.provenance(SPEECH))["model"]["text_revision"] == FIRST

    stored.train("newer", text_encoder="minilm")
    stored.remove(["fruit_slideshow"])
    assert [stored.models.get(name).learnt.text_revision for name in ("default", "newer")] == [FIRST, SECOND]
    hub.delete(FIRST)
    with pytest.raises(CrosscutError, match=f"--revision {FIRST}.*crosscut train"):
        search(stored)
    stored.train()
    assert search(stored) == search(stored, recipe=Recipe(model="newer", weights={"speech": 1})) != before


def test_captions_keep_their_encoder_until_train_encodes_them_all_again(topics, topic_captions, hub, tmp_path):
    topics.import_captions(topic_captions)
    before = search(topics, "ice", CAPTIONS)
    hub.move_main(SECOND, 2)
    assert search(topics, "ice", CAPTIONS) == before
    hub.delete(FIRST)
    (more := tmp_path / "more.jsonl").write_text(json.dumps({"video": "t0_00090", "captions": ["snow"]}))
    for needs_it in (lambda: search(topics, "ice", CAPTIONS), lambda: topics.import_captions(more)):
        with pytest.raises(CrosscutError, match="crosscut train"):
            needs_it()
    assert "the captions" in problems(topics)[0]
    old = topics.models.captions.reader.vectors()[1]
    topics.train(epochs=1)
    assert np.linalg.norm(topics.models.captions.reader.vectors()[1] - old, axis=1).min() > 0.1
    assert json.loads(topics.study.provenance(CAPTIONS))["caption_encoder"]["revision"] == SECOND


def test_format_1_adopts_the_revisions_that_give_its_vectors_and_recomputes_nothing(stored, monkeypatch):
    vectors, before = stored_files(stored, "analysis/*/*"), search(stored)
    assert json.loads(stored.study.provenance(SPEECH))["model"]["text_revision"] is None
    assert not problems(stored) and not [one for one in stored.videos.outdated() if "vectors" in one.what]
    monkeypatch.setattr(updating, "update_cutting", lambda session: None)  # other segments would score otherwise
    stored.ingest(update=True)
    learnt = stored.models.get().learnt
    assert len(learnt.text_revision) == len(learnt.visual_revision) == 40
    assert search(stored)[0][0].video == before[0][0].video  # whole passages score otherwise than pooled sentences
    updated = stored_files(stored, "analysis/*/*")
    assert vectors.items() <= updated.items()
    assert {path.name.partition("-")[0] for path in updated.keys() - vectors.keys()} == {"passages", "shared"}
    stored.train(epochs=1)
    assert stored_files(stored, "analysis/*/*") == updated


def test_a_model_that_was_downloaded_by_its_commit_is_at_hand(stored, hub, tmp_path):
    """Such a download leaves the cache without a `main`."""
    shutil.rmtree(hub.model / "refs")
    with Collection(tmp_path / "new") as new:
        assert not [one for one in problems(new) + problems(stored) if f"{ENGLISH} is not cached" in one]
        hub.delete(FIRST)
        assert all(any(f"{ENGLISH} is not cached" in one for one in problems(each)) for each in (new, stored))


def test_format_1_refuses_other_weights_under_the_same_name(stored, hub):
    with pytest.raises(CrosscutError, match=r"no longer gives.*crosscut train"):
        search(stored)
    assert "no longer gives the speech vectors" in problems(stored)[0]
    assert stored.link(Span("fruit_citrus", 0, 20)).hits
    stored.train(epochs=1)
    assert stored.models.get().learnt.text_revision == FIRST and search(stored)


def test_vectors_that_were_made_without_a_models_prompts_are_not_joined_by_new_ones(archive, tmp_path):
    collection, folder = archive.collection, tmp_path / "model"
    save_sentence_encoder(folder)
    collection.train(text_encoder=str(folder))
    forget_revisions(collection)
    save_sentence_encoder(folder, prompts={"document": "passage: "})
    copy_samples(archive.videos, "music_radio")
    with pytest.raises(CrosscutError, match="no longer gives"):
        collection.ingest(archive.videos)
    assert collection.models.get().learnt.text_revision is None
