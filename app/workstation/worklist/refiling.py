"""Correcting a study that was filed under the wrong patient."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from app.hospital.patient_form import PatientForm
from app.jobs import Job
from app.widgets.controls import label, named
from app.widgets.dialogs import Question, tell
from app.widgets.fields import changed
from app.widgets.typed import typed_text
from core.errors import VillusError
from core.records import StudyCard, open_by_id, refile
from core.review import Patient, Reader, Review


class RefileQuestion(Question):
    def __init__(
        self, parent: QWidget, card: StudyCard, reader: Reader, done: Callable[[], object]
    ) -> None:
        super().__init__(parent, "Correct the patient")
        self._page, self._card, self._reader, self._done = parent, card, reader, done
        self.form = PatientForm()
        # The study's own date and accession are corrected in the open study.
        for caption in self.form.findChildren(QLabel):
            if caption.text() in ("Study date", "Accession"):
                self.form.rows.setRowVisible(caption, False)
        self.form.show_review(Review(card.patient))
        self.reason = named(QLineEdit(placeholderText="Needed for a signed study"), "Reason")
        self.form.add_row("Reason", self.reason)
        self.form.setMinimumWidth(460)
        words = (
            f"Say whose study {card.name} is. The wrong name is struck out of its record for good. "
            "A version that is already signed keeps it, so the report must be signed again."
        )
        self.ask(
            label(words, wrap=True), self.form, answers={"Cancel": None, "Correct": self._correct}
        )

    def _correct(self) -> None:
        self.form.check()
        patient = changed(Review(), self.form.values()).patient
        reason = typed_text(self.reason.text())
        if patient == self._card.patient:
            raise VillusError("That is the patient under whom it is filed now.")
        if self._card.summary.signed and not reason:
            raise VillusError("Amending a signed report needs a reason. Type one.")
        Job(
            partial(_refile, self._card, self._reader, patient, reason),
            owner=self._page,
            on_done=lambda _: self._done(),
            on_failure=partial(tell, self._page, "The patient was not corrected"),
        )


def _refile(card: StudyCard, reader: Reader, patient: Patient, reason: str) -> None:
    with open_by_id(card.fingerprint, reader, read_only=False) as record:
        refile(record, patient, reason)
