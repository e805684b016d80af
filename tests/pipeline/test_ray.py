"""Ingest on a real local Ray. It runs in a process of its own, as it does for users."""

import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from crosscut import Collection
from material import LIGHT, TINY_WHISPER, copy_samples


def family(process):
    """The command line, the listening addresses and the parent of each descendant. One may end while it is read."""
    found = {}
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            listening = [one.laddr.ip for one in child.net_connections() if one.status == "LISTEN"]
            found[child] = " ".join(child.cmdline()), listening, child.ppid()
    return found


def test_ray_gives_what_a_local_ingest_gives_though_a_worker_is_killed(empty, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)  # so that the local ingest works on several files at once
    copy_samples(empty.videos, "birds_farm", "fruit_citrus", "fruit_slideshow", "music_radio")
    (empty.videos / "empty.mp4").touch()
    empty.ingest()
    models = ["--recogniser", TINY_WHISPER, "--text-encoder", "word2vec", "--visual-encoder", LIGHT["visual_encoder"]]
    command = [sys.executable, "-m", "crosscut_cli", "ingest", empty.videos, "-c", tmp_path / "ray", "--ray", "local"]
    with subprocess.Popen([*command, *models], stderr=subprocess.PIPE, text=True) as process:
        busy = []
        while not busy:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.2)
            running = family(process)
            parents_of_decoders = {parent for line, _, parent in running.values() if "crosscut.media.worker" in line}
            busy = [child for child in running if child.pid in parents_of_decoders]
        os.kill(busy[0].pid, signal.SIGKILL)
        said = process.communicate()[1]
    assert process.returncode == 1 and "4 added, 1 failed" in said, said

    assert not any("dashboard.py" in line for line, _, _ in running.values())
    addresses = [ipaddress.ip_address(address) for _, listening, _ in running.values() for address in listening]
    assert addresses and all((getattr(one, "ipv4_mapped", None) or one).is_loopback for one in addresses), running
    ours, local = Collection(tmp_path / "ray"), empty.collection
    assert list(ours.segments()) == list(local.segments()) and ours.status() == local.status()
    for name in local.models.get().names:
        assert ours.videos.get(name).words == local.videos.get(name).words
    keys = local.models.get().keys
    assert ours.videos.get("birds_farm").keyframe_vectors(keys) == pytest.approx(
        local.videos.get("birds_farm").keyframe_vectors(keys), abs=1e-4
    )


STAND_IN_GPUS = """
import json, os, sys, time
from types import SimpleNamespace as Stub
from crosscut import Collection
from crosscut.base.devices import DeviceError
from crosscut.pipeline import cluster

class Worker:
    def __init__(self, device, *models):
        self.first_gpu = os.environ["CUDA_VISIBLE_DEVICES"]

    def ready(self):
        pass

    def analyse(self, broken):
        time.sleep(0.1)
        if broken == self.first_gpu:
            return DeviceError("it fell off the bus")
        return (os.getpid(), self.first_gpu, os.environ["CUDA_VISIBLE_DEVICES"]), {}

def run(crew, broken):
    return {future.result() for future in [crew.submit(broken, lambda *_: None) for _ in range(8)]}

cluster.Worker = Worker
with Collection(sys.argv[1]).storage.writing("ingest", create=True) as shop, cluster.connected("local", shop) as crew:
    seen = set()
    while len({gpu for _, gpu, _ in seen}) < 2:
        seen |= run(crew, None)
    print(json.dumps([sorted(seen | run(crew, None)), sorted(run(crew, "0"))]))
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="two actors need two cores")
def test_each_gpu_has_one_actor_that_stays_on_it_and_a_failing_one_is_left_out(tmp_path):
    environment = os.environ | {"RAY_OVERRIDE_RESOURCES": '{"GPU": 2}', "CUDA_VISIBLE_DEVICES": "0,1"}
    command = [sys.executable, "-c", STAND_IN_GPUS, tmp_path / "made"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    both, after_failure = json.loads(done.stdout.splitlines()[-1])
    assert sorted(gpus for _, *gpus in both) == [["0", "0"], ["1", "1"]]
    assert [gpus for _, *gpus in after_failure] == [["1", "1"]]
