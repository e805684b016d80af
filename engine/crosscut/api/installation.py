"""Checks that what was compiled on installation runs on this machine."""

import signal
import subprocess
import sys

from crosscut.domain.findings import Finding

_SEARCH = """
import hnswlib
index = hnswlib.Index("ip", 64)
index.init_index(2)
index.add_items([[1.0] * 64, [0.5] * 64])
index.knn_query([1.0] * 64)
"""


def check_hnswlib() -> Finding:
    """Runs a small search in a child process, since code built for a newer processor kills the process that runs it."""
    status = subprocess.run([sys.executable, "-P", "-c", _SEARCH], capture_output=True, check=False).returncode
    if not status:
        return Finding("install", "hnswlib runs on this processor")
    problem = "hnswlib was built for a newer processor" if status == -signal.SIGILL else "hnswlib does not run"
    return Finding(
        "install", problem, "HNSWLIB_NO_NATIVE=1 pip install --force-reinstall --no-deps --no-cache-dir hnswlib"
    )
