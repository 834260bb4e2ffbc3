"""What the machine suggests for the open study, and how the review has judged it so far."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from app.jobs import Latest
from app.workstation.analysis.queue import chosen_method
from app.workstation.state.overview import Overview
from app.workstation.state.review_editor import Editor
from core.analysis import (
    Analysis,
    Candidate,
    Event,
    Method,
    Progress,
    ReadingMode,
    Status,
    Synopsis,
    select_frames,
    stored_analysis,
    summarise,
)
from core.arrays import Array
from core.labels import DISEASES, Label
from core.learning.landmarks import proposed_landmarks
from core.review import Judged, Landmark, Review, judge
from core.review.subjects import JUDGEMENTS
from core.study import Study

REST_RATIO = 30
"""While analysis runs, drawing up its results again may take one part in this many of the time."""
SHORTEST_REST = 0.5


@dataclass(frozen=True, eq=False)
class Suggested:
    method: Method
    analysis: Analysis
    synopsis: Synopsis
    overview: Overview
    selections: dict[ReadingMode, Array]
    clock: Array | None
    """The burnt-in clock; None if no frame has one."""
    complete: bool
    landmarks: dict[Landmark, int]
    """Those that a learnt model proposes."""
    cost: float
    """The seconds of work that it took."""


class Suggestions(QObject):
    """The analysis's lanes and events, with their verdicts, worked out on workers."""

    summarised = Signal()
    events_changed = Signal()
    failed = Signal(str)

    def __init__(self, study: Study, editor: Editor) -> None:
        super().__init__()
        self.summary: Suggested | None = None
        self.events: list[Judged] = []
        self.sensitivity = editor.review.sensitivity
        self._editor = editor
        self._judged = editor.review
        self._study = study
        self._analysis: Callable[[], Analysis | None] = lambda: None
        latest = partial(Latest, self, on_failure=self.failed.emit)
        self._summarising = latest(on_done=self._take_summary)
        self._judging = latest(on_done=self._take_events)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._summarise)
        editor.saved.connect(self._review_changed)
        self._judge()

    @property
    def busy(self) -> bool:
        return self._rest.isActive() or self._summarising.busy or self._judging.busy

    @property
    def behind(self) -> bool:
        """Whether ``events`` has yet to show an edit."""
        return self._editor.waiting or _judged_apart(self._judged, self._editor.record.review)

    @property
    def suggested(self) -> Sequence[Event]:
        """The machine's events, before any reader's splitting, merging or verdict."""
        return self.summary.synopsis.events if self.summary else ()

    def status(self, index: int, camera: int = 0) -> Status:
        if self.summary is None:
            return Status.PENDING
        return Status(self.summary.analysis.camera_rows[camera]["status"][index])

    def labels(
        self, index: int, among: Sequence[Label] = DISEASES, *, camera: int | None = None
    ) -> list[Label]:
        """Those that the timeline shows on a frame, for one camera or for any."""
        if self.summary is None:
            return []
        synopsis = self.summary.synopsis
        one_camera = camera is not None and camera < len(synopsis.camera_lanes)
        shown = synopsis.camera_lanes[camera, index] if one_camera else synopsis.lanes[index]
        return [label for label in among if shown[label.column]]

    def candidates(self, index: int) -> list[Candidate]:
        """Those that are outlined on a frame, best first."""
        found = self.summary.analysis.candidates(index) if self.summary else ()
        return [each for each in found if each.label in self.labels(index, camera=each.camera)]

    def show_stored(self) -> None:
        """Show the analysis that is on the disk, when none is running."""
        self._analysis = lambda: stored_analysis(self._study, chosen_method())
        self._summarise()

    def follow(self, progress: Progress) -> None:
        if (self.summary and self.summary.complete) or not progress.done:
            return
        self._analysis = lambda: progress.analysis
        if self.summary is None or progress.done == progress.total:
            self._summarise()
        elif not self._rest.isActive():
            self._rest.start(round(1000 * max(SHORTEST_REST, REST_RATIO * self.summary.cost)))

    def set_sensitivity(self, sensitivity: float) -> None:
        self.sensitivity = sensitivity
        self._summarise()

    def close(self) -> None:
        self._rest.stop()
        for each in (self._summarising, self._judging):
            each.cancel()
        self.summary, self.events = None, []
        self._analysis = lambda: None

    def _summarise(self) -> None:
        self._rest.stop()
        first_gastric = self._editor.review.landmarks.gastric
        self._summarising.run(partial(_summary, self._analysis, self.sensitivity, first_gastric))

    def _take_summary(self, summary: Suggested | None) -> None:
        if summary:
            self.summary = summary
            if summary.complete:
                self._analysis = lambda: summary.analysis
            self.summarised.emit()
            self._judge()

    def _review_changed(self, before: Review) -> None:
        review = self._editor.review
        if review.landmarks.gastric != before.landmarks.gastric:
            self._summarise()
        if _judged_apart(before, review):
            self._judge()

    def _judge(self) -> None:
        """List the events with their verdicts. Referred ones are listed even with no analysis."""
        review, events = self._editor.review, self.suggested
        self._judging.run(lambda: (review, judge(review, events)))

    def _take_events(self, result: tuple[Review, list[Judged]]) -> None:
        self._judged, self.events = result
        self.events_changed.emit()


def _judged_apart(one: Review, other: Review) -> bool:
    return any(getattr(one, name) is not getattr(other, name) for name in JUDGEMENTS)


def _summary(
    fetch: Callable[[], Analysis | None], sensitivity: float, first_gastric: int | None
) -> Suggested | None:
    analysis, method = fetch(), chosen_method()
    if analysis is None:
        return None
    began = time.thread_time()
    synopsis = summarise(analysis, method, sensitivity=sensitivity, first_gastric=first_gastric)
    return Suggested(
        method,
        analysis,
        synopsis,
        Overview.of(analysis, synopsis, first_gastric),
        {mode: select_frames(mode, analysis, synopsis) for mode in ReadingMode},
        None if np.isnan(clock := analysis.clock).all() else np.array(clock),
        analysis.complete,
        proposed_landmarks(analysis, method),
        time.thread_time() - began,
    )
