"""The audit on one sheet of paper. It names no patient."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, Qt
from PySide6.QtGui import QColor, QPageLayout, QPageSize, QPainter, QPdfWriter

from app.widgets import theme
from app.workstation.unit.audit.audit_page import PAPER, WIDTH, AuditSheet, sheet_height
from core.files import write_file
from core.records import Audit
from core.report.dates import day
from core.review import Letterhead
from core.study.output_guard import Output, check_outputs
from core.words import joined

CAVEAT = (
    "A study with a value not recorded is left out of that share. Check the standards against "
    "ESGE’s own (Spada et al., 2019) before you quote them."
)
_HEAD = 90
_TITLE = "Capsule endoscopy audit"


def write_audit(
    path: Path, audit: Audit, quarters: Mapping[str, Audit], scope: str, letterhead: Letterhead
) -> None:
    check_outputs(path, kind=Output.PDF)
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setPageSize(QPageSize.PageSizeId[letterhead.paper])
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    writer.setTitle(_TITLE)
    writer.setCreator("Villus")
    height = _HEAD + sheet_height(audit) + 24
    lines = (
        (30, joined(_TITLE, letterhead.hospital), PAPER.text, theme.font(24, bold=True)),
        (60, f"{scope}. Counted on {day(date.today())}.", PAPER.text, theme.font(15)),
        (height - 6, CAVEAT, PAPER.muted, theme.font(12)),
    )
    with QPainter(writer) as painter:
        scale = min(writer.width() / WIDTH, writer.height() / height)
        painter.translate((writer.width() - scale * WIDTH) / 2, 0)
        painter.scale(scale, scale)
        for baseline, words, ink, font in lines:
            painter.setFont(font)
            painter.setPen(QColor(ink))
            shortened = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, WIDTH)
            painter.drawText(QPointF(0, baseline), shortened)
        painter.translate(0, _HEAD)
        AuditSheet(painter, PAPER, audit, quarters)
    write_file(path, bytes(file.data().data()))
