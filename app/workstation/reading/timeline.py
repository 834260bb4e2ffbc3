"""The whole study on one bar: zoom with the wheel, drag to scrub, hover for a preview."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsPixmapItem

from app.widgets import theme
from app.workstation.reading.timeline_rows import (
    DECIDED_ROWS,
    HEIGHT,
    LABEL_ROWS,
    MARKS,
    ROWS,
    SEEN,
    UNASSESSED,
    RowsPicture,
    TimelineRow,
)
from app.workstation.state.session import Session
from core.analysis import Status
from core.arrays import Array
from core.labels import DISEASES
from core.review import Review

FEWEST_FRAMES = 12
SNAP = 5
"""A click this near to an event, in the window's units, lands on it."""
ZOOM_STEP = 1.6


class Timeline(pg.PlotWidget):
    """Frame ``n`` covers ``n`` to ``n + 1`` along the bar."""

    hovered = Signal(int, QPoint)
    """A frame, and the point on the screen at the top of the bar over it."""
    left = Signal()
    event_clicked = Signal(object, int)
    """A lane's ``Label``, and a frame that shows it."""

    def __init__(self, session: Session) -> None:
        super().__init__(
            background=theme.PANEL, axisItems={"bottom": _Ruler(session)}, enableMenu=False
        )
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session = session
        self._count = count = session.study.frame_count
        self._grabbed: QPointF | None = None

        plot = self.getPlotItem()
        plot.setContentsMargins(0, 4, 12, 0)
        plot.hideButtons()
        names = plot.getAxis("left")
        names.setTicks([[((row.top + row.bottom) / 2 - 0.1, row.name) for row in ROWS]])
        names.setWidth(92)
        for axis in (names, plot.getAxis("bottom")):
            axis.setStyle(
                tickFont=theme.font(10),
                tickLength=0,
                tickAlpha=0,
                hideOverlappingLabels=axis is not names,
            )
            axis.setPen(QColor(Qt.GlobalColor.transparent))
            axis.setTextPen(QColor(theme.MUTED))
        self.box = plot.getViewBox()
        self.box.invertY()
        self.box.setLimits(xMin=0, xMax=count, minXRange=min(FEWEST_FRAMES, count))
        self.box.setRange(xRange=(0, count), yRange=(0, HEIGHT), padding=0)
        self._rows = QGraphicsPixmapItem(self.box)
        self._rows.setZValue(-1)
        self._picture: RowsPicture | None = None
        self._stale_rows: set[TimelineRow] = set()
        self._range = pg.LinearRegionItem(
            movable=False, brush=QColor(255, 255, 255, 40), pen=theme.FOUND
        )
        self._head = pg.InfiniteLine(pen=pg.mkPen("white", width=2))
        for item in (self._range, self._head):
            self.box.addItem(item, ignoreBounds=True)

        self._repainting = QTimer(self, singleShot=True, interval=0)
        self._repainting.timeout.connect(self._paint_rows)
        for signal in (
            self.box.sigXRangeChanged,
            self.box.sigResized,
            session.suggestions.summarised,
            session.places_changed,
        ):
            signal.connect(self._start_afresh)
        session.trail.changed.connect(self._seen_changed)
        session.editor.saved.connect(self._review_changed)
        session.playback.moved.connect(self._follow)
        session.viewing_changed.connect(self._follow)
        self._follow()

    @property
    def span(self) -> tuple[float, float]:
        """The frames across the bar."""
        left, right = self.box.viewRange()[0]
        return left, right

    def zoom_by(self, steps: float, about: float | None = None) -> None:
        about = self._session.playback.index + 0.5 if about is None else about
        left, right = self.span
        least = min(FEWEST_FRAMES, self._count)
        width = min(max((right - left) * ZOOM_STEP**-steps, least), self._count)
        left = about - (about - left) * width / (right - left)
        self.box.setXRange(left, left + width, padding=0)

    def point_of(self, frame: float, height: float) -> QPoint:
        return self.mapFromScene(self.box.mapViewToScene(QPointF(frame, height)))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._repainting.start()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = QPointF(event.angleDelta()) / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(notches.x()) > abs(
            notches.y()
        ):
            self._pan(80 * (notches.x() or notches.y()))
        else:
            self.zoom_by(notches.y(), self._at(event.position()).x())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        self.left.emit()
        if event.button() == Qt.MouseButton.LeftButton:
            at = self._at(event.position())
            index = self._frame_at(at)
            self._session.playback.go_to(index)
            for label in self._session.suggestions.labels(index):
                if LABEL_ROWS[label].top <= at.y() < LABEL_ROWS[label].bottom:
                    self.event_clicked.emit(label, index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._grabbed is None:
            top = self.mapToGlobal(QPoint(round(point.x()), 0))
            self.hovered.emit(self._frame_at(self._at(point)), top)
        elif not event.buttons() & Qt.MouseButton.LeftButton:
            self._pan(point.x() - self._grabbed.x())
            self._grabbed = point
        elif abs(point.x() - self._grabbed.x()) > SNAP / 2:
            # From here on it is a drag, even back past where it began.
            self._grabbed = QPointF(-1e6, 0)
            self._session.playback.scrub(self._within(self._at(point).x()))

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._grabbed = None

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.box.setXRange(0, self._count, padding=0)

    def leaveEvent(self, _event: QEvent) -> None:
        self.left.emit()

    def _at(self, point: QPointF) -> QPointF:
        return self.box.mapSceneToView(self.mapToScene(point.toPoint()))

    def _within(self, frame: float) -> int:
        return min(max(int(frame), 0), self._count - 1)

    def _frames_across(self, units: float) -> float:
        left, right = self.span
        return units * (right - left) / max(self.box.width(), 1)

    def _frame_at(self, at: QPointF) -> int:
        """The frame under a point, or the nearest of those that the row there picks out."""
        reach = self._frames_across(SNAP)
        start, stop = self._within(at.x() - reach), self._within(at.x() + reach) + 1
        targets = self._picked_out(at.y(), start, stop)
        if not len(targets):
            return self._within(at.x())
        return int(targets[np.abs(targets + 0.5 - at.x()).argmin()])

    def _picked_out(self, height: float, start: int, stop: int) -> Array:
        if height < MARKS.bottom:
            marked = np.array(sorted(self._session.review.pictures), int)
            return marked[(start <= marked) & (marked < stop)]
        if summary := self._session.suggestions.summary:
            rows = {
                LABEL_ROWS[label]: summary.synopsis.lanes[:, label.column] for label in DISEASES
            }
            rows[UNASSESSED] = summary.overview.statuses[Status.UNREADABLE]
            for row, chosen in rows.items():
                if row.top <= height < row.bottom:
                    return start + np.flatnonzero(chosen[start:stop])
        return np.empty(0, int)

    def _pan(self, units: float) -> None:
        self.box.translateBy(x=-self._frames_across(units))

    def _follow(self) -> None:
        index, anchor = self._session.playback.index, self._session.viewing.range_start
        left, right = self.span
        if not left <= index + 0.5 <= right:
            self.box.translateBy(x=index - (left + right) / 2)
        # At 100,000 frames the line moves a pixel a second, and need not be drawn in between.
        if abs(self._head.value() - index - 0.5) >= self._frames_across(0.5):
            self._head.setValue(index + 0.5)
        self._range.setVisible(anchor is not None)
        if anchor is not None:
            self._range.setRegion((min(anchor, index), max(anchor, index) + 1))

    def _review_changed(self, before: Review) -> None:
        review = self._session.review
        if review.findings is not before.findings or review.decisions is not before.decisions:
            self._repaint(DECIDED_ROWS)

    def _seen_changed(self) -> None:
        self._repaint([SEEN])

    def _start_afresh(self) -> None:
        self._picture = None
        self._repainting.start()

    def _repaint(self, rows: Iterable[TimelineRow]) -> None:
        self._stale_rows.update(rows)
        self._repainting.start()

    def _paint_rows(self) -> None:
        if not self.isVisible() or min(self.box.width(), self.box.height()) < 20:
            return
        scale = self.devicePixelRatioF()
        if self._picture is None or self._picture.pixmap.devicePixelRatio() != scale:
            self._picture = RowsPicture(self._session, *self.span, self.box.size(), scale)
            self._stale_rows.update(ROWS)
        self._picture.paint(self._stale_rows)
        self._stale_rows.clear()
        self._rows.setPixmap(self._picture.pixmap)
        self._head.setValue(self._session.playback.index + 0.5)


class _Ruler(pg.AxisItem):
    """Round study times where they are known, and otherwise round frame numbers."""

    STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)

    def __init__(self, session: Session) -> None:
        super().__init__("bottom")
        self.setHeight(17)
        self._session = session
        session.places_changed.connect(self._redraw)

    def tickValues(self, left: float, right: float, size: float) -> list[tuple[int, list[float]]]:
        clock, most = self._session.clock, max(size / 110, 1)
        first, last = max(int(left), 0), min(int(right), len(clock.seconds) - 1)
        began, length = clock.at(min(first, last)), clock.between(min(first, last), last)
        if began is not None and length and length >= most:
            step = next((step for step in self.STEPS if length / step <= most), self.STEPS[-1])
            times = np.arange(np.ceil(began / step), (began + length) // step + 1) * step
            seconds = np.fmax.accumulate(clock.seconds[first : last + 1])
            indices = first + np.searchsorted(seconds, times - 1e-6)
        else:
            steps = (base * 10**power for power in range(7) for base in (1, 2, 5))
            step = next(step for step in steps if (right - left) / step <= most)
            indices = np.arange(first // step * step + step, last + 2, step) - 1
        return [(step, sorted({index + 0.5 for index in indices.tolist()}))]

    def tickStrings(self, values: Sequence[float], _scale: float, _spacing: float) -> list[str]:
        left, right = self.range
        if right - left < 60:
            return [f"frame {int(value) + 1:,}" for value in values]
        return [self._session.clock.describe(int(value)) for value in values]

    def _redraw(self) -> None:
        self.picture = None
        self.update()
