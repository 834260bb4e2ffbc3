"""Sets Python, the libraries and the C heap so that background work holds up the window little."""

import ctypes
import gc
import platform
import sys

from PySide6.QtCore import QObject, QTimer

from core.cores import limit_library_threads, release_freed_memory

SWITCH_SECONDS = 0.0005
"""How long a worker may keep Python from the window. The default, 5 ms, is paid at every call."""
_COLLECT_AFTER = (5000, 10, 100)
"""Makes a full collection rare, since with thousands of events it holds the window for 45 ms."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_RELEASE_EVERY_MS = 3000


def keep_responsive(application: QObject) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    # Or to convert one frame OpenCV waits for a thread of its own, which waits for a free core.
    limit_library_threads()
    gc.freeze()  # what the libraries made is then left out of every collection
    gc.set_threshold(*_COLLECT_AFTER)
    if platform.libc_ver()[0] == "glibc":
        _reuse_memory_of_frames(application)


def _reuse_memory_of_frames(application: QObject) -> None:
    """Take frames from the heap, since fresh pages for each add a sixth to the work of a jump.

    They leave the heap in holes, 140 MB of them in a long read, so those are given back regularly.
    """
    set_option = ctypes.CDLL(None).mallopt
    set_option(_M_MMAP_THRESHOLD, 2 << 20)
    set_option(_M_TRIM_THRESHOLD, 32 << 20)
    # Or each worker thread keeps a heap of its own, with all that it has ever freed.
    set_option(_M_ARENA_MAX, 1)
    releasing = QTimer(application, interval=_RELEASE_EVERY_MS)
    releasing.timeout.connect(release_freed_memory)
    releasing.start()
