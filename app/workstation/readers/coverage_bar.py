"""What a read has covered and what it has left, in a bar and a few lines."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.controls import SPACER, column, label, row
from app.workstation.frame_states import coverage
from app.workstation.state.session import Session
from core.arrays import Array
from core.review import Landmark, Reader, Viewed
from core.words import counted, duration, joined, listed

_COLOURS = {
    Viewed.SEEN: theme.ACCENT,
    Viewed.SKIMMED: theme.ACCENT_GROUND,
    Viewed.UNSEEN: theme.EDGE,
}


class CoverageBar(QWidget):
    """A bar of the frames that were seen, skimmed and not seen.

    Each column holds the shares of its frames, so that a short unseen run still shows.
    """

    def __init__(self, viewed: Array) -> None:
        super().__init__(accessibleName=coverage(viewed))
        self.setFixedHeight(18)
        self._viewed = viewed

    def paintEvent(self, _event: QPaintEvent) -> None:
        count, width, height = len(self._viewed), self.width(), self.height()
        starts = np.arange(width) * count // width
        sizes = np.maximum(np.diff(starts, append=count), 1)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(_COLOURS[Viewed.UNSEEN]))
            for how in (Viewed.SKIMMED, Viewed.SEEN):
                frames = np.add.reduceat((self._viewed >= how).astype(int), starts)
                for x, tall in enumerate((height * frames // sizes).tolist()):
                    painter.fillRect(QRectF(x, height - tall, 1, tall), QColor(_COLOURS[how]))


class ReadProgress(QWidget):
    def __init__(self, session: Session, reader: Reader) -> None:
        super().__init__()
        review = session.review
        viewed = review.viewed(session.study.frame_count, reader)
        seconds = review.coverage_of(reader).seconds
        self.seen = label(
            joined(coverage(viewed), f"read in {duration(seconds)}" if seconds else "")
        )
        self.left = label(role="warning")
        key = []
        for how, colour in _COLOURS.items():
            swatch = label("■")
            swatch.setStyleSheet(f"color: {colour}")
            key += [swatch, label(how.name.capitalize(), "small")]
        self.setLayout(column(row(self.seen, SPACER, *key), CoverageBar(viewed), self.left))
        self._session, self._viewed = session, viewed
        session.suggestions.events_changed.connect(self._show_left)
        self._show_left()

    def _show_left(self) -> None:
        self.left.setText("\n".join(_left_undone(self._session, self._viewed)))


def _left_undone(session: Session, viewed: Array) -> list[str]:
    review, summary = session.review, session.suggestions.summary
    left = []
    if unseen := int((viewed == Viewed.UNSEEN).sum()):
        left.append(f"Not looked at: {counted(unseen, 'frame')}.")
    if not (summary and summary.complete):
        left.append("The analysis is not complete, so more events may come.")
    if undecided := sum(each.verdict is None for each in session.suggestions.events):
        left.append(f"Undecided: {counted(undecided, 'event')}.")
    marks = review.landmarks
    known = {*marks.marked, *[Landmark.CAECAL] * marks.caecum_not_reached}
    if missing := [each for each in Landmark if each not in known]:
        left.append(f"Not marked: the first {listed(missing)} image.")
    return left
