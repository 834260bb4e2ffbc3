"""The four lists, and which of them a key speaks to."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from app.workstation.actions import Act, Actions
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.panels.event_sheet import WormGallery
from app.workstation.panels.events import EventsPanel
from app.workstation.panels.findings import FindingsPanel
from app.workstation.panels.landmarks import ACTS as LANDMARK_ACTS
from app.workstation.panels.landmarks import LandmarksPanel
from app.workstation.state.pictures import Picture
from app.workstation.state.session import Session
from core.analysis import Candidate
from core.labels import Label
from core.review import Mark, Verdict

_DECIDING = Act.CONFIRM, Act.REJECT, Act.REFER, Act.RELABEL, Act.MERGE, Act.SPLIT


class Panels(QTabWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName("Side panel")
        self._session, self._actions = session, actions
        self.events = EventsPanel(session, actions)
        self.worms = WormGallery(session, actions)
        self.findings = FindingsPanel(session, actions)
        self.landmarks = LandmarksPanel(session, actions)
        panels: dict[Act, QWidget] = {
            Act.EVENTS: self.events,
            Act.WORMS: self.worms,
            Act.FINDINGS: self.findings,
            Act.LANDMARKS: self.landmarks,
        }
        for act, panel in panels.items():
            self.setTabToolTip(self.addTab(panel, act.caption), actions[act].toolTip())
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)

        slider = self.events.sensitivity
        actions.bind({act: partial(self.bring_up, panel) for act, panel in panels.items()})
        actions.bind({act: partial(self.landmarks.mark, at) for at, act in LANDMARK_ACTS.items()})
        actions.bind(
            {
                Act.NEXT_UNDECIDED: self._next_undecided,
                Act.CONFIRM: partial(self._decide, Verdict.CONFIRMED),
                Act.REJECT: partial(self._decide, Verdict.REJECTED),
                Act.REFER: partial(self._decide, Verdict.DEFERRED),
                Act.RELABEL: lambda: self._deciding.relabel(),
                Act.MERGE: lambda: self._deciding.merge(),
                Act.SPLIT: lambda: self._deciding.split(),
                Act.ADD_PICTURE: self.findings.form.pictures.add,
                Act.REJECT_REST: self.worms.reject_rest,
                Act.NEXT_PAGE: partial(self.worms.turn, 1),
                Act.PREVIOUS_PAGE: partial(self.worms.turn, -1),
                Act.FEWER: lambda: slider.setValue(slider.value() - 1),
                Act.MORE: lambda: slider.setValue(slider.value() + 1),
                Act.CAPTURE: self._capture,
                Act.DELETE_FINDING: self.findings.delete,
                Act.NOT_REACHED: self.landmarks.toggle_not_reached,
            }
        )
        self.currentChanged.connect(self._tab_changed)
        session.suggestions.events_changed.connect(self._count)
        session.editor.saved.connect(self._count)
        self._tab_changed()
        self._count()

    def bring_up(self, panel: QWidget) -> None:
        if self.isHidden():
            self._actions[Act.PANEL].trigger()
        self.setCurrentWidget(panel)
        panel.setFocus()

    def explain(self, picture: Picture, candidate: Candidate) -> None:
        self.bring_up(self.events)
        self.events.point_to(picture.index, candidate.label)
        self.events.inspector.explanation.explain(picture, candidate)
        box = (*candidate.outline.min(axis=0).tolist(), *candidate.outline.max(axis=0).tolist())
        self._session.set_look(spotlight=(picture.index, box))

    def point_to(self, label: Label, index: int) -> None:
        self.setCurrentWidget(self.events)
        self.events.point_to(index, label)

    def add_mark(self, index: int, mark: Mark) -> None:
        self.bring_up(self.findings)
        self.findings.add_mark(index, mark)

    def _capture(self) -> None:
        self.bring_up(self.findings)
        self.findings.capture()

    @property
    def _deciding(self) -> DecidingPanel[Any]:
        front = self.currentWidget()
        return front if isinstance(front, DecidingPanel) else self.events

    def _next_undecided(self) -> None:
        self.setCurrentWidget(self._deciding)
        self._deciding.next_undecided()

    def _decide(self, verdict: Verdict) -> None:
        self._deciding.decide(verdict)

    def _tab_changed(self) -> None:
        """A key decides only in the list that is in front."""
        front = self.currentWidget()
        for acts, panels in (
            (_DECIDING, (self.events, self.worms, self.findings)),
            ((Act.REJECT_REST, Act.NEXT_PAGE, Act.PREVIOUS_PAGE), (self.worms,)),
            ((Act.DELETE_FINDING, Act.ADD_PICTURE), (self.findings,)),
        ):
            for act in acts:
                self._actions[act].setEnabled(front in panels)
        self._session.set_look(spotlight=None)
        front.setFocus()

    def _count(self) -> None:
        suggestions = self._session.suggestions
        for panel, name, items in (
            (self.events, "Events", suggestions.events),
            (self.worms, "Worms", list(filter(self.worms.lists, suggestions.events))),
            (self.findings, "Findings", self._session.review.findings),
        ):
            text = f"{name}  {len(items):,}" if items else name
            if text != self.tabText(self.indexOf(panel)):
                self.setTabText(self.indexOf(panel), text)
