"""Small pictures: the preview over the timeline, and the looping clip around an event."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.widgets import theme
from app.workstation.frame_states import UNASSESSED
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from core.labels import LANES
from core.words import joined

CLIP_MS = 160
CLIP_EACH_SIDE = 6


def fitted_box(image: QImage, cell: QRectF) -> QRectF:
    """Where a picture lies when it is as large as fits, in the middle of a cell."""
    size = QSizeF(image.size()).scaled(cell.size(), Qt.AspectRatioMode.KeepAspectRatio)
    target = QRectF(QPointF(), size)
    target.moveCenter(cell.center())
    return target


def draw_fitted(painter: QPainter, cell: QRectF, image: QImage | None) -> None:
    """A picture in the middle of a cell; a blank while it is awaited or if it is unreadable."""
    painter.fillRect(cell, QColor(theme.BLACK if image else theme.RAISED))
    if image:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(fitted_box(image, cell), image)


class FixedPicture(QWidget):
    """A picture that is at hand, in a square."""

    def __init__(self, image: QImage | None, side: int, name: str) -> None:
        super().__init__(accessibleName=name)
        self.setFixedSize(side, side)
        self._image = image

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_fitted(painter, QRectF(self.rect()), self._image)


class HoverPreview(QWidget):
    SIDE = 190

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, accessibleName="Preview")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(session.study.cameras * (self.SIDE + 4) + 4, self.SIDE + 48)
        self.hide()
        self._session = session
        self.index = 0
        session.thumbnails.arrived.connect(self._arrived)

    def show_frame(self, index: int, above: QPoint) -> None:
        """``above`` is a point on the screen."""
        self.index = index
        self._session.thumbnails.want(self, [Request(index)])
        page = self.parentWidget() or self
        at = page.mapFromGlobal(above)
        left = min(max(at.x() - self.width() // 2, 0), page.width() - self.width())
        self.move(left, at.y() - self.height() - 4)
        self.show()
        self.raise_()
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        session = self._session
        picture = session.thumbnails.get(Request(self.index))
        labels = joined(
            *(label.caption for label in session.suggestions.labels(self.index, LANES)),
            UNASSESSED.get(session.suggestions.status(self.index)),
        )
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.FAINT))
            painter.setBrush(QColor(theme.RAISED))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            for camera in range(session.study.cameras):
                cell = QRectF(4 + camera * (self.SIDE + 4), 4, self.SIDE, self.SIDE)
                draw_fitted(painter, cell, picture.views[camera].image if picture else None)
            painter.setFont(theme.font(12))
            lines = (session.describe(self.index), theme.TEXT), (labels, theme.MUTED)
            for row, (text, colour) in enumerate(lines):
                painter.setPen(QColor(colour))
                text = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideRight, self.width() - 14
                )
                painter.drawText(8, self.SIDE + 22 + 17 * row, text)

    def _arrived(self, request: Request) -> None:
        if request.frame == self.index:
            self.update()


class ContextClip(QWidget):
    """Loops through the frames round one frame. Movement tells a fold from a worm."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Looping clip around the event")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(40, 40)
        self.frames: Sequence[int] = ()
        self._session = session
        self._flagged = range(0)
        self._camera = 0
        self._colour = theme.ACCENT
        self._place = 0
        self._timer = QTimer(self, interval=CLIP_MS)
        self._timer.timeout.connect(self._advance)

    def loop(self, middle: int, camera: int, flagged: range, colour: str) -> None:
        count = self._session.study.frame_count
        frames = range(max(middle - CLIP_EACH_SIDE, 0), min(middle + CLIP_EACH_SIDE + 1, count))
        self._flagged, self._colour = flagged, colour
        if (frames, camera) != (self.frames, self._camera):
            self.frames, self._camera, self._place = frames, camera, 0
            self._session.thumbnails.want(self, (Request(index, camera) for index in frames))
        self.update()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.setMaximumHeight(self.width() + 7)

    def showEvent(self, _event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self.frames:
            return
        side = min(self.width(), self.height() - 7)
        cell = QRectF((self.width() - side) // 2, 0, side, side)
        index = self.frames[self._place]
        picture = self._session.thumbnails.get(Request(index, self._camera))
        with QPainter(self) as painter:
            draw_fitted(painter, cell, picture.views[0].image if picture else None)
            width = (side + 2) / len(self.frames)
            for place, frame in enumerate(self.frames):
                colour = self._colour if frame in self._flagged else theme.EDGE
                dash = QRectF(cell.x() + place * width, side + 4, width - 2, 3)
                painter.fillRect(dash, QColor(theme.TEXT if frame == index else colour))

    def _advance(self) -> None:
        # Movement beside the viewer would draw the eye from a study that is playing.
        if self.frames and not self._session.playback.direction:
            following = (self._place + 1) % len(self.frames)
            if self._session.thumbnails.get(Request(self.frames[following], self._camera)):
                self._place = following
            self.update()
