"""One frame with all that surrounds its field: the lettering, or the rest of a recorded screen."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets.controls import slider
from app.workstation.drawing.previews import draw_fitted
from app.workstation.state.frame_cache import CameraView, Request
from app.workstation.state.session import Session


class Still(QWidget):
    def __init__(self, session: Session, size: QSize) -> None:
        super().__init__(accessibleName="A frame of the study")
        self.setFixedSize(size)
        self._pictures = session.frames
        self.browser = slider("Frame shown", 0, session.study.frame_count - 1)
        """For the caller to lay out."""
        self.browser.setValue(session.playback.index)
        self.browser.valueChanged.connect(self._ask)
        session.frames.arrived.connect(self._arrived)
        self._ask()

    @property
    def view(self) -> CameraView:
        """The camera's picture, which is empty until the frame has been decoded."""
        picture = self._pictures.get(self._request)
        return picture.views[0] if picture else CameraView(None)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_fitted(painter, QRectF(self.rect()), self.view.image)

    @property
    def _request(self) -> Request:
        return Request(self.browser.value(), uncropped=True)

    def _ask(self) -> None:
        self._pictures.want(Still, [self._request])
        self.update()

    def _arrived(self, request: Request) -> None:
        if request == self._request:
            self.update()
