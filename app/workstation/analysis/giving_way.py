"""How the process that analyses gives way to the reader."""

import os
import sys
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_NICENESS = 5
"""At 19, any other busy program would all but stop the analysis."""


def lower_priority() -> None:
    """Lower the priority of the process that calls this."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(_NICENESS)


class SpareCore:
    """A core that another process can be kept off for a while.

    Linux lets a thread of low priority finish its turn, which would double the time of a step.
    Windows does not, and macOS cannot tie a thread to a core, so there this does nothing.
    """

    def __init__(self, process: BaseProcess) -> None:
        self._process, self._free = process, False

    def keep_free(self, free: bool) -> None:
        if sys.platform == "linux" and free != self._free:
            self._free = free
            cores = sorted(os.sched_getaffinity(0))
            allowed = cores[:-1] if free and len(cores) > 1 else cores
            with suppress(FileNotFoundError):  # the process has ended
                for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
                    with suppress(ProcessLookupError):
                        os.sched_setaffinity(int(thread.name), allowed)
