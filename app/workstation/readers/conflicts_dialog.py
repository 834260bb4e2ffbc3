"""Shows where two readers disagree, one conflict at a time, and settles each."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QFrame,
    QLayout,
    QPushButton,
    QRadioButton,
    QWidget,
)

from app.widgets.controls import SPACER, LayoutPart, column, label, restyle, row
from app.widgets.dialogs import fit_height, tell
from app.workstation.readers.snapshot import Snapshot
from app.workstation.state.session import Session
from core.report.dates import instant
from core.review import Conflict, Picture, Side, conflicts

_LONGEST_TEXT = 700
_WIDTH = 720


def ask_about_conflicts(parent: QWidget, session: Session) -> None:
    session.flush()
    review = session.review
    if conflicts(review):
        ConflictDialog(parent, session).open()
    elif len(review.latest_signatures) > 1:
        versions = (
            f"Version {each.version}, by {each.signer}, {instant(each.time)}"
            for each in review.latest_signatures
        )
        ending = "Both are kept. The next version that a physician signs takes the place of both."
        tell(parent, "Signed separately on two computers", "\n".join([*versions, "", ending]))
    else:
        tell(parent, "No conflicts", "The readers of this study do not disagree.")


class _SideCard(QFrame):
    """One reader's entry. A click anywhere on it chooses it, and it then stands out."""

    def __init__(self, choice: QRadioButton, contents: QLayout) -> None:
        super().__init__()
        self._choice = choice
        self.setLayout(contents)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._show_chosen(False)
        choice.toggled.connect(self._show_chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choice.click()

    def _show_chosen(self, chosen: bool) -> None:
        restyle(self, "chosen" if chosen else "option")


class ConflictDialog(QDialog):
    """Asks which of two readers' entries stands.

    Neither side is chosen at first, so that a hurried Enter settles nothing.
    """

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settle conflicts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(_WIDTH)
        self._session = session
        self._conflicts: list[Conflict] = []
        self._place = 0
        self._sides = QWidget()
        self.heading, self.count = label(role="heading"), label(role="muted")
        self.problem = label(role="warning", wrap=True)
        self.choices = QButtonGroup(self)
        self.skip, later = QPushButton("Next conflict"), QPushButton("Later")
        self.keep = QPushButton("Keep the chosen one")
        self.keep.setProperty("primary", True)
        for button in (self.skip, later):
            button.setAutoDefault(False)
        self.keep.setDefault(True)
        why = (
            "Neither reader had seen the other’s entry. Keep one, so that the study can be signed."
        )
        self._body = column(
            row(self.heading, SPACER, self.count),
            label(why, "muted", wrap=True),
            self._sides,
            self.problem,
            row(self.skip, SPACER, later, self.keep, gap=8),
            gap=12,
            margins=18,
            grow=self._sides,
        )
        self.setLayout(self._body)
        self.choices.idToggled.connect(lambda: self.keep.setEnabled(True))
        self.skip.clicked.connect(lambda: self._show(self._place + 1))
        self.keep.clicked.connect(self._keep)
        later.clicked.connect(self.reject)
        session.editor.saved.connect(self._follow)
        session.editor.said.connect(self._refused)
        self._follow()

    def _follow(self) -> None:
        found = conflicts(self._session.review)
        if not found:
            self._session.said.emit("Every conflict is settled.")
            self.accept()
        elif found != self._conflicts:
            self._conflicts = found
            self._show(self._place)

    def _show(self, place: int) -> None:
        self._place = place % len(self._conflicts)
        conflict = self._conflicts[self._place]
        self.heading.setText(conflict.caption)
        self.count.setText(f"Conflict {self._place + 1:,} of {len(self._conflicts):,}")
        for button in self.choices.buttons():
            self.choices.removeButton(button)
        cards = row(*(self._card(*each) for each in enumerate(conflict.sides)), gap=12)
        for each in range(cards.count()):
            cards.setStretch(each, 1)
        before, self._sides = self._sides, QWidget()
        self._sides.setLayout(cards)
        self._body.replaceWidget(before, self._sides)
        before.hide()
        before.deleteLater()
        self.problem.hide()
        self.skip.setVisible(len(self._conflicts) > 1)
        self.keep.setEnabled(False)
        self._sides.show()
        self.setFocus()  # or a button would look as if Enter pressed it
        fit_height(self, max(self.width(), _WIDTH))

    def _card(self, place: int, side: Side) -> QWidget:
        choice = QRadioButton(side.reader.caption.replace("&", "&&"))
        self.choices.addButton(choice, place)
        text = side.text[:_LONGEST_TEXT] + "…" * (len(side.text) > _LONGEST_TEXT)
        parts: list[LayoutPart] = [
            choice,
            label(instant(side.time), "small"),
            4,
            label(text, wrap=True),
        ]
        if side.index is None:
            return _SideCard(choice, column(*parts, SPACER, margins=12))
        snapshot = Snapshot(self._session.frames, f"Side {place + 1}")
        snapshot.setMinimumHeight(280)
        findings = self._session.review.findings
        cameras = (each.camera for each in findings if each.picture == side.index)
        snapshot.show_picture(Picture(side.index, next(cameras, 0)))
        return _SideCard(choice, column(*parts, snapshot, margins=12, grow=snapshot))

    def _keep(self) -> None:
        conflict = self._conflicts[self._place]
        self.keep.setEnabled(False)
        self._session.editor.edit(
            "Settle a conflict", conflict.sides[self.choices.checkedId()].choose
        )

    def _refused(self, reason: str) -> None:
        self.problem.setText(reason)
        self.problem.show()
        self.keep.setEnabled(self.choices.checkedId() >= 0)
