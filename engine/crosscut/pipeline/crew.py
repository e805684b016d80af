"""Analyses several files at once on this machine, so that one is decoded while another is in a model."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Protocol

from crosscut.analysis.analyser import Analysed, Analyser, Report, Tools
from crosscut.analysis.written import Sidecars
from crosscut.devices import cores
from crosscut.errors import CrosscutError, MediaError
from crosscut.media.decoder import Decoder
from crosscut.pipeline.workshop import Workshop
from crosscut.progress import Progress
from crosscut.speech.recogniser import CPU_RECOGNISER, GPU_RECOGNISER, Recogniser
from crosscut.store.catalog import Choices, SeenFile
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages


@dataclass(frozen=True, slots=True)
class Job:
    """All that one file's analysis depends on. `kept` is `Analyser.run`'s."""

    file: SeenFile
    choices: Choices
    sidecars: Sidecars
    kept: str | None

    def run(self, folder: Folder, tools: Tools, report: Report) -> Analysed:
        assert self.file.content
        try:
            with folder.workspace() as workspace:
                analyser = Analyser(self.file, Stages(folder, self.file.content), tools, workspace, report)
                return analyser.run(self.choices, self.sidecars, self.kept)
        except (CrosscutError, OSError):
            raise
        except Exception as error:  # a library that trips on one file must not end the night's work
            raise MediaError(f"unexpected {type(error).__name__}: {error}") from error


class Crew(Protocol):
    """`width` is how many files it can work on at once."""

    width: int

    def submit(self, job: Job, report: Report) -> Future[Analysed]: ...


class LocalCrew(Progress):
    """Each device has one recogniser, which a few lanes share. As their `Progress`, it notes when one downloads."""

    def __init__(self, folder: Folder, recogniser: str, devices: Sequence[Callable[[], str]], lanes: int) -> None:
        self._folder, self.width = folder, len(devices) * lanes
        self._pool, self._stopped = ThreadPoolExecutor(self.width), threading.Event()
        self.downloading = False
        recognisers = [Recogniser(recogniser, device, self, lanes) for device in devices]
        self._tools = [Tools(Decoder(), one) for _ in range(lanes) for one in recognisers]
        self._idle: SimpleQueue[Tools] = SimpleQueue()
        for tools in self._tools:
            self._idle.put(tools)

    @staticmethod
    def lanes_for(files: int, devices: int) -> int:
        return max(1, min(files // devices, cores() // devices, max(2, cores() // devices // 4), 8))

    def end(self) -> None:
        self.downloading = True

    def begin(self, stage: str, total: float | None = None) -> None:
        self.downloading = False

    def submit(self, job: Job, report: Report) -> Future[Analysed]:
        def checked_report(doing: str, share: float) -> None:
            if self._stopped.is_set():
                raise CancelledError
            report(doing, share)

        def run() -> Analysed:
            tools = self._idle.get()
            try:
                return job.run(self._folder, tools, checked_report)
            finally:
                self._idle.put(tools)

        return self._pool.submit(run)

    def close(self) -> None:
        """Nothing is written once this returns, so the writer's lock can be let go."""
        self._stopped.set()
        for tools in self._tools:
            tools.decoder.interrupt()
        self._pool.shutdown(cancel_futures=True)
        for tools in self._tools:
            tools.decoder.close()


def local_crew(shop: Workshop, new_files: int) -> LocalCrew:
    assert shop.manifest.recogniser
    count = min(len(shop.devices), new_files) if new_files else 1
    devices = [partial(lambda number: shop.devices[number], number) for number in range(count)]
    return LocalCrew(shop.folder, shop.manifest.recogniser, devices, LocalCrew.lanes_for(new_files, count))


def default_recogniser(shop: Workshop, cluster_has_gpus: bool | None) -> str:
    """For a collection that has none yet. `cluster_has_gpus` is None without a cluster."""
    on_gpu = shop.device != "cpu" if cluster_has_gpus is None else cluster_has_gpus
    return GPU_RECOGNISER if on_gpu else CPU_RECOGNISER
