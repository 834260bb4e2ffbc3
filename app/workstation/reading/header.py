"""Whose study this is, and anything about it that the reader must not overlook."""

from PySide6.QtWidgets import QFrame

from app.widgets.controls import STRETCH, Line, label, row
from app.workstation.actions import Act, Actions
from app.workstation.state.session import Session
from core.report.dates import day
from core.words import counted, duration, joined


class Header(QFrame):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "header")
        self._session = session
        self.name, self.facts = Line("heading"), Line("muted")
        self.chips = {
            words: label(words, "chip")
            for words in ("Synthetic: not a patient", "Excerpts", "Pre-read", "Signed")
        }
        for chip in self.chips.values():
            chip.setFixedHeight(22)
        self.setLayout(
            row(
                *(actions.button(Act.WORKLIST), self.name, 4, self.facts),
                *(actions.button(Act.DETAILS), *self.chips.values(), STRETCH),
                *(actions.button(Act.UNDO), actions.button(Act.REDO), 4),
                actions.button(Act.REPORT, "Report", primary=True),
                margins=(6, 4, 8, 5),
            )
        )
        session.editor.saved.connect(self._refresh)
        session.places_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        review, study, clock = session.review, session.study, session.clock
        studied, length = review.details.study_date, clock.duration
        if not clock.known:
            time = "no study time"
        else:
            time = f"{duration(length)} ({clock.source})" if length else f"time: {clock.source}"
        self.name.setText(review.patient.name or study.name)
        self.facts.setText(
            joined(
                review.patient.id,
                day(studied) if studied else "",
                counted(study.frame_count, "frame"),
                time,
            )
        )
        signed = review.signature is not None
        shown = (
            study.synthetic,
            review.excerpts,
            review.pre_read and not signed,
            signed,
        )
        for chip, applies in zip(self.chips.values(), shown, strict=True):
            chip.setVisible(applies)
