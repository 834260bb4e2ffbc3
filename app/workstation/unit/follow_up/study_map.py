"""The map of a follow-up: a track for each study, with its findings at their share of the way."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from core.review import Alignment, Finding
from core.review.landmarks import TERTILES

_LEFT, _RIGHT, _TRACK, _TOP = 64, 10, 30, 2
_OUTSIDE = 0.07
"""The share of the width for what comes before the small bowel, and again for what comes after."""
_NEAR = 7
_NAMES = ("Earlier", "Now")


class Tracks(QWidget):
    picked = Signal(int, int)
    """A track, 0 for the earlier study, and the index of a frame on it."""

    def __init__(self, alignment: Alignment, findings: Sequence[Sequence[Finding]]) -> None:
        super().__init__(accessibleName="Both studies’ findings along the small bowel")
        self.setFixedHeight(_TOP + 2 * _TRACK + 20)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._findings, self._by_bowel = findings, alignment.by_small_bowel
        edges = ((-1, 0, 1, 2), (0, _OUTSIDE, 1 - _OUTSIDE, 1)) if self._by_bowel else ((0, 1),) * 2
        self._shares = [np.interp(places, *edges) for places in alignment.places]
        self._indices = (0, 0)
        self._dragged = 0

    def show_frames(self, earlier: int, later: int) -> None:
        self._indices = earlier, later
        self.update()

    def point_of(self, track: int, index: int) -> QPointF:
        return QPointF(self._x(self._shares[track][index]), _TOP + _TRACK * (track + 0.5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click beside a finding goes to its picture."""
        self._dragged = track = int(event.position().y() >= _TOP + _TRACK)
        gaps = [
            (abs(self.point_of(track, each.picture).x() - event.position().x()), each.picture)
            for each in self._findings[track]
        ]
        if gaps and min(gaps)[0] <= _NEAR:
            self.picked.emit(track, min(gaps)[1])
        else:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - _LEFT) / (self.width() - _LEFT - _RIGHT)
        self.picked.emit(self._dragged, int(np.abs(self._shares[self._dragged] - share).argmin()))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12))
            self._draw_parts(painter)
            for track, findings in enumerate(self._findings):
                painter.setPen(QColor(theme.MUTED))
                area = QRectF(0, _TOP + _TRACK * track, _LEFT, _TRACK)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, _NAMES[track])
                at = self.point_of(track, self._indices[track])
                painter.setPen(QPen(QColor(theme.TEXT), 2))
                painter.drawLine(QLineF(at.x(), area.top(), at.x(), area.bottom()))
                painter.setPen(QColor(theme.BLACK))
                for each in findings:
                    painter.setBrush(QColor(each.label.colour if each.label else theme.FOUND))
                    painter.drawEllipse(self.point_of(track, each.picture), 5.5, 5.5)

    def _draw_parts(self, painter: QPainter) -> None:
        parts = [("All frames", 0.0, 1.0, theme.RAISED)]
        if self._by_bowel:
            edges = [0, *np.linspace(_OUTSIDE, 1 - _OUTSIDE, 4).tolist(), 1]
            thirds = (f"{name.capitalize()} tertile" for name in TERTILES)
            colours = theme.RAISED, *[theme.CHOSEN] * 3, theme.RAISED
            names = "Before", *thirds, "Colon"
            parts = list(zip(names, edges[:-1], edges[1:], colours, strict=True))
        painter.setPen(QColor(theme.MUTED))
        for name, start, stop, colour in parts:
            left, width = self._x(start) + 1, self._x(stop) - self._x(start) - 2
            for track in (0, 1):
                band = QRectF(left, _TOP + _TRACK * track + 4, width, _TRACK - 8)
                painter.fillRect(band, QColor(colour))
            painter.drawText(
                QRectF(left, _TOP + 2 * _TRACK, width, 20), Qt.AlignmentFlag.AlignCenter, name
            )

    def _x(self, share: float) -> float:
        return _LEFT + float(share) * (self.width() - _LEFT - _RIGHT)
