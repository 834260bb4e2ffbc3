"""The dialog in which a report is written, signed and exported."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QPushButton, QScrollArea, QTabWidget, QWidget

from app.jobs import Job
from app.report.chosen_report import Shown
from app.report.export_menu import ExportMenu
from app.report.forms import ConclusionForm, StudyForm
from app.report.letterhead import LetterheadForm, remember_letterhead, usual_letterhead
from app.report.passing import Doubtful, PassQuestion, doubtful
from app.report.preview import Preview
from app.report.score_forms import ScoresForm
from app.report.scrolling import scrolling
from app.report.signer import Signer
from app.widgets.controls import ENTER_KEYS, ElidedLine, column, label, row, styled_box
from app.widgets.dialogs import resize_within_screen
from app.widgets.fields import Changes, ChoiceBox, Form, changed, value_at
from core.errors import VillusError
from core.report import Case, wording
from core.report.contents import Contents
from core.report.dates import instant
from core.report.report import Report
from core.report.signing import report_of, versions
from core.review import Letterhead
from core.review.checks import check_edit
from core.words import counted

_PAUSE_MS = 350
"""Typing is saved and previewed once it has paused for this long."""
_SIZE = QSize(1400, 960)
_FORM_WIDTH = 500
_OWN_WORDS = ("details.conclusion", "details.recommendation")
_BASIS = "details.conclusion_basis"


class ReportEditor(QDialog):
    """The report's forms and preview. It emits edits, and gets the result by ``set_case``."""

    edited = Signal(str, object)
    """Words for the undo list, and a function from a review to the edited one."""
    signed = Signal()
    """A signature has been entered in the record."""

    def __init__(self, case: Case, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self.setModal(True)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        resize_within_screen(self, _SIZE)
        self.case = case
        """With every edit made here, saved yet or not."""
        self._typed: Changes = {}
        self._unsaved: Changes = {}
        self._contents: Contents | None = None
        """Those of the current report, as it was last on screen."""
        self._passed: frozenset[str] = frozenset()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._commit)

        self.study, self.scores = StudyForm(), ScoresForm()
        self.conclusion, self.letterhead = ConclusionForm(), LetterheadForm()
        self._forms: dict[str, Form] = {
            "Patient": self.study,
            "Scores": self.scores,
            "Conclusion": self.conclusion,
            "Letterhead": self.letterhead,
        }
        self.preview = Preview()
        self.lock = label(role="warning", wrap=True)
        self.state, self.status = label(role="chip"), ElidedLine("muted")
        self.version = ChoiceBox("Version to show and export", [("Current report", None)])
        self.anonymous = QCheckBox("Anonymous")
        self.anonymous.setToolTip("Without names, ids, dates, typed text, lettering or any face")
        self.withheld = QPushButton(autoDefault=False)
        self.exports = ExportMenu(self._shown, self)
        self.signer = Signer(self)
        self.sign = self.signer.button
        self._lay_out()
        self._connect()
        self._show_review()

    def set_case(self, case: Case) -> None:
        """Take up what has been saved. Edits that are still on their way stay on screen."""
        if case.review.locked:
            self._typed, self._unsaved = {}, {}
        self._unsaved = {
            key: value
            for key, value in self._unsaved.items()
            if value_at(case.review, key) != value
        }
        review = changed(case.review, self._unsaved | self._typed)
        if review != self.case.review or case.analysis is not self.case.analysis:
            self.case = case.with_review(review)
            self._show_review()
            self._preview()
        elif review.journal is not self.case.review.journal:
            # A conflict can come or go without any value changing.
            self.case = self.case.with_review(review)
        self.signer.follow(self.case, saved=not (self._unsaved or self._typed))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        review = self.case.review
        if review.letterhead == Letterhead() and not (review.signatures or self._locked):
            for name, value in vars(usual_letterhead()).items():
                self._edit(f"letterhead.{name}", value)
        self._commit()
        self._preview()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        if self.signer.busy:
            return
        if self.exports.busy:
            self.exports.ask_to_stop(partial(self.done, result))
            return
        self._finish_typing()
        self.preview.stop()
        super().done(result)

    @property
    def _locked(self) -> str:
        viewing = "This study is open for viewing only." if self.case.record.read_only else ""
        return self.case.review.locked or viewing

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        for caption, form in self._forms.items():
            self.tabs.addTab(scrolling(column(form, margins=(16, 14, 16, 14))), caption)
        self.lock.setContentsMargins(16, 10, 16, 10)
        forms = styled_box("", column(self.lock, self.tabs, gap=0, grow=self.tabs))
        forms.setFixedWidth(_FORM_WIDTH)
        self.copy = _button("Copy text", "Ctrl+Shift+C", self.exports.copy_text)
        self.printing = _button("Print…", "Ctrl+P", self.exports.print_report)
        export = QPushButton("Export", autoDefault=False)
        export.setMenu(self.exports)
        choices = (self.version, self.withheld, self.anonymous, 8)
        buttons = (self.copy, self.printing, export, self.sign, _button("Close", "", self.reject))
        bar = row(self.state, 4, self.status, *choices, *buttons, margins=10, grow=self.status)
        body = row(forms, self.preview, gap=0, grow=self.preview)
        self.setLayout(column(body, styled_box("bar", bar), gap=0, grow=body))
        self.withheld.hide()

    def _connect(self) -> None:
        for form in self._forms.values():
            form.edited.connect(self._edit)
        self.conclusion.reaffirmed.connect(self._reaffirm)
        self.scores.described.connect(partial(self.edited.emit, "Describe the finding"))
        self.preview.shown.connect(self._previewed)
        self.exports.said.connect(self._say)
        self.anonymous.toggled.connect(self._preview)
        self.version.activated.connect(self._choose_version)
        self.withheld.clicked.connect(self._ask_to_pass)
        self.sign.clicked.connect(self._sign_or_amend)
        self.signer.edited.connect(self.edited)
        self.signer.said.connect(self._say)
        self.signer.failed.connect(self.exports.complain)
        self.signer.working.connect(self.tabs.setDisabled)
        self.signer.mending.connect(self._mend)
        self.signer.signed.connect(self._signed)

    def _show_review(self) -> None:
        review = self.case.review
        for form in self._forms.values():
            form.show_review(review)
            form.setEnabled(not self._locked)
        amending = f"Amending: {review.amending}" if review.amending else ""
        self.lock.setText(self._locked or amending)
        self.lock.setVisible(bool(self.lock.text()))
        chosen = self.version.value()
        earlier = [
            (f"Version {name}: {each.signer}, {instant(each.time)}", each)
            for name, each in versions(review).items()
            if each != review.signature
        ]
        self.version.offer([("Current report", None), *earlier])
        self.version.show_value(chosen)
        self.version.setMinimumContentsLength(13)
        self.version.setVisible(bool(earlier))

    def _edit(self, key: str, value: object) -> None:
        review = self.case.review
        if value == value_at(review, key) or self._locked:
            return
        changes: Changes = {key: value}
        if key in _OWN_WORDS:
            changes[_BASIS] = self._basis_after(changes)
        try:
            check_edit(review, changed(review, changes))
        except VillusError as error:
            self._show_review()
            self.exports.complain(str(error))
            return
        self._typed |= changes
        self.case = self.case.with_review(changed(review, changes))
        self.signer.follow(self.case, saved=False)
        self._pause.start()

    def _basis_after(self, changes: Changes) -> str:
        """The state of the read to keep with the conclusion: as it was when typing began."""
        review = changed(self.case.review, changes)
        if not any(value_at(review, key).strip() for key in _OWN_WORDS):
            return ""
        written = any(value_at(self.case.review, key).strip() for key in _OWN_WORDS)
        if (written and review.details.conclusion_basis) or self._contents is None:
            return review.details.conclusion_basis
        return wording.basis(self._contents)

    def _reaffirm(self) -> None:
        if self._contents:
            self._edit(_BASIS, wording.basis(self._contents))
            self._commit()

    def _commit(self) -> None:
        self._pause.stop()
        changes, self._typed = self._typed, {}
        if changes:
            self._unsaved |= changes
            if any(key.startswith("letterhead.") for key in changes):
                remember_letterhead(self.case.review.letterhead)
            self.edited.emit("Edit the report", partial(changed, changes=changes))
            self._show_review()
            self._preview()

    def _finish_typing(self) -> None:
        for form in self._forms.values():
            form.finish()
        self._commit()

    def _shown(self) -> Shown:
        self._finish_typing()
        return self._wanted()

    def _wanted(self) -> Shown:
        return Shown(self.case, self.version.value(), self.anonymous.isChecked(), self._passed)

    def _preview(self) -> None:
        self.signer.follow(self.case, saved=not (self._unsaved or self._typed))
        self.signer.on_screen(None)
        self.preview.show_report(self._wanted())

    def _previewed(self, shown: Shown, report: Report) -> None:
        contents = report.contents
        self.state.setText("Anonymous copy" if shown.anonymous else wording.document_kind(contents))
        withheld = sum(picture.withheld for picture in contents.pictures)
        self.withheld.setText(f"{counted(withheld, 'picture')} withheld…")
        self.withheld.setVisible(shown.anonymous and bool(withheld or self._passed))
        if shown.is_current and shown.case.review == self.case.review:
            self._contents = contents
            self.scores.show_contents(shown.case, contents)
            self.conclusion.show_contents(shown.case, contents)
        self.signer.on_screen(shown, contents)

    def _choose_version(self) -> None:
        self._passed = frozenset()
        self._preview()

    def _ask_to_pass(self) -> None:
        shown = self._shown()

        def keep(passed: frozenset[str]) -> None:
            self._passed = passed
            self._preview()

        def ask(pictures: list[Doubtful]) -> None:
            PassQuestion(self, pictures, self._passed, keep)

        work = partial(_doubtful, shown)
        Job(work, owner=self, on_done=ask, on_failure=self.exports.complain)

    def _say(self, words: str) -> None:
        self.status.setText(words)

    def _sign_or_amend(self) -> None:
        if self.case.review.signature:
            self.signer.amend()
            return
        try:
            self.study.check()
        except VillusError as error:
            self.tabs.setCurrentIndex(0)
            self.exports.complain(str(error))
            return
        self._commit()
        self.version.show_value(None)
        self.anonymous.setChecked(False)
        self._preview()
        self.signer.begin()

    def _mend(self, topic: str) -> None:
        if topic == "findings":
            self.reject()
            return
        self.tabs.setCurrentIndex(list(self._forms).index(topic.capitalize()))
        field = self.conclusion.conclusion if topic == "conclusion" else self.scores.lewis.used
        field.setFocus()
        if isinstance(page := self.tabs.currentWidget(), QScrollArea):
            page.ensureWidgetVisible(field, ymargin=150)

    def _signed(self) -> None:
        self.set_case(self.case.with_review(self.case.record.review))
        self.signed.emit()


def _button(caption: str, key: str, command: Callable[[], object]) -> QPushButton:
    button = QPushButton(caption, autoDefault=False)
    button.setToolTip(key)
    button.setShortcut(QKeySequence(key))
    button.clicked.connect(command)
    return button


def _doubtful(shown: Shown) -> list[Doubtful]:
    return doubtful(report_of(shown.case, shown.earlier))
