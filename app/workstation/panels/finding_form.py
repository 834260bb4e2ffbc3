"""The fields of one finding. Each is saved as it is left."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from app.widgets import theme
from app.widgets.controls import Line, choice, column, label, named
from app.workstation.actions import Actions
from app.workstation.panels.finding_pictures import FindingPictures
from app.workstation.state import marking
from app.workstation.state.session import Session
from core.report.dates import day
from core.review import FINDING_TYPES, BleedingPotential, Finding, Overruled
from core.words import joined

_POTENTIALS = {
    "Not graded": None,
    "P0 · none": BleedingPotential.P0,
    "P1 · uncertain": BleedingPotential.P1,
    "P2 · high": BleedingPotential.P2,
}
TYPING_PAUSE_MS = 1500


class FindingForm(QWidget):
    finished = Signal()
    """The reader has done typing, and the keys can go back to reading."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._finding: Finding | None = None
        self.where, self.who = Line("small"), Line("small")
        self.type = _type_box()
        self.potential = choice("Bleeding potential", _POTENTIALS)
        self.note = named(QPlainTextEdit(tabChangesFocus=True), "Note")
        self.note.setMinimumHeight(40)
        self.note.setMaximumHeight(150)
        self.pictures = FindingPictures(session, actions)
        self.history = label(role="warning", wrap=True)
        self.history.hide()
        fields = column(
            *(self.history, label("Type", "small"), self.type, 4),
            *(label("Bleeding potential", "small"), self.potential, 4),
            *(label("Note", "small"), self.note, 4),
            *(self.where, self.who, 4),
            self.pictures,
            gap=2,
            margins=(10, 8, 10, 8),
            grow=self.note,
        )
        fields.addStretch()
        self.setLayout(fields)

        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.commit)
        self.note.textChanged.connect(self._pause.start)
        self.note.installEventFilter(self)
        self.type.installEventFilter(self)
        self.potential.installEventFilter(self)
        self.type.activated.connect(self._type_chosen)
        self.type.lineEdit().returnPressed.connect(self._type_chosen)  # type: ignore[union-attr]
        self.potential.activated.connect(self.commit)
        session.leaving.connect(self.commit)
        self.show_finding(None)

    def begin_typing(self) -> None:
        self.type.setFocus()
        self.type.lineEdit().selectAll()  # type: ignore[union-attr]

    def show_finding(self, finding: Finding | None, *, overruled: Overruled | None = None) -> None:
        """Fields that are being typed in are left alone, unless it is another finding."""
        shown = self._finding
        other = overruled or not (finding and shown and finding.id == shown.id)
        if other:
            self.commit()
        self._finding = None if overruled else finding
        for field in (self.type, self.potential, self.note):
            field.setEnabled(self._finding is not None and not self._session.review.locked)
        self.pictures.show_finding(self._finding)
        self.history.setText(_history(overruled) if overruled else "")
        self.history.setVisible(overruled is not None)
        if other or not self.type.hasFocus():
            self.type.setEditText(finding.type if finding else "")
        if other or not self.note.hasFocus():
            self.note.setPlainText(finding.note if finding else "")
        grade = finding.bleeding_potential if finding else None
        self.potential.setCurrentIndex(list(_POTENTIALS.values()).index(grade))
        self.where.setText(self._where(finding) if finding else "")
        self.who.setText(
            joined(finding.reader.caption, f"{day(finding.time)}, {finding.time:%H:%M}")
            if finding
            else ""
        )

    def commit(self) -> None:
        if finding := self._finding:
            typed: dict[str, Any] = {
                "type": self.type.currentText().strip() or finding.type,
                "note": self.note.toPlainText(),
                "bleeding_potential": _POTENTIALS[self.potential.currentText()],
            }
            changes = {name: new for name, new in typed.items() if new != getattr(finding, name)}
            if changes:
                self._finding = replace(finding, **changes)
                marking.change(self._session, finding, "Edit finding", partial(replace, **changes))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.commit()
        # Typing “P2” picks that grade, and must not be taken for two commands.
        grading = watched is self.potential and event.type() == QEvent.Type.ShortcutOverride
        if grading and isinstance(event, QKeyEvent) and event.text().isalnum():
            event.accept()
            return True
        return False

    def _type_chosen(self) -> None:
        self.commit()
        if self.type.hasFocus():  # Tab chooses too, and must go on to the next field
            self.finished.emit()

    def _where(self, finding: Finding) -> str:
        first, last = finding.start + 1, finding.stop
        index = self._session.transit.transit_index(finding.picture)
        return joined(
            f"Frame {first:,}" if first == last else f"Frames {first:,}–{last:,}",
            self._session.name_camera(finding.camera),
            None if index is None else f"transit index {index:.2f}",
        )


def _history(each: Overruled) -> str:
    return (
        f"{each.reader.caption} entered “{each.said}”. {each.by.caption} overruled that on "
        f"{day(each.time)}: {each.outcome.lower()}."
    )


def _type_box() -> QComboBox:
    """The CEST headings with their common findings; anything else may be typed."""
    box = choice("Type of finding", ())
    box.setEditable(True)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setMaxVisibleItems(24)
    for heading, types in FINDING_TYPES.items():
        box.addItem(heading)
        box.setItemData(box.count() - 1, theme.font(bold=True), Qt.ItemDataRole.FontRole)
        box.setItemData(box.count() - 1, QColor(theme.ACCENT), Qt.ItemDataRole.ForegroundRole)
        box.addItems(types)
    return box
