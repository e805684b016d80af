"""Runs training in a separate process, so that it survives a lost connection. Explorers follow it through its log."""

import fcntl
import json
import subprocess
import sys
import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from crosscut import Collection, CrosscutError
from crosscut.base.strings import printable

_LOG = "training.log"


@dataclass
class TrainingRun:
    """`losses` has a curve for each stage."""

    id: str = ""
    model: str = ""
    running: bool = False
    done: bool = False
    stage: str = "starting"
    message: str = ""
    losses: dict[str, list[float]] = field(default_factory=dict)


def start_training(collection: Collection, settings: Mapping[str, Any]) -> None:
    """`settings` are named as the options of `crosscut train`."""
    command = [sys.executable, "-P", "-m", "crosscut_cli", "train", "--json", f"--collection={collection.folder.root}"]
    for name, value in settings.items():
        option = name.replace("_", "-")
        command.append(f"--{'' if value else 'no-'}{option}" if isinstance(value, bool) else f"--{option}={value}")
    path = collection.folder.root / _LOG
    collection.folder.touch(path)
    with path.open("ab", buffering=0) as log:
        try:
            # The process inherits the lock with the file, so the lock tells whether it is alive.
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CrosscutError("a training is already running") from None
        log.truncate(0)
        log.write(json.dumps({"id": uuid.uuid4().hex, "model": settings["model"]}).encode() + b"\n")
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    threading.Thread(target=process.wait, daemon=True).start()


def read_training(collection: Collection) -> TrainingRun | None:
    run = TrainingRun()
    try:
        with (collection.folder.root / _LOG).open("rb") as log:
            try:
                fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                run.running = True
            *lines, _ = log.read().decode(errors="replace").split("\n")
    except OSError:
        return None
    for line in lines:
        try:
            event = dict(json.loads(line))
        except (ValueError, TypeError):
            run.message = printable(line.removeprefix("crosscut: "))
            continue
        run.id, run.model = str(event.get("id", run.id)), printable(str(event.get("model", run.model)))
        run.stage, run.done = printable(str(event.get("stage", run.stage))), run.done or "done" in event
        if "loss" in event:
            run.losses.setdefault(run.stage, []).append(event["loss"])
    return run if run.id else None
