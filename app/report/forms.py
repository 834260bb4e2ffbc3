"""The editor's pages for what is typed: the patient and the conclusion."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QPushButton

from app.hospital.patient_form import PatientForm
from app.report.phrase_button import PhraseButton
from app.widgets.controls import SPACER, disable_because, label, row
from app.widgets.fields import Form, paragraphs
from app.widgets.typed import typed_text
from core.report import Case
from core.report.concerns import changes_since
from core.report.contents import Contents
from core.report.phrases import Topic
from core.report.reported_findings import targets
from core.review import INDICATIONS
from core.study import CAPSULES
from core.words import counted

_MOST_CHANGES = 6


class StudyForm(PatientForm):
    def __init__(self) -> None:
        super().__init__()
        self.add_heading("Procedure")
        indication = QLineEdit()
        indication.setAccessibleName("Indication")
        indication.setCompleter(
            QCompleter(INDICATIONS, indication, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        )
        self.phrases = PhraseButton(Topic.INDICATION, indication, usual=INDICATIONS)
        self.add_row("Indication", row(indication, self.phrases, grow=indication))
        self.tie(
            "details.indication",
            lambda: typed_text(indication.text()),
            indication.setText,
            indication.textChanged,
        )
        self.add_usual("details.capsule", "Capsule", CAPSULES)
        self.add_line("details.preparation", "Preparation")
        self.add_usual("details.complications", "Complications", ("None", "Capsule retention"))
        self.add_heading("Readers")
        self.add_line("details.pre_reader", "Pre-reader")
        self.add_line("details.physician", "Physician")


class ConclusionForm(Form):
    """The form for the conclusion, which follows the findings until the reader edits it."""

    reaffirmed = Signal()
    """The reader holds their words to be right, though the read has changed."""

    def __init__(self) -> None:
        super().__init__()
        self._draft = ""
        self._drafting = True
        self.conclusion = paragraphs("Conclusion")
        self._origin = label(role="small", wrap=True)
        self.redraft = QPushButton("Use the draft", autoDefault=False)
        self.redraft.setToolTip("Replace this text with one put together from the findings")
        self.phrases = PhraseButton(Topic.CONCLUSION, self.conclusion)
        self.rows.addRow(row(label("Conclusion", "heading"), SPACER, self.phrases))
        self.rows.addRow(self.conclusion)
        self.rows.addRow(row(self._origin, self.redraft, grow=self._origin))
        self._changes = label(role="warning", wrap=True)
        self.still_holds = QPushButton("It still holds", autoDefault=False)
        self.still_holds.clicked.connect(self.reaffirmed)
        # The words have a row to themselves, or the form would not make room for their lines.
        self._stale = row(SPACER, self.still_holds)
        self.rows.addRow(self._changes)
        self.rows.addRow(self._stale)
        self._show_changes("")
        self.conclusion.textChanged.connect(self._typed)
        self.redraft.clicked.connect(self._use_draft)
        self.tie("details.conclusion", self._own_words, self._show_words, self.redraft.clicked)
        recommendation = paragraphs("Recommendation")
        recommendation.setFixedHeight(96)
        offered = PhraseButton(Topic.RECOMMENDATION, recommendation)
        self.rows.addRow(
            row(label("Recommendation", "heading"), SPACER, offered, margins=(0, 10, 0, 0))
        )
        self.rows.addRow(recommendation)
        read, show = recommendation.toPlainText, recommendation.setPlainText
        self.tie("details.recommendation", read, show, recommendation.textChanged)
        self.add_heading("Enteroscopy")
        self.target = self.add_choice("details.target", "Target", [("None", None)])
        self._route = label(role="small", wrap=True)
        self.rows.addRow(self._route)
        self._compared = label(role="small", wrap=True)
        self.uncompare = QPushButton("Leave out", autoDefault=False)
        self.uncompare.setAccessibleName("Leave out the comparison")
        self.uncompare.clicked.connect(lambda: self.edited.emit("details.compared_with", ""))
        self._comparison = row(
            self._compared, self.uncompare, margins=(0, 10, 0, 0), grow=self._compared
        )
        self.rows.addRow(self._comparison)
        self.rows.setRowVisible(self._comparison, False)
        self._explain()

    def show_contents(self, case: Case, contents: Contents) -> None:
        self._draft = contents.draft_conclusion
        if self._drafting and self.conclusion.toPlainText() != self._draft:
            self._show_words("")
        self._show_changes("" if case.review.signature else changes_since(contents, case.review))
        self.rows.setRowVisible(self._comparison, contents.follow_up is not None)
        if contents.follow_up and contents.follow_up.problem:
            self._compared.setText(
                f"The earlier study cannot be compared: {contents.follow_up.problem}."
            )
        else:
            self._compared.setText("The report states the change since an earlier study.")
        self._show_targets(case, contents)

    def _show_changes(self, changes: str) -> None:
        lines = changes.splitlines()
        if more := len(lines[_MOST_CHANGES:]):
            lines[_MOST_CHANGES:] = [f"And {counted(more, 'more change')}."]
        self._changes.setText("\n".join(["The read has changed since you wrote this.", *lines]))
        self.rows.setRowVisible(self._changes, bool(changes))
        self.rows.setRowVisible(self._stale, bool(changes))

    def _show_targets(self, case: Case, contents: Contents) -> None:
        choices = [
            (f"{number}. {finding.type}, {case.clock.describe(finding.picture)}", finding.id)
            for number, finding in targets(case)
        ]
        self.target.offer([("None", None), *choices])
        self.target.show_value(case.review.details.target)
        disable_because(self.target, "" if choices else "No finding lies in the small bowel.")
        if route := contents.route:
            words = f"Transit index {route.transit_index:.2f}: {route.route} route."
        elif not choices:
            words = "There is no finding in the small bowel, or its landmarks are not marked."
        elif contents.journey.small_bowel_s is None:
            words = "No route can be suggested without the small bowel’s transit time."
        else:
            words = "Pick a finding to have a route suggested from its transit index."
        self._route.setText(words)

    def _own_words(self) -> str:
        return "" if self._drafting else self.conclusion.toPlainText()

    def _show_words(self, words: str) -> None:
        self._drafting = not words
        self.conclusion.blockSignals(True)
        self.conclusion.setPlainText(words or self._draft)
        self.conclusion.blockSignals(False)
        self._explain()

    def _typed(self) -> None:
        self._drafting = self.conclusion.toPlainText() == self._draft
        self._explain()
        self.edited.emit("details.conclusion", self._own_words())

    def _use_draft(self) -> None:
        # Typed over rather than set, so that the text box's own undo brings the words back.
        self.conclusion.selectAll()
        self.conclusion.insertPlainText(self._draft)

    def _explain(self) -> None:
        disable_because(self.redraft, "This is the draft already." * self._drafting)
        if self._drafting:
            self._origin.setText("Put together from the confirmed findings. Edit it freely.")
        elif self._own_words().strip():
            self._origin.setText("Your own words: they no longer follow the findings.")
        else:
            self._origin.setText("While this is empty, the report prints the draft.")
