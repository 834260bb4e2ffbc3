"""Paints the timeline's rows for a range of frames, as one picture."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPixmap, QRegion

from app.widgets import theme
from app.workstation import frame_states
from app.workstation.state.overview import Columns, Overview
from app.workstation.state.session import Session
from core.analysis import Status
from core.arrays import Array
from core.labels import DISEASES, LANES, Label
from core.report.overlay import rgb
from core.review import Landmark, Verdict, Viewed
from core.spans import mask_of, spans_of

ORGANS = {Landmark.GASTRIC: "Stomach", Landmark.DUODENAL: "Duodenum", Landmark.CAECAL: "Caecum"}


@dataclass(frozen=True)
class TimelineRow:
    name: str
    top: float
    bottom: float

    def divided(self, parts: int) -> list[TimelineRow]:
        """One above another, for the cameras."""
        edges = np.linspace(self.top, self.bottom, parts + 1).tolist()
        return [TimelineRow(self.name, top, bottom) for top, bottom in pairwise(edges)]


def _stack(*rows: tuple[str, float]) -> list[TimelineRow]:
    edges = np.cumsum([0, *(height for _, height in rows)]).tolist()
    return [
        TimelineRow(name, edges[place], edges[place + 1]) for place, (name, _) in enumerate(rows)
    ]


ROWS = _stack(
    ("Findings", 1.3),
    ("Mucosa", 1.6),
    *((label.caption, 1) for label in LANES),
    ("Not assessed", 1),
    ("Seen", 1),
)
MARKS, MUCOSA, *_LABELLED, UNASSESSED, SEEN = ROWS
LABEL_ROWS: dict[Label, TimelineRow] = dict(zip(LANES, _LABELLED, strict=True))
HEIGHT = SEEN.bottom
DECIDED_ROWS = (MARKS, *(LABEL_ROWS[label] for label in DISEASES))
"""Those that a decision can change."""


class RowsPicture:
    """The rows from frame ``left`` to frame ``right``. It is blank until they are painted."""

    def __init__(
        self, session: Session, left: float, right: float, size: QSizeF, scale: float
    ) -> None:
        """``size`` is in the window's units, each of which is ``scale`` pixels."""
        self._session, self._size = session, size
        self._left, self._across = left, size.width() / (right - left)
        self.pixmap = QPixmap((size * scale).toSize())
        self.pixmap.setDevicePixelRatio(scale)
        self.pixmap.fill(QColor(theme.PANEL))
        count = session.study.frame_count
        self._columns = Columns(left, right, self.pixmap.width(), count)
        self._spread = round(scale)
        summary = session.suggestions.summary
        self._overview = summary.overview if summary else Overview.unanalysed(count)
        self._pending = self._columns.any(self._overview.statuses[Status.PENDING])
        self._outside = self._columns.share(self._overview.statuses[Status.OUTSIDE])

    def paint(self, rows: Collection[TimelineRow]) -> None:
        """Paint some of the rows afresh, and leave the others as they are."""
        painters: dict[TimelineRow, Callable[[], None]] = {
            MARKS: self._paint_findings,
            MUCOSA: self._paint_mucosa,
            **{row: partial(self._paint_lane, label) for label, row in LABEL_ROWS.items()},
            UNASSESSED: self._paint_unassessed,
            SEEN: self._paint_coverage,
        }
        region = QRegion()
        for row in rows:  # each with the gap below it
            region += self._rectangle(row).adjusted(0, 0, 0, 1).toAlignedRect()
        with QPainter(self.pixmap) as self._painter:
            self._painter.setClipRegion(region)
            self._painter.fillRect(region.boundingRect(), QColor(theme.PANEL))
            for row in rows:
                painters[row]()
            self._hatch(self._outside > 0.5, frame_states.UNASSESSED[Status.OUTSIDE])
            self._hatch(self._pending, frame_states.UNASSESSED[Status.PENDING])
            self._paint_landmarks()

    def _paint_mucosa(self) -> None:
        self._strip(MUCOSA, self._columns.mean(self._overview.colour), ~self._pending)

    def _paint_lane(self, label: Label) -> None:
        columns, row, cameras = self._columns, LABEL_ROWS[label], self._overview.lanes[label]
        self._painter.fillRect(self._rectangle(row), QColor(theme.GROUND))
        for camera, part in enumerate(row.divided(len(cameras))):
            self._strip(part, theme.EDGE, columns.share(self._overview.unknown[label][camera]))
            shown = cameras[camera]
            if label in DISEASES:
                strength = self._events(label, camera, shown)
            else:
                strength = columns.share(shown) * (0.45 if label is Label.NORMAL else 0.7)
            self._strip(part, label.colour, strength)

    def _paint_unassessed(self) -> None:
        columns, statuses = self._columns, self._overview.statuses
        self._painter.fillRect(self._rectangle(UNASSESSED), QColor(theme.GROUND))
        self._strip(UNASSESSED, theme.FAINT, columns.any(statuses[Status.NOT_ASSESSABLE]))
        self._strip(UNASSESSED, theme.OUTSIDE, self._outside > 0)
        damaged = columns.any(statuses[Status.UNREADABLE], spread=self._spread)
        self._strip(UNASSESSED, theme.ALARM, damaged)

    def _events(self, label: Label, camera: int, shown: Array) -> Array:
        """How strongly each column shows a disease: fully for one frame, faintly if rejected."""
        rejected = (
            (each.start, each.stop)
            for decision in self._session.review.decisions
            if decision.verdict is Verdict.REJECTED
            for each in decision.stretches
            if (each.label, each.camera) == (label, camera)
        )
        standing = shown & ~mask_of(rejected, len(shown))
        across = partial(self._columns.any, spread=self._spread)
        return np.maximum(0.25 * across(shown), across(standing))

    def _hatch(self, columns: Array, reason: str) -> None:
        """Hatch the columns that were not searched, since an empty lane means nothing was found."""
        area = self._rectangle(MUCOSA).united(self._rectangle(UNASSESSED))
        brush = QBrush(QColor(theme.EDGE).lighter(130), Qt.BrushStyle.BDiagPattern)
        for start, stop in spans_of(columns):
            area.setLeft(start / self.pixmap.devicePixelRatio())
            area.setRight(stop / self.pixmap.devicePixelRatio())
            self._painter.fillRect(area, brush)
            if area.width() > 110:
                self._painter.setPen(QColor(theme.TEXT))
                self._painter.setFont(theme.font(12))
                self._painter.drawText(area, Qt.AlignmentFlag.AlignCenter, reason)

    def _paint_coverage(self) -> None:
        trail, columns = self._session.trail, self._columns
        self._painter.fillRect(self._rectangle(SEEN), QColor(theme.GROUND))
        self._strip(SEEN, theme.FAINT, columns.share(trail.anyones == Viewed.SEEN))
        self._strip(SEEN, theme.ACCENT_GROUND, 0.8 * columns.share(trail.own != Viewed.UNSEEN))
        self._strip(SEEN, theme.ACCENT, columns.share(trail.own == Viewed.SEEN))

    def _paint_findings(self) -> None:
        findings = self._session.review.findings
        spans = ((each.start, each.stop) for finding in findings for each in finding.stretches)
        found = mask_of(spans, self._session.study.frame_count)
        self._strip(MARKS, theme.FOUND, self._columns.any(found, spread=2 * self._spread), inset=6)

    def _paint_landmarks(self) -> None:
        painter, session = self._painter, self._session
        thirds = [start for start, _ in (session.transit.tertiles or ())[1:]]
        painter.setPen(QPen(QColor(theme.MUTED), 1, Qt.PenStyle.DotLine))
        for index in (*thirds, *session.study.clip_starts[1:]):
            self._rule(index, self._rectangle(MUCOSA).top())
        painter.setFont(theme.font(10, bold=True))
        for landmark, index in session.review.landmarks.marked.items():
            painter.setPen(QColor(theme.TEXT))
            x = self._rule(index, 0)
            name = ORGANS[landmark]
            width = painter.fontMetrics().horizontalAdvance(name) + 8
            # Short of the row's foot, where a finding under it still shows.
            flag = QRectF(x, 0, width, self._rectangle(MARKS).height() - 3)
            if x < self._size.width() < flag.right():
                flag.moveRight(x)
            painter.fillRect(flag, QColor(52, 60, 70, 215))
            painter.drawText(flag, Qt.AlignmentFlag.AlignCenter, name)

    def _rule(self, index: int, top: float) -> float:
        x = float(np.clip(round((index - self._left) * self._across), -1e4, 1e5))
        self._painter.drawLine(QPointF(x, top), QPointF(x, self._size.height()))
        return x

    def _rectangle(self, row: TimelineRow) -> QRectF:
        top, bottom = (round(edge / HEIGHT * self._size.height()) for edge in (row.top, row.bottom))
        return QRectF(0, top, self._size.width(), bottom - top - 1)

    def _strip(
        self, row: TimelineRow, colour: str | Array, strength: Array, inset: int = 0
    ) -> None:
        if not strength.any():
            return
        line = np.empty((len(strength), 4), np.uint8)
        line[:, :3] = rgb(colour) if isinstance(colour, str) else colour
        line[:, 3] = 255 * strength
        image = QImage(line.data, len(line), 1, QImage.Format.Format_RGBA8888)
        self._painter.drawImage(self._rectangle(row).adjusted(0, inset, 0, 0), image)
