"""The follow-up window: the choice of an earlier study, the two together, and what has changed."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QPushButton, QWidget

from app.jobs import Job, Latest
from app.widgets.controls import SPACER, ElidedLine, column, disable_because, label, row
from app.widgets.dialogs import resize_within_screen, tell
from app.widgets.fields import ChoiceBox
from app.workstation.state.session import Session
from app.workstation.unit.follow_up.earlier import Earlier, find_earlier, open_earlier
from app.workstation.unit.follow_up.side_by_side import SideBySide
from core.records import WorklistRow
from core.report.dates import day
from core.review import change
from core.words import joined

_SIZE = QSize(1180, 820)


def show_follow_up(parent: QWidget, session: Session) -> None:
    def show(rows: list[WorklistRow]) -> None:
        if rows:
            FollowUpWindow(parent, session, rows).open()
        elif patient_id := session.review.patient.id:
            say(f"No earlier study has the ID {patient_id} with this name and date of birth.")
        else:
            say("A patient’s studies are found by their ID, and this one has none. Enter it first.")

    session.flush()
    say = partial(tell, parent, "No earlier study")
    work = partial(find_earlier, session.record.fingerprint, session.review)
    Job(work, owner=session, on_done=show, on_failure=say)


class FollowUpWindow(QDialog):
    def __init__(self, parent: QWidget, session: Session, rows: list[WorklistRow]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Follow-up")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        resize_within_screen(self, _SIZE)
        self._session, review = session, session.review
        self.pair: SideBySide | None = None
        self.study = ChoiceBox("Earlier study", [(_caption(each), each) for each in rows])
        self.study.setMinimumWidth(340)
        self.study.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        named = (each for each in rows if each.card.fingerprint == review.details.compared_with)
        self.study.show_value(next(named, rows[0]))
        self.change = label(wrap=True)
        self.stated = QCheckBox("State this change in the report")
        self.stated.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.go, close = QPushButton("Go to this frame"), QPushButton("Close")
        heading = ElidedLine("heading")
        heading.setText(joined("Follow-up", review.patient.name, review.patient.id))
        self._stage = column()
        self.setLayout(
            column(
                row(heading, SPACER, self.study),
                self._stage,
                self.change,
                row(self.stated, SPACER, self.go, close, gap=8),
                gap=10,
                margins=16,
                grow=self._stage,
            )
        )
        close.setDefault(True)
        self.go.setAutoDefault(False)
        self._opening = Latest(self, on_done=self._show, on_failure=self.change.setText)
        self.study.activated.connect(self._open)
        self.stated.clicked.connect(self._state)
        self.go.clicked.connect(self._go)
        close.clicked.connect(self.reject)
        self.finished.connect(self._put_away)
        session.leaving.connect(self.reject)
        self._open()

    def _open(self) -> None:
        self._put_away()
        self.change.setText("Opening…")
        self._opening.run(partial(open_earlier, self.study.value()))

    def _put_away(self) -> None:
        self._opening.cancel()
        self.stated.setEnabled(False)
        self.go.setEnabled(False)
        if pair := self.pair:
            self.pair = None
            pair.close_study()
            pair.hide()
            pair.deleteLater()

    def _show(self, earlier: Earlier) -> None:
        review = self._session.review
        self.pair = SideBySide(self._session, earlier)
        self._stage.addWidget(self.pair)
        unread = "Nobody has read the earlier study, so there is no change to state."
        read = earlier.row.card.read is not None
        self.change.setText(" ".join(change(earlier.review, review).sentences) if read else unread)
        self.stated.setChecked(review.details.compared_with == earlier.row.card.fingerprint)
        blind = "A blind read makes no report." * review.reader.role.blind
        disable_because(self.stated, review.locked or blind or unread * (not read))
        self.go.setEnabled(True)
        self.pair.show()
        self.pair.setFocus()

    def _state(self, stated: bool) -> None:
        other = self.study.value().card.fingerprint if stated else ""
        self._session.editor.edit(
            "Compare with an earlier study",
            lambda review: replace(review, details=replace(review.details, compared_with=other)),
        )

    def _go(self) -> None:
        if self.pair:
            self._session.go_to(self.pair.indices[-1])
        self.accept()


def _caption(row: WorklistRow) -> str:
    card = row.card
    return joined(day(card.study_date) if card.study_date else "No date", row.state, card.name)
