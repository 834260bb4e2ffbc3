"""Sharing work among this machine's cores."""

import ctypes
import os
import sys

import cv2
from threadpoolctl import threadpool_limits


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def limit_library_threads() -> None:
    """Keep OpenCV and BLAS to one thread each, since there is a worker on every core.

    The limits hold for the whole process, and stay, since passes may overlap.
    """
    cv2.setNumThreads(1)
    threadpool_limits(1)


def release_freed_memory() -> None:
    """Give back what ended threads freed, which Linux's C library keeps for further threads."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
