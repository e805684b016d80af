"""A build takes its matrices through in chunks, and gives what it would give with all of them in memory."""

import os
from pathlib import Path

import numpy as np
import pytest

from crosscut import Collection, CrosscutError
from crosscut.base import row_files
from crosscut.base.row_files import Scratch
from crosscut.base.vectors import parts_of, stack, unit
from crosscut.formats.features import read_features
from crosscut.models.fusion.smoothing import video_hashes
from crosscut.models.fusion.space import Pooled
from crosscut.store.shard import SEGMENT_MATRICES
from material import SMALL, save_features, topical


@pytest.fixture(autouse=True)
def small_chunks_on_disk(monkeypatch):
    monkeypatch.setattr(row_files, "_IN_MEMORY", 1)
    monkeypatch.setattr("crosscut.base.vectors.chunks.__defaults__", (64,))


def test_a_row_file_reads_as_the_matrix_of_its_parts_and_has_no_name(tmp_path):
    random = np.random.default_rng(0)
    parts = [random.standard_normal(shape, np.float32) for shape in [(3, 0), (70, 5), (2, 0), (0, 5), (9, 5), (4, 0)]]
    with Scratch(tmp_path) as scratch:
        file, whole = scratch.matrix(parts), stack(parts)
        assert file.shape == whole.shape and np.array_equal(stack(list(parts_of(file))), whole)
        for rows in (slice(None), slice(80, 999), slice(5, 5), np.array([87, 4, 5, 6, 4, 0]), np.zeros(0, int)):
            assert np.array_equal(file[rows], whole[rows])
        assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("has_shared", [False, True])
def test_the_stored_vectors_are_those_of_embedding_every_row_at_once(tmp_path, has_shared):
    arrays, settings = topical(videos=30, each=8, gaps=True), {**SMALL, "epochs": 1}
    arrays = {name: values[np.argsort(arrays["video"], kind="stable")] for name, values in arrays.items()}
    if has_shared:
        arrays["speech_shared"], settings = np.tile(arrays["speech"], 2)[:, :40], {}
    with Collection(tmp_path / "collection") as collection:
        collection.import_features(save_features(tmp_path / "f.npz", arrays), **settings)
        model = collection.models.get()
        pooled = Pooled(*(unit(arrays.get(name, np.zeros((240, 0)))) for name in ("speech", "visual", "speech_shared")))
        at_once = model.space.embed(*model.space.centred(pooled), video_hashes(arrays["video"]))
        assert at_once.smoothed.size and bool(at_once.said.size) == has_shared
        for name in SEGMENT_MATRICES:
            np.testing.assert_allclose(model.take(name, np.arange(240)), getattr(at_once, name), atol=1e-4)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_features_file_is_read_and_checked_across_chunks(tmp_path, order):
    arrays = topical(videos=50, gaps=True)
    arrays["visual"] = arrays["speech_shared"] = np.array(arrays["visual"], ">f2", order=order)
    features = read_features(save_features(tmp_path / "f.npz", arrays))
    assert np.array_equal(features.visual, arrays["visual"])
    assert np.array_equal(features.speech_shared, arrays["visual"] * arrays["speech"].any(axis=1)[:, None])
    arrays["visual"][140, 3] = np.nan
    with pytest.raises(CrosscutError, match=r"visual\[140\] holds NaN"):
        Collection(tmp_path / "collection").import_features(save_features(tmp_path / "f.npz", arrays))
    assert not (tmp_path / "collection").exists()


@pytest.mark.skipif(not os.path.exists("/proc/self/smaps"), reason="only Linux lists a process's pages")  # noqa: PTH110
def test_a_pass_over_a_model_leaves_none_of_its_pages_in_memory(topics):
    def resident_kilobytes():
        after_names = Path("/proc/self/smaps").read_text().split(f"{model.path / model.record.shards[0]}/fused.npy")[1:]
        return sum(int(part.split("Rss:")[1].split()[0]) for part in after_names)

    model = topics.models.get()
    before, rows = resident_kilobytes(), np.arange(len(model))
    fused = model.embedded(rows).fused
    assert resident_kilobytes() > 0
    assert np.array_equal(model.embedded_once(rows).fused, fused)
    assert resident_kilobytes() <= before
