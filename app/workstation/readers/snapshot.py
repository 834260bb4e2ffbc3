"""One frame with a reader's marks on it, to be shown beside another."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.widgets import theme
from app.workstation.drawing.overlays import draw_strokes
from app.workstation.drawing.previews import draw_fitted, fitted_box
from app.workstation.state.frame_cache import CameraView, FrameCache, Request
from core.report.overlay import strokes
from core.review import Mark, Picture

_PATIENCE_MS = 150


class Snapshot(QWidget):
    def __init__(self, frames: FrameCache | None, name: str) -> None:
        """Without ``frames`` it shows only what is given to ``show_view``."""
        super().__init__(accessibleName=name)
        self.setMinimumSize(200, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.view: CameraView | None = None
        self._frames = frames
        self._request: Request | None = None
        self._marks: Sequence[Mark] = ()
        self._next_marks: Sequence[Mark] = ()
        self._blank = ""
        self._overdue = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._overdue.timeout.connect(self._clear)
        if frames:
            frames.arrived.connect(self._arrived)

    @property
    def waiting(self) -> bool:
        return self._request is not None

    def show_picture(self, picture: Picture) -> None:
        """The last picture stays for a moment, so that playing does not flicker, and then goes."""
        if self._frames:
            self._request, self._next_marks = Request(picture.index, picture.camera), picture.marks
            if not self._overdue.isActive():
                self._overdue.start()
            self._frames.want(self.accessibleName(), [self._request])
            self._arrived(self._request)

    def show_view(
        self, view: CameraView | None, marks: Sequence[Mark] = (), blank: str = ""
    ) -> None:
        """``blank`` is said in place of a missing picture."""
        self.view, self._marks, self._blank, self._request = view, marks, blank, None
        self._overdue.stop()
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        view, area = self.view, QRectF(self.rect())
        image = view.image if view else None
        with QPainter(self) as painter:
            draw_fitted(painter, area, image)
            if view and image and view.pixels is not None:
                target = fitted_box(image, area)
                scale = target.width() / image.width()
                placing = QTransform().translate(target.x(), target.y()).scale(scale, scale)
                placing.translate(-view.corner[0], -view.corner[1])
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_strokes(painter, placing, strokes(view.pixels.shape, marks=self._marks), 1.5)
            else:
                painter.setPen(QColor(theme.MUTED))
                words = "This frame cannot be shown." if view else self._blank
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(16, 0, -16, 0), flags, words)

    def _arrived(self, request: Request) -> None:
        if request == self._request and self._frames and (picture := self._frames.get(request)):
            self.show_view(picture.views[0], self._next_marks)

    def _clear(self) -> None:
        self.view, self._blank = None, ""
        self.update()
