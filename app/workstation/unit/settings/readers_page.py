"""The page of Settings that lists who reads on this computer."""

from PySide6.QtWidgets import QLineEdit, QWidget

from app.widgets.controls import SPACER, column, label, named, push_button, row
from app.widgets.fields import ChoiceBox
from app.workstation.readers.current import current_reader, known_readers, set_known_readers
from core.review import Reader, Role


class Person(QWidget):
    def __init__(self, reader: Reader, *, reading: bool = False) -> None:
        super().__init__()
        self.name = named(QLineEdit(reader.name, placeholderText="Name"), "Name")
        self.role = ChoiceBox("Usual role", [(role.caption, role) for role in Role])
        self.role.show_value(reader.role)
        self.role.setMinimumWidth(140)
        self.remove = push_button("Reading now" if reading else "Remove")
        self.remove.setFixedWidth(110)
        self.remove.clicked.connect(self.hide)
        self.setLayout(row(self.name, self.role, self.remove, grow=self.name))
        self.setEnabled(not reading)


class ReadersPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.people: list[Person] = []
        self._rows = column()
        for reader in known_readers():
            self._add(Person(reader, reading=reader == current_reader()))
        self.add = push_button("Add a reader")
        self.add.clicked.connect(lambda: self._add(Person(Reader(""))))
        words = (
            "These people are offered when the reader changes. Removing or renaming one here "
            "changes nothing that they have entered."
        )
        adding = row(self.add, SPACER)
        self.setLayout(column(label(words, wrap=True), self._rows, adding, SPACER, gap=10))

    def save(self) -> None:
        kept = (each for each in self.people if each.isVisibleTo(self))
        readers = [Reader(each.name.text(), each.role.value()) for each in kept]
        set_known_readers(each for each in readers if each.name)

    def _add(self, person: Person) -> None:
        self.people.append(person)
        self._rows.addWidget(person)
        person.name.setFocus()
