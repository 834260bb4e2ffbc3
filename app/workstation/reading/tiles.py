"""Where each frame of a screen goes, and how its pixels map to the widget's."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QTransform

from app.workstation.state.frame_cache import CameraView, DecodedFrame

GAP = 4
CLOSEST = 16.0


@dataclass(frozen=True)
class Zoom:
    """Shared by all frames on screen."""

    factor: float = 1.0
    x: float = 0.5
    y: float = 0.5
    """The point at the middle of each cell, as shares of the frame's width and height."""


@dataclass(frozen=True, eq=False)
class Tile:
    """One camera's view of one frame, in its cell of the screen."""

    picture: DecodedFrame
    camera: int
    image: QImage | None
    cell: QRectF

    @property
    def view(self) -> CameraView:
        return self.picture.views[self.camera]

    def target(self, zoom: Zoom) -> QRectF:
        """Where the whole view lies; zoomed in, that is beyond its cell."""
        size = QSizeF(self.image.size()) if self.image else QSizeF(1, 1)
        fit = min(self.cell.width() / size.width(), self.cell.height() / size.height())
        size *= fit * zoom.factor
        corner = self.cell.center() - QPointF(zoom.x * size.width(), zoom.y * size.height())
        return QRectF(corner, size)

    def placing(self, zoom: Zoom) -> QTransform:
        """From the frame's pixels, with (0, 0) at the centre of the first, to the widget's."""
        target = self.target(zoom)
        scale = target.width() / (self.image.width() if self.image else 1)
        left, top = self.view.corner
        return QTransform(scale, 0, 0, scale, target.x(), target.y()).translate(
            0.5 - left, 0.5 - top
        )

    def shows_whole_field(self, zoom: Zoom) -> bool:
        room, placing = self.cell.adjusted(-1, -1, 1, 1), self.placing(zoom)
        return all(
            room.contains(
                placing.mapRect(QRectF(left - 0.5, top - 0.5, right - left, bottom - top))
            )
            for left, top, right, bottom in (field.box for field in self.view.fields)
        )

    def pixel_at(self, point: QPointF, zoom: Zoom) -> tuple[float, float]:
        pixel = self.placing(zoom).inverted()[0].map(point)
        return pixel.x(), pixel.y()

    def zoomed(self, zoom: Zoom, by: float, about: QPointF) -> Zoom:
        """Zoom so that what lies under a point stays there."""
        closer = replace(zoom, factor=min(max(zoom.factor * by, 1.0), CLOSEST))
        offset = about - self.cell.center()
        return self.panned(closer, offset * (1 - closer.factor / zoom.factor))

    def panned(self, zoom: Zoom, by: QPointF) -> Zoom:
        """Move the picture, but never its edge further in than it must be."""
        target = self.target(zoom)

        def within(centre: float, cell: float, picture: float) -> float:
            margin = min(cell / picture / 2, 0.5)
            return min(max(centre, margin), 1 - margin)

        return replace(
            zoom,
            x=within(zoom.x - by.x() / target.width(), self.cell.width(), target.width()),
            y=within(zoom.y - by.y() / target.height(), self.cell.height(), target.height()),
        )


def cells(area: QRectF, frames: int, cameras: int, aspect: float) -> list[QRectF]:
    """A cell for each camera of each frame. A frame's cameras stay side by side."""
    if frames == 1:
        return _grid(area, cameras, aspect)
    return [
        QRectF(
            pair.x() + camera * pair.width() / cameras,
            pair.y(),
            pair.width() / cameras,
            pair.height(),
        )
        for pair in _grid(area, frames, aspect * cameras)
        for camera in range(cameras)
    ]


def _grid(area: QRectF, count: int, aspect: float) -> list[QRectF]:
    """The full grid, in reading order, that shows ``count`` pictures largest."""
    if count == 1:
        return [area]

    def height(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min((area.width() / columns - GAP) / aspect, area.height() / rows - GAP)

    columns = max((n for n in range(1, count + 1) if count % n == 0), key=height)
    size = QSizeF(height(columns) * aspect, height(columns))
    across, down = size.width() + GAP, size.height() + GAP
    corner = area.center() - QPointF(columns * across - GAP, count // columns * down - GAP) / 2
    return [
        QRectF(corner + QPointF(place % columns * across, place // columns * down), size)
        for place in range(count)
    ]
