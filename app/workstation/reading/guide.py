"""Leads through a read: which step is in front, and what one key does next."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.workstation.actions import Act, Actions
from app.workstation.panels.stack import Panels
from app.workstation.state.session import Session
from app.workstation.state.steps import GuideStep, Steps, unmarked
from core.review import Role


class Guide(QObject):
    changed = Signal()

    def __init__(self, session: Session, steps: Steps, panels: Panels, actions: Actions) -> None:
        super().__init__(panels)
        self._session, self._steps, self._panels, self._actions = session, steps, panels, actions
        self._begun = False
        """A study opens on its list of events, which is no sign that the reader starts there."""
        self._skipped_landmarks = False
        self._steps_of: dict[QWidget | None, GuideStep] = {
            **dict.fromkeys((panels.landmarks, panels.landmark_sheet), GuideStep.LANDMARKS),
            **dict.fromkeys(
                (panels.events, panels.sheet, panels.worms, panels.alike), GuideStep.EVENTS
            ),
            panels.hidden: GuideStep.HIDDEN,
            **dict.fromkeys((panels.findings, panels.similar), GuideStep.FINDINGS),
            panels.cleanliness: GuideStep.CLEANLINESS,
        }
        actions.bind({Act.NEXT_STEP: self._go_on})
        panels.currentChanged.connect(self._front_changed)
        panels.landmark_sheet.finished.connect(self._leave_landmarks)
        panels.events.cards.chosen.connect(self._front_changed)
        steps.changed.connect(self.changed)

    @property
    def front(self) -> GuideStep:
        return self._steps_of[self._panels.currentWidget()]

    @property
    def choosing(self) -> bool:
        """Whether the key for the next step picks a landmark's picture for now."""
        return self._panels.currentWidget() is self._panels.landmark_sheet

    @property
    def next(self) -> GuideStep:
        """The step in front if something is left of it, or else the first that is waiting."""
        left = [step for step, standing in self._steps.standings.items() if standing.left]
        if self._skipped_landmarks and GuideStep.LANDMARKS in left:
            left.remove(GuideStep.LANDMARKS)
        return (
            self.front if self._begun and self.front in left else next(iter(left), GuideStep.REPORT)
        )

    @property
    def all_done(self) -> bool:
        """Whether a pre-reader has handed over, with nothing left since."""
        handed_over = (
            self._steps.standings[GuideStep.REPORT].done and not self._session.review.locked
        )
        return handed_over and self.next is GuideStep.REPORT

    def go_to(self, step: GuideStep) -> None:
        """Bring a step to the front, at the next thing to do in it."""
        panels, review = self._panels, self._session.review
        self._session.said.emit("")  # the last step's words would cover this one's pictures
        waiting = self._steps.standings[step].left and not review.locked
        match step:
            case GuideStep.LANDMARKS if waiting:
                panels.find_landmark(unmarked(review.landmarks)[0])
            case GuideStep.LANDMARKS:
                panels.bring_up(panels.landmarks)
            case GuideStep.EVENTS | GuideStep.FINDINGS:
                staying = panels.currentWidget() in (panels.events, panels.sheet)
                events = panels.deciding if staying and self._begun else panels.preferred
                panel = events if step is GuideStep.EVENTS else panels.findings
                panels.bring_up(panel)
                if waiting:
                    panel.next_undecided()
            case GuideStep.HIDDEN:
                panels.bring_up(panels.hidden)
                panels.hidden.go_on()
            case GuideStep.CLEANLINESS:
                panels.bring_up(panels.cleanliness)
                panels.cleanliness.go_on()
            case GuideStep.REPORT:
                signs = self._session.reader.role is Role.PHYSICIAN or review.signature
                self._actions[Act.REPORT if signs else Act.HAND_OVER].trigger()
        self._front_changed()

    def _go_on(self) -> None:
        if self.choosing:
            self._panels.landmark_sheet.choose_current()
        elif self.all_done:
            self._actions[Act.WORKLIST].trigger()
        else:
            self.go_to(GuideStep.REPORT if self._session.review.locked else self.next)

    def _leave_landmarks(self) -> None:
        self._skipped_landmarks = True
        self.changed.emit()

    def _front_changed(self) -> None:
        self._begun = True
        self.changed.emit()
