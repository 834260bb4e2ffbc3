"""The last look before signing: the conclusion, what disagrees with it, and what was not seen."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from app.report.scrolling import scrolling
from app.widgets.controls import SPACER, LayoutPart, column, label, named, row
from app.widgets.typed import typed_text
from core.report.concerns import Concern
from core.report.contents import Contents
from core.report.signing import Consent
from core.report.wording import acknowledgement, draft_conclusion
from core.words import joined

_MENDING = {
    "conclusion": "Change the text",
    "scores": "Change the scores",
    "findings": "Go back to the study",
}


class SignDialog(QDialog):
    mending = Signal(str)
    """The signer wants to change the part of the report with this topic instead."""

    def __init__(
        self, contents: Contents, concerns: Sequence[Concern], reader: str, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sign the report")
        self.setMinimumWidth(600)
        self._concerns, self._acknowledgement = concerns, acknowledgement(contents.reading)
        # Once it is signed, even an unread study's report is no longer a pre-read.
        as_signed = contents.model_copy(update={"state": "signed"})
        text = contents.text.conclusion or draft_conclusion(as_signed)
        conclusion = named(QPlainTextEdit(text, readOnly=True, tabChangesFocus=True), "Conclusion")
        conclusion.setFixedHeight(110)
        self.signer = named(QLineEdit(reader), "Signing physician")
        self.sign = QPushButton(f"Sign version {contents.version}", default=True)
        self.sign.setProperty("primary", True)
        cancel = QPushButton("Cancel")
        self._missing = label(role="small")
        self.ticks: list[QCheckBox] = []
        """One for each concern, and one for what is unseen or undecided."""
        questions = [part for concern in concerns for part in self._ask_about(concern)]
        if self._acknowledgement:
            words = f"This read has {self._acknowledgement}."
            tick = self._tick("I acknowledge this. It will be printed on the first page.", words)
            questions += [label(words, "warning", wrap=True), tick]
        who = joined(contents.patient.name.strip(), contents.patient.id.strip())
        self.setLayout(
            column(
                label(
                    who or "The patient is not named", "heading" if who else "warning", wrap=True
                ),
                label("Conclusion", "muted"),
                conclusion,
                6,
                *([scrolling(column(*questions, 6), 300)] if questions else []),
                label("Signing physician", "muted"),
                self.signer,
                label("This exact report is kept, and the study becomes read-only.", "small"),
                6,
                row(self._missing, SPACER, cancel, self.sign),
                margins=18,
            )
        )
        self.signer.textChanged.connect(self._allow)
        self.sign.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        (self.ticks[0] if self.ticks else self.signer).setFocus()
        self._allow()

    @property
    def consent(self) -> Consent:
        return Consent(typed_text(self.signer.text()), self._acknowledgement, self._concerns)

    def _ask_about(self, concern: Concern) -> list[LayoutPart]:
        first, _, changes = concern.words.partition("\n")
        mend = QPushButton(_MENDING[concern.topic], autoDefault=False)
        mend.clicked.connect(partial(self._mend, concern.topic))
        tick = self._tick("It is right as it stands", first)
        details = [label(changes, "small", wrap=True)] if changes else []
        return [label(first, "warning", wrap=True), *details, row(tick, SPACER, mend), 6]

    def _tick(self, caption: str, about: str) -> QCheckBox:
        tick = QCheckBox(caption)
        tick.setAccessibleDescription(about)
        tick.toggled.connect(self._allow)
        self.ticks.append(tick)
        return tick

    def _mend(self, topic: str) -> None:
        self.reject()
        self.mending.emit(topic)

    def _allow(self) -> None:
        unticked = sum(not tick.isChecked() for tick in self.ticks)
        if unticked:
            self._missing.setText(f"{unticked} still to answer above")
        else:
            self._missing.setText("" if self.signer.text().strip() else "Type the signer’s name")
        self.sign.setEnabled(not self._missing.text())
