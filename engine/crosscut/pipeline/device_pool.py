"""Shares work among devices. Each has its own threads, and the work of one that fails goes to the others."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from crosscut.base.devices import DeviceError
from crosscut.base.errors import MediaError
from crosscut.base.progress import Progress

_MOST_LOSSES = 4  # a task fails once this many workers have died while running it


class WorkerLostError(Exception):
    """The process that had a task died, which may be the fault of the task or of the machine."""


class Device(Protocol):
    """Something that runs tasks. `lanes` is how many it takes at once, each on its own thread."""

    lanes: int

    def prepare(self, stopped: threading.Event) -> None:
        """Returns when the device can take a task."""

    def close(self) -> None: ...


D = TypeVar("D", bound=Device)
T = TypeVar("T")


@dataclass
class _Task(Generic[D]):
    work: Callable[[D, int], Any]
    future: Future[Any]
    losses: int = 0


class DevicePool(Generic[D]):
    """Runs tasks on whichever device is free.

    A thread serves one device for its whole life, since CTranslate2 does not survive a move between GPUs.
    """

    def __init__(self, devices: Sequence[D], progress: Progress) -> None:
        self.stopped = threading.Event()
        self.failed: list[D] = []
        self._progress = progress
        self._waiting: deque[_Task[D]] = deque()
        self._changed = threading.Condition()
        self._last_error: BaseException | None = None  # set once no device is left
        self._executors = [(device, ThreadPoolExecutor(device.lanes)) for device in devices]
        # The devices' first lanes start first, so that a few tasks are spread over the devices.
        self._lanes = [
            executor.submit(self._serve, device, lane)
            for lane in range(max(device.lanes for device in devices))
            for device, executor in self._executors
            if lane < device.lanes
        ]

    def submit(self, work: Callable[[D, int], T]) -> Future[T]:
        """Queues a task. `work` is called with a device and the number of one of its lanes."""
        task = _Task(work, Future())
        with self._changed:
            self._waiting.append(task)
            self._notify()
        return task.future

    def close(self) -> None:
        """Waits for the tasks that are running, drops the rest, and closes each device on one of its own threads."""
        with self._changed:
            self.stopped.set()
            self._changed.notify_all()
        wait(self._lanes)
        self._fail_waiting(CancelledError())
        closings = [executor.submit(device.close) for device, executor in self._executors]
        for _, executor in self._executors:
            executor.shutdown()
        for closing in closings:
            closing.result()

    def _serve(self, device: D, lane: int) -> None:
        try:
            while task := self._next_task(device):
                self._run(task, device, lane)
        except Exception as error:
            self._retire(device, error)

    def _next_task(self, device: D) -> _Task[D] | None:
        if not self.stopped.is_set():
            device.prepare(self.stopped)
        with self._changed:
            while not self.stopped.is_set() and device not in self.failed:
                if not self._waiting:
                    self._changed.wait()
                elif _claim((task := self._waiting.popleft()).future):
                    return task
        return None

    def _run(self, task: _Task[D], device: D, lane: int) -> None:
        try:
            task.future.set_result(task.work(device, lane))
        except DeviceError as error:
            self._retire(device, error)
            self._requeue(task)
        except WorkerLostError:
            task.losses += 1
            if task.losses < _MOST_LOSSES:
                self._requeue(task)
            else:
                task.future.set_exception(MediaError(f"its worker was lost {task.losses} times"))
        except BaseException as error:  # the caller gets it, as from any executor
            task.future.set_exception(error)

    def _requeue(self, task: _Task[D]) -> None:
        with self._changed:
            self._waiting.appendleft(task)
            self._notify()

    def _retire(self, device: D, error: Exception) -> None:
        """Stops using a device that has failed."""
        with self._changed:
            if device in self.failed or self.stopped.is_set():
                return
            self.failed.append(device)
            if left := len(self._executors) - len(self.failed):
                self._progress.note(f"going on with {left} of {len(self._executors)} devices: {error}")
            else:
                self._last_error = error
            self._notify()

    def _notify(self) -> None:
        """Wakes the threads, after failing the waiting tasks if no device is left. The caller holds the lock."""
        if self._last_error:
            self._fail_waiting(self._last_error)
        self._changed.notify_all()

    def _fail_waiting(self, error: BaseException) -> None:
        while self._waiting:
            if _claim(future := self._waiting.popleft().future):
                future.set_exception(error)


def _claim(future: Future[Any]) -> bool:
    """Marks a future as running, and returns False if it was cancelled. A task that was requeued is running already."""
    return future.running() or future.set_running_or_notify_cancel()
