"""A lens over the viewer, which shows the picture enlarged and without anything drawn on it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from app.widgets import theme

POWER = 2.5
RADIUS = 105


def draw_magnifier(painter: QPainter, image: QImage, target: QRectF, at: QPointF) -> None:
    """Draw a round lens that enlarges the picture about ``at``. The picture lies at ``target``."""
    lens = QPainterPath()
    lens.addEllipse(at, RADIUS, RADIUS)
    painter.setClipPath(lens)
    painter.fillPath(lens, QColor(theme.BLACK))
    painter.drawImage(QRectF(at + (target.topLeft() - at) * POWER, target.size() * POWER), image)
    painter.setClipping(False)
    painter.setPen(QPen(QColor(theme.TEXT), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(lens)
