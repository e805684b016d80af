"""A removal or a training that is stopped."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from crosscut import Collection, Progress
from material import LIGHT, ROOT, TINY_WHISPER, Recorder, save_features, topical
from synthetic_media import Video, scene, write_media

KILLS = 12


def test_a_remove_that_is_killed_anywhere_never_shows_the_video_again(archive, tmp_path):
    collection = archive.collection
    collection.train("other", hidden=2000, seconds=10, epochs=1)  # its weights do not fit on the full disk
    (captions := tmp_path / "captions.csv").write_text("video,start,end,caption\nfruit_citrus,0,5,A tangerine.\n")
    collection.import_captions(captions)
    collection.close()
    places = [collection.folder.root, archive.videos, tmp_path, str(KILLS)]
    driver = [sys.executable, Path(__file__).with_name("interrupted_removes.py"), *places]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    environment["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tests"), *sys.path])
    trials = json.loads(subprocess.run(driver, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    assert trials.pop("before")[1] == ["search", "link", "segments", "other segments", "captions", "features", "clips"]
    assert [status for status, _ in trials.values()] == [-signal.SIGKILL] * KILLS + [2]
    assert len({tuple(found["traces"]) for _, found in trials.values()}) >= 3
    for point, (_, found) in trials.items():
        assert (found["shown"], found["left"], found["finisher"], found["doctor after"]) == ([], [], 0, 0), point
        assert found["status"] == found["doctor"] and (found["status"] or not found["traces"]), point


class StopAt(Progress):
    def __init__(self, stage):
        self.stage = stage

    def begin(self, stage, total=None):
        if stage == self.stage:
            raise KeyboardInterrupt


@pytest.mark.parametrize("model", ["default", "new"])
def test_the_next_ingest_does_not_apply_a_cancelled_training(archive, model):
    before = archive.collection.models.manifest()
    with pytest.raises(KeyboardInterrupt):
        Collection(archive.collection.folder.root, progress=StopAt("indexing")).train(model, fusion="autoencoder")
    archive.collection.ingest(archive.videos)
    assert archive.collection.models.manifest() == before and archive.collection.storage.user_data.models.names() == [
        "default"
    ]
    assert f"a training of the model {model} was stopped" in archive.recorder.notes[-1]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_nor_one_that_was_killed(topics, tmp_path, how):
    before = topics.models.get().learnt
    options = ["--fusion", "autoencoder", "--epochs", "100000", "--no-stop-early", "--json", "-c", topics.folder.root]
    with subprocess.Popen([sys.executable, "-m", "crosscut_cli", "train", *options], stdout=subprocess.PIPE) as child:
        assert any(b"loss" in line for line in child.stdout)
        child.send_signal(how)
    topics.import_features(save_features(tmp_path / "more.npz", topical(2, first=100)))
    assert topics.models.get().learnt == before and len(topics.models.get().names) == 102


def test_a_first_ingest_that_was_stopped_goes_on_with_its_own_settings_and_says_so(empty):
    write_media(empty.videos / "one.mp4", Video([(2, scene(1))]))
    root, recorder = empty.collection.folder.root, Recorder()
    with pytest.raises(KeyboardInterrupt):
        Collection(root, progress=StopAt("analysing")).ingest(empty.videos, recogniser=TINY_WHISPER, seed=7, **LIGHT)
    resumed = Collection(root, progress=recorder)
    resumed.ingest(empty.videos)
    settings = resumed.models.get().learnt.settings
    assert (settings.training.seed, settings.visual_encoder) == (7, LIGHT["visual_encoder"])
    assert "stopped before it finished 1 file" in recorder.notes[0] and "seed 7" in recorder.notes[1]


def test_restoring_a_video_whose_removal_was_stopped_makes_it_whole(archive, cli):
    root = archive.collection.folder.root
    with pytest.raises(KeyboardInterrupt):
        Collection(root, progress=StopAt("cutting")).remove(["fruit_citrus"])
    assert cli("status", "--json", "-c", root)["unfinished_removals"] == ["fruit_citrus"]
    assert archive.ingest(restore=True).added == ["fruit_citrus"]
    cli("doctor", "-c", shutil.copytree(root, root.with_name("copy")))
