"""Ingest on a machine with GPUs, for which stand-ins answer."""

import shutil
import threading

import pytest
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from crosscut import Collection, CrosscutError, Progress
from crosscut.base.devices import DeviceError
from crosscut.base.downloads import fetch_model
from crosscut.pipeline import model_encoders as encoders
from crosscut.pipeline.device_pool import DevicePool, WorkerLostError
from crosscut.pipeline.executors import default_recogniser
from crosscut.speech.audio import Audio
from crosscut.speech.recogniser import CPU_RECOGNISER, GPU_RECOGNISER, Recogniser
from material import SAMPLES, TINY_WHISPER, copy_samples, narration
from stand_in_gpus import FULL, TOO_OLD, Card, Whispers, install_cards, install_driver

LOST = "CUDA failed with error unspecified launch failure"


@pytest.fixture
def two_gpus(empty, monkeypatch):
    """Three short videos. Recognition is on the stand-ins, and the picture encoder notes where it was sent."""
    install_cards(monkeypatch, Card(), Card())
    empty.encoded_on, load = [], encoders.load_picture_encoder

    def load_on_cpu(name, device, progress, revision, in_bulk):
        empty.encoded_on.append(device)
        return load(name, "cpu", progress, revision, in_bulk)

    monkeypatch.setattr(encoders, "load_picture_encoder", load_on_cpu)
    monkeypatch.setattr("crosscut.pipeline.session.WriteSession.device", "cpu")  # for training
    copy_samples(empty.videos, "fruit_citrus", "fruit_orchard", "music_strings")
    return empty


def test_a_failing_gpu_leaves_its_files_to_the_other_and_no_thread_moves(two_gpus, monkeypatch):
    whispers = Whispers(monkeypatch, {0: LOST})
    report = two_gpus.ingest()
    assert len(report.added) == 3 and not report.failed
    assert sum("going on with 1 of 2 devices: cuda:0 failed" in note for note in two_gpus.recorder.notes) == 1
    assert {frozenset(gpus) for gpus in whispers.gpus_of_thread.values()} == {frozenset([0]), frozenset([1])}
    assert two_gpus.encoded_on == ["cuda:1"]
    assert [model.model.model_is_loaded for model in whispers.models] == [False, False]


def test_when_every_gpu_fails_ingest_stops_with_the_cause_and_blames_no_video(two_gpus, monkeypatch):
    Whispers(monkeypatch, {0: LOST, 1: LOST})
    with pytest.raises(CrosscutError, match="unspecified launch failure"):
        two_gpus.ingest()
    assert not [file for file in two_gpus.collection.storage.catalog.files().values() if file.error]


def test_an_error_that_is_not_cudas_still_fails_only_its_file(empty, monkeypatch):
    install_cards(monkeypatch, Card())
    Whispers(monkeypatch, {0: "No position encodings are defined for positions >= 448"})
    copy_samples(empty.videos, "fruit_citrus")
    assert "position encodings" in empty.ingest().failed[0][1]


@pytest.mark.parametrize("trouble", ["old driver", FULL, TOO_OLD])
def test_an_unusable_gpu_never_decides_the_collections_recogniser(empty, monkeypatch, tmp_path, trouble):
    if trouble == "old driver":
        install_driver(monkeypatch, tmp_path, "NVIDIA A100, 535.183.01")
    else:
        install_cards(monkeypatch, trouble)
    with pytest.raises(CrosscutError, match=r"cannot be used.*--device cpu"):
        empty.ingest(SAMPLES / "birds_farm.mp4", recogniser=None)
    assert empty.collection.models.manifest().recogniser is None
    with Collection(empty.collection.folder.root, device="cpu").storage.writing("ingest") as session:
        assert default_recogniser(session, None) == CPU_RECOGNISER
    install_cards(monkeypatch, Card())
    with empty.collection.storage.writing("ingest") as session:
        assert default_recogniser(session, None) == GPU_RECOGNISER


def test_a_whisper_that_transformers_5_saved_is_used(tmp_path, monkeypatch):
    source, saved = fetch_model(TINY_WHISPER, Progress()), tmp_path / "saved"
    for kind in (WhisperForConditionalGeneration, WhisperProcessor):
        kind.from_pretrained(source).save_pretrained(saved)
    assert not (saved / "preprocessor_config.json").exists()
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *_: tmp_path)
    (narration() * 32767).astype("<i2").tofile(tmp_path / "audio")
    recogniser = Recogniser(str(saved), lambda: "cpu", Progress())
    cues = recogniser.recognise(Audio(tmp_path / "audio"), [(0, 8)], "en", lambda _: None)
    assert "trees" in " ".join(cue.text for cue in cues)


def test_a_recogniser_that_cannot_be_loaded_blames_no_video(empty, tmp_path):
    (broken := tmp_path / "broken").mkdir()
    shutil.copy(SAMPLES / "fruit_citrus.srt", broken / "model.bin")
    with pytest.raises(CrosscutError, match="cannot load"):
        empty.ingest(SAMPLES / "birds_farm.mp4", recogniser=str(broken))


class Device:
    lanes = 2

    def __init__(self, starts=True):
        self.threads, self.closed_by, self._starts = set(), None, starts

    def prepare(self, stopped):
        if not self._starts:
            stopped.wait()

    def close(self):
        self.closed_by = threading.current_thread()


def test_each_device_is_used_and_closed_only_by_its_own_threads():
    def work(device, lane):
        device.threads.add(threading.current_thread())
        all_lanes.wait(30)

    devices, all_lanes = [Device(), Device(), Device()], threading.Barrier(6)
    pool = DevicePool(devices, Progress())
    for future in [pool.submit(work) for _ in range(60)]:
        future.result()
    pool.close()
    assert all(len(device.threads) == 2 and device.closed_by in device.threads for device in devices)
    assert len(set.union(*(device.threads for device in devices))) == 6


def test_no_task_waits_for_a_device_that_never_starts_and_one_that_kills_its_worker_fails_alone():
    def kill(device, lane):
        attempts.append(device)
        raise WorkerLostError

    def fail(device, lane):
        raise DeviceError("gone")

    attempts, working = [], Device()
    pool = DevicePool([Device(starts=False), working], Progress())
    try:
        assert str(pool.submit(kill).exception(30)) == "its worker was lost 4 times" and attempts == [working] * 4
        assert pool.submit(lambda device, lane: device).result(30) is working
    finally:
        pool.close()
    pool = DevicePool([Device()], Progress())
    assert [str(pool.submit(fail).exception(30)) for _ in range(3)] == ["gone"] * 3
    pool.close()
