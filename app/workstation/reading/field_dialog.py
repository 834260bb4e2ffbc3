"""Shows the field of view that was found, and lets the reader draw it afresh."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QCheckBox, QWidget

from app.widgets import theme
from app.widgets.controls import label, row
from app.widgets.dialogs import Question
from app.workstation.drawing.overlays import tag
from app.workstation.drawing.previews import fitted_box
from app.workstation.reading.still import Still
from app.workstation.state.session import Session
from core.errors import VillusError
from core.study import PixelBox
from core.study.frame import NO_FIELD

SMALLEST_SIDE = 32
"""In the frame's pixels. A smaller drag is taken for a slip of the hand."""


class FieldQuestion(Question):
    def __init__(
        self, parent: QWidget, session: Session, use: Callable[[tuple[PixelBox, ...]], object]
    ) -> None:
        """``use`` is given a box for each camera, or none to have the fields found again."""
        super().__init__(parent, "Is the capsule’s picture inside the outline?")
        self._use = use
        self.sheet = _Sheet(session)
        self.two_cameras = QCheckBox("Two cameras")
        self.two_cameras.setChecked(session.study.cameras == 2)
        self.two_cameras.toggled.connect(lambda two: self.sheet.set_cameras(1 + two))
        answers: dict[str, Callable[[], object] | None] = {"Cancel": None}
        if session.study.drawn:
            answers["Find it automatically"] = lambda: use(())
        self.ask(
            label(
                "Only what is outlined is analysed. To correct it, drag from corner to corner of "
                "the capsule’s picture. The study is then analysed again; your findings stay.",
                "muted",
                wrap=True,
            ),
            self.sheet,
            row(self.sheet.browser, self.two_cameras, gap=16, grow=self.sheet.browser),
            answers=answers | {"Use this field": self._accept},
        )

    def _accept(self) -> None:
        if len(self.sheet.boxes) < self.sheet.cameras:
            raise VillusError("Drag around each camera’s picture first.")
        if self.sheet.drawn:
            self._use(self.sheet.drawn)


def ask_about_field(parent: QWidget, session: Session) -> None:
    def use(boxes: tuple[PixelBox, ...]) -> None:
        session.study.with_drawn(boxes)  # refuses what cannot be a field
        if session.editor.edit("Field of view", partial(replace, drawn_fields=boxes)):
            session.outdated.emit()

    FieldQuestion(parent, session, use)


class _Sheet(Still):
    def __init__(self, session: Session) -> None:
        super().__init__(session, QSize(820, 462))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.cameras = session.study.cameras
        self.drawn: tuple[PixelBox, ...] = ()
        """Empty until the reader has changed something."""
        self._drag: tuple[QPointF, QPointF] | None = None

    @property
    def boxes(self) -> tuple[PixelBox, ...]:
        return self.drawn or tuple(each.box for each in self.view.fields if each != NO_FIELD)

    def set_cameras(self, cameras: int) -> None:
        self.cameras, self.drawn = cameras, self.boxes[:cameras]
        self.update()

    def placing(self) -> QTransform:
        """From the frame's pixels to the widget's."""
        if (image := self.view.image) is None:
            return QTransform()
        target = fitted_box(image, QRectF(self.rect()))
        scale = target.width() / image.width()
        return QTransform(scale, 0, 0, scale, target.x(), target.y())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        if boxes := self._dragged():
            self.drawn = boxes
        self._drag = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        areas = [self.placing().mapRect(_rectangle(box)) for box in self._dragged() or self.boxes]
        outside = QPainterPath()
        for area in (QRectF(self.rect()), *areas):
            outside.addRect(area)
        with QPainter(self) as painter:
            painter.fillPath(outside, QColor(0, 0, 0, 110))
            for number, area in enumerate(areas, 1):
                painter.setPen(QPen(QColor(theme.ACCENT), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(area)
                if self.cameras > 1:
                    tag(painter, area.topLeft() + QPointF(4, 4), f"Camera {number}", theme.ACCENT)

    def _dragged(self) -> tuple[PixelBox, ...]:
        """The boxes once the drag has replaced the nearest one. Empty if it is too small."""
        if not (self._drag and (image := self.view.image)):
            return ()
        area = self.placing().inverted()[0].mapRect(QRectF(*self._drag).normalized())
        area &= QRectF(image.rect())
        if min(area.width(), area.height()) < SMALLEST_SIDE:
            return ()
        box = round(area.left()), round(area.top()), round(area.right()), round(area.bottom())

        def distance(other: PixelBox) -> float:
            return (_rectangle(other).center() - area.center()).manhattanLength()

        kept = sorted(self.boxes, key=distance, reverse=True)[: self.cameras - 1]
        return tuple(sorted([*(each for each in kept if not _within(area, each)), box]))


def _rectangle(box: PixelBox) -> QRectF:
    left, top, right, bottom = box
    return QRectF(left, top, right - left, bottom - top)


def _within(area: QRectF, box: PixelBox) -> bool:
    """Whether a drag lies over another box, which then cannot be the other camera's."""
    return _rectangle(box).contains(area.center())
