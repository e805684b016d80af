"""Each of the paper's encoders and networks, from sample videos to links."""

import io
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import models

from crosscut import CrosscutError, Recipe, Span
from crosscut.models.encoders.learnt import learn_encoder, learnt_encoder
from crosscut.text.tokens import terms
from material import LIGHT, SMALL, copy_samples, topic_of

RESNET = "resnet50:timm/resnet50.a1_in1k"


def on_topic(collection, recipe):
    rankings = [one for one in collection.links(collection.queries.segment_anchors(), 1, recipe) if one.hits]
    return np.mean([topic_of(one.anchor.span) == topic_of(one.hits[0].span) for one in rankings])


@pytest.mark.parametrize("kind", ["word2vec", "pv-dm", "pv-dbow"])
def test_vectors_learnt_from_the_speech_find_the_topic_above_chance(samples, cli, kind):
    cli("train", "--model", kind, "--text-encoder", kind, "--hidden", 48, "--epochs", 2, "-c", samples.folder.root)
    assert (
        len(samples.models.get(kind).space.speech_centre) == 100
        and len(samples.models.get().space.speech_centre) == 384
    )
    assert on_topic(samples, Recipe(model=kind, weights={"speech": 1})) > 0.3  # chance is a fifth


@pytest.mark.parametrize("kind", ["word2vec", "pv-dm", "pv-dbow"])
def test_a_learnt_encoder_gives_the_same_vectors_in_every_process(kind, tmp_path):
    texts = ["the cat sat on the mat", "a dog ran in the park"]
    (tmp_path / "learnt").write_bytes(data := learn_encoder(kind, texts, 0))
    code = f"""
from crosscut.models.encoders.learnt import learnt_encoder
print(learnt_encoder({kind!r}, open({str(tmp_path / "learnt")!r}, "rb").read()).encode({texts})[:, 0].tolist())
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(learnt_encoder(kind, data).encode(texts)[:, 0].tolist())


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_pretrained_word_vectors_are_averaged(stored, tmp_path, header):
    (tmp_path / "vectors.txt").write_text(f"{header}Fruit 1 0\nviolin 0 1\nlemon 1 0.5\n")
    stored.train(text_encoder=f"vectors:{tmp_path / 'vectors.txt'}")
    span = Span("fruit_citrus", 14, 19)
    assert {"lemon", "fruit"} <= set(terms(stored.describe(span).text))
    assert stored.videos.get(span.video).pool([span], stored.models.get().keys)[0][0] == pytest.approx(
        [0.970, 0.243], abs=0.001
    )


def test_resnet_and_its_concepts_find_the_topic_above_chance(samples):
    samples.train("resnet", visual_encoder=RESNET, epochs=2, **SMALL)
    assert len(samples.models.get("resnet").space.visual_centre) == 2048
    for kind in ("word2vec", "pv-dm", "pv-dbow"):
        samples.train(kind, visual_encoder=f"concepts/{kind}/{LIGHT['visual_encoder']}", epochs=2, **SMALL)
    for name in ("resnet", "word2vec", "pv-dm", "pv-dbow"):
        assert on_topic(samples, Recipe(model=name, weights={"visual": 1})) > 0.35, name


@pytest.mark.parametrize(
    ("architecture", "width"), [("alexnet", 4096), ("vgg16", 4096), ("vgg19", 4096), ("resnext50_32x4d", 2048)]
)
def test_backbones_give_the_mean_of_their_last_hidden_layer(empty, tmp_path, architecture, width):
    """With random weights from a file, which go the same way as torchvision's own."""
    copy_samples(empty.videos, "fruit_slideshow")
    torch.manual_seed(0)
    network = models.get_model(architecture).eval()
    torch.save(network.state_dict(), weights := tmp_path / "weights.pth")
    empty.ingest(visual_encoder=f"{architecture}:{weights}")
    weights.unlink()

    video, layers = empty.collection.videos.get("fruit_slideshow"), []
    last = network.fc if hasattr(network, "fc") else network.classifier[-1]
    last.register_forward_hook(lambda module, inputs, output: layers.append(inputs[0][0].detach().numpy()))
    picture = Image.open(io.BytesIO(video.pictures([0])[0])).convert("RGB")
    network(models.get_model_weights(architecture).DEFAULT.transforms()(picture)[None])
    ours = video.keyframe_vectors(empty.collection.models.get().keys)[0]
    assert len(ours) == width and ours == pytest.approx(layers[0] / np.linalg.norm(layers[0]), abs=1e-4)
    assert empty.collection.link(Span("fruit_slideshow", 0, 5)).basis == "visual 1"


def test_the_paper_recipe_names_the_command_that_makes_its_model(stored, cli):
    root = stored.folder.root
    assert "train --model paper" in cli("link", "--all", "--recipe", "paper", "-c", root, status=2).err
    cli("train", "--model", "paper", "--visual-encoder", "siglip2", "--epochs", 2, "-c", root)
    settings = stored.models.get("paper").learnt.settings
    assert (settings.text_encoder, settings.training.optimiser, settings.training.rate) == ("word2vec", "sgd", 0.1)
    assert stored.models.get("paper").take("fused", np.array([0])).shape == (1, 1000)
    assert all(one["targets"] for one in cli("link", "--all", "--recipe", "paper", "--json", "-c", root))


@pytest.mark.parametrize("fusion", ["untied", "autoencoder"])
def test_other_networks_live_beside_the_default_one(topics, fusion):
    before = topics.link(Span("t0_00000", 0, 20)).hits
    topics.train(fusion, fusion=fusion)
    assert on_topic(topics, Recipe(model=fusion, weights={"bidnn": 1})) > 0.9
    assert topics.link(Span("t0_00000", 0, 20)).hits == before != topics.link(Span("t0_00000", 0, 20), 10, fusion).hits
    topics.writer.drop_model(fusion)
    assert len(list(topics.folder.models.iterdir())) == 1


def test_a_pickle_that_would_run_code_is_not_loaded(stored, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    torch.save(Trap(), tmp_path / "weights.pth")
    with pytest.raises(CrosscutError, match="does not hold weights"):
        stored.train(visual_encoder=f"resnet18:{tmp_path / 'weights.pth'}")
    assert (
        not (tmp_path / "sprung").exists()
        and stored.models.manifest().wanted["default"] == stored.models.get().learnt.settings
    )
