"""The frames just before and after the one in the viewer, top to bottom."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.workstation.drawing.previews import draw_fitted
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session

GAP = 5


class Filmstrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Filmstrip of neighbouring frames")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session = session
        self._awaited: set[int] = set()
        session.playback.showing.connect(self.update)
        session.playback.changed.connect(self.update)
        session.suggestions.summarised.connect(self.update)
        session.viewing_changed.connect(self.update)
        session.frames.arrived.connect(self._arrived)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.setFixedWidth(self.height() // (2 * self._each_side + 1) + GAP)

    def paintEvent(self, _event: QPaintEvent) -> None:
        session = self._session
        self._awaited.clear()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.GROUND))
            for index, cell in self._cells().items():
                picture = session.frames.get(Request(index))
                if picture is None:
                    self._awaited.add(index)
                camera, side = session.viewing.camera, self._pixels(cell)
                draw_fitted(painter, cell, picture.views[camera].reduced(side) if picture else None)
                for label in session.suggestions.labels(index, camera=camera)[:1]:
                    painter.fillRect(cell.adjusted(-GAP, 0, -cell.width() - 2, 0), label.colour)
                if index == session.playback.index:
                    painter.setPen(QPen(QColor(theme.ACCENT), 2))
                    painter.drawRect(cell.adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, cell in self._cells().items():
            if cell.contains(event.position()):
                self._session.playback.go_to(index)

    @property
    def _each_side(self) -> int:
        return 3 if self.height() < 600 else 4

    def _pixels(self, cell: QRectF) -> int:
        return round(cell.width() * self.devicePixelRatioF())

    def _cells(self) -> dict[int, QRectF]:
        playback = self._session.playback
        before, after = playback.neighbours(self._each_side)
        side = self.width() - 2 * GAP
        top = (self.height() - side) // 2
        return {
            index: QRectF(GAP, top + row * (side + GAP), side, side)
            for row, index in enumerate([*before, playback.index, *after], -len(before))
        }

    def _arrived(self, request: Request) -> None:
        if request.frame in self._awaited:
            self.update()
