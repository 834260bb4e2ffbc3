"""The search and the filters above the worklist."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from app.widgets import theme
from app.widgets.controls import named, push_button, row
from app.widgets.fields import ChoiceBox
from app.workstation.worklist.arranging import Filter, periods
from core.records import State, StudyCard, WorklistRow


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search the worklist")
        self.search.setPlaceholderText("Search by patient, ID or date")
        self.search.addAction(
            theme.icon("search", theme.MUTED), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.setFixedWidth(250)
        states = [
            ("Any state", frozenset(State)),
            ("Not signed", frozenset(State) - {State.SIGNED}),
        ]
        states += [(state.capitalize(), frozenset({state})) for state in State]
        self.state = ChoiceBox("State", states)
        self.reader = ChoiceBox("Reader", [("Any reader", "")])
        self.period = ChoiceBox("Date", [(caption, caption) for caption in periods()])
        self.chosen = push_button("", "Show every study again")
        self.chosen.setIcon(theme.icon("reject"))
        self.chosen.hide()
        self._fingerprints: frozenset[str] | None = None
        self._boxes = self.state, self.reader, self.period
        for box in self._boxes:
            box.setFixedWidth(128)
            box.setMaxVisibleItems(20)
            box.activated.connect(self.changed)
        self.search.textChanged.connect(self.changed)
        self.chosen.clicked.connect(self.clear)
        self.setLayout(row(self.chosen, *self._boxes, self.search))

    @property
    def wanted(self) -> Filter:
        state, reader, period = (box.value() for box in self._boxes)
        return Filter(self.search.text(), state, reader, periods()[period], self._fingerprints)

    def offer_readers(self, rows: Iterable[WorklistRow]) -> None:
        chosen = self.reader.value()
        names = {name.casefold(): name for each in rows for name in each.card.readers if name}
        names |= {chosen.casefold(): chosen} if chosen else {}
        self.reader.offer(
            [("Any reader", ""), *((name, name) for _, name in sorted(names.items()))]
        )
        self.reader.show_value(chosen)

    def show_only(self, caption: str, cards: Iterable[StudyCard]) -> None:
        self.clear()
        self._fingerprints = frozenset(card.fingerprint for card in cards)
        self.chosen.setText(
            self.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideMiddle, 300)
        )
        self.chosen.show()
        self.changed.emit()

    def clear(self) -> None:
        self._fingerprints = None
        self.chosen.hide()
        for box in self._boxes:
            box.setCurrentIndex(0)
        self.search.clear()
        self.changed.emit()
