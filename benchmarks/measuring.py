"""Times and peak memory of whole commands, and the table that the speed benchmarks print."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

THIS_CHECKOUT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    processor_seconds: float = 0.0


def crosscut(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("crosscut")), *map(str, arguments)]


def crosscut_of(checkout: Path) -> list[str]:
    """The command as it is in some checkout, such as that of the released code."""
    return ["env", f"PYTHONPATH={checkout / 'engine'}:{checkout / 'tui'}", sys.executable, "-m", "crosscut_cli"]


def cost_of(command: list[str]) -> Cost:
    """The peak is that of the command or of a child that it waited for, whichever is higher.

    A small process starts it, since a child of this one would inherit this one's peak.
    """
    code = (
        "import os, subprocess, sys, time; began = time.perf_counter();"
        "_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0);"
        "print(time.perf_counter() - began, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime);"
        "sys.exit(bool(status))"
    )
    ran = subprocess.run([sys.executable, "-S", "-c", code, *command], capture_output=True, text=True, check=False)
    if ran.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{ran.stderr}")
    return Cost(*map(float, ran.stdout.split()))


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def heading() -> None:
    print(f"{len(os.sched_getaffinity(0))} cores\n")
    print("| measure | Crosscut | baseline | ratio | baseline is |\n|---|---|---|---|---|")


def row(measure: str, ours: float, theirs: float, unit: str, baseline: str) -> None:
    """The ratio is ours over the baseline's, or its inverse where that reads better."""
    ratio = f"{ours / theirs:.2f}x" if ours >= theirs / 1.5 else f"1/{theirs / ours:.1f}"
    ours_text, theirs_text = (
        f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}" for value in (ours, theirs)
    )
    print(f"| {measure} | {ours_text} | {theirs_text} | {ratio} | {baseline} |", flush=True)
