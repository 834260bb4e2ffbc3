"""Runs slow work on a thread pool and hands its results back on the window's thread."""

import logging
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QThreadPool, Signal

from core.errors import VillusError

log = logging.getLogger(__name__)

# Qt sizes its own pool by the cores, where a short job could queue behind two long ones.
_POOL = QThreadPool(maxThreadCount=8)
_running: set[Job] = set()


class Job(QObject):
    """One piece of work, started at once.

    ``work`` is called on a worker thread. If it returns a generator, each value goes to
    ``on_progress`` and is a place to cancel; ``on_done`` gets the last one. The callbacks run on
    the thread that made the job, and never after ``cancel`` or once ``owner`` is destroyed.
    ``on_failure`` gets one line in plain words; the details go to the log.
    """

    ended = Signal()
    """The worker has let go of its inputs, whether it finished, failed or was cancelled."""
    _reported = Signal(object, object)
    _returned = Signal()

    def __init__(
        self,
        work: Callable[[], Any],
        *,
        owner: QObject,
        on_failure: Callable[[str], object],
        on_done: Callable[[Any], object] | None = None,
        on_progress: Callable[[Any], object] | None = None,
        pool: QThreadPool = _POOL,
    ) -> None:
        super().__init__()
        self._work = work
        self._on_done, self._on_progress, self._on_failure = on_done, on_progress, on_failure
        self._cancelled = threading.Event()
        self._reported.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._returned.connect(self._end, Qt.ConnectionType.QueuedConnection)
        self._owner_gone = owner.destroyed.connect(self.cancel)
        _running.add(self)
        pool.start(self._run)

    @property
    def running(self) -> bool:
        return self in _running

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        try:
            if not self._cancelled.is_set():
                self._reported.emit(self._on_done, [self._result()])
        except Exception as error:
            self._reported.emit(self._on_failure, [plain_words(error)])
        finally:
            self._returned.emit()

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

    def _end(self) -> None:
        _running.discard(self)
        # Now, before the next job starts. PySide may wait for the GIL while it holds a lock of
        # Qt's to disconnect, which deadlocks with a worker that is laying out a report.
        QObject.disconnect(self._owner_gone)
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
        pool: QThreadPool = _POOL,
    ) -> None:
        super().__init__(owner)
        self._start = partial(Job, owner=self, on_done=on_done, on_failure=on_failure, pool=pool)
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


def stop_all() -> None:
    """Cancel every job and wait for the workers, before the program ends."""
    for job in tuple(_running):
        job.cancel()
    _POOL.waitForDone()
