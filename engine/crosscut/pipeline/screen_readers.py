"""Runs readers of text on screen side by side: one on each core of this machine, or of a Ray cluster."""

import os
import threading
from abc import ABC, abstractmethod
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from crosscut.base.devices import cores
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.strings import printable
from crosscut.screen import weights
from crosscut.screen.reader import Reading, ScreenReader

_MOST_ON_ONE_MACHINE = 16  # each takes up to a gigabyte for HD video


class Readers(ABC):
    """`read` is for the `width` threads of `threads` to call."""

    def __init__(self, width: int) -> None:
        self.width, self.threads = width, ThreadPoolExecutor(width, "screen")
        self._stopped = threading.Event()

    @abstractmethod
    def read(self, path: Path, start: float, end: float) -> Reading: ...

    def close(self) -> None:
        """Nothing is written once this returns, so the writer's lock can be let go."""
        self._stopped.set()
        self.threads.shutdown(cancel_futures=True)


class LocalReaders(Readers):
    def __init__(self) -> None:
        super().__init__(min(cores(), _MOST_ON_ONE_MACHINE))
        self._readers: dict[int, ScreenReader] = {}  # by thread

    def read(self, path: Path, start: float, end: float) -> Reading:
        reader = self._readers.setdefault(threading.get_ident(), ScreenReader())
        if self._stopped.is_set():
            raise CancelledError
        return reader.read(path, start, end)

    def close(self) -> None:
        self._stopped.set()
        for reader in list(self._readers.values()):
            reader.interrupt()
        super().close()
        for reader in self._readers.values():
            reader.close()


class RayReaders(Readers):
    """Each part is a Ray task, which Ray tries again if its worker is lost."""

    def __init__(self, ray: Any) -> None:
        super().__init__(max(int(ray.cluster_resources().get("CPU", 0)), 1))
        self._ray, self._task = ray, ray.remote(num_cpus=1)(_read_on_node)

    def read(self, path: Path, start: float, end: float) -> Reading:
        call = self._task.remote(path, start, end, weights.revision())
        while not self._ray.wait([call], timeout=0.5)[0]:
            if self._stopped.is_set():
                raise CancelledError
        try:
            outcome: Reading | CrosscutError = self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            raise MediaError(f"its Ray worker failed: {printable(str(error).strip().splitlines()[-1])}") from error
        if isinstance(outcome, CrosscutError):
            raise outcome
        return outcome


_node_reader = cache(ScreenReader)


def _read_on_node(path: Path, start: float, end: float, revision: str) -> Reading | CrosscutError:
    """Returns an error as it is, which Ray would wrap if it were raised."""
    node = os.uname().nodename
    try:
        if weights.revision() != revision:
            return CrosscutError(f"{node} has another reader of text on screen: {weights.REINSTALL}")
        if not path.exists():
            return MediaError(f"the worker on {node} cannot see it: mount the videos at the same path there")
        return _node_reader().read(path, start, end)
    except CrosscutError as error:
        return error
