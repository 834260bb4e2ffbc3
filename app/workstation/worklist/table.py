"""The studies that have records, as a table."""

import html
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from app.widgets import theme
from app.workstation.analysis.queue import AnalysisQueue, Source
from core.records import Row, State
from core.words import joined

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COLUMNS: dict[str, Callable[[Row], str | int]] = {
    "Patient": lambda row: row.card.patient.name,
    "ID": lambda row: row.card.patient.id,
    "Date": lambda row: str(row.card.study_date or ""),
    "Study": lambda row: row.card.name,
    "Frames": lambda row: row.card.frame_count,
    "State": lambda row: row.state,
}
PATIENT, _, _, STUDY, FRAMES, STATE = range(len(_COLUMNS))
_STATE_COLOURS = {
    State.WAITING: theme.MUTED,
    State.ANALYSING: theme.MUTED,
    State.READY: theme.ACCENT,
    State.PRE_READ: theme.WARNING,
    State.IN_REVIEW: theme.WARNING,
    State.SIGNED: theme.FOUND,
    State.AMENDING: theme.WARNING,
    State.CONFLICT: theme.ALARM,
    State.DAMAGED: theme.ALARM,
}


def source_of(row: Row) -> Source:
    card = row.card
    return Source(Path(card.path), card.join, card.fingerprint, card.drawn_fields)


class Worklist(QAbstractTableModel):
    def __init__(self, queue: AnalysisQueue) -> None:
        super().__init__()
        self.all: list[Row] = []
        self.shown: list[Row] = []
        self._queue = queue
        self._search = ""
        self._order = (-1, Qt.SortOrder.AscendingOrder)
        queue.changed.connect(self._states_changed)

    def set_rows(self, rows: list[Row]) -> None:
        if rows != self.all:
            self.all = rows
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
        row, column = self.shown[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self._text(row, column)
        if role == Qt.ItemDataRole.ForegroundRole:
            named = column == PATIENT and row.card.patient.name
            plain = theme.TEXT if named else theme.MUTED
            return QColor(_STATE_COLOURS[row.state] if column == STATE else plain)
        if role == Qt.ItemDataRole.ToolTipRole and column in (STUDY, STATE):
            words = self._queue.failures.get(source_of(row), row.card.damage or row.card.path)
            return f"<p>{html.escape(words)}</p>"
        return None

    def _text(self, row: Row, column: int) -> str:
        card, queue = row.card, self._queue
        if column == PATIENT:
            return card.patient.name or ("Synthetic demo" if card.synthetic else "Not named yet")
        if column == FRAMES:
            return f"{card.frame_count:,}"
        if column != STATE:
            return str(list(_COLUMNS.values())[column](row))
        state, note = row.state, ""
        if source_of(row) in queue.failures:
            note = "analysis failed"
        elif queue.waiting[:1] == [source_of(row)] and queue.progress:
            note = f"{100 * queue.progress.done // queue.progress.total}%"
            if state is State.WAITING and not queue.paused:  # the list is read only now and then
                state = State.ANALYSING
        return joined(f"●  {state.capitalize()}", note)

    def _arrange(self) -> None:
        self.beginResetModel()
        self.shown = [row for row in self.all if row.matches(self._search)]
        column, order = self._order
        if column >= 0:
            value = list(_COLUMNS.values())[column]
            self.shown.sort(
                key=lambda row: str(value(row)).casefold().rjust(9 * (column == FRAMES)),
                reverse=order is Qt.SortOrder.DescendingOrder,
            )
        self.endResetModel()

    def _states_changed(self) -> None:
        if self.shown:
            self.dataChanged.emit(self.index(0, STATE), self.index(len(self.shown) - 1, STATE))
