"""The first thing that a user sees: ways to open a study, and the worklist."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QLineEdit, QProgressBar, QTableView, QWidget

from app.jobs import Latest
from app.widgets import theme
from app.widgets.controls import STRETCH, column, frame, label, named, row
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue
from app.workstation.notices import Notice
from app.workstation.worklist.table import PATIENT, STUDY, Worklist, source_of
from core.records import Row, State, worklist

REFRESH_MS = 3000
WIDEST = 1180


class WorklistPage(QWidget):
    chosen = Signal(object)
    """The ``Source`` of a study to open."""
    listed = Signal(object)
    """Every ``Row``, each time that the worklist has been read."""

    def __init__(self, actions: Actions, queue: AnalysisQueue) -> None:
        super().__init__()
        self.setProperty("role", "ground")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.notice = Notice("Dismiss")
        self.busy = label(role="key")
        self._pulse = named(QProgressBar(maximum=0, textVisible=False), "Opening")
        self._pulse.setFixedWidth(90)
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search the worklist")
        self.search.setPlaceholderText("Search by patient, ID, date or state")
        self.search.addAction(
            theme.icon("search", theme.MUTED), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.setFixedWidth(320)
        self._queue = queue
        self.model = Worklist(queue)
        self.table = self._table()
        self.table.addAction(actions[Act.DELETE_RECORDS])
        self.empty = label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lay_out(actions)
        self.show_busy("")
        self.setFocusProxy(self.search)

        self._reading = Latest(self, on_done=self._show_rows, on_failure=self.notice.say)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        self._selected: str | None = None
        self.model.modelAboutToBeReset.connect(self._remember_selection)
        self.model.modelReset.connect(self._rows_changed)
        self.search.textChanged.connect(self.model.search)
        self.search.returnPressed.connect(self._open_selected)
        self.search.installEventFilter(self)
        self.table.activated.connect(self._open_selected)
        self.listed.connect(self._resume_waiting, Qt.ConnectionType.SingleShotConnection)
        self._rows_changed()
        self.refresh()

    @property
    def row(self) -> Row | None:
        rows = self.table.selectionModel().selectedRows()
        return self.model.shown[rows[0].row()] if rows else None

    def show_busy(self, words: str) -> None:
        self.busy.setText(words)
        self._pulse.setVisible(bool(words))

    def refresh(self) -> None:
        self._reading.run(worklist)

    def showEvent(self, _event: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._timer.stop()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """Up and down move through the rows while the search is being typed."""
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            vertical = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
            if vertical:
                self.table.keyPressEvent(event)
            return vertical
        return False

    def _table(self) -> QTableView:
        table = named(QTableView(showGrid=False, wordWrap=False), "Worklist")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(40)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setDefaultSectionSize(125)
        header.resizeSection(header.count() - 1, 200)
        for wide in (PATIENT, STUDY):
            header.setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        return table

    def _lay_out(self, actions: Actions) -> None:
        logo = QLabel()
        logo.setPixmap(QIcon(str(theme.ICONS / "villus.svg")).pixmap(48))
        name = column(
            label("Villus", "title"), label("Capsule endoscopy workstation", "muted"), gap=0
        )
        ways = (
            actions.button(Act.DEMO, "Try the demo"),
            actions.button(Act.QUEUE, "Queue studies"),
            actions.button(Act.OPEN_FOLDER, "Open a folder"),
            actions.button(Act.OPEN, "Open a study", primary=True),
        )
        head = row(
            label("Worklist", "heading"),
            12,
            self.busy,
            self._pulse,
            STRETCH,
            self.search,
            margins=(12, 6, 6, 2),
        )
        rows = column(self.table, self.empty)
        card = frame("card", column(head, rows, margins=8, grow=rows))
        foot = label(
            "Villus is not a certified medical device. Studies stay on this computer.", "small"
        )
        sheet = QWidget(maximumWidth=WIDEST)
        sheet.setLayout(
            column(row(logo, 6, name, STRETCH, *ways, gap=8), 8, card, foot, gap=12, grow=card)
        )
        centred = row(sheet, margins=(32, 32, 32, 16))
        self.setLayout(column(self.notice, centred, gap=0, grow=centred))

    def _show_rows(self, rows: list[Row]) -> None:
        self.model.set_rows(rows)
        self.listed.emit(rows)

    def _resume_waiting(self, rows: list[Row]) -> None:
        for each in reversed(rows):
            if each.state is State.WAITING and each.card.path:
                self._queue.add(source_of(each))

    def _remember_selection(self) -> None:
        self._selected = self.row.card.fingerprint if self.row else None

    def _rows_changed(self) -> None:
        shown = [each.card.fingerprint for each in self.model.shown]
        self.table.setVisible(bool(shown))
        self.empty.setVisible(not shown)
        self.empty.setText(
            "No study matches this search."
            if self.model.all
            else "No studies yet.\n\nDrop a video, a DICOM file or a folder of stills here,\n"
            "or try the demo, a synthetic study with worms and bleeding to find."
        )
        if shown:
            self.table.selectRow(shown.index(self._selected) if self._selected in shown else 0)

    def _open_selected(self) -> None:
        if chosen := self.row:
            self.chosen.emit(source_of(chosen))
