"""The editor's Sign button, and the steps from pressing it to a signed version or an amendment."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from app.jobs import Job
from app.report.amending import ask_to_amend
from app.report.chosen_report import Shown
from app.report.printing import print_pdf
from app.report.settling import SettleQuestion, Unsettled, unsettled
from app.report.sign_dialog import SignDialog
from core.report import Case
from core.report.concerns import concerns
from core.report.contents import Contents
from core.report.signing import Consent, sign
from core.review import Edit, Review, Role


class Signer(QObject):
    """Signs the report that is on screen, once every edit of it is saved."""

    edited = Signal(str, object)
    said = Signal(str)
    failed = Signal(str)
    working = Signal(bool)
    mending = Signal(str)
    """The signer wants to change the part of the report with this topic first."""
    signed = Signal()

    def __init__(self, dialog: QWidget) -> None:
        super().__init__(dialog)
        self.button = QPushButton("Sign…", autoDefault=False)
        self.button.setProperty("primary", True)
        self.busy = False
        self._dialog = dialog
        self._case: Case | None = None
        self._saved = True
        self._shown: tuple[Shown, Contents] | None = None
        self._asked = False
        """The button was pressed, and the next question waits for the preview."""
        self._before_settling: Review | None = None

    def follow(self, case: Case, *, saved: bool) -> None:
        self._case, self._saved = case, saved
        verb = "amend" if case.review.signature else "sign"
        if case.record.read_only:
            refusal = "This study is open for viewing only."
        elif case.review.reader.role is not Role.PHYSICIAN:
            refusal = f"Only a physician can {verb}. Change reader in the window."
        else:
            refusal = ""
        self.button.setText(f"{verb.capitalize()}…")
        self.button.setToolTip(refusal)
        self.button.setEnabled(not (refusal or self.busy))
        self._advance()

    def on_screen(self, shown: Shown | None, contents: Contents | None = None) -> None:
        self._shown = (shown, contents) if shown and contents and shown.is_current else None
        self._advance()

    def begin(self) -> None:
        self._asked, self._before_settling = True, None
        self.said.emit("Waiting for the last edit to be saved and shown…")
        self._advance()

    def amend(self) -> None:
        assert self._case
        ask_to_amend(self._dialog, self._case, self.edited.emit)

    def _advance(self) -> None:
        case = self._case
        if not (self._asked and self._saved and self._shown and case):
            return
        shown, contents = self._shown
        settling = self._before_settling and self._before_settling.journal is case.review.journal
        if shown.case.review == case.review and not settling:
            self._asked = False
            self.said.emit("")
            ask = partial(self._ask, case, contents)
            Job(partial(unsettled, case), owner=self, on_done=ask, on_failure=self.failed.emit)

    def _ask(self, case: Case, contents: Contents, left: Unsettled | None) -> None:
        if left:
            SettleQuestion(self._dialog, left, partial(self._settle, case.review))
            return
        review = case.review
        question = SignDialog(
            contents, concerns(contents, review), review.reader.name, self._dialog
        )
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.accepted.connect(lambda: self._sign(case, question.consent))
        question.mending.connect(self.mending)
        question.open()

    def _settle(self, before: Review, edit: Edit) -> None:
        self._asked, self._before_settling = True, before
        self.edited.emit("Settle before signing", edit)

    def _sign(self, case: Case, consent: Consent) -> None:
        self._set_busy(True)
        work = partial(sign, case, consent, print_pdf)
        Job(work, owner=self, on_done=self._done, on_failure=self._refused)

    def _done(self, _signature: object) -> None:
        self._set_busy(False)
        self.signed.emit()

    def _refused(self, reason: str) -> None:
        self._set_busy(False)
        self.failed.emit(reason)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self.button.setEnabled(not busy)
        self.said.emit("Signing…" if busy else "")
        self.working.emit(busy)
