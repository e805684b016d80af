"""Analyses files on a Ray cluster that sees the same videos. Workers send their results back, and write nothing."""

import logging
import os
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from crosscut.base.devices import DeviceError, resolve_device
from crosscut.base.downloads import present_revision
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.segments import EncoderKeys
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.media.decoder import Decoder
from crosscut.models.encoders.loading import load_description_encoder, load_picture_encoder
from crosscut.pipeline.analysis.analyser import Analysed
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, Report
from crosscut.pipeline.device_pool import DevicePool, WorkerLostError
from crosscut.pipeline.encoding import encode_pictures
from crosscut.pipeline.executors import Job
from crosscut.pipeline.model_encoders import PinnedEncoder, pinned_encoder, shared_version
from crosscut.pipeline.screen_readers import RayReaders
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.shared_speech import store_shared_speech, uses_text_tower
from crosscut.speech.recogniser import Recogniser
from crosscut.store.folder import Folder
from crosscut.store.videos.ingested import IngestedVideo

_CPUS = 4  # for each file
_LOCAL_TOKEN = secrets.token_hex()  # A process keeps the first token that Ray reads, even for its next cluster.


class RemoteDevice:
    """One Ray actor, which holds one GPU or a few cores for as long as it lives.

    A task would not do: Ray gives a reused worker another GPU, but CUDA keeps a process on its first.
    """

    lanes = 1

    def __init__(self, ray: Any, start_actor: Callable[[], Any]) -> None:
        self._ray, self._start_actor = ray, start_actor
        self._actor: Any = None

    def prepare(self, stopped: threading.Event) -> None:
        """Waits until the cluster has room for the actor, so that no file waits for one that may never start."""
        if self._actor is None:
            self._actor = self._start_actor()
            try:
                self._result(self._actor.ready.remote(), stopped)
            except self._ray.exceptions.RayError as error:
                raise DeviceError(f"a Ray worker cannot start: {_last_line(error)}") from error

    def analyse(self, job: Job, stopped: threading.Event) -> tuple[Analysed, dict[str, bytes]]:
        errors = self._ray.exceptions
        try:
            outcome = self._result(self._actor.analyse.remote(job), stopped)
        except (errors.RayActorError, errors.OutOfMemoryError) as error:
            self.close()
            raise WorkerLostError from error
        except errors.RayError as error:
            raise CrosscutError(f"the Ray cluster failed: {_last_line(error)}") from error
        if isinstance(outcome, Exception):
            raise outcome
        result, files = outcome
        return result, files

    def close(self) -> None:
        actor, self._actor = self._actor, None
        if actor is not None:
            self._ray.kill(actor)

    def _result(self, call: Any, stopped: threading.Event) -> Any:
        while not self._ray.wait([call], timeout=0.5)[0]:
            if stopped.is_set():
                raise CancelledError
        return self._ray.get(call)


def _last_line(error: Exception) -> str:
    return printable(str(error).strip().splitlines()[-1])


class Cluster:
    """With GPUs it runs one file on each, and without them one on every few cores."""

    def __init__(self, ray: Any, session: WriteSession) -> None:
        self._ray, self._session = ray, session
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        if not nodes:
            raise CrosscutError("the Ray cluster has no node with a CPU")
        self.has_gpus = session.wanted_device.lower() != "cpu" and any(node.get("GPU") for node in nodes)
        nodes = [node for node in nodes if node.get("GPU") or not self.has_gpus]
        cpus = max(
            1, min(_CPUS, *(node["CPU"] // node.get("GPU", 1) if self.has_gpus else node["CPU"] // 2 for node in nodes))
        )
        self.width = int(sum(node["GPU"] if self.has_gpus else node["CPU"] // cpus for node in nodes))
        worker = ray.remote(num_cpus=cpus, num_gpus=int(self.has_gpus))(Worker)
        self._start_actor = partial(worker.remote, "cuda" if self.has_gpus else "cpu")
        self._pool: DevicePool[RemoteDevice] | None = None

    def submit(self, job: Job, report: Report) -> Future[Analysed]:
        if self._pool is None:  # a run with nothing new starts no actor
            self._pool = self._start_workers()
        folder, stopped = self._session.folder, self._pool.stopped

        def run(device: RemoteDevice, lane: int) -> Analysed:
            report("on the cluster", 0)
            result, files = device.analyse(job, stopped)
            for name, data in files.items():
                with folder.publishing(folder.analysis / result.entry.content / name) as draft:
                    draft.write_bytes(data)
            report("done", 1)
            return result

        return self._pool.submit(run)

    def screen_readers(self) -> RayReaders:
        return RayReaders(self._ray)

    def stop(self) -> None:
        if self._pool:
            self._pool.close()

    def _start_workers(self) -> DevicePool[RemoteDevice]:
        manifest = self._session.manifest
        pinned = {pinned_encoder(self._session, settings, "visual") for settings in manifest.wanted.values()}
        # Only this machine has the stored vectors against which an encoder without a revision must be checked.
        encoders = [one for one in pinned if one.made_by.revision and not one.made_by.is_outdated("visual")]
        recogniser = MadeBy(manifest.recogniser or "", manifest.recogniser_revision)
        with_text_towers = {
            pinned_encoder(self._session, settings, "visual")
            for settings in manifest.wanted.values()
            if uses_text_tower(settings) and shared_version(self._session, settings) == VERSIONS["shared"]
        }
        start_actor = partial(self._start_actor, recogniser, encoders, list(with_text_towers.intersection(encoders)))
        return DevicePool([RemoteDevice(self._ray, start_actor) for _ in range(self.width)], self._session.progress)


@contextmanager
def connected(address: str, session: WriteSession) -> Iterator[Cluster]:
    """`local` starts a cluster on this machine, which only this user can reach."""
    settings = {"RAY_USAGE_STATS_ENABLED": "0"}
    if local := address == "local":
        # Despite its name, the first keeps Ray to the loopback address on Linux too.
        settings |= {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _LOCAL_TOKEN,
        }
    with patch.dict(os.environ, settings), ExitStack() as stack:
        try:
            import ray
            from ray._private import node, ray_constants
        except ImportError as error:
            raise CrosscutError("--ray needs the ray extra: run pip install '.[ray]' in Crosscut's folder") from error
        if ray.is_initialized():
            raise CrosscutError("this program has started Ray itself: ingest from another process")
        options: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
        if local:
            stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
            # Even with both switched off, the dashboard's process asks cloud metadata services for its usage report.
            stack.enter_context(
                patch.object(node.Node, "start_api_server", lambda self, **_: setattr(self, "_webui_url", ""))
            )
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
            options |= {"include_dashboard": False, "_temp_dir": scratch}
        session.progress.begin("connecting to Ray")
        try:
            ray.init(address, **options)
            cluster = Cluster(ray, session)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            ray.shutdown()
            raise CrosscutError(
                f"cannot use Ray at {printable(address)}: {printable(str(error).splitlines()[0])}"
            ) from error
        try:
            yield cluster
        finally:
            cluster.stop()
            ray.shutdown()


class Worker:
    """Runs as an actor on a node, and keeps its models loaded from one file to the next."""

    def __init__(
        self, device: str, recogniser: MadeBy, encoders: list[PinnedEncoder], text_towers: list[PinnedEncoder]
    ) -> None:
        self._device = cache(partial(resolve_device, device))
        revision = recogniser.revision or present_revision(recogniser.name)
        self._tools = AnalysisTools(Decoder(), Recogniser(recogniser.name, self._device, Progress(), 1, revision))
        self._loaders = {
            one.network_key: cache(
                partial(
                    load_picture_encoder, one.network, progress=Progress(), revision=one.made_by.revision, in_bulk=True
                )
            )
            for one in encoders
        }
        self._text_towers = {
            one.shared_key(VERSIONS["shared"]): cache(
                partial(load_description_encoder, one.network, Progress(), one.made_by.revision, in_bulk=True)
            )
            for one in text_towers
        }

    def ready(self) -> None:
        """Returns once the actor has started."""

    def analyse(self, job: Job) -> tuple[Analysed, dict[str, bytes]] | Exception:
        """Returns each stage's file, or the error as it is, which Ray would wrap if it were raised."""
        node = os.uname().nodename
        if not job.file.path.exists():
            return MediaError(f"the worker on {node} cannot see it: mount the videos at the same path there")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Folder(Path(scratch))
            try:
                devices = [self._device()]
                result = job.run(folder, self._tools, lambda doing, share: None)
                for key, load in self._loaders.items():
                    encode_pictures(folder, [result.entry], EncoderKeys("", key), load, lambda: devices, Progress())
                # Only the driver knows whether a video with no pictures of its own needs these vectors.
                if result.entry.words and result.entry.pictures:
                    for key, load_tower in self._text_towers.items():
                        video, keys = IngestedVideo(folder, result.entry), EncoderKeys("", "", shared=key)
                        store_shared_speech(video, keys, load_tower(devices[0]), Progress())
            except MediaError as error:
                return error
            except DeviceError as error:
                return DeviceError(f"on {node}, GPU {os.environ.get('CUDA_VISIBLE_DEVICES')}: {error}")
            except (CrosscutError, OSError) as error:
                return CrosscutError(f"on {node}: {error}")
            return result, {path.name: path.read_bytes() for path in folder.analysis.glob("*/*")}
