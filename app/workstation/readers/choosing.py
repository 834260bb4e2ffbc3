"""Changing reader on a shared computer: a known person, or a new name and a role."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QRadioButton,
    QWidget,
)

from app.widgets.controls import label, named
from app.widgets.dialogs import Question
from app.workstation.arrows import ArrowsToList
from app.workstation.readers.current import current_reader, known_readers, set_current_reader
from core.errors import VillusError
from core.review import Reader, Role
from core.words import joined

_DUTIES = {
    Role.PRE_READER: "Reads first, and hands over to a physician.",
    Role.PHYSICIAN: "Has the last word, and signs the report.",
    Role.SECOND_READER: "Reads blind, then compares. Counts toward no report.",
    Role.TRAINEE: "Reads blind for practice. Counts toward no report.",
}
_ROW_HEIGHT, _MOST_ROWS = 30, 6


class ReaderQuestion(Question):
    def __init__(self, parent: QWidget, then: Callable[[Reader], object]) -> None:
        super().__init__(parent, "Who is reading?")
        self._then = then
        self._known = known_readers()
        self.name = named(QLineEdit(placeholderText="Your name"), "Name")
        self.people = named(QListWidget(), "People who have read on this computer")
        self.people.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.people.setProperty("role", "lines")
        self.people.ensurePolished()  # or its rows are laid out before their height is known
        ArrowsToList(self.name, self.people)
        self.people.addItems([joined(each.name, each.role) for each in self._known])
        self.people.setFixedHeight(_ROW_HEIGHT * min(len(self._known), _MOST_ROWS) + 4)
        self.roles = {role: QRadioButton(role.caption) for role in Role}
        self._group, table = QButtonGroup(self), QGridLayout()
        self._role_picked = False
        self._group.buttonClicked.connect(self._pick_role)
        table.setHorizontalSpacing(16)
        for place, (role, button) in enumerate(self.roles.items()):
            self._group.addButton(button)
            table.addWidget(button, place, 0)
            table.addWidget(label(_DUTIES[role], "muted"), place, 1)
        if reader := current_reader():
            self._fill(reader)
            self.people.setCurrentRow(0)
        self.people.currentRowChanged.connect(self._picked)
        self.people.itemDoubleClicked.connect(lambda: self.buttons["Read"].click())
        self.name.textEdited.connect(self._typed)
        self.ask(
            label("Everything that you enter is kept under your name and role.", "muted"),
            self.people,
            self.name,
            table,
            answers={"Cancel": None, "Read": self._choose},
        )
        self.people.setVisible(any(each != reader for each in self._known))
        self.adjustSize()
        self.name.setFocus()

    def _picked(self, place: int) -> None:
        if place >= 0:
            self._fill(self._known[place])

    def _fill(self, reader: Reader) -> None:
        self.name.setText(reader.name)
        self.name.selectAll()
        self.roles[reader.role].setChecked(True)

    def _typed(self, name: str) -> None:
        """Tick the usual role of a known name, and clear the role for a new one."""
        self.people.setCurrentRow(-1)
        if not self._role_picked:
            usual = {each.role for each in self._known if each == Reader(name, each.role)}
            self._group.setExclusive(False)
            for role, button in self.roles.items():
                button.setChecked(role in usual)
            self._group.setExclusive(True)

    def _pick_role(self) -> None:
        self._role_picked = True

    def _choose(self) -> None:
        role = next((role for role, button in self.roles.items() if button.isChecked()), None)
        if not self.name.text().strip():
            self.name.setFocus()
            raise VillusError("Type a name: every decision is kept with its author.")
        if role is None:
            self.roles[Role.PRE_READER].setFocus()
            raise VillusError("Choose the role in which you read.")
        reader = Reader(self.name.text(), role)
        set_current_reader(reader)
        self._then(reader)
