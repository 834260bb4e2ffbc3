"""Draws lines and words over a frame."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from app.widgets import theme
from core.report.overlay import Stroke


def draw_strokes(
    painter: QPainter, placing: QTransform, strokes: Iterable[Stroke], width: float
) -> None:
    """Draw lines that are given in the frame's pixels.

    They are mapped by the very transform that placed the picture, so they stay on their pixels at
    any zoom and display scale, while their width stays the same.
    """
    for colour, lines in strokes:
        placed = [placing.map(QPolygonF([QPointF(*p) for p in line.tolist()])) for line in lines]
        # A dark edge keeps a line visible on bile, on glare and on mucosa of its own colour.
        for ink, thickness in ((QColor(0, 0, 0, 200), 2.4 * width), (QColor(colour), width)):
            painter.setPen(QPen(ink, thickness, c=Qt.PenCapStyle.RoundCap))
            for line in placed:
                painter.drawPolyline(line)


def draw_spotlight(painter: QPainter, around: QRectF, margin: int) -> None:
    painter.setPen(QPen(QColor(255, 255, 255, 200), 1, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(around.adjusted(-margin, -margin, margin, margin), 8, 8)


def tag(painter: QPainter, at: QPointF, text: str, colour: str, *, size: int = 12) -> None:
    """A word on a dark ground, with its top left corner at a point."""
    painter.setFont(theme.font(size))
    box = QRectF(at.x(), at.y(), painter.fontMetrics().horizontalAdvance(text) + size, 2 * size - 4)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 170))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
