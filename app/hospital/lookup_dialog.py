"""Finds a patient's order in the hospital's worklist, so that nobody has to type who they are."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from app.hospital.servers import stored_modality
from app.jobs import Job
from app.widgets.controls import SPACER, column, label, named, row
from app.widgets.typed import parse_study_date, typed_text
from core.errors import VillusError
from core.hospital.search import Found, Match, Search
from core.hospital.server import Server
from core.report.dates import day
from core.review import Patient
from core.words import counted, joined

_COLUMNS = ("Name", "Patient ID", "Born", "Sex", "Accession", "Scheduled", "Procedure")


class LookupDialog(QDialog):
    """Searches the hospital's worklist for a study's order.

    Nothing is sent until Search is pressed, and only the reader chooses an order.
    """

    chosen = Signal(Match)

    def __init__(self, parent: QWidget, server: Server, patient: Patient, accession: str) -> None:
        """``patient`` and ``accession`` are what the study has so far."""
        super().__init__(parent)
        self.setWindowTitle("Look up in the hospital’s worklist")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._server, self._patient = server, patient
        self._matches: tuple[Match, ...] = ()
        self._searching: Job | None = None
        self.patient_id = named(QLineEdit(patient.id), "Patient ID")
        self.accession = named(QLineEdit("" if patient.id else accession), "Accession")
        self.name = named(QLineEdit("" if patient.id or accession else patient.name), "Name")
        self.scheduled = named(QLineEdit(placeholderText="today, or a date"), "Scheduled on")
        self.search = QPushButton("Search", autoDefault=False)
        self.table = named(QTreeWidget(), "Orders")
        self.table.setRootIsDecorated(False)
        self.table.setAllColumnsShowFocus(True)
        self.table.setHeaderLabels(_COLUMNS)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setStyleSheet("QTreeView::item { padding: 6px 9px; }")
        self.status = label(f"Searches {server}.", "muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.use = QPushButton("Use this order", autoDefault=False)
        self.use.setProperty("primary", True)
        cancel = QPushButton("Cancel", autoDefault=False)

        fields = QGridLayout()
        for place, line in enumerate((self.patient_id, self.accession, self.name, self.scheduled)):
            fields.addWidget(label(line.accessibleName(), "muted"), 0, place)
            fields.addWidget(line, 1, place)
            line.returnPressed.connect(self._search)
        fields.addWidget(self.search, 1, 4)
        heading, foot = label(self.windowTitle(), "heading"), row(SPACER, cancel, self.use, gap=8)
        parts = (heading, fields, self.table, self.status, self.warning, foot)
        self.setLayout(column(*parts, gap=12, margins=18, grow=self.table))
        self.resize(920, 480)
        self._show_choice()

        self.search.clicked.connect(self._search)
        self.table.itemSelectionChanged.connect(self._show_choice)
        self.table.itemActivated.connect(self._activated)
        self.use.clicked.connect(self._use)
        cancel.clicked.connect(self.reject)

    @property
    def _match(self) -> Match | None:
        selected = self.table.selectedIndexes()
        return self._matches[selected[0].row()] if selected else None

    def _search(self) -> None:
        if self._searching:
            self._searching.cancel()
        self.table.clear()
        try:
            search = Search(
                typed_text(self.name.text()),
                typed_text(self.patient_id.text()),
                typed_text(self.accession.text()),
                parse_study_date(self.scheduled.text()),
                stored_modality(),
            )
        except VillusError as error:
            self.status.setText(str(error))
            return
        self.status.setText(f"Asking {self._server}…")
        self._searching = Job(
            partial(_find, self._server, search),
            owner=self,
            on_done=partial(self._show, search),
            on_failure=self.status.setText,
        )

    def _show(self, search: Search, found: Found) -> None:
        self._matches = found.matches
        self.table.addTopLevelItems([QTreeWidgetItem(_cells(match)) for match in found.matches])
        kind = f" of modality {search.modality}" if search.modality else ""
        if not found.complete:
            self.status.setText("The worklist has more orders than these. Narrow the search.")
        elif found.matches:
            self.status.setText(f"{counted(len(found.matches), 'order')}{kind}.")
        else:
            self.status.setText(
                f"No order{kind} matches. Try the patient ID alone. Many hospitals take an order "
                "off the worklist once it is done."
            )

    def _show_choice(self) -> None:
        match, known = self._match, self._patient
        self.use.setEnabled(match is not None)
        self.warning.setText(
            f"This study is filed under {joined(known.name, known.id, _day(known.birth_date))}. "
            "Using this order files it under another patient ID or date of birth."
            if match and _differ(known, match.patient)
            else ""
        )
        self.warning.setHidden(not self.warning.text())

    def _activated(self) -> None:
        """Use the order that was double-clicked, unless it has a warning to be read first."""
        if not self.warning.text():
            self._use()

    def _use(self) -> None:
        if match := self._match:
            self.chosen.emit(match)
            self.accept()


def _find(server: Server, search: Search) -> Found:
    from core.hospital.lookup import find_orders

    return find_orders(server, search)


def _differ(one: Patient, other: Patient) -> bool:
    pairs = ((one.id, other.id), (one.birth_date, other.birth_date))
    return any(first and second and first != second for first, second in pairs)


def _cells(match: Match) -> list[str]:
    patient = match.patient
    return [
        *(patient.name, patient.id, _day(patient.birth_date), patient.sex),
        *(match.order.accession, _day(match.scheduled), joined(match.modality, match.procedure)),
    ]


def _day(when: date | None) -> str:
    return day(when) if when else ""
