"""How one card of a list looks."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from app.widgets import theme
from app.workstation.drawing.overlays import tag
from app.workstation.drawing.previews import draw_fitted
from app.workstation.state.frame_cache import CameraView, Request
from core.review import Verdict
from core.words import joined

ROW_HEIGHT = 58
CAPTION_HEIGHT = 18
VERDICTS = {
    Verdict.CONFIRMED: ("Confirmed", "confirm", theme.FOUND),
    Verdict.REJECTED: ("Rejected", "reject", theme.MUTED),
    Verdict.DEFERRED: ("Left for the physician", "refer", theme.WARNING),
}
"""The words, icon and colour of each."""


@dataclass(frozen=True)
class Card:
    picture: Request | None
    title: str
    detail: str = ""
    aside: str = ""
    colour: str = theme.EDGE
    verdict: Verdict | None = None
    ring: bool = False
    """Whether a click on a square card's corner confirms it."""

    @property
    def spoken(self) -> str:
        verdict = VERDICTS[self.verdict][0] if self.verdict else ""
        return joined(self.title, self.detail, self.aside, verdict)

    def paint_row(self, painter: QPainter, area: QRect, image: QImage | None) -> None:
        side = area.height() - 8
        square = QRect(area.x() + 12, area.y() + 4, side, side)
        painter.fillRect(area.x() + 6, square.y(), 3, side, QColor(self.colour))
        self._paint_picture(painter, square, image)
        top = QRect(square.right() + 10, area.y() + 8, area.right() - square.right() - 18, 21)
        rejected = self.verdict is Verdict.REJECTED
        _write(painter, top.translated(0, 20), self.detail, theme.MUTED, 12)
        if self.verdict:
            _badge(painter, QRect(top.right() - 18, top.y() + 1, 20, 20), self.verdict)
            top.adjust(0, 0, -24, 0)
        top.adjust(0, 0, -_write(painter, top, self.aside, theme.MUTED, 12, right=True), 0)
        _write(painter, top, self.title, theme.MUTED if rejected else theme.TEXT, 13, bold=True)

    def paint_square(self, painter: QPainter, area: QRect, image: QImage | None) -> None:
        square = QRect(area.x() + 4, area.y() + 4, area.width() - 8, area.width() - 8)
        self._paint_picture(painter, square, image)
        if self.verdict:
            _badge(painter, badge_area(area), self.verdict)
        elif self.ring:
            _ring(painter, badge_area(area))
        if self.detail:
            tag(
                painter,
                QPointF(square.bottomLeft()) + QPointF(2, -17),
                self.detail,
                theme.TEXT,
                size=10,
            )
        line = QRect(square.x() + 1, square.bottom() + 2, square.width() - 2, CAPTION_HEIGHT)
        if self.colour != theme.EDGE:
            painter.fillRect(
                square.x(), square.bottom() - 1, square.width(), 2, QColor(self.colour)
            )
        rejected = self.verdict is Verdict.REJECTED
        taken = _write(painter, line, self.title, theme.MUTED if rejected else theme.TEXT, 11)
        line.adjust(taken, 0, 0, 0)
        if painter.fontMetrics().horizontalAdvance(self.aside) <= line.width():
            _write(painter, line, self.aside, theme.MUTED, 11, right=True)

    def _paint_picture(self, painter: QPainter, square: QRect, image: QImage | None) -> None:
        painter.setOpacity(0.35 if self.verdict is Verdict.REJECTED else 1)
        draw_fitted(painter, QRectF(square), image)
        painter.setOpacity(1)


@dataclass(frozen=True)
class CardLook:
    """All that decides a card's pixels."""

    card: Card
    view: CameraView | None
    size: QSize
    scale: float
    """The pixels in each of the window's units."""
    square: bool
    selected: bool
    hovered: bool

    def drawn(self) -> QPixmap:
        side = (self.size.width() if self.square else self.size.height()) - 8
        image = self.view.scaled(round(side * self.scale)) if self.view else None
        pixmap, area = QPixmap(self.size * self.scale), QRect(QPoint(), self.size)
        pixmap.setDevicePixelRatio(self.scale)
        pixmap.fill(QColor(theme.RAISED if self.hovered else theme.PANEL))
        with QPainter(pixmap) as painter:
            if self.selected:
                painter.fillRect(area, QColor(theme.ACCENT if self.square else theme.CHOSEN))
                painter.fillRect(area.adjusted(2, 2, -2, -2), QColor(theme.CHOSEN))
            (self.card.paint_square if self.square else self.card.paint_row)(painter, area, image)
        return pixmap


def badge_area(card: QRect) -> QRect:
    """The corner of a square card that shows its verdict."""
    return QRect(card.right() - 30, card.y() + 8, 22, 22)


def _ring(painter: QPainter, area: QRect) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(255, 255, 255, 210), 1.5))
    painter.setBrush(QColor(0, 0, 0, 70))
    painter.drawEllipse(area.adjusted(1, 1, -1, -1))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _badge(painter: QPainter, area: QRect, verdict: Verdict) -> None:
    _, icon, colour = VERDICTS[verdict]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.EDGE if verdict is Verdict.REJECTED else colour))
    painter.drawEllipse(area)
    ink = colour if verdict is Verdict.REJECTED else theme.BLACK
    theme.icon(icon, ink).paint(painter, area.adjusted(3, 3, -3, -3))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _write(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    size: int,
    *,
    bold: bool = False,
    right: bool = False,
) -> int:
    """Draw a line of text, and give the width that it took, with a gap after it."""
    painter.setFont(theme.font(size, bold=bold))
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
    return painter.fontMetrics().horizontalAdvance(text) + 4
