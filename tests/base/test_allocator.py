import platform
import subprocess
import sys

import pytest

PROGRAM = """
import resource, threading
from crosscut.base.allocator import reuse_freed_memory

def allocate_twice():
    for _ in range(2):
        before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
        b"x" * (200 * 2**20)
    print(resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before)

reuse_freed_memory()
threading.Thread(target=allocate_twice).start()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's malloc is tuned")
def test_a_thread_gets_a_large_block_again_without_page_faults():
    """A fresh block would take 51,200 faults, or 100 with huge pages."""
    assert int(subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=True).stdout) < 90
