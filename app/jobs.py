"""Runs slow work on other threads and hands its results back on the window's thread.

Each job has a thread of its own, never one from a ``QThreadPool``. A pool's thread gets a new
Python thread state for every job, while a compiled module may keep the state of the job that first
imported it, and then crash in a later one. With no pool, a job also never waits for a free thread.
"""

import atexit
import logging
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, Signal

from core.errors import VillusError

log = logging.getLogger(__name__)

_STACK_BYTES = 16 << 20
"""What Python gives its own threads on macOS, where Qt's would get half a megabyte."""
_running: set[Job] = set()


class Job(QThread):
    """One piece of work, started at once.

    ``work`` is called on the job's thread. If it returns a generator, each value goes to
    ``on_progress`` and is a place to cancel; ``on_done`` gets the last one. The callbacks run on
    the thread that made the job, and never after ``cancel`` or once ``owner`` is destroyed.
    ``on_failure`` gets one line in plain words; the details go to the log. By the time of
    ``on_done`` or ``on_failure`` the job is no longer ``running``.
    """

    ended = Signal()
    """The worker has let go of its inputs, whether it finished, failed or was cancelled."""
    _reported = Signal(object, object)
    _returned = Signal(object, object)

    def __init__(
        self,
        work: Callable[[], Any],
        *,
        owner: QObject,
        on_failure: Callable[[str], object],
        on_done: Callable[[Any], object] | None = None,
        on_progress: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__()
        self._work = work
        self.owners = (owner, owner.parent()) if isinstance(owner, Latest) else (owner,)
        self._on_done, self._on_progress, self._on_failure = on_done, on_progress, on_failure
        self._cancelled = threading.Event()
        self._reported.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._returned.connect(self._end, Qt.ConnectionType.QueuedConnection)
        self._owner_gone = owner.destroyed.connect(self.cancel)
        _running.add(self)
        self.setStackSize(_STACK_BYTES)
        self.start()

    @property
    def running(self) -> bool:
        return self in _running

    def cancel(self) -> None:
        self._cancelled.set()

    def run(self) -> None:
        callback: Callable[[Any], object] | None = None
        outcome: object = None
        try:
            if not self._cancelled.is_set():
                callback, outcome = self._on_done, self._result()
        except Exception as error:
            callback, outcome = self._on_failure, plain_words(error)
        finally:
            self._returned.emit(callback, [outcome])

    def _result(self) -> object:
        result = self._work()
        if not isinstance(result, Generator):
            return result
        value = None
        with closing(result):
            for value in result:
                if self._cancelled.is_set():
                    break
                self._reported.emit(self._on_progress, [value])
        return value

    def _deliver(self, callback: Callable[[Any], object] | None, boxed: list[Any]) -> None:
        if callback and not self._cancelled.is_set():
            callback(*boxed)

    def _end(self, callback: Callable[[Any], object] | None, boxed: list[Any]) -> None:
        self.wait()  # for a moment at most: Qt aborts if a thread is deleted before it has ended
        _running.discard(self)
        # Now, before the next job starts. PySide may wait for the GIL while it holds a lock of
        # Qt's to disconnect, which deadlocks with a worker that is laying out a report.
        QObject.disconnect(self._owner_gone)
        try:
            self._deliver(callback, boxed)
        finally:
            self.ended.emit()
            self.deleteLater()


class Latest(QObject):
    """Runs one piece of work at a time, and of those that arrive meanwhile only the newest."""

    def __init__(
        self,
        owner: QObject,
        *,
        on_failure: Callable[[str], object],
        on_done: Callable[[Any], object] | None = None,
        on_progress: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__(owner)
        self._start = partial(
            Job, owner=self, on_done=on_done, on_progress=on_progress, on_failure=on_failure
        )
        self._job: Job | None = None
        self._next: Callable[[], Any] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(self, work: Callable[[], Any]) -> None:
        self._next = work
        if not self.busy:
            self._advance()

    def cancel(self) -> None:
        self._next = None
        if self._job:
            self._job.cancel()

    def _advance(self) -> None:
        work, self._next = self._next, None
        self._job = self._start(work) if work else None
        if self._job:
            self._job.ended.connect(self._advance)


def plain_words(error: BaseException) -> str:
    """Log a failure, and say what the user needs to know of it."""
    log.error("A job failed", exc_info=error)
    if isinstance(error, VillusError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Check that the drive is connected and has room, then try again."
    return "Something went wrong inside Villus. Your saved work is safe; the log has the details."


def wait_for_jobs(owner: QObject) -> None:
    """Block until the work of this owner's jobs has ended, those of its ``Latest`` included."""
    for job in tuple(_running):
        if owner in job.owners:
            job.wait()


@atexit.register
def stop_all() -> None:
    """Cancel every job and wait until all have ended."""
    for job in tuple(_running):
        job.cancel()
    for job in tuple(_running):
        job.wait()
