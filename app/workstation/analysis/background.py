"""Examines frames in a process of its own, at a low priority.

Threads beside the window would take turns with it at the interpreter, however idle they were told
to be. The process writes nothing, so it can be ended at any moment. It imports no Qt.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import wait
from typing import Any

from app.log import start_logging
from core.analysis import Method
from core.analysis.results import Batch
from core.analysis.threads import examine_on_threads
from core.cores import release_freed_memory
from core.errors import VillusError
from core.methods.choice import chosen
from core.methods.work_order import WorkOrder
from core.spans import Span
from core.study import Study

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def examine_in_background(
    study: Study, method: Method, chunks: Sequence[Span], stills: bool, *, stop: threading.Event
) -> Generator[Batch]:
    """An examiner for ``analyse``, for the chosen method. It ends early once ``stop`` is set."""
    context = multiprocessing.get_context("spawn")
    results, sender = context.Pipe(duplex=False)
    task = (WorkOrder.of(study, method, chosen().model), chunks, stills, sender)
    process = context.Process(target=_examine, args=task, name="analysis", daemon=True)
    process.start()
    sender.close()
    try:
        while not stop.is_set():
            # On Windows the pipe outlives a process that died before it had taken its end.
            if wait([results, process.sentinel], 0.05):
                if not results.poll():
                    raise EOFError
                result = results.recv()
                if result is None:
                    return
                if isinstance(result, Exception):
                    raise result
                yield result
    except EOFError, BrokenPipeError:
        raise VillusError(
            "The analysis ended unexpectedly, perhaps for want of memory. What it had done is kept."
        ) from None
    finally:
        process.kill()
        process.join()
        results.close()


def _examine(order: WorkOrder, chunks: Sequence[Span], stills: bool, results: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _give_way()
    # With the window gone the pipe breaks, and there is nobody left to tell.
    with suppress(BrokenPipeError):
        try:
            with closing(examine_on_threads(*order.load(), chunks, stills)) as batches:
                for batch in batches:
                    results.send(batch)
                    release_freed_memory()
            results.send(None)
        except VillusError as error:
            results.send(VillusError(str(error)))
        except Exception:
            start_logging()
            logging.getLogger(__name__).exception("Analysis failed")
            results.send(RuntimeError())


def _give_way() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)
