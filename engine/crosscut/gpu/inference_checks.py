"""Checks of the models and scans that run on a GPU."""

import io
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import numpy as np
import torch

from crosscut.base.packed import PackedMatrix, pack
from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors, best_first, chunks, unit
from crosscut.gpu import inputs, random_models
from crosscut.gpu.measuring import Measurement, Setup, Speed, relative_error, timed
from crosscut.index.device_scan import DeviceScan
from crosscut.models.encoders.protocols import TextEncoder

_HALF_PRECISION = 0.05  # the error that float16 is allowed, as `relative_error` measures it


def check_scan(setup: Setup) -> Measurement:
    random, rows = np.random.default_rng(0), 2000 if setup.small else 307_403
    parts = (random.random((part.stop - part.start, 1000), np.float32) - np.float32(0.5) for part in chunks(rows))
    matrix, scan = PackedMatrix(np.concatenate([pack(part, 16) for part in parts])), DeviceScan(setup.device)
    ours, theirs = (way(matrix, matrix[:4]).T for way in (scan, PackedMatrix.dot))
    _, seconds = timed(lambda: best_first(scan(matrix, matrix[:1])[:, 0], 100), 21)
    _, cpu_seconds = timed(lambda: best_first(matrix.dot(matrix[:1])[:, 0], 100), 21)
    return Measurement(relative_error(ours, theirs), 1e-4, (Speed(1 / seconds, 1 / cpu_seconds, "queries", "NumPy"),))


def check_sentence_encoder(setup: Setup) -> Measurement:
    from crosscut.models.encoders.sentences import SentenceEncoder

    texts = inputs.sentences(8 if setup.small else 512, 160)
    return _check_text_encoder(setup, partial(SentenceEncoder, "MiniLM", random_models.minilm(setup)), texts)


def check_siglip_text(setup: Setup) -> Measurement:
    from crosscut.models.encoders.siglip import SiglipText

    texts = inputs.sentences(8 if setup.small else 128, 40)
    return _check_text_encoder(setup, partial(SiglipText, "SigLIP", random_models.siglip(setup)), texts)


def _check_text_encoder(setup: Setup, load: Callable[[str], TextEncoder], texts: Sequence[str]) -> Measurement:
    encoder, cpu_encoder = load(setup.device), load("cpu")
    ours, seconds = timed(partial(encoder.encode, texts), 3)
    theirs, cpu_seconds = timed(partial(cpu_encoder.encode, texts))
    speed = Speed(len(texts) / seconds, len(texts) / cpu_seconds, "texts", "the CPU")
    return Measurement(relative_error(ours, theirs), _HALF_PRECISION, (speed,))


def _ingest_of(name: str, device: str) -> Callable[[Sequence[bytes]], Vectors]:
    """Encodes keyframes' files as ingest does."""
    from crosscut.models.encoders.loading import load_picture_encoder
    from crosscut.models.encoders.picture_files import encode_files

    encoders = [load_picture_encoder(name, device, Progress())]
    return lambda files: np.stack(list(encode_files(iter(files), encoders, device != "cpu", Progress())))


def check_siglip(setup: Setup) -> Measurement:
    """The reference is transformers' own processor and model. Both are timed from WebP files to vectors."""
    distinct = inputs.keyframe_files(4 if setup.small else 32)
    folder, copies = random_models.siglip(setup), 1 if setup.small else 256
    encode, eager = _ingest_of(str(folder), setup.device), _eager_siglip(folder, setup.device)
    theirs = np.tile(_eager_siglip(folder, "cpu")(distinct), (copies, 1))
    files, eager_files = distinct * copies, distinct * min(copies, 32)
    ours, seconds = timed(partial(encode, files), 3)
    _, eager_seconds = timed(partial(eager, eager_files), 3)
    speed = Speed(len(files) / seconds, len(eager_files) / eager_seconds, "pictures", "eager float32")
    return Measurement(relative_error(ours, theirs), _HALF_PRECISION, (speed,))


def _eager_siglip(folder: Path, device: str) -> Callable[[Sequence[bytes]], Vectors]:
    from PIL import Image
    from transformers import AutoImageProcessor, SiglipVisionModel

    prepare = AutoImageProcessor.from_pretrained(folder)
    model: torch.nn.Module = SiglipVisionModel.from_pretrained(folder)
    model.to(device).eval()

    @torch.inference_mode()
    def encode(files: Sequence[bytes]) -> Vectors:
        parts = []
        for rows in chunks(len(files), 64):
            pictures = [Image.open(io.BytesIO(data)).convert("RGB") for data in files[rows]]
            pixels = prepare(images=pictures, return_tensors="pt")["pixel_values"]
            parts.append(model(pixels.to(device)).pooler_output.cpu().numpy())
        return unit(np.concatenate(parts))

    return encode


def check_backbone(architecture: str, setup: Setup) -> Measurement:
    name = random_models.imagenet(setup, architecture)
    distinct, copies = inputs.keyframe_files(4 if setup.small else 32), 1 if setup.small else 64
    ours, seconds = timed(partial(_ingest_of(name, setup.device), distinct * copies), 3)
    theirs, cpu_seconds = timed(partial(_ingest_of(name, "cpu"), distinct))
    speed = Speed(len(ours) / seconds, len(theirs) / cpu_seconds, "pictures", "the CPU")
    return Measurement(relative_error(ours, np.tile(theirs, (copies, 1))), _HALF_PRECISION, (speed,))


def check_concepts(setup: Setup) -> Measurement:
    """The error is the share of classes that differ. Near ties for tenth place may fall either way."""
    from crosscut.models.encoders.names import CLASSIFIER

    name, files = (
        CLASSIFIER + random_models.imagenet(setup, "resnet50"),
        inputs.keyframe_files(4 if setup.small else 32),
    )
    ours, seconds = timed(partial(_ingest_of(name, setup.device), files), 3)
    theirs, cpu_seconds = timed(partial(_ingest_of(name, "cpu"), files))
    differing = np.mean([np.isin(a, b, invert=True) for a, b in zip(ours, theirs, strict=True)])
    speed = Speed(len(files) / seconds, len(files) / cpu_seconds, "pictures", "the CPU")
    return Measurement(float(differing), 0.05, (speed,))


def check_pretrained_captioner(setup: Setup) -> Measurement:
    """Only the first words are compared, since one near tie changes all that follows it."""
    from crosscut.models.captioning.captioners import load_captioner

    folder, pictures = random_models.smolvlm(setup), inputs.pictures(1 if setup.small else 4)

    def first_words(device: str) -> tuple[list[str], float]:
        captioner = load_captioner(str(folder), 1, device, Progress())
        captioner.describe(pictures[0])  # loads the kernels
        return timed(lambda: [word for one in pictures for word in captioner.describe(one).text.split()[:5]])

    (ours, seconds), (theirs, cpu_seconds) = first_words(setup.device), first_words("cpu")
    error = 1 - SequenceMatcher(None, ours, theirs).ratio() if theirs else np.nan
    return Measurement(
        error, 0.3, (Speed(len(pictures) / seconds, len(pictures) / cpu_seconds, "captions", "the CPU"),)
    )


def check_recognition(setup: Setup) -> Measurement:
    """Compares the languages' chances, which pass through the whole encoder and decoder.

    The search for words and their alignment then run on the device. Random weights give no words to compare.
    """
    import faster_whisper  # noqa: F401 (if it is missing, that should be known before a model is made)

    from crosscut.base.devices import MissingLibraryError, load_cublas_12
    from crosscut.domain.media import SAMPLE_RATE
    from crosscut.speech.audio import Audio
    from crosscut.speech.recogniser import Recogniser, can_recognise_on_gpu
    from crosscut.speech.whisper_files import convert_whisper

    if setup.device != "cpu":
        if not can_recognise_on_gpu():
            raise MissingLibraryError("this build of CTranslate2 has no CUDA")
        load_cublas_12()
    convert_whisper("Whisper", random_models.whisper(setup), folder := setup.scratch / "converted")
    audio, warm_up, speech = Audio(setup.scratch / "audio"), [(0.0, 2.0)], [(3.0, 30.0)]
    np.random.default_rng(0).normal(0, 3000, 30 * SAMPLE_RATE).astype("<i2").tofile(audio.path)

    recogniser = Recogniser(str(folder), lambda: setup.device, Progress())
    cpu_recogniser = Recogniser(str(folder), lambda: "cpu", Progress())
    try:
        list(recogniser.recognise(audio, warm_up, "en", lambda _: None))
        recogniser.languages(audio, warm_up)
        cpu_recogniser.languages(audio, warm_up)
        ours, seconds = timed(partial(recogniser.languages, audio, speech))
        theirs, cpu_seconds = timed(partial(cpu_recogniser.languages, audio, speech))
    finally:
        recogniser.close()
        cpu_recogniser.close()
    assert len(theirs) > 1, "the model was taken for an English one, and did not run"
    # The CPU computes in 8 bits, so the order of the less likely ones can differ.
    error = np.max([abs(ours.get(language, 0) / theirs[language] - 1) for language in list(theirs)[:3]])
    return Measurement(float(error), 0.15, (Speed(1 / seconds, 1 / cpu_seconds, "windows encoded", "the CPU"),))
