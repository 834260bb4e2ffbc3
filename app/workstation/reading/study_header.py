"""Whose study this is, and anything about it that the reader must not overlook."""

import html

from PySide6.QtWidgets import QFrame

from app.widgets.controls import SPACER, ElidedLine, label, row
from app.workstation.actions import Act, Actions
from app.workstation.state.session import Session
from core.report.dates import day
from core.review import Reader
from core.words import counted, duration, joined, listed

LONGEST_NAME = 28
WIDEST_PATIENT = 360


class StudyHeader(QFrame):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.name, self.facts = ElidedLine("heading"), ElidedLine("muted")
        self.name.ensurePolished()  # so that it is measured in its own font
        self.reader = actions.button(Act.READER, _captioned(session.reader))
        self.others = ElidedLine("warning")
        self.chips = {
            words: label(words, "chip")
            for words in ("Synthetic: not a patient", "Excerpts", "Pre-read", "Amending", "Signed")
        }
        self.chips["Signed"].setProperty("role", "signed")
        for chip in self.chips.values():
            chip.setFixedHeight(22)
        self.setLayout(
            row(
                *(actions.button(Act.WORKLIST), self.name, 4, self.facts),
                *(actions.button(Act.DETAILS), *self.chips.values(), SPACER, self.others),
                *(actions.button(Act.UNDO), actions.button(Act.REDO), 4),
                self.reader,
                margins=(6, 2, 8, 1),
            )
        )
        session.editor.saved.connect(self._refresh)
        session.sharing.changed.connect(self._show_others)
        session.places_changed.connect(self._refresh)
        self._refresh()

    def _show_others(self) -> None:
        names = [each.caption for each in self._session.sharing.others]
        self.others.setText(f"Also open: {listed(names)}" if names else "")

    def _refresh(self) -> None:
        session = self._session
        review, study, clock = session.review, session.study, session.clock
        studied, length = review.details.study_date, clock.duration
        if not clock.known:
            time = "no study time"
        else:
            time = f"{duration(length)} ({clock.source})" if length else f"time: {clock.source}"
        self.name.setText(review.patient.name or study.name)
        # The facts beside it are shortened first.
        room = self.name.fontMetrics().horizontalAdvance(self.name.text()) + 2
        self.name.setMinimumWidth(min(room, WIDEST_PATIENT))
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
            bool(review.amending),
            signed,
        )
        for chip, applies in zip(self.chips.values(), shown, strict=True):
            chip.setVisible(applies)
        self.chips["Amending"].setToolTip(f"<p>{html.escape(review.amending)}</p>")


def _captioned(reader: Reader) -> str:
    name = reader.name if len(reader.name) <= LONGEST_NAME else f"{reader.name[:LONGEST_NAME]}…"
    return joined(name.replace("&", "&&"), reader.role, "blind" if reader.role.blind else "")
