"""Studies waiting to be analysed, one at a time, with the one being read going first."""

import gc
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.jobs import Job
from app.workstation.analysis.background import examine_in_background
from core.analysis import Method, Progress, analyse
from core.errors import VillusError
from core.methods.choice import Choice, choose, chosen
from core.study import PixelBox, Study, open_study

_loading = threading.Lock()


def _load_once() -> Method:
    return _load(chosen())


@lru_cache(maxsize=1)
def _load(choice: Choice) -> Method:
    method = choice.load()
    gc.freeze()  # or each full collection walks all that the libraries made, and holds the window
    return method


def chosen_method() -> Method:
    """The chosen method, loaded once for all studies. Slow at first: call it on a worker."""
    with _loading:
        return _load_once()


def adopt_model(choice: Choice) -> None:
    """Analyse with this from now on, if it loads. Slow: call it on a worker."""
    with _loading:
        _load(choice)
        choose(choice)


@dataclass(frozen=True)
class StudyAddress:
    """Enough to open a study."""

    path: Path
    join: bool = False
    fingerprint: str = ""
    """Once it is known. Other files may come to lie at the same path."""
    drawn: tuple[PixelBox, ...] = ()
    """The fields of view, if a reader has drawn them."""

    @classmethod
    def of(cls, study: Study) -> StudyAddress:
        return cls(
            study.path.absolute(), len(study.clip_starts) > 1, study.fingerprint, study.drawn
        )

    def open(self) -> Study:
        """Refuses a file that is not the study that was listed: it may be another patient's."""
        study = open_study(self.path, join=self.join)
        earlier = getattr(study, "released", None)  # the first release listed it under this
        if self.fingerprint not in ("", study.fingerprint, earlier and earlier.fingerprint):
            raise VillusError(
                f"{study.name} has changed, or is not the listed study. It may be another "
                "patient’s. Open the study from where it is now, and its review will be found."
            )
        return study.with_drawn(self.drawn)


class AnalysisQueue(QObject):
    changed = Signal()
    failed = Signal(object)
    progressed = Signal(object, object)
    """A ``StudyAddress`` and its ``Progress``."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.waiting: list[StudyAddress] = []
        """The first is the one being analysed, unless the queue is paused."""
        self.paused = False
        self.progress: Progress | None = None
        self.failures: dict[StudyAddress, str] = {}
        self._job: Job | None = None
        self._stop = threading.Event()
        self._analysing: StudyAddress | None = None
        self._began = (0.0, 0)
        self._paced = False

    @property
    def running(self) -> bool:
        return self._job is not None

    @property
    def seconds_left(self) -> float | None:
        since, done_before = self._began
        elapsed = time.monotonic() - since
        if self.progress is None or self.progress.done == done_before or elapsed < 2:
            return None
        rate = (self.progress.done - done_before) / elapsed
        return (self.progress.total - self.progress.done) / rate

    def add(self, source: StudyAddress) -> None:
        self.failures.pop(source, None)
        if source not in self.waiting:
            self.waiting.append(source)
        self._advance()

    def put_first(self, source: StudyAddress, opened: Study | None = None) -> None:
        """Analyse this study next. Giving it as ``opened`` saves opening it a second time."""
        if self.waiting[:1] != [source]:
            self._interrupt()
            self.waiting = [source, *(each for each in self.waiting if each != source)]
        elif self.progress:
            self.progressed.emit(source, self.progress)
        self.paused = False
        self.failures.pop(source, None)
        self._advance(opened)

    def remove(self, source: StudyAddress) -> Job | None:
        """Take a study off the queue. Gives the job that is still analysing it, if any."""
        if self.waiting[:1] == [source]:
            self._interrupt()
        self.waiting = [each for each in self.waiting if each != source]
        self.changed.emit()
        return self._job if self._analysing == source else None

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        if paused:
            self._cancel()
        self._advance()

    def restart(self) -> None:
        """Begin the study in hand again, since the choice of model has changed."""
        self.failures.clear()
        self._interrupt()
        self._advance()

    def _interrupt(self) -> None:
        self.progress = None
        self._cancel()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._stop.set()

    def _advance(self, opened: Study | None = None) -> None:
        if self._job is None and self.waiting and not self.paused:
            source = self._analysing = self.waiting[0]
            self.progress, self._stop = None, threading.Event()
            self._job = Job(
                partial(_analyse, source, opened, self._stop),
                owner=self,
                on_progress=partial(self._progressed, source),
                on_done=lambda _: self.remove(source),
                on_failure=partial(self._failed, source),
            )
            self._job.ended.connect(self._ended)
        self.changed.emit()

    def _progressed(self, source: StudyAddress, progress: Progress) -> None:
        # The pace is measured from the first new result, since getting ready takes a while.
        if self.progress is None or not self._paced:
            self._paced = self.progress is not None
            self._began = (time.monotonic(), progress.done)
        self.progress = progress
        self.progressed.emit(source, progress)
        self.changed.emit()

    def _failed(self, source: StudyAddress, reason: str) -> None:
        self.failures[source] = reason
        self.failed.emit(source)
        self.remove(source)

    def _ended(self) -> None:
        self._job = None
        self._advance()


def _analyse(
    source: StudyAddress, opened: Study | None, stop: threading.Event
) -> Iterator[Progress]:
    study = opened or source.open()
    return analyse(study, chosen_method(), examiner=partial(examine_in_background, stop=stop))
