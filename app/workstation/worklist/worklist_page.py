"""The first thing that a user sees: ways to open a study, and the worklist."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QProgressBar, QTableView, QWidget

from app.jobs import Latest
from app.widgets import theme
from app.widgets.controls import (
    SPACER,
    ElidedLine,
    column,
    label,
    named,
    push_button,
    row,
    styled_box,
)
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue
from app.workstation.arrows import ArrowsToList
from app.workstation.notices import Notice
from app.workstation.worklist.arranging import ListedRow, most_pressing
from app.workstation.worklist.filters import Filters
from app.workstation.worklist.locating import ask_where, is_in_place
from app.workstation.worklist.row_menu import RowMenu
from app.workstation.worklist.worklist_table import Column, Worklist, source_of
from core.home import unit_folder
from core.records import PatientStudies, State, WorklistRow, growing_worklist, patients

REFRESH_MS = 3000
WIDEST = 1320
_WIDTHS = {
    Column.ID: 135,
    Column.DATE: 115,
    Column.STUDY: 170,
    Column.READERS: 170,
    Column.WAITING: 165,
    Column.STATE: 205,
}


@dataclass(frozen=True)
class _Listing:
    rows: list[WorklistRow]
    patients: list[PatientStudies] | None
    """None if the rows have not changed."""
    unit: Path | None
    seconds: float
    """How long it took to read."""


class WorklistPage(QWidget):
    chosen = Signal(object)
    """The ``StudyAddress`` of a study to open."""

    def __init__(self, actions: Actions, queue: AnalysisQueue) -> None:
        super().__init__()
        self.setProperty("role", "ground")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.rows: list[WorklistRow] | None = None
        """Every study, as last read; None before the first reading."""
        self.notice, self.stale = Notice("Dismiss"), Notice()
        self.notices = column(self.notice, self.stale, gap=1)
        self.busy, self.count, self.place = (
            label(role="key"),
            label(role="muted"),
            ElidedLine("small"),
        )
        self._pulse = named(QProgressBar(maximum=0, textVisible=False), "Opening")
        self._pulse.setFixedWidth(90)
        self.filters = Filters()
        self.search = self.filters.search
        self._queue = queue
        self.model = Worklist(queue)
        self.table = self._table()
        self.menu = RowMenu(self, actions, lambda: self.row)
        self.problem = label(role="warning", wrap=True)
        self._more, self._open = push_button("More…"), push_button("Open", "Open  (Enter)")
        self.empty = label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lay_out(actions)
        self.show_busy("")
        self.setFocusProxy(self.search)

        self._reading = Latest(
            self,
            on_progress=self._show_first_rows,
            on_done=self._show_rows,
            on_failure=self._not_read,
        )
        self._locating = Latest(self, on_done=self._located, on_failure=self.notice.say)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh_if_idle)
        self._selected: str | None = None
        self._resume = True
        self.model.modelAboutToBeReset.connect(self._remember_selection)
        self.model.modelReset.connect(self._rows_changed)
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        queue.failed.connect(self._show_selected)
        self.filters.changed.connect(lambda: self.model.set_filter(self.filters.wanted))
        self.search.returnPressed.connect(self._open_selected)
        ArrowsToList(self.search, self.table)
        self.table.activated.connect(self._open_selected)
        self.table.customContextMenuRequested.connect(
            partial(self._show_menu, self.table.viewport())
        )
        self._more.clicked.connect(
            lambda: self._show_menu(self._more, self._more.rect().bottomLeft())
        )
        self._open.clicked.connect(self._open_selected)
        self.menu.done.connect(self.refresh)
        self._rows_changed()
        self.refresh()

    @property
    def row(self) -> WorklistRow | None:
        return self._item.row if self._item else None

    @property
    def _item(self) -> ListedRow | None:
        rows = self.table.selectionModel().selectedRows()
        return self.model.listed[rows[0].row()] if rows else None

    def show_busy(self, words: str) -> None:
        self.busy.setText(words)
        self._pulse.setVisible(bool(words))

    def refresh(self) -> None:
        self._reading.run(partial(_read, self.rows))

    def resume_analyses(self) -> None:
        """Read the list again, and queue each study that waits for its analysis."""
        self._resume = True
        self._reading.cancel()
        self.refresh()

    def showEvent(self, _event: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._timer.stop()

    def _table(self) -> QTableView:
        table = named(QTableView(showGrid=False, wordWrap=False), "Worklist")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(40)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        for each in Column:
            if each in _WIDTHS:
                header.resizeSection(each, _WIDTHS[each])
            else:
                header.setSectionResizeMode(each, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(Column.WAITING, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        return table

    def _lay_out(self, actions: Actions) -> None:
        logo = QLabel()
        logo.setPixmap(QIcon(str(theme.ICONS / "villus.svg")).pixmap(48))
        name = column(
            label("Villus", "title"), label("Capsule endoscopy workstation", "muted"), gap=0
        )
        ways = (
            actions.button(Act.AUDIT, "Audit"),
            actions.button(Act.SETTINGS, "Settings"),
            16,
            actions.button(Act.DEMO, "Try the demo"),
            actions.button(Act.QUEUE, "Queue studies"),
            actions.button(Act.OPEN_FOLDER, "Open a folder"),
            actions.button(Act.OPEN, "Open a study", primary=True),
        )
        head = row(
            label("Worklist", "heading"),
            self.count,
            12,
            self.busy,
            self._pulse,
            SPACER,
            self.filters,
            margins=(12, 6, 6, 2),
        )
        rows = column(self.table, self.empty)
        selected = row(
            self.problem, self._more, self._open, margins=(12, 2, 6, 2), grow=self.problem
        )
        card = styled_box("card", column(head, rows, selected, margins=8, grow=rows))
        sheet = QWidget(maximumWidth=WIDEST)
        sheet.setLayout(
            column(row(logo, 6, name, SPACER, *ways, gap=8), 8, card, self.place, gap=12, grow=card)
        )
        centred = row(sheet, margins=(32, 32, 32, 16))
        self.setLayout(column(self.notices, centred, gap=0, grow=centred))

    def _refresh_if_idle(self) -> None:
        if not self._reading.busy:
            self.refresh()

    def _show_first_rows(self, listing: _Listing) -> None:
        """Show the rows read so far, during the first listing only."""
        if self.rows is None and listing.patients:
            self.model.set_patients(listing.patients)
            self.count.setText(f"Still reading: {len(listing.rows):,} so far")

    def _show_rows(self, listing: _Listing) -> None:
        rows, grouped, folder = listing.rows, listing.patients, listing.unit
        # A long list, or a slow network, is asked less often.
        self._timer.setInterval(max(REFRESH_MS, round(4000 * listing.seconds)))
        self.stale.hide()
        shared = f"Reviews are shared in {folder}." if folder else "Studies stay on this computer."
        self.place.setText(f"Villus is not a certified medical device. {shared}")
        if grouped is not None:
            self.rows = rows
            self.filters.offer_readers(rows)
            self.model.set_patients(grouped)
            self._show_selected()
        if self._resume:
            self._resume = False
            for each in sorted(rows, key=most_pressing):
                if each.state in (State.WAITING, State.ANALYSING) and each.card.path:
                    self._queue.add(source_of(each))

    def _not_read(self, reason: str) -> None:
        self.stale.say(f"{reason} This list may be out of date." if self.rows else reason)

    def _remember_selection(self) -> None:
        self._selected = self.row.card.fingerprint if self.row else None

    def _rows_changed(self) -> None:
        shown, count = [each.card.fingerprint for each in self.model.shown], len(self.rows or ())
        for part in (self.table, self._more, self._open):
            part.setVisible(bool(shown))
        self.empty.setVisible(not shown)
        self.empty.setText(
            ""
            if self.rows is None
            else "No study matches this search and these filters."
            if count
            else "No studies yet.\n\nDrop a video, a DICOM file or a folder of stills here,\n"
            "or try the demo, a synthetic study with worms and bleeding to find."
        )
        if shown:
            # Another computer's change must not move the list under a reader who has scrolled.
            self.table.setAutoScroll(self._selected not in shown)
            self.table.selectRow(shown.index(self._selected) if self._selected in shown else 0)
            self.table.setAutoScroll(True)
        self._show_selected()

    def _show_selected(self) -> None:
        self.problem.setText(self.model.problem(self._item) if self._item else "")
        if self.rows is None:
            return
        shown, count = len(self.model.listed), len(self.rows)
        self.count.setText(
            f"{shown:,} of {count:,}" if shown < count else f"{count:,}" * bool(count)
        )

    def _show_menu(self, over: QWidget, at: QPoint) -> None:
        if self.row:
            self.menu.popup(over.mapToGlobal(at))

    def _open_selected(self) -> None:
        if chosen := self.row:
            self._locating.run(lambda: (chosen, is_in_place(chosen)))

    def _located(self, answer: tuple[WorklistRow, bool]) -> None:
        chosen, in_place = answer
        if in_place:
            self.chosen.emit(source_of(chosen))
        else:
            ask_where(self, chosen, self.chosen.emit)


def _read(before: list[WorklistRow] | None) -> Generator[_Listing]:
    began = time.monotonic()
    for rows in growing_worklist():
        grouped = None if rows == before else patients(rows)
        yield _Listing(rows, grouped, unit_folder(), time.monotonic() - began)
