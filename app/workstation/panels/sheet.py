"""As many cards as fit at once, without scrolling, so that one key can speak of them all."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPaintEvent, QResizeEvent, QWheelEvent

from app.workstation.drawing.previews import CLIP_MS
from app.workstation.panels.card import CAPTION_HEIGHT, Card, badge_area
from app.workstation.panels.card_list import CardList
from app.workstation.state.frame_cache import FrameCache, Request, Urgency
from core.review import SKIM_RATE

SMALLEST_SIDE, LARGEST_SIDE = 64, 250


class Sheet[Item](CardList[Item]):
    resized = Signal()
    """``capacity`` has changed."""
    ticked = Signal(object)
    """The reader has clicked the ring in this item's corner."""
    turned = Signal(int)
    """The wheel asks for the next page (1) or the one before (-1)."""

    def __init__(
        self,
        name: str,
        thumbnails: FrameCache,
        *,
        describe: Callable[[Item], Card],
        key: Callable[[Item], Hashable],
        fewest: int,
        clip: Callable[[Item], Sequence[Request]] = lambda _: (),
    ) -> None:
        """Cards are as large as lets the ``fewest`` fit. One under the pointer plays its clip."""
        self._side = self.capacity = self._fewest = fewest
        self._clip_of = clip
        self._clip: Sequence[Request] = ()
        self._playing, self._place, self._wheel = -1, 0, 0
        self._shown_since: dict[Hashable, float] = {}
        super().__init__(name, thumbnails, describe=describe, key=key, cell=SMALLEST_SIDE)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self._timer = QTimer(self, interval=CLIP_MS)
        self._timer.timeout.connect(self._play_on)

    @property
    def looked_at(self) -> bool:
        """Whether every card's picture has been on screen for long enough to count as seen."""
        latest = time.monotonic() - len(self.items) / SKIM_RATE
        since = (self._shown_since.get(self.key(item)) for item in self.items)
        return all(each is not None and each <= latest for each in since)

    def is_shown(self, item: Item) -> bool:
        return self.key(item) in self._shown_since

    def card_side(self) -> int:
        return self._side

    def card(self, row: int) -> Card:
        card = super().card(row)
        if row == self._playing and self._thumbnails.get(self._clip[self._place]):
            return replace(card, picture=self._clip[self._place])
        return card

    def set_items(self, items: Sequence[Item]) -> None:
        keys = [self.key(item) for item in items]
        if keys != [self.key(item) for item in self.items]:
            self._play(-1)
        self._shown_since = {key: at for key, at in self._shown_since.items() if key in keys}
        super().set_items(items)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width, height = self.viewport().width() - 2, self.viewport().height()

        def fitting(side: int) -> int:
            return width // side * (height // (side + CAPTION_HEIGHT))

        sides = range(LARGEST_SIDE, SMALLEST_SIDE, -1)
        self._side = next((side for side in sides if fitting(side) >= self._fewest), SMALLEST_SIDE)
        super().resizeEvent(event)
        if (capacity := max(fitting(self._side), 1)) != self.capacity:
            self.capacity = capacity
            self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        ready = []
        for row, item in enumerate(self.items):
            if not event.region().intersects(self.visualRect(self.model().index(row, 0))):
                continue
            request = super().card(row).picture
            picture = self._thumbnails.get(request) if request else None
            if picture and picture.views[0].pixels is not None:
                ready.append(self.key(item))
        super().paintEvent(event)
        for key in ready:
            self._shown_since.setdefault(key, time.monotonic())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        index = self.indexAt(at)
        ringed = index.isValid() and self.card(index.row()).ring
        if not (ringed and badge_area(self.visualRect(index)).adjusted(-8, -8, 8, 8).contains(at)):
            super().mousePressEvent(event)
        elif event.type() != QEvent.Type.MouseButtonDblClick:  # which would take the tick back
            self.ticked.emit(self.items[index.row()])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (row := self.indexAt(event.position().toPoint()).row()) != self._playing:
            self._play(row)
        super().mouseMoveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel -= event.angleDelta().y()
        if abs(self._wheel) >= 120:
            self.turned.emit(1 if self._wheel > 0 else -1)
            self._wheel = 0

    def leaveEvent(self, _event: QEvent) -> None:
        self._play(-1)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._play(-1)

    def _play(self, row: int) -> None:
        self._clip = self._clip_of(self.items[row]) if row >= 0 else ()
        self._playing, self._place = row if self._clip else -1, 0
        self._thumbnails.want(self._timer, self._clip, Urgency.LATER)
        if self._clip:
            self._timer.start()
        else:
            self._timer.stop()
        self.viewport().update()

    def _play_on(self) -> None:
        following = (self._place + 1) % len(self._clip)
        if self._thumbnails.get(self._clip[following]):
            self._place = following
            self.update(self.model().index(self._playing, 0))
