"""Tunes glibc's malloc for networks that allocate and free the same large buffers over and over."""

import ctypes
import platform

# These are mallopt's parameters, from malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_M_ARENA_MAX = -8
_KEPT_BYTES = 512 * 2**20


def reuse_freed_memory() -> None:
    """Makes malloc keep large blocks for the next request, instead of returning each to the kernel.

    Otherwise the kernel maps and clears Whisper's attention matrices anew for every layer, which can take as long as
    computing them. Call this before starting any thread, since a thread's own arena cannot hold such a block.
    It lasts for the life of the process, so only a front end may call it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
