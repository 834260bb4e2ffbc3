"""The report's pages as they will print, redrawn off the window's thread."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from app.jobs import Latest
from app.report.chosen_report import Shown
from app.report.pagination import LaidOutReport
from core.report.html import Album, report_page
from core.report.page import Page
from core.report.report import Report

_GAP = 16
_WIDEST = 900
_AHEAD = 3
"""How many pages on each side of the one in view are drawn. A long report has hundreds."""


@dataclass(frozen=True)
class _Drawn:
    shown: Shown
    report: Report
    page: Page
    size: QSizeF
    count: int
    images: dict[int, QImage]


class Preview(QAbstractScrollArea):
    shown = Signal(object, object)
    """What is now on screen, and its ``Report``."""
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the report")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._wanted: Shown | None = None
        self._drawn: _Drawn | None = None
        self._album = Album()
        self._heights: dict[str, float] = {}
        self._drawing = Latest(self, on_done=self._show, on_failure=self._fail)
        self._notice = "Laying out the report…"

    @property
    def html(self) -> str:
        """The report that is on screen."""
        return self._drawn.page.markup if self._drawn else ""

    def show_report(self, wanted: Shown) -> None:
        self._wanted = wanted
        self._redraw()

    def stop(self) -> None:
        self._wanted = None
        self._drawing.cancel()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), self.palette().base())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self._drawn is None:
                wrapped = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.viewport().rect().adjusted(40, 0, -40, 0), wrapped, self._notice
                )
                return
            for index in self._in_view():
                painter.fillRect(self._box(index), Qt.GlobalColor.white)
                if index in self._drawn.images:
                    painter.drawImage(self._box(index), self._drawn.images[index])

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit_scroll_bar()
        self._redraw()

    def _redraw(self) -> None:
        if self._wanted is not None and self.isVisible():
            pixels = round(self._width() * self.devicePixelRatio())
            around = self._in_view().start
            self._drawing.run(
                partial(
                    _draw, self._wanted, self._drawn, self._album, self._heights, pixels, around
                )
            )

    def _show(self, drawn: _Drawn) -> None:
        self._drawn = drawn
        self._fit_scroll_bar()
        self.viewport().update()
        self.shown.emit(drawn.shown, drawn.report)

    def _fail(self, reason: str) -> None:
        """Show the reason in place of the last pages, which are out of date."""
        self._drawn, self._notice = None, reason
        self._fit_scroll_bar()
        self.viewport().update()
        self.failed.emit(reason)

    def _scrolled(self) -> None:
        if self._drawn:
            view = self._in_view()
            soon = range(max(view.start - 1, 0), min(view.stop + 1, self._drawn.count))
            if not self._drawn.images.keys() >= set(soon):
                self._redraw()

    def _width(self) -> int:
        return max(min(self.viewport().width() - 2 * _GAP, _WIDEST), 100)

    def _pitch(self) -> int:
        """From the top of one page to the top of the next."""
        size = self._drawn.size if self._drawn else QSizeF(1, 1)
        return round(self._width() * size.height() / size.width()) + _GAP

    def _box(self, index: int) -> QRectF:
        left = (self.viewport().width() - self._width()) // 2
        top = _GAP + index * self._pitch() - self.verticalScrollBar().value()
        return QRectF(left, top, self._width(), self._pitch() - _GAP)

    def _in_view(self) -> range:
        top, count = self.verticalScrollBar().value(), self._drawn.count if self._drawn else 0
        last = (top + self.viewport().height()) // self._pitch()
        return range(top // self._pitch(), min(last + 1, count))

    def _fit_scroll_bar(self) -> None:
        height = _GAP + self._pitch() * (self._drawn.count if self._drawn else 0)
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.verticalScrollBar().setMaximum(max(height - self.viewport().height(), 0))


def _draw(
    wanted: Shown,
    last: _Drawn | None,
    album: Album,
    heights: dict[str, float],
    width: int,
    around: int,
) -> _Drawn:
    if last and last.shown is wanted:
        report, page = last.report, last.page
    else:
        report = wanted.report()
        page = report_page(report, album)
    pages = LaidOutReport(page, heights)
    around = min(around, len(pages) - 1)
    near = range(max(around - _AHEAD, 0), min(around + _AHEAD + 1, len(pages)))
    images = {index: page_image(pages, index, width) for index in near}
    return _Drawn(wanted, report, page, pages.size, len(pages), images)


def page_image(pages: LaidOutReport, index: int, width: int) -> QImage:
    scale = width / pages.size.width()
    image = QImage((pages.size * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        pages.paint(painter, index)
    return image
