"""Searches for what looks alike, when the reader asks and after what they enter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.jobs import Latest
from app.workstation.state.session import Session
from app.workstation.state.suggestions import Suggested
from core.analysis import Analysis
from core.analysis.evidence import Box
from core.analysis.similar import Place, alike_events, look_alikes, similar_places, similar_to_box
from core.review import UNNAMED, Finding, Judged, Picture, Review, Verdict
from core.spans import Span
from core.study import Study


@dataclass(frozen=True)
class SimilarPlaces:
    origin: Place
    """What was searched for. It has a box only if the reader drew one."""
    finding: Finding
    """The finding that holds the origin, or the one that the first added sighting will begin."""
    places: Sequence[Place]


@dataclass(frozen=True)
class AlikeEvents:
    """The ids of events that were just rejected, and of undecided ones that look like them."""

    rejected: frozenset[str]
    offered: frozenset[str]


class LookAlikes(QObject):
    """Finds look-alikes and offers them. It decides, hides and moves nothing itself."""

    found = Signal(object)
    """The ``SimilarPlaces`` that the reader asked for."""
    offer_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._offer: SimilarPlaces | AlikeEvents | None = None
        self._undecided: set[str] = set()
        self._searching = Latest(self, on_done=self.found.emit, on_failure=session.said.emit)
        self._offering = Latest(self, on_done=self._set_offer, on_failure=session.said.emit)
        session.editor.saved.connect(self._after_capture)
        session.suggestions.events_changed.connect(self._after_rejection)

    @property
    def offered(self) -> int:
        """How many places or events are on offer. None are, once its cause has been undone."""
        offer, session = self._offer, self._session
        if offer is None or session.review.locked:
            return 0
        if isinstance(offer, SimilarPlaces):
            stands = any(each.id == offer.finding.id for each in session.review.findings)
            return len(offer.places) * stands
        events = session.suggestions.events
        stands = any(e.id in offer.rejected and e.verdict is Verdict.REJECTED for e in events)
        return len(offer.offered & self._undecided) * stands

    @property
    def offer(self) -> SimilarPlaces | AlikeEvents | None:
        return self._offer if self.offered else None

    def withdraw_offer(self) -> None:
        self._set_offer(None)

    def search(self, index: int, chosen: object = None, box: Box | None = None) -> None:
        """Look for places like this frame. ``chosen`` picks among the findings that hold it."""
        session = self._session
        if (summary := session.suggestions.summary) is None:
            session.said.emit("Nothing has been analysed yet, so nothing can be compared.")
            return
        picture = Picture(index, session.viewing.camera)
        holding = session.review.findings_holding(picture)
        holding.sort(key=lambda each: each != chosen)
        finding = holding[0] if holding else Finding.captured(UNNAMED, picture)
        origin = Place(index, picture.camera, box, 1)
        self._searching.run(partial(_similar, session.study, summary, origin, finding))

    def _after_capture(self, before: Review) -> None:
        session, review = self._session, self._session.review
        if review.findings is before.findings:
            return
        known = {each.id for each in before.findings}
        new = [each for each in review.findings if each.id not in known and not each.suggested]
        own = [each for each in new if each.reader == session.reader]
        if own and (summary := session.suggestions.summary):
            self._offering.run(partial(_like_finding, summary.analysis, review, own[-1]))
        self.offer_changed.emit()

    def _after_rejection(self) -> None:
        session, events = self._session, self._session.suggestions.events
        rejected = [
            each
            for each in events
            if each.id in self._undecided and each.verdict is Verdict.REJECTED
            if each.by and each.by.reader == session.reader
        ]
        undecided = [each for each in events if each.verdict is None]
        self._undecided = {each.id for each in undecided}
        if rejected and (summary := session.suggestions.summary):
            self._offering.run(partial(_like_events, summary.analysis, rejected, undecided))
        self.offer_changed.emit()

    def _set_offer(self, offer: SimilarPlaces | AlikeEvents | None) -> None:
        self._offer = offer
        self.offer_changed.emit()


def _similar(study: Study, summary: Suggested, origin: Place, finding: Finding) -> SimilarPlaces:
    analysis, own = summary.analysis, _frames_of([finding])
    if origin.box is None:
        places = similar_places(analysis, origin.index, origin.camera, apart_from=own)
    else:
        with study.reader() as reader:
            frame = reader.read(origin.index).cameras()[origin.camera]
        places = similar_to_box(
            analysis, summary.method, frame, origin.box, origin.camera, apart_from=own
        )
    return SimilarPlaces(origin, finding, places)


def _like_finding(analysis: Analysis, review: Review, finding: Finding) -> SimilarPlaces:
    left_out = [(0, review.landmarks.gastric or 0), *_frames_of(review.findings)]
    places = look_alikes(analysis, finding.picture, finding.camera, left_out)
    return SimilarPlaces(Place(finding.picture, finding.camera, None, 1), finding, places)


def _like_events(
    analysis: Analysis, rejected: Sequence[Judged], undecided: Sequence[Judged]
) -> AlikeEvents:
    events = [each.event for each in undecided]
    alike = {id(like) for each in rejected for like in alike_events(analysis, each.event, events)}
    return AlikeEvents(
        frozenset(each.id for each in rejected),
        frozenset(each.id for each in undecided if id(each.event) in alike),
    )


def _frames_of(findings: Sequence[Finding]) -> list[Span]:
    return [(one.start, one.stop) for each in findings for one in each.stretches]
