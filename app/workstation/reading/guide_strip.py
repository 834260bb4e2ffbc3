"""The strip of a read's steps, with what is left of each; and, once it is signed, who signed."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QToolButton

from app.widgets import theme
from app.widgets.controls import SPACER, ElidedLine, named, restyle, row
from app.workstation.actions import Act, Actions
from app.workstation.reading.guide import Guide
from app.workstation.state.look_alikes import LookAlikes
from app.workstation.state.session import Session
from app.workstation.state.steps import GuideStep, Steps
from core.labels import WORMS
from core.report.dates import instant
from core.review import Role
from core.words import counted, joined

_ACTS = {
    GuideStep.LANDMARKS: Act.LANDMARKS,
    GuideStep.EVENTS: Act.EVENTS,
    GuideStep.HIDDEN: Act.HIDDEN,
    GuideStep.FINDINGS: Act.FINDINGS,
    GuideStep.CLEANLINESS: Act.CLEANLINESS,
    GuideStep.REPORT: Act.REPORT,
}
_ENDINGS = {Role.PHYSICIAN: "Report", Role.PRE_READER: "Hand over"}


class GuideStrip(QFrame):
    def __init__(
        self,
        session: Session,
        steps: Steps,
        guide: Guide,
        look_alikes: LookAlikes,
        actions: Actions,
    ) -> None:
        super().__init__()
        self._session, self._steps, self._guide = session, steps, guide
        self.buttons = {step: _step_button(step) for step in GuideStep}
        for step, button in self.buttons.items():
            button.setToolTip(actions[_ACTS[step]].toolTip())
            button.clicked.connect(partial(self._go_to, step))
        self.worms = actions.button(Act.WORMS, "Worms")
        self._look_alikes = look_alikes
        self.offer = actions.button(Act.OFFER, "Look-alikes", keyed=True)
        self.next = actions.button(Act.NEXT_STEP, "Next", keyed=True, primary=True)
        self.amend = actions.button(Act.AMEND, "Amend…")
        self.locked = ElidedLine("signed")
        self.locked.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(
            row(
                *(*self.buttons.values(), 8, self.worms, SPACER),
                *(self.locked, 8, self.amend, self.offer, 4, self.next),
                gap=2,
                margins=(6, 2, 8, 3),
            )
        )
        self.setMinimumWidth(600)  # less than long counts ask, so that none widens the window
        guide.changed.connect(self._refresh)
        session.editor.saved.connect(self._refresh)
        session.suggestions.events_changed.connect(self._count_worms)
        look_alikes.offer_changed.connect(self._show_offer)
        self._refresh()
        self._count_worms()
        self._show_offer()

    def _go_to(self, step: GuideStep, _checked: bool = False) -> None:
        self._guide.go_to(step)

    def _count_worms(self) -> None:
        self.worms.setVisible(any(each.label in WORMS for each in self._session.suggestions.events))

    def _show_offer(self) -> None:
        count = self._look_alikes.offered
        self.offer.set_caption(counted(count, "look-alike"))
        self.offer.setVisible(count > 0)

    def _refresh(self) -> None:
        review, role = self._session.review, self._session.reader.role
        ending = "Report" if review.signature else _ENDINGS.get(role, "Finish")
        for step, button in self.buttons.items():
            standing = self._steps.standings[step]
            words = f"{standing.left:,} left" if standing.left else standing.pending
            name = ending if step is GuideStep.REPORT else str(step)
            if step is GuideStep.FINDINGS:
                name += f" ({len(review.findings):,})"
                words = f"{standing.left:,} to check" if standing.left else ""
            elif step is GuideStep.REPORT:
                words = ""
            button.setText(joined(name, "" if review.locked else words))
            ticked = standing.done and (step is not GuideStep.FINDINGS or bool(review.findings))
            button.setIcon(theme.icon("confirm", theme.FOUND) if ticked else QIcon())
            button.setAccessibleDescription("Done" if ticked else "")
            button.setChecked(step is self._guide.front)
        coming = (ending if self._guide.next is GuideStep.REPORT else self._guide.next).lower()
        coming = "worklist" if self._guide.all_done else coming
        self.next.set_caption("Choose" if self._guide.choosing else f"Next: {coming}")
        self.next.setVisible(not review.locked)
        self.amend.setVisible(review.signature is not None)
        if signed := review.signature:
            who = f"Signed by {signed.signer}, {instant(signed.time)}"
            self.locked.setText(joined(who, f"version {signed.version}", "read-only"))
        else:
            self.locked.setText(review.locked)
        restyle(self, "locked" if review.locked else "header")


def _step_button(step: GuideStep) -> QToolButton:
    button = named(QToolButton(), step)
    button.setCheckable(True)
    button.setProperty("role", "step")
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setIconSize(QSize(14, 14))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button
