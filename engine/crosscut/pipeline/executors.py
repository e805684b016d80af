"""Analyses several files at once on this machine, so that one is decoded while another is in a model."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from crosscut.base.devices import DeviceError, cores, try_gpus
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.progress import Progress
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.analyser import Analysed, Analyser
from crosscut.pipeline.analysis.sidecars import Sidecars
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, Report, Reuse
from crosscut.pipeline.device_pool import DevicePool
from crosscut.pipeline.session import WriteSession
from crosscut.speech.recogniser import CPU_RECOGNISER, GPU_RECOGNISER, Recogniser
from crosscut.store.catalog import Choices, SeenFile
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages


@dataclass(frozen=True, slots=True)
class Job:
    """All that one file's analysis depends on. `kept` names a stored transcript, as in `Analyser.run`."""

    file: SeenFile
    choices: Choices
    sidecars: Sidecars
    kept: str | None
    reuse: Reuse
    names: tuple[str, ...] = ()

    def run(self, folder: Folder, tools: AnalysisTools, report: Report) -> Analysed:
        assert self.file.content
        tools = replace(tools, names=self.names)
        try:
            with folder.workspace() as workspace:
                analyser = Analyser(self.file, Stages(folder, self.file.content), tools, workspace, report, self.reuse)
                return analyser.run(self.choices, self.sidecars, self.kept)
        except (CrosscutError, OSError):
            raise
        except Exception as error:  # A library that fails on one file must not stop the others.
            raise MediaError(f"unexpected {type(error).__name__}: {error}") from error


class Executor(Protocol):
    """`width` is how many files it can work on at once."""

    width: int

    def submit(self, job: Job, report: Report) -> Future[Analysed]: ...


class LocalDevice:
    """One device's recogniser, with a decoder for each of the lanes that share it."""

    def __init__(self, folder: Folder, recogniser: Recogniser, device: Callable[[], str], lanes: int) -> None:
        self.lanes, self.device = lanes, device
        self.decoders = [Decoder() for _ in range(lanes)]
        self._folder, self._recogniser = folder, recogniser

    def prepare(self, stopped: threading.Event) -> None:
        """The recogniser is loaded only when a file needs it."""

    def run(self, lane: int, job: Job, report: Report) -> Analysed:
        return job.run(self._folder, AnalysisTools(self.decoders[lane], self._recogniser), report)

    def close(self) -> None:
        for decoder in self.decoders:
            decoder.close()
        self._recogniser.close()


class LocalExecutor(Progress):
    """Each device has one recogniser, which a few lanes share. As their `Progress`, it notes when one downloads."""

    def __init__(self, session: WriteSession, devices: Sequence[Callable[[], str]], lanes: int) -> None:
        name, revision = session.manifest.recogniser, session.manifest.recogniser_revision
        assert name
        self._session, self.width, self.downloading = session, len(devices) * lanes, False
        self._devices = [
            LocalDevice(session.folder, Recogniser(name, one, self, lanes, revision), one, lanes) for one in devices
        ]
        self._pool = DevicePool(self._devices, session.progress)

    @staticmethod
    def lanes_for(files: int, devices: int) -> int:
        return max(1, min(files // devices, cores() // devices, max(2, cores() // devices // 4), 8))

    def end(self) -> None:
        self.downloading = True

    def begin(self, stage: str, total: float | None = None) -> None:
        self.downloading = False

    def note(self, message: str) -> None:
        self._session.progress.note(message)

    def submit(self, job: Job, report: Report) -> Future[Analysed]:
        def checked_report(doing: str, share: float) -> None:
            if self._pool.stopped.is_set():
                raise CancelledError
            report(doing, share)

        return self._pool.submit(lambda device, lane: device.run(lane, job, checked_report))

    def close(self) -> None:
        """Nothing is written once this returns, so the writer's lock can be let go."""
        self._pool.stopped.set()
        for device in self._devices:
            for decoder in device.decoders:
                decoder.interrupt()
        self._pool.close()
        if failed := [device.device() for device in self._pool.failed]:  # the later stages must not use them
            self._session.devices = [device for device in self._session.devices if device not in failed] or failed


def local_executor(session: WriteSession, new_files: int) -> LocalExecutor:
    """With no new file, the device is not chosen until something has to be recognised."""
    count = len(session.devices) if new_files else 1
    devices = [partial(lambda number: session.devices[number], number) for number in range(count)]
    return LocalExecutor(session, devices, LocalExecutor.lanes_for(new_files, count))


def default_recogniser(session: WriteSession, cluster_has_gpus: bool | None) -> str:
    """For a collection that has none yet. `cluster_has_gpus` is None without a cluster.

    The collection keeps its recogniser, so a GPU that is out of order today must not decide for the weaker one.
    """
    if session.device != "cpu" if cluster_has_gpus is None else cluster_has_gpus:
        return GPU_RECOGNISER
    if session.wanted_device.lower() != "cpu" and session.device == "cpu" and (gpu := next(try_gpus(), None)):
        raise DeviceError(
            f"{gpu}; {gpu.fix}. Or go on without it: --device cpu gives the collection the weaker "
            f"{CPU_RECOGNISER} to keep, and --recogniser {GPU_RECOGNISER} is slow but as good"
        )
    return CPU_RECOGNISER
