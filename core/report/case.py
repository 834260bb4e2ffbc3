"""Everything that a report is made from."""

from dataclasses import dataclass, replace
from functools import cached_property

from core.analysis import Analysis, Event, Method, Status, Synopsis, summarise
from core.analysis.evidence import blank_evidence
from core.arrays import Array, Pixels
from core.report.anonymity import may_show, without_identity
from core.review import Record, Review, Transit, Verdict, Viewed, Worm, decisions_on, worm_gallery
from core.study import Frame, Study
from core.study.time import Clock, study_clock

# Opening a study and glancing at it is not reading it.
_GLANCE = 0.1


@dataclass(frozen=True, eq=False)
class Case:
    """A snapshot, which a worker can use while the reader goes on editing."""

    study: Study
    record: Record
    review: Review
    analysis: Analysis | None = None
    """It may be partial."""
    method: Method | None = None
    original: Case | None = None
    """For an anonymous copy, the case that it was made from."""

    @property
    def anonymous(self) -> bool:
        return self.original is not None

    def anonymised(self) -> Case:
        return replace(self.with_review(without_identity(self.review)), original=self)

    def with_review(self, review: Review) -> Case:
        """The same case after an edit. The events are not worked out again unless they must be."""
        edited = replace(self, review=review)
        if "synopsis" in vars(self) and review.sensitivity == self.review.sensitivity:
            vars(edited)["synopsis"] = self.synopsis
        return edited

    @cached_property
    def clock(self) -> Clock:
        return study_clock(self.study, self.review.timing)

    @cached_property
    def transit(self) -> Transit:
        return self.review.transit(self.clock)

    @cached_property
    def rows(self) -> Array:
        """One ``EVIDENCE`` row a frame; all pending where there is no analysis."""
        return self.analysis.rows if self.analysis else blank_evidence(self.study.frame_count)

    @cached_property
    def synopsis(self) -> Synopsis | None:
        if self.analysis is None or self.method is None:
            return None
        return summarise(self.analysis, self.method, sensitivity=self.review.sensitivity)

    @cached_property
    def verdicts(self) -> dict[Event, Verdict | None]:
        events = self.synopsis.events if self.synopsis else ()
        decisions = decisions_on(self.review, events)
        return {e: d.verdict if d else None for e, d in zip(events, decisions, strict=True)}

    @cached_property
    def confirmed_worms(self) -> list[Worm]:
        worms = self.review.worms
        if self.analysis and self.synopsis:
            worms = worm_gallery(self.review, self.analysis, self.synopsis)
        return [worm for worm in worms if worm.verdict is Verdict.CONFIRMED]

    @cached_property
    def viewed(self) -> Array:
        """A ``Viewed`` value for each frame. Nobody has seen one that is unreadable."""
        viewed = self.review.viewed(self.study.frame_count)
        viewed[self.rows["status"] == Status.UNREADABLE] = Viewed.UNSEEN
        return viewed

    @property
    def unread(self) -> bool:
        """Whether no person has yet judged anything, so that a report is only a pre-read."""
        if self.original is not None:
            return self.original.unread
        review = self.review
        judged = (review.findings, review.decisions, review.signatures, review.details.conclusion)
        scored = review.scores.lewis or review.scores.cecdai
        return not (any(judged) or scored or (self.viewed != Viewed.UNSEEN).mean() >= _GLANCE)

    def may_show(self, index: int) -> bool:
        return not self.anonymous or may_show(self.review, index)

    def shown(self, frame: Frame) -> Pixels | None:
        """A frame's picture as it may be written; None if it is unreadable or withheld."""
        if frame.pixels is None or not self.may_show(frame.index):
            return None
        return frame.field.blank_margin(frame.pixels) if self.anonymous else frame.pixels

    def picture(self, index: int) -> Pixels | None:
        """The same for a frame's index, taking the picture that the record keeps if it can."""
        if not self.anonymous:
            return self.record.picture(index)
        if not self.may_show(index):
            return None
        # The study knows where its lettering is better than one kept picture can tell.
        with self.study.reader() as reader:
            return self.shown(reader.read(index))
