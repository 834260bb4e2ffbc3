"""Prints the report to a PDF or a printer. It needs no display, and may run on any thread."""

import sys
from collections.abc import Generator, Sequence

from PySide6.QtCore import QBuffer, QIODevice, QLoggingCategory, QMarginsF
from PySide6.QtGui import QPagedPaintDevice, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from app.report.pagination import PIXELS_AN_INCH, LaidOutReport
from core.errors import VillusError
from core.report.page import Page
from core.report.pdf_text import PrintedLine, finish_pdf, needs_true_text

_POINTS_A_PIXEL = 72 / PIXELS_AN_INCH


def ensure_application() -> None:
    """Qt's fonts need an application. Make one, on the main thread, if there is none yet."""
    # Qt logs a line for each font that it passes over in looking for one that has a script.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    if QApplication.instance() is None:
        # On Windows and macOS the offscreen platform has no fonts, and their own needs no server.
        platform = {"win32": "windows", "darwin": "cocoa"}.get(sys.platform, "offscreen")
        QApplication(["villus", "-platform", platform])


def print_pdf(page: Page, *, dated: bool = True) -> bytes:
    """The page as a PDF. Unless ``dated``, the file does not say when it was made."""
    ensure_application()
    pages = LaidOutReport(page)
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setResolution(PIXELS_AN_INCH)
    writer.setPageSize(pages.paper)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(pages.title)
    writer.setCreator("Villus")
    for _ in paint_pages(writer, pages, range(len(pages))):
        pass
    pdf = bytes(file.data().data())
    del writer, file  # Qt's copy, which for a long report is large.
    lines = _lines_to_restate(pages)
    return finish_pdf(pdf, lines, dated=dated) if lines or not dated else pdf


def paint_pages(
    device: QPagedPaintDevice, pages: LaidOutReport, indices: Sequence[int]
) -> Generator[int]:
    """Paint pages on a PDF or a printer, each as large as its paper allows, yielding each index."""
    painter = QPainter()
    if not painter.begin(device):
        raise VillusError("The printer could not be started. Check it, or export a PDF instead.")
    try:
        scale = min(device.width() / pages.size.width(), device.height() / pages.size.height())
        painter.scale(scale, scale)
        for place, index in enumerate(indices):
            if place:
                device.newPage()
            pages.paint(painter, index)
            yield index
    finally:
        painter.end()


def _lines_to_restate(pages: LaidOutReport) -> list[PrintedLine]:
    height = pages.paper.sizePoints().height()
    return [
        PrintedLine(
            index,
            line.text,
            left=line.box.left() * _POINTS_A_PIXEL,
            bottom=height - line.box.bottom() * _POINTS_A_PIXEL,
            width=line.box.width() * _POINTS_A_PIXEL,
            height=line.box.height() * _POINTS_A_PIXEL,
        )
        for index in range(len(pages))
        for line in pages.lines(index, needs_true_text)
    ]
