"""The frames themselves, as large as fits, with what the machine and the reader drew on them."""

from dataclasses import replace

import cv2
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.widgets import theme
from app.workstation.drawing.overlays import draw_spotlight, draw_strokes, tag
from app.workstation.drawing.previews import fitted_box
from app.workstation.frame_states import UNASSESSED
from app.workstation.reading.magnifier import draw_magnifier
from app.workstation.reading.tiles import Tile, Zoom, cells
from app.workstation.state.display import Colours, Display, to_image
from app.workstation.state.frame_cache import DecodedFrame
from app.workstation.state.session import Session
from core.analysis import Candidate
from core.analysis.evidence import Box
from core.arrays import Pixels
from core.report.overlay import pointers, strokes
from core.review import Mark, Review, Shape
from core.words import joined

WHEEL_NOTCH = 120
ZOOM_STEP = 1.25
WORDS_WIDTH = 40
"""With less margin than this beside a frame, words would hide mucosa."""
REACH = 0.025
"""A click this near a candidate, as a share of the frame's height, is a click on it."""


class Viewer(QWidget):
    marked = Signal(int, object)
    """The reader has drawn a ``Mark`` on a frame, in the camera that is now chosen."""
    boxed = Signal(int, object)
    """The reader has drawn a ``Box`` to search for, likewise."""
    candidate_clicked = Signal(object, object)
    """A ``Picture``, and the ``Candidate`` on it."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Viewer")
        self.setMinimumSize(280, 200)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.zoom = Zoom()
        self.tiles: list[Tile] = []
        self._session = session
        self._playback = session.playback
        self._marks: dict[int, list[Mark]] = {}
        self._wheel = 0
        self._pointer: QPointF | None = None
        self.setMouseTracking(True)
        self._pressed: tuple[Tile, QPointF] | None = None
        self._dragged_to: QPointF | None = None

        self._playback.showing.connect(self._lay_out)
        self._playback.stand_in_changed.connect(self._lay_out)
        self._playback.changed.connect(self._lay_out)
        session.viewing_changed.connect(self._lay_out)
        session.places_changed.connect(self.update)
        session.suggestions.summarised.connect(self.update)
        session.editor.saved.connect(self._take_marks)
        self._take_marks(Review())
        self._lay_out()

    def zoom_by(self, steps: float, about: QPointF | None = None) -> None:
        if tile := self._tile_at(about) if about else next(iter(self.tiles), None):
            self.zoom = tile.zoomed(self.zoom, ZOOM_STEP**steps, about or tile.cell.center())
            self.update()

    def fit(self) -> None:
        self.zoom = Zoom()
        self.update()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BLACK))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if stand_in := self._playback.stand_in:
                self._paint_stand_in(painter, stand_in)
            for tile in self.tiles:
                painter.setClipRect(tile.cell)
                self._paint_picture(painter, tile)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                if tile.view.pixels is not None and self._session.viewing.overlays:
                    self._paint_overlays(painter, tile, tile.view.pixels)
                roomy = tile.cell.width() - tile.target(Zoom()).width() > 2 * WORDS_WIDTH
                roomy = roomy and len(self.tiles) <= 2
                (self._paint_words if roomy else self._paint_corner)(painter, tile)
            painter.setClipping(False)
            if (lens := self._lens()) and (image := lens[0].image):
                draw_magnifier(painter, image, lens[0].target(self.zoom), lens[1])
            if changes := self._changes():
                tag(painter, QPointF(8, self.height() - 48), changes, theme.WARNING)
        if self.tiles:
            drawn = [each.index for each in self._playback.screen if not each.problem]
            cut = {t.picture.index for t in self.tiles if not self._is_whole(t)}
            self._playback.painted(drawn, [index for index in drawn if index not in cut])

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(event.angleDelta().y() / WHEEL_NOTCH, event.position())
            return
        # A touchpad sends fractions of a notch.
        self._wheel -= event.angleDelta().y()
        notches = int(self._wheel / WHEEL_NOTCH)
        self._wheel -= notches * WHEEL_NOTCH
        self._playback.step(notches)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tile = self._tile_at(event.position())
        if tile and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = tile, event.position()
            self._session.set_viewing(camera=tile.camera)
            if self._session.viewing.tool:
                self._playback.pause()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._session.viewing.magnifier:
            self.update()
        if self._pressed is None:
            return
        tile, start = self._pressed
        far = (event.position() - start).manhattanLength() >= QApplication.startDragDistance()
        if far or self._dragged_to is not None:
            if not self._session.viewing.tool:
                self.zoom = tile.panned(self.zoom, event.position() - (self._dragged_to or start))
            self._dragged_to = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drawn, pressed, clicked = self._drawing(), self._pressed, self._dragged_to is None
        self._pressed = self._dragged_to = None
        if pressed and drawn:
            signal = self.marked if isinstance(drawn, Mark) else self.boxed
            signal.emit(pressed[0].picture.index, drawn)
        elif pressed and clicked and pressed[0].picture in self._playback.screen:
            self._playback.choose(pressed[0].picture)
            if candidate := self._candidate_at(pressed[0], event.position()):
                self._playback.pause()
                self.candidate_clicked.emit(pressed[0].picture, candidate)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if len(self._playback.screen) > 1:
            self._playback.set_per_screen(1)
        elif self.zoom.factor > 1:
            self.fit()
        else:
            self.zoom_by(4, event.position())

    def _lay_out(self) -> None:
        viewing = self._session.viewing
        screen = () if self._playback.stand_in else self._playback.screen
        cameras = self._session.study.cameras
        views = [(picture, camera) for picture in screen for camera in range(cameras)]
        pixels = (picture.views[camera].pixels for picture, camera in views)
        images = [
            None if each is None else to_image(viewing.display.apply(each)) for each in pixels
        ]
        aspect = next((image.width() / image.height() for image in images if image), 1.0)
        frames = max(self._playback.per_screen, len(screen))
        grid = cells(QRectF(self.rect()), frames, cameras, aspect)
        self.tiles = [
            Tile(*view, image, cell) for view, image, cell in zip(views, images, grid, strict=False)
        ]
        self.setCursor(Qt.CursorShape.CrossCursor if viewing.tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def _take_marks(self, before: Review) -> None:
        if (findings := self._session.review.findings) is not before.findings:
            self._marks = {}
            for picture in (picture for each in findings for picture in each.pictures):
                self._marks.setdefault(picture.index, []).extend(picture.marks)
            self.update()

    def _paint_stand_in(self, painter: QPainter, picture: DecodedFrame) -> None:
        """Paint the picture that fills in during a jump, dimmed if it is of another frame."""
        awaited = self._playback.index
        images = [image for view in picture.views if (image := view.image)]
        aspect = next((image.width() / image.height() for image in images), 1.0)
        painter.setOpacity(1 if picture.index == awaited else 0.6)
        grid = cells(QRectF(self.rect()), 1, len(picture.views), aspect)
        for image, cell in zip(images, grid, strict=False):
            painter.drawImage(fitted_box(image, cell), image)
        painter.setOpacity(1)
        tag(painter, QPointF(8, 8), f"Going to frame {awaited + 1:,}…", theme.MUTED)

    def _paint_picture(self, painter: QPainter, tile: Tile) -> None:
        if tile.image:
            # With smooth edges asked for, Qt takes a much slower way of scaling.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(tile.target(self.zoom), tile.image)
            return
        painter.fillRect(tile.target(Zoom()), QColor(theme.GROUND))
        painter.setPen(QColor(theme.WARNING))
        painter.setFont(theme.font(15 if len(self.tiles) <= 4 else 12))
        reason = "cannot be reached" if tile.picture.problem else "is damaged and cannot be shown"
        words = f"Frame {tile.picture.index + 1:,} {reason}"
        painter.drawText(tile.cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, words)

    def _paint_overlays(self, painter: QPainter, tile: Tile, pixels: Pixels) -> None:
        index, summary = tile.picture.index, self._session.suggestions.summary
        marks, spotlight = self._marks.get(index, []), self._session.viewing.spotlight
        if self._pressed and self._pressed[0].view is tile.view and (drawn := self._drawing()):
            if isinstance(drawn, Mark):
                marks = [*marks, drawn]
            else:
                spotlight = index, drawn
        shown = pointers(summary.analysis, summary.synopsis, index) if summary else ((), ())
        lines = strokes(pixels.shape, outlines=shown[0], places=shown[1], marks=marks)
        placing = tile.placing(self.zoom)
        painter.save()
        # What is drawn on the other camera lies outside this view, but may lie inside its cell.
        painter.setClipRect(tile.target(self.zoom), Qt.ClipOperation.IntersectClip)
        draw_strokes(painter, placing, lines, 1.7 if tile.cell.height() > 300 else 1)
        if spotlight and spotlight[0] == index:
            left, top, right, bottom = spotlight[1]
            box = placing.mapRect(QRectF(left, top, right - left, bottom - top))
            draw_spotlight(painter, box, margin=0 if self._session.viewing.tool == "box" else 14)
        painter.restore()

    def _paint_words(self, painter: QPainter, tile: Tile) -> None:
        session, index = self._session, tile.picture.index
        # One under another, in the margin, to keep clear of the lettering burnt into the frame.
        words = [(word, theme.TEXT) for word in session.describe(index).split(" · ")]
        if session.viewing.overlays:
            words += [
                (each.caption, each.colour)
                for each in session.suggestions.labels(index, camera=tile.camera)
            ]
        if camera := session.name_camera(tile.camera):
            chosen = tile.camera == session.viewing.camera
            words.append((camera, theme.ACCENT if chosen else theme.MUTED))
        if unassessed := UNASSESSED.get(session.suggestions.status(index, tile.camera)):
            words.append((unassessed, theme.MUTED))
        for row, (word, colour) in enumerate(words):
            tag(painter, tile.cell.topLeft() + QPointF(8, 8 + 22 * row), word, colour)

    def _paint_corner(self, painter: QPainter, tile: Tile) -> None:
        """The frame's number and labels: below it, or in the corners of one of many."""
        session, index, cell = self._session, tile.picture.index, tile.cell
        overlays = session.viewing.overlays
        labels = session.suggestions.labels(index, camera=tile.camera) if overlays else []
        if len(self.tiles) <= 2:
            words = joined(session.describe(index), session.name_camera(tile.camera))
            words = joined(words, *(label.caption for label in labels))
            words = joined(words, UNASSESSED.get(session.suggestions.status(index, tile.camera)))
            next_row = (each.cell.top() for each in self.tiles if each.cell.top() > cell.top())
            below = min(tile.target(Zoom()).bottom() + 2, min(next_row, default=self.height()) - 18)
            painter.setClipping(False)
            tag(painter, QPointF(cell.left(), below), words, theme.TEXT, size=11)
        else:
            tag(painter, cell.topLeft(), f"{index + 1:,}", theme.MUTED, size=10)
            for place, label in enumerate(labels):
                at, letter = QPointF(-20 - 19 * place, 1), label.caption.split()[-1][0].upper()
                tag(painter, cell.topRight() + at, letter, label.colour, size=11)
        chosen = tile.picture is self._playback.current and tile.camera == session.viewing.camera
        if chosen and len(self.tiles) > 1 and not self._playback.direction:
            painter.setPen(QColor(theme.ACCENT))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(cell.adjusted(0.5, 0.5, -0.5, -0.5))

    def _lens(self) -> tuple[Tile, QPointF] | None:
        """The tile under the magnifier, and its place. It keeps out of the way during play."""
        if not (self._session.viewing.magnifier and self.tiles) or self._playback.direction:
            return None
        if self._pointer and (tile := self._tile_at(self._pointer)):
            return tile, self._pointer
        return self.tiles[0], self.tiles[0].cell.center()

    def _is_whole(self, tile: Tile) -> bool:
        return tile.shows_whole_field(self.zoom) and self._lens() is None

    def _changes(self) -> str:
        """Says when the picture is not as it was filmed, or something is hidden."""
        viewing = self._session.viewing
        return joined(
            f"Zoom {self.zoom.factor:.1f}×" if self.zoom.factor > 1 else "",
            "Magnifier" if self._lens() else "",
            "" if all(map(self._is_whole, self.tiles)) else "not counted as seen",
            "" if viewing.display.colours is Colours.WHITE else viewing.display.colours,
            "Adjusted" if replace(viewing.display, colours=Colours.WHITE) != Display() else "",
            "" if viewing.overlays else "Outlines hidden",
        )

    def _drawing(self) -> Mark | Box | None:
        tool = self._session.viewing.tool
        if not (tool and self._pressed and self._pressed[0].image) or self._dragged_to is None:
            return None
        tile, start = self._pressed
        (x0, y0), (x1, y1) = (tile.pixel_at(end, self.zoom) for end in (start, self._dragged_to))
        if isinstance(tool, Shape):
            return Mark(tool, (x0, y0), (x1, y1))
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def _tile_at(self, point: QPointF) -> Tile | None:
        return next((tile for tile in self.tiles if tile.cell.contains(point)), None)

    def _candidate_at(self, tile: Tile, point: QPointF) -> Candidate | None:
        if not (tile.image and self._session.viewing.overlays):
            return None
        pixel = tile.pixel_at(point, self.zoom)
        depths = {
            each: cv2.pointPolygonTest(each.outline, pixel, measureDist=True)
            for each in self._session.suggestions.candidates(tile.picture.index)
        }
        near = [each for each, depth in depths.items() if depth > -REACH * tile.image.height()]
        return max(near, key=depths.__getitem__, default=None)
