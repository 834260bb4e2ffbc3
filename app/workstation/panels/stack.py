"""The panels beside the viewer, one in front at a time, and which of them a key speaks to."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from app.settings import settings
from app.workstation.actions import Act, Actions
from app.workstation.panels.cleanliness import CleanlinessPanel
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.panels.event_list import EventsPanel
from app.workstation.panels.event_sheet import AlikeSheet, EventSheet, WormGallery
from app.workstation.panels.finding_list import FindingsPanel
from app.workstation.panels.hidden_list import HiddenPanel
from app.workstation.panels.judging import JudgingPanel
from app.workstation.panels.landmark_list import ACTS as LANDMARK_ACTS
from app.workstation.panels.landmark_list import LandmarksPanel
from app.workstation.panels.landmark_sheet import LandmarkSheet
from app.workstation.panels.similar_sheet import SimilarSheet
from app.workstation.state.frame_cache import DecodedFrame
from app.workstation.state.look_alikes import LookAlikes, SimilarPlaces
from app.workstation.state.session import Session
from app.workstation.state.steps import Steps
from core.analysis import Candidate
from core.analysis.evidence import Box
from core.labels import Label
from core.review import Landmark, Mark, Verdict

_AS_SHEET = "layout/sheet"
type AnyPanel = (
    DecidingPanel[Any]
    | SimilarSheet
    | HiddenPanel
    | LandmarksPanel
    | LandmarkSheet
    | CleanlinessPanel
)


class Panels(QStackedWidget):
    """The panels beside the viewer, one in front. It is empty until ``assemble`` has run."""

    def __init__(self, session: Session, look_alikes: LookAlikes, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName("Side panel")
        self._session, self._look_alikes, self._actions = session, look_alikes, actions
        self._cards: dict[QWidget, QWidget] = {}

    def assemble(self, steps: Steps) -> Iterator[None]:
        """Make the panels, pausing after each."""
        session, actions = self._session, self._actions
        self.events = yield from self._add(EventsPanel(session, actions))
        self.sheet = yield from self._add(EventSheet(session, actions))
        self.worms = yield from self._add(WormGallery(session, actions))
        self.alike = yield from self._add(AlikeSheet(session, actions))
        self.similar = yield from self._add(SimilarSheet(session, actions))
        self.hidden = yield from self._add(HiddenPanel(session, steps))
        self.findings = yield from self._add(FindingsPanel(session, actions))
        self.landmarks = yield from self._add(LandmarksPanel(session, actions))
        self.landmark_sheet = yield from self._add(LandmarkSheet(session))
        self.cleanliness = yield from self._add(CleanlinessPanel(session, steps, actions))
        self._before_look_alikes: QWidget = self.events
        self._look_alikes.found.connect(self._show_places)
        self.alike.emptied.connect(self.leave_look_alikes)
        self.landmarks.searching.connect(self.find_landmark)
        self.landmark_sheet.finished.connect(partial(self.bring_up, self.landmarks))
        self.currentChanged.connect(lambda: session.set_viewing(spotlight=None))

    def bind(self) -> None:
        """Give the panels their keys."""
        actions = self._actions
        simple: dict[Act, QWidget] = {
            Act.WORMS: self.worms,
            Act.FINDINGS: self.findings,
            Act.LANDMARKS: self.landmarks,
            Act.HIDDEN: self.hidden,
            Act.CLEANLINESS: self.cleanliness,
        }
        slider = self.events.sensitivity
        actions.bind({act: partial(self.bring_up, panel) for act, panel in simple.items()})
        actions.bind({act: partial(self.landmarks.mark, at) for at, act in LANDMARK_ACTS.items()})
        actions.bind(
            {
                Act.EVENTS: lambda: self.bring_up(self.preferred),
                Act.SHEET: self._switch_events,
                Act.NEXT_UNDECIDED: self._next_undecided,
                Act.CONFIRM: self._confirm,
                Act.REJECT: lambda: self.deciding.decide(Verdict.REJECTED),
                Act.REFER: lambda: self.deciding.decide(Verdict.DEFERRED),
                Act.RELABEL: lambda: self.deciding.relabel(),
                Act.MERGE: lambda: self.deciding.merge(),
                Act.SPLIT: lambda: self.deciding.split(),
                Act.REJECT_REST: lambda: self._paged.reject_rest(),
                Act.NEXT_PAGE: lambda: self._paged.turn(1),
                Act.PREVIOUS_PAGE: lambda: self._paged.turn(-1),
                Act.FEWER: lambda: slider.setValue(slider.value() - 1),
                Act.MORE: lambda: slider.setValue(slider.value() + 1),
                Act.SIMILAR: self._find_similar,
                Act.OFFER: self._take_up_offer,
                Act.CAPTURE: self._capture,
                Act.ADD_PICTURE: self.findings.form.pictures.add,
                Act.DELETE_FINDING: self.findings.delete,
                Act.NOT_REACHED: self.landmarks.toggle_not_reached,
            }
        )

    @property
    def preferred(self) -> DecidingPanel[Any]:
        """The way of going through events that this user chose last."""
        return self.sheet if settings().value(_AS_SHEET, True, bool) else self.events

    @property
    def deciding(self) -> DecidingPanel[Any]:
        front = self.currentWidget()
        return front if isinstance(front, DecidingPanel) else self.preferred

    @property
    def shows_sheet(self) -> bool:
        return isinstance(self.currentWidget(), EventSheet | LandmarkSheet | SimilarSheet)

    @property
    def shows_look_alikes(self) -> bool:
        return self.currentWidget() in (self.alike, self.similar)

    def out_of_place(self) -> dict[Act, str]:
        """The keys that have no meaning in the panel in front, each with the reason."""
        front = self.currentWidget()
        reasons: dict[Act, str] = {}
        if not isinstance(front, DecidingPanel):
            acts = [Act.REJECT, Act.REFER, Act.RELABEL, Act.MERGE, Act.SPLIT]
            acts += [Act.CONFIRM] * (front not in (self.cleanliness, self.similar))
            words = f"Go to the events ({Act.EVENTS.key}) or findings ({Act.FINDINGS.key}) first."
            reasons |= dict.fromkeys(acts, words)
        if not isinstance(front, EventSheet):
            words = f"That is for the sheet of events ({Act.SHEET.key})."
            reasons |= dict.fromkeys((Act.REJECT_REST, Act.NEXT_PAGE, Act.PREVIOUS_PAGE), words)
        if front is not self.findings:
            words = f"Choose a finding ({Act.FINDINGS.key}) first."
            reasons |= dict.fromkeys((Act.DELETE_FINDING, Act.ADD_PICTURE), words)
        return reasons

    def bring_up(self, panel: QWidget) -> None:
        if self.isHidden():
            self._actions[Act.PANEL].trigger()
        self._show(panel)

    def take_keys(self) -> None:
        """Give the keyboard to the cards in front. A focus proxy would make Tab skip controls."""
        if (front := self.currentWidget()) is not None:
            self._cards[front].setFocus()

    def find_landmark(self, landmark: Landmark) -> None:
        self.bring_up(self.landmark_sheet)
        self.landmark_sheet.begin(landmark)

    def find_similar_to_box(self, index: int, box: Box) -> None:
        self._session.set_viewing(tool=None, spotlight=(index, box))
        self._look_alikes.search(index, self.findings.cards.current, box)

    def leave_look_alikes(self) -> None:
        """Back to the panel, and the frame, from which the reader came."""
        places, before = self.currentWidget() is self.similar, self._before_look_alikes
        self.bring_up(before)
        if places:
            origin = self.similar.search.origin
            self._session.go_to(origin.index, origin.camera)
        elif isinstance(before, JudgingPanel):
            before.resume()

    def explain(self, picture: DecodedFrame, candidate: Candidate) -> None:
        self.bring_up(self.events)
        self.events.point_to(picture.index, candidate.label)
        self.events.inspector.explanation.explain(picture, candidate)
        box = (*candidate.outline.min(axis=0).tolist(), *candidate.outline.max(axis=0).tolist())
        self._session.set_viewing(spotlight=(picture.index, box))

    def point_to(self, label: Label, index: int) -> None:
        self._show(self.events)
        self.events.point_to(index, label)

    def add_mark(self, index: int, mark: Mark) -> None:
        self.bring_up(self.findings)
        self.findings.add_mark(index, mark)

    def _show(self, panel: QWidget) -> None:
        """Bring a panel to the front.

        If the viewer shows frames from across a tertile or a hidden run, it goes back to the
        panel's chosen event or finding.
        """
        self.setCurrentWidget(panel)
        self.take_keys()
        playback = self._session.playback
        spread = playback.arrived and len(playback.screen) > playback.per_screen
        if spread and isinstance(panel, DecidingPanel) and panel.cards.current is not None:
            panel.visit(panel.cards.current)

    def _add[Panel: AnyPanel](self, panel: Panel) -> Generator[None, None, Panel]:
        self._cards[panel] = panel.cards
        yield
        self.addWidget(panel)
        panel.ensurePolished()
        yield
        return panel

    @property
    def _paged(self) -> EventSheet:
        front = self.currentWidget()
        return front if isinstance(front, EventSheet) else self.sheet

    def _find_similar(self) -> None:
        if picture := self._session.hold():
            self._look_alikes.search(picture.index, self.findings.cards.current)

    def _take_up_offer(self) -> None:
        offer = self._look_alikes.offer
        self._look_alikes.withdraw_offer()
        if isinstance(offer, SimilarPlaces):
            self._show_places(offer)
        elif offer:
            self._bring_up_look_alikes(self.alike)
            self.alike.show_offer(offer)
        else:
            self._session.said.emit(f"No look-alike is on offer. {Act.SIMILAR.key} searches.")

    def _show_places(self, search: SimilarPlaces) -> None:
        self._bring_up_look_alikes(self.similar)
        self.similar.show_places(search)

    def _bring_up_look_alikes(self, sheet: QWidget) -> None:
        if not self.shows_look_alikes:
            self._before_look_alikes = self.currentWidget() or self._before_look_alikes
        self.bring_up(sheet)

    def _switch_events(self) -> None:
        to_sheet = not isinstance(self.currentWidget(), EventSheet)
        settings().setValue(_AS_SHEET, to_sheet)
        self.bring_up(self.preferred)
        if to_sheet:
            self.sheet.turn_to(self.events.cards.current)

    def _capture(self) -> None:
        if self.currentWidget() is self.similar:
            self.similar.capture()
        else:
            self.bring_up(self.findings)
            self.findings.capture()

    def _confirm(self) -> None:
        if self.currentWidget() is self.cleanliness:
            self.cleanliness.accept_proposal()
        elif self.currentWidget() is self.similar:
            self.similar.add_sighting()
        else:
            self.deciding.decide(Verdict.CONFIRMED)

    def _next_undecided(self) -> None:
        """Select the next undecided item: a finding while any is left there, or else an event."""
        panel = self.deciding
        if panel is self.findings and not any(map(panel.is_undecided, panel.cards.items)):
            panel = self.preferred
        self._show(panel)
        panel.next_undecided()
