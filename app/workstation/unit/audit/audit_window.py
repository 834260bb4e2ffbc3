"""The audit's window: a period, the sheet, and a way through to the studies behind each count."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QDialog, QLabel, QPushButton, QToolButton, QWidget

from app.jobs import Job, Latest
from app.report.letterhead import usual_letterhead
from app.report.scrolling import scrolling
from app.widgets.controls import SPACER, column, label, named, row
from app.widgets.dialogs import ask_where_to_save, resize_within_screen
from app.widgets.fields import ChoiceBox, TypedLine
from app.widgets.typed import parse_study_date
from app.workstation.unit.audit.audit_page import SCREEN, WIDTH, AuditSheet, sheet_height
from app.workstation.unit.audit.pdf import CAVEAT, write_audit
from app.workstation.worklist.arranging import Period, periods
from core.errors import VillusError
from core.records import Audit, audit, by_quarter, worklist
from core.report.dates import day

_OTHER = "Another period"


@dataclass(frozen=True)
class Figures:
    audit: Audit
    quarters: Mapping[str, Audit]
    scope: str
    """The period and the number of studies, in words."""


class AuditWindow(QDialog):
    studies_wanted = Signal(str, object)
    """A caption, and the ``StudyCard`` of each study behind a count."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Audit")
        self.figures: Figures | None = None
        self.links: dict[str, QToolButton] = {}
        self.period = ChoiceBox("Period", [(each, each) for each in (*periods(), _OTHER)])
        self.period.setFixedWidth(150)
        self.ends = [
            TypedLine(name, parse_study_date, lambda when: day(when) if when else "")
            for name in ("From", "To")
        ]
        for end in self.ends:
            end.setFixedWidth(130)
            end.line.setPlaceholderText(end.line.accessibleName())
            end.accepted.connect(self._typed)
        self.scope, self.said = label(role="muted"), label(CAVEAT, "small", wrap=True)
        self.sheet = named(QLabel(), "Audit")
        self.sheet.setFixedWidth(WIDTH)
        self.export, close = QPushButton("Save as PDF…"), QPushButton("Close")
        for button in (self.export, close):
            button.setAutoDefault(False)
        head = row(label("Audit", "heading"), 8, self.scope, SPACER, self.period, *self.ends)
        area = named(scrolling(column(self.sheet, SPACER)), "The measures")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that the arrow keys can scroll it
        area.setMinimumWidth(WIDTH + 14)
        foot = row(self.said, 12, self.export, close, gap=8, grow=self.said)
        self.setLayout(column(head, area, foot, gap=12, margins=18, grow=area))
        resize_within_screen(self, QSize(WIDTH + 50, 760))
        self._counting = Latest(self, on_done=self._show, on_failure=self._failed)
        self.period.activated.connect(self._picked)
        self.export.clicked.connect(self._export)
        close.clicked.connect(self.reject)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._count()

    def _picked(self) -> None:
        if period := periods().get(self.period.value()):
            for end, when in zip(self.ends, period, strict=True):
                end.show_value(when)
            self._count()
        else:
            self.ends[0].setFocus()

    def _typed(self) -> None:
        self.period.show_value(_OTHER)
        self._count()

    def _count(self) -> None:
        self.export.setEnabled(False)
        self.scope.setText("Counting…")
        self._counting.cancel()
        self._counting.run(partial(_figures, (self.ends[0].value, self.ends[1].value)))

    def _failed(self, reason: str) -> None:
        self.figures = None
        self.scope.clear()
        self.said.setText(reason)
        self.sheet.hide()

    def _show(self, figures: Figures) -> None:
        self.figures = figures
        scale = self.devicePixelRatioF()
        drawing = QPixmap(round(WIDTH * scale), round(sheet_height(figures.audit) * scale))
        drawing.setDevicePixelRatio(scale)
        drawing.fill(self.palette().window().color())
        with QPainter(drawing) as painter:
            links = AuditSheet(painter, SCREEN, figures.audit, figures.quarters).links
        self.sheet.setPixmap(drawing)
        while self.links:
            self.links.popitem()[1].deleteLater()
        for link in links:
            button = self.links[link.caption] = named(QToolButton(self.sheet), link.caption)
            button.setGeometry(link.area.toRect().adjusted(-5, -3, 5, 3))
            button.setStyleSheet("QToolButton:hover { background: none; }")
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(self.accept)
            button.clicked.connect(
                lambda _=False, link=link: self.studies_wanted.emit(link.caption, link.cards)
            )
            button.show()
        self.sheet.show()
        self.scope.setText(figures.scope)
        self.said.setText(CAVEAT)
        self.export.setEnabled(True)

    def _export(self) -> None:
        if figures := self.figures:
            for path in ask_where_to_save(self, "Save the audit", "audit.pdf", "PDF (*.pdf)"):
                parts = figures.audit, figures.quarters, figures.scope, usual_letterhead()
                Job(
                    partial(write_audit, path, *parts),
                    owner=self,
                    on_done=lambda _: self.said.setText("The audit is saved."),
                    on_failure=self.said.setText,
                )


def _figures(period: Period) -> Figures:
    first, last = period
    if first and last and first > last:
        raise VillusError("The period ends before it begins. Change one of its dates.")
    rows = worklist()
    found = audit(rows, first, last)
    count = len(found.studies)
    ends = [f"from {day(first)}" if first else "", f"to {day(last)}" if last else ""]
    scope = " ".join(
        filter(None, [f"{count:,} signed {'study' if count == 1 else 'studies'}", *ends])
    )
    if found.left_out:
        scope += f"; {len(found.left_out):,} unsigned or damaged left out"
    return Figures(found, by_quarter(rows, first, last), scope)
