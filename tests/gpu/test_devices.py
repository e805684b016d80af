"""What runs on a GPU, held to the CPU's results. The parts that any torch device can run are tested on the CPU too."""

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoImageProcessor, SiglipVisionModel

from crosscut import Collection, CrosscutError, Progress, Span
from crosscut.base.downloads import fetch_model
from crosscut.domain.settings import SIGLIP
from crosscut.index.device_scan import DeviceScan
from crosscut.models.encoders.batching import Batcher
from crosscut.models.encoders.loading import load_picture_encoder, load_text_encoder
from crosscut.models.encoders.names import ENGLISH
from material import LIGHT, SAMPLES, TINY_WHISPER
from synthetic_media import scene

gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda:0", marks=gpu)])
def test_a_scan_through_torch_ranks_as_numpy_does(topics, device):
    other = Collection(topics.folder.root)
    other.models.get().scan = DeviceScan(device)
    for recipe in ("default", "bidnn-speech", "bidnn-visual"):
        ours, theirs = (one.link(Span("t0_00000", 0, 20), 20, recipe).hits for one in (other, topics))
        assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in theirs], abs=1e-5)


def test_a_batch_that_does_not_fit_is_halved_and_nothing_is_lost():
    def encode(inputs):
        sizes.append(len(inputs))
        if len(inputs) > room:
            raise torch.OutOfMemoryError
        return np.array(inputs)[:, None]

    sizes, room, batched = [], 3, Batcher("cpu", 8, 1)
    assert batched(encode, range(7))[:, 0].tolist() == list(range(7)) and sizes == [7, 3, 3, 1]
    room = 0
    with pytest.raises(CrosscutError, match="out of memory"):
        batched(encode, range(7))


def test_a_network_that_overflows_half_precision_is_run_in_float32():
    def encode(inputs):
        return (torch.tensor(inputs)[:, None] @ torch.tensor([[300.0]])).float().numpy()

    batched = Batcher("cpu", 1, 1)
    batched.half_precision = True
    assert batched(encode, [1.0001])[0, 0] == 300  # which shows the rounding to float16
    assert batched(encode, [2.0, 300.0, 1.0001])[:, 0] == pytest.approx([600, 90_000, 300.03])


def test_pictures_are_prepared_as_siglips_own_processor_prepares_them():
    pictures, folder = [Image.fromarray(scene(0))], fetch_model(SIGLIP, Progress())
    with torch.inference_mode():
        inputs = AutoImageProcessor.from_pretrained(folder)(images=pictures, return_tensors="pt")
        theirs = SiglipVisionModel.from_pretrained(folder)(**inputs).pooler_output[0].numpy()
    ours = load_picture_encoder(SIGLIP, "cpu", Progress()).encode(pictures)[0]
    assert ours @ theirs / np.linalg.norm(theirs) > 0.9999


@gpu
def test_the_encoders_give_the_cpus_vectors():
    pictures, texts = [Image.fromarray(scene(seed)) for seed in range(3)], ["a glacier melts", "ships " * 300]
    for load, name, inputs in ((load_picture_encoder, SIGLIP, pictures), (load_text_encoder, ENGLISH, texts)):
        ours, theirs = (load(name, device, Progress()).encode(inputs) for device in ("cuda:0", "cpu"))
        assert np.einsum("ij,ij->i", ours, theirs).min() > 0.999


@gpu
def test_recognition_runs_on_the_gpu(tmp_path):
    collection = Collection(tmp_path / "made", device="cuda")
    collection.ingest(SAMPLES / "birds_farm.mp4", recogniser=TINY_WHISPER, **LIGHT)
    assert "eggs" in " ".join(segment.text for segment in collection.segments())
