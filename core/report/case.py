"""Everything that a report is made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.analysis import Analysis, Method, Status, Synopsis, summarise
from core.analysis.evidence import blank_evidence
from core.arrays import Array, Mask
from core.records import Record
from core.review import (
    Judged,
    Proposal,
    Review,
    Transit,
    Viewed,
    judge,
    propose_cecdai,
    propose_lewis,
)
from core.study import FieldOfView, Frame, Study
from core.study.rim import find_field
from core.study.time import Clock, study_clock

# Opening a study and glancing at it is not reading it.
_GLANCE = 0.1


@dataclass(frozen=True, eq=False)
class Case:
    """A snapshot, which a worker can use while the reader goes on editing."""

    study: Study | None
    """None where its files are gone, and only the record is left."""
    record: Record
    review: Review
    analysis: Analysis | None = None
    """It may be partial."""
    method: Method | None = None

    def with_review(self, review: Review) -> Case:
        """The same case after an edit. The events are not worked out again unless they must be."""
        edited = replace(self, review=review)
        if "synopsis" in vars(self) and edited._event_settings == self._event_settings:
            vars(edited)["synopsis"] = self.synopsis
        return edited

    @property
    def frame_count(self) -> int:
        return self.record.facts.frame_count

    @cached_property
    def files(self) -> Study | None:
        """The study with the fields of view that a reader drew, if they drew any."""
        return self.study and self.study.with_drawn(self.review.drawn_fields)

    @property
    def study_uid(self) -> str:
        """The DICOM study: the hospital's order's, or else the files' if the patient is theirs."""
        said = self.study.patient if self.study else None
        own = said.study_uid if said and said.id == self.review.patient.id else ""
        return self.review.study_uid or own

    @cached_property
    def cameras(self) -> int:
        if self.files:
            return self.files.cameras
        return self.record.cameras(self.review)

    @cached_property
    def clock(self) -> Clock:
        if self.study is None:
            return self.record.clock(self.review)
        burnt_in = self.analysis.clock if self.analysis else None
        return study_clock(self.study, self.review.timing, burnt_in)

    @cached_property
    def transit(self) -> Transit:
        return self.review.transit(self.clock)

    @cached_property
    def proposals(self) -> dict[str, Proposal[Any]]:
        """The Lewis score and CECDAI that follow from the findings, by their names."""
        return {
            "Lewis score": propose_lewis(self.review, self.transit),
            "CECDAI": propose_cecdai(self.review, self.transit),
        }

    @cached_property
    def rows(self) -> Array:
        """The first camera's ``EVIDENCE``, a row a frame; all pending with no analysis."""
        return self.analysis.rows if self.analysis else blank_evidence(self.frame_count)

    @cached_property
    def status(self) -> Array:
        """Each frame's ``Status``, for its cameras together."""
        status = np.full(self.frame_count, Status.PENDING, self.rows["status"].dtype)
        if self.analysis:
            for each in Status:
                status[self.analysis.frames_that_are(each)] = each
        return status

    @cached_property
    def synopsis(self) -> Synopsis | None:
        if self.analysis is None or self.method is None:
            return None
        sensitivity, gastric = self._event_settings
        return summarise(self.analysis, self.method, sensitivity=sensitivity, first_gastric=gastric)

    @cached_property
    def events(self) -> list[Judged]:
        return judge(self.review, self.synopsis.events if self.synopsis else ())

    @cached_property
    def viewed(self) -> Array:
        """A ``Viewed`` value for each frame. Nobody has seen one that is unreadable."""
        viewed = self.review.viewed(self.frame_count)
        viewed[self.status == Status.UNREADABLE] = Viewed.UNSEEN
        return viewed

    @property
    def unread(self) -> bool:
        """Whether no person has yet judged anything, so that a report is only a pre-read."""
        review = self.review
        judged = (review.findings, review.decisions, review.signatures, review.details.conclusion)
        scored = review.scores.lewis or review.scores.cecdai
        return not (any(judged) or scored or (self.viewed != Viewed.UNSEEN).mean() >= _GLANCE)

    @cached_property
    def inside_body(self) -> Mask:
        """The frames that the landmarks or the model put inside the body, and neither outside."""
        inside = np.zeros(self.frame_count, bool)
        if self.analysis:
            inside |= self.analysis.inside_body
        landmarks = self.review.landmarks
        if marked := list(landmarks.marked.values()):
            # After the last landmark the capsule may have been passed, if only into a stoma bag.
            inside[marked[0] : marked[-1] + 1] = True
        inside[: landmarks.gastric or 0] = False
        for rows in self.analysis.camera_rows if self.analysis else ():
            inside &= rows["status"] != Status.OUTSIDE
        return inside

    def frame(self, index: int, camera: int) -> Frame:
        """One camera's frame, from the picture that the record keeps or else from the study."""
        pixels = self.record.picture(index)
        if pixels is None:
            return Frame(index, None)
        if self.files:
            return of_camera(self.files.frame_of(index, pixels), camera)
        drawn = [FieldOfView(box, pane=box) for box in self.review.drawn_fields]
        first, *second = drawn or self.record.facts.fields or [find_field(pixels)]
        return of_camera(Frame(index, pixels, first, *second), camera)

    @property
    def _event_settings(self) -> tuple[float, int | None]:
        return self.review.sensitivity, self.review.landmarks.gastric


def of_camera(frame: Frame, camera: int) -> Frame:
    """One camera's frame; all of it if the fields have since been drawn as one."""
    cameras = frame.cameras()
    return cameras[camera] if camera < len(cameras) else frame
