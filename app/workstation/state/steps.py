"""The steps of a read, and what is left of each for this reader."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.workstation.state.hidden import Hidden, HiddenRun, hidden_in
from app.workstation.state.session import Session
from core.review import (
    Finding,
    Judged,
    Landmark,
    Landmarks,
    Reader,
    Role,
    Verdict,
    Viewed,
    is_unnamed,
)
from core.spans import Spans

MOST_HIDDEN = 8
"""The read asks for a look at this many hidden runs, the longest ones."""


class GuideStep(StrEnum):
    LANDMARKS = "Landmarks"
    EVENTS = "Events"
    HIDDEN = "Not visible"
    FINDINGS = "Findings"
    CLEANLINESS = "Cleanliness"
    REPORT = "Report"


@dataclass(frozen=True)
class Standing:
    left: int = 0
    """How many things the reader can do now."""
    pending: str = ""
    """Why the step cannot be called done, even with nothing left to do."""

    @property
    def done(self) -> bool:
        return not (self.left or self.pending)


def event_waits(reader: Reader, item: Judged) -> bool:
    """Whether this reader has still to decide an event. Referred ones wait for a physician."""
    return item.verdict is None or (
        item.verdict is Verdict.DEFERRED and reader.role is Role.PHYSICIAN
    )


def finding_waits(reader: Reader, finding: Finding) -> bool:
    """Whether a finding lacks a type, or is a pre-reader's that this physician must check."""
    unchecked = finding.referred or finding.role is Role.PRE_READER
    return is_unnamed(finding.type) or (unchecked and reader.role is Role.PHYSICIAN)


def unmarked(landmarks: Landmarks) -> list[Landmark]:
    known = {*landmarks.marked, *[Landmark.CAECAL] * landmarks.caecum_not_reached}
    return [each for each in Landmark if each not in known]


class Steps(QObject):
    changed = Signal()
    """``standings`` has changed."""
    hidden_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.standings: dict[GuideStep, Standing] = {}
        self.hidden = Hidden()
        for signal in (session.suggestions.summarised, session.places_changed):
            signal.connect(self._find_hidden)
        for signal in (session.editor.saved, session.suggestions.events_changed):
            signal.connect(self._count)
        session.trail.changed.connect(self._count)
        self._find_hidden()

    @property
    def thirds(self) -> Spans | None:
        """The tertiles; without study time, thirds of the small bowel's frames."""
        transit = self._session.transit
        if transit.tertiles or transit.small_bowel is None:
            return transit.tertiles
        return tuple(pairwise(np.linspace(*transit.small_bowel, 4).astype(int).tolist()))

    def looked_at(self, run: HiddenRun) -> bool:
        return bool((self._session.trail.own[run.samples] == Viewed.SEEN).all())

    def _find_hidden(self) -> None:
        if summary := self._session.suggestions.summary:
            self.hidden = hidden_in(summary.analysis, self._session.transit)
            self.hidden_changed.emit()
        self._count()

    def _count(self) -> None:
        session, review, reader = self._session, self._session.review, self._session.reader
        summary = session.suggestions.summary
        analysing = "" if summary and summary.complete else "analysing"
        whole = not (review.excerpts or (summary and summary.analysis.stills))
        missing, ungraded = len(unmarked(review.landmarks)), review.scores.cleanliness.count(None)
        gradable = self.thirds is not None or not ungraded
        finished = review.signature if reader.role is Role.PHYSICIAN else review.finished
        events, runs = session.suggestions.events, self.hidden.runs[:MOST_HIDDEN]
        standings = {
            GuideStep.LANDMARKS: Standing(missing)
            if whole or not missing
            else Standing(0, "optional"),
            GuideStep.EVENTS: Standing(
                sum(event_waits(reader, each) for each in events), analysing
            ),
            GuideStep.HIDDEN: Standing(sum(not self.looked_at(each) for each in runs), analysing),
            GuideStep.FINDINGS: Standing(
                sum(finding_waits(reader, each) for each in review.findings)
            ),
            GuideStep.CLEANLINESS: Standing(ungraded)
            if gradable
            else Standing(0, "needs landmarks"),
            GuideStep.REPORT: Standing(int(not finished)),
        }
        if standings != self.standings:
            self.standings = standings
            self.changed.emit()
