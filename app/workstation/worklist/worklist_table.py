"""The studies that have records, as a table."""

import html
from collections.abc import Sequence
from datetime import date
from enum import IntEnum
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from app.widgets import theme
from app.widgets.controls import ModelIndex
from app.workstation.analysis.queue import AnalysisQueue, StudyAddress
from app.workstation.worklist.arranging import Filter, ListedRow, SortKey, arrange, most_pressing
from core.records import PatientStudies, State, WorklistRow
from core.report.dates import day
from core.words import counted, joined, listed

_ROOT = QModelIndex()


class Column(IntEnum):
    PATIENT = 0
    ID = 1
    DATE = 2
    STUDY = 3
    READERS = 4
    WAITING = 5
    STATE = 6

    @property
    def caption(self) -> str:
        return "ID" if self is Column.ID else self.name.capitalize()


_ORDERS: dict[int, SortKey] = {
    Column.PATIENT: lambda row: row.card.patient.name.casefold(),
    Column.ID: lambda row: row.card.patient.id.casefold().rjust(20),
    Column.DATE: lambda row: row.card.study_date or date.min,
    Column.STUDY: lambda row: row.card.name.casefold(),
    Column.READERS: lambda row: [name.casefold() for name in row.card.readers],
    Column.WAITING: most_pressing,
    Column.STATE: lambda row: list(State).index(row.state),
}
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


def source_of(row: WorklistRow) -> StudyAddress:
    card = row.card
    return StudyAddress(Path(card.path), card.join, card.fingerprint, card.drawn_fields)


class Worklist(QAbstractTableModel):
    def __init__(self, queue: AnalysisQueue) -> None:
        super().__init__()
        self.patients: Sequence[PatientStudies] = ()
        self.listed: list[ListedRow] = []
        self._queue = queue
        self._filter = Filter()
        self._order = (int(Column.WAITING), Qt.SortOrder.AscendingOrder)
        queue.changed.connect(self._states_changed)

    @property
    def shown(self) -> list[WorklistRow]:
        return [each.row for each in self.listed]

    def set_patients(self, patients: Sequence[PatientStudies]) -> None:
        self.patients = patients
        self._arrange()

    def set_filter(self, wanted: Filter) -> None:
        self._filter = wanted
        self._arrange()

    def problem(self, item: ListedRow) -> str:
        """What a reader should know before opening a study; empty if all is well."""
        card = item.row.card
        mismatch = (
            f"Another study has the ID {card.patient.id}, with another name or date of birth."
        )
        failure = self._failure(item)
        return " ".join(filter(None, (card.damage, mismatch * item.mismatched, failure)))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order)
        self._arrange()

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, _parent: ModelIndex = _ROOT) -> int:
        return len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return Column(section).caption
        return None

    def data(self, index: ModelIndex, role: int = 0) -> object:
        item, column = self.listed[index.row()], Column(index.column())
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self._text(item, column)
            case Qt.ItemDataRole.ForegroundRole if column is Column.STATE and self._failure(item):
                return QColor(theme.ALARM)
            case Qt.ItemDataRole.ForegroundRole:
                return QColor(_colour(item, column))
            case Qt.ItemDataRole.DecorationRole if column is Column.ID and item.mismatched:
                return theme.icon("warning", theme.WARNING)
            case Qt.ItemDataRole.DecorationRole if column is Column.WAITING:
                urgent = item.row.card.summary.urgent and item.row.state is not State.SIGNED
                return theme.icon("clock", theme.ALARM) if urgent else None
            case Qt.ItemDataRole.ToolTipRole:
                path = item.row.card.path if column is Column.STUDY else ""
                words = path or self._text(item, column)
                return f"<p>{html.escape(words)}</p>" if words else None
        return None

    def _failure(self, item: ListedRow) -> str:
        return self._queue.failures.get(source_of(item.row), "")

    def _text(self, item: ListedRow, column: Column) -> str:
        row, card = item.row, item.row.card
        match column:
            case Column.PATIENT:
                unnamed = "Synthetic demo" if card.synthetic else "Not named yet"
                return "   ↳ " * item.follows + (card.patient.name or unnamed)
            case Column.ID:
                return card.patient.id
            case Column.DATE:
                return day(card.study_date) if card.study_date else ""
            case Column.STUDY:
                return card.name
            case Column.READERS if row.open_by:
                return f"Open: {listed([each.name for each in row.open_by])}"
            case Column.READERS:
                return ", ".join(card.readers)
            case Column.WAITING if row.days_waiting is not None:
                days = counted(row.days_waiting, "day") if row.days_waiting else "Today"
                return joined("Urgent" * card.summary.urgent, days)
            case Column.STATE:
                return self._state(row)
        return ""

    def _state(self, row: WorklistRow) -> str:
        state, note, queue = row.state, "", self._queue
        if source_of(row) in queue.failures:
            note = "analysis failed"
        elif queue.waiting[:1] == [source_of(row)] and queue.progress:
            note = f"{100 * queue.progress.done // queue.progress.total}%"
            if state is State.WAITING and not queue.paused:  # the list is read only now and then
                state = State.ANALYSING
        elif state is State.WAITING and not row.card.path:
            note = "file elsewhere"
        return joined(f"●  {state.capitalize()}", note)

    def _arrange(self) -> None:
        column, order = self._order
        reverse = order is Qt.SortOrder.DescendingOrder
        arranged = arrange(self.patients, self._filter, _ORDERS[column], reverse=reverse)
        if arranged != self.listed or not arranged:
            self.beginResetModel()
            self.listed = arranged
            self.endResetModel()

    def _states_changed(self) -> None:
        if self.listed:
            last = len(self.listed) - 1
            self.dataChanged.emit(self.index(0, Column.STATE), self.index(last, Column.STATE))


def _colour(item: ListedRow, column: Column) -> str:
    row = item.row
    match column:
        case Column.PATIENT if row.card.patient.name and not item.follows:
            return theme.TEXT
        case Column.ID if item.mismatched:
            return theme.WARNING
        case Column.READERS if row.open_by:
            return theme.ACCENT
        case Column.WAITING if row.card.summary.urgent:
            return theme.ALARM
        case Column.STATE:
            return _STATE_COLOURS[row.state]
    return theme.MUTED
