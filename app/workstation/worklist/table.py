"""The studies that have records, as a table."""

import html
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from app.widgets import theme
from app.workstation.analysis.queue import AnalysisQueue, Source
from core.review import Entry, State
from core.words import joined

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COLUMNS: dict[str, Callable[[Entry], str | int]] = {
    "Patient": lambda entry: entry.card.patient.name,
    "ID": lambda entry: entry.card.patient.id,
    "Date": lambda entry: str(entry.card.study_date or ""),
    "Study": lambda entry: entry.card.name,
    "Frames": lambda entry: entry.card.frame_count,
    "State": lambda entry: entry.state,
}
PATIENT, _, _, STUDY, FRAMES, STATE = range(len(_COLUMNS))
_STATE_COLOURS = {
    State.WAITING: theme.MUTED,
    State.ANALYSING: theme.MUTED,
    State.READY: theme.ACCENT,
    State.PRE_READ: theme.WARNING,
    State.IN_REVIEW: theme.WARNING,
    State.SIGNED: theme.FOUND,
}


def source_of(entry: Entry) -> Source:
    return Source(Path(entry.card.path), entry.card.join, entry.card.fingerprint)


class Worklist(QAbstractTableModel):
    def __init__(self, queue: AnalysisQueue) -> None:
        super().__init__()
        self.all: list[Entry] = []
        self.shown: list[Entry] = []
        self._queue = queue
        self._search = ""
        self._order = (-1, Qt.SortOrder.AscendingOrder)
        queue.changed.connect(self._states_changed)

    def set_entries(self, entries: list[Entry]) -> None:
        if entries != self.all:
            self.all = entries
            self._arrange()

    def search(self, words: str) -> None:
        self._search = words
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order)
        self._arrange()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, _parent: Index = _ROOT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return list(_COLUMNS)[section]
        return None

    def data(self, index: Index, role: int = 0) -> object:
        entry, column = self.shown[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self._text(entry, column)
        if role == Qt.ItemDataRole.ForegroundRole:
            named = column == PATIENT and entry.card.patient.name
            plain = theme.TEXT if named else theme.MUTED
            return QColor(_STATE_COLOURS[entry.state] if column == STATE else plain)
        if role == Qt.ItemDataRole.ToolTipRole and column in (STUDY, STATE):
            words = self._queue.failures.get(source_of(entry), entry.card.path)
            return f"<p>{html.escape(words)}</p>"
        return None

    def _text(self, entry: Entry, column: int) -> str:
        card, queue = entry.card, self._queue
        if column == PATIENT:
            return card.patient.name or ("Synthetic demo" if card.synthetic else "Not named yet")
        if column == FRAMES:
            return f"{card.frame_count:,}"
        if column != STATE:
            return str(list(_COLUMNS.values())[column](entry))
        state, note = entry.state, ""
        if source_of(entry) in queue.failures:
            note = "analysis failed"
        elif queue.waiting[:1] == [source_of(entry)] and queue.progress:
            note = f"{100 * queue.progress.done // queue.progress.total}%"
            if state is State.WAITING and not queue.paused:  # the list is read only now and then
                state = State.ANALYSING
        return joined(f"●  {state.capitalize()}", note)

    def _arrange(self) -> None:
        self.beginResetModel()
        self.shown = [entry for entry in self.all if entry.matches(self._search)]
        column, order = self._order
        if column >= 0:
            value = list(_COLUMNS.values())[column]
            self.shown.sort(
                key=lambda entry: str(value(entry)).casefold().rjust(9 * (column == FRAMES)),
                reverse=order is Qt.SortOrder.DescendingOrder,
            )
        self.endResetModel()

    def _states_changed(self) -> None:
        if self.shown:
            self.dataChanged.emit(self.index(0, STATE), self.index(len(self.shown) - 1, STATE))
