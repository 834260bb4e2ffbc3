"""Where the reader is in the study, and how they move through it."""

import time
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.workstation.state.frame_cache import DecodedFrame, FrameCache, Request
from core.arrays import Array
from core.review import SKIM_RATE

RATES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60)
STARTING_RATE = 10
LONGEST_BLOCK = 48
"""Frames are read ahead in whole blocks: going backwards, each block costs a seek."""


class Playback(QObject):
    """The position in the study, and playing, which waits for each frame to be painted."""

    moved = Signal()
    """``index`` has changed; its picture may be still to come."""
    showing = Signal()
    """``screen`` or ``current`` has changed."""
    stand_in_changed = Signal()
    changed = Signal()
    """The rate, direction, frames a screen or order has changed."""
    viewed = Signal(object, bool)
    """These frames were really on screen, and whether too briefly to count as seen."""
    ran_out = Signal()

    def __init__(
        self, pictures: FrameCache, thumbnails: FrameCache, frame_count: int, index: int = 0
    ) -> None:
        super().__init__()
        self.frame_count = frame_count
        self.order: Array = np.arange(frame_count)
        """The frames that stepping and playing go through. A jump may land outside them."""
        self.index = index
        self.rate = STARTING_RATE
        self.direction = 0
        self.per_screen = 1
        self.screen: tuple[DecodedFrame, ...] = ()
        self.current: DecodedFrame | None = None
        """The picture on screen to which a capture or a landmark applies."""
        self.stand_in: DecodedFrame | None = None
        """Shown during a jump: the frame's thumbnail, or else a frame shortly before it."""
        self._pictures, self._thumbnails = pictures, thumbnails
        self._jumping = False
        self._heading = 1
        self._block = 1
        self._asked: list[int] = []
        self._painted: Sequence[int] | None = None
        self._whole: Sequence[int] = ()
        self._painted_current: DecodedFrame | None = None
        self._scrubbed_to: int | None = None
        self._due = 0.0
        self._tick = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._tick.timeout.connect(self._play_on)
        self._dwell = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._dwell.timeout.connect(lambda: self.viewed.emit(self._whole, False))
        pictures.arrived.connect(self._decoded)
        pictures.nearing.connect(self._nearing)
        self.go_to(index)

    @property
    def arrived(self) -> bool:
        """Whether ``screen`` holds what was last asked for."""
        return self._asked == [each.index for each in self.screen]

    @property
    def settled(self) -> bool:
        """Whether that has been painted too."""
        return self._painted is not None and self.arrived and self._scrubbed_to is None

    def hold(self) -> DecodedFrame | None:
        """Stop on the picture that the reader sees, and give it. None if a jump is under way."""
        if not self.direction:
            return self.current if self.settled else None
        if self._painted_current and not self.settled:
            self.go_to(self._painted_current.index)
        self.pause()
        return self._painted_current

    def go_to(self, index: int) -> None:
        """Jump. Until the frame is decoded, a stand-in is shown."""
        self._stop_at(index)
        self._set_jumping(len(self._asked) == 1 and not self.arrived)
        requests = Request(self.index), Request(self.index, 0)
        cameras = len(self.screen[0].views) if self.screen else 0
        for thumbnail in filter(None, map(self._thumbnails.get, requests)):
            if self._jumping and len(thumbnail.views) == cameras:
                self._set_stand_in(thumbnail)

    def show_spread(self, indices: Sequence[int]) -> None:
        """Show frames from all over a range at once, until the reader next moves."""
        self.pause()
        self._scrubbed_to = None
        self._ask(list(indices))

    def scrub(self, index: int) -> None:
        """Follow a drag: a picture is let through now and then, however fast the pointer moves."""
        if self.settled:
            self._stop_at(index)
        else:
            self._scrubbed_to = index

    def step(self, screens: int) -> None:
        self.pause()
        if screens and (index := self._after(screens)) is not None:
            self._heading = 1 if screens > 0 else -1
            self._stop_at(index)

    def play(self, direction: int) -> None:
        self.direction = self._heading = direction
        self._due = time.perf_counter()
        self._read_ahead()
        self._tick.start(0)
        self.changed.emit()

    def pause(self) -> None:
        if self.direction:
            self.direction = 0
            self._tick.stop()
            if self._painted is not None:
                self._start_dwell()
            self.changed.emit()

    def set_rate(self, rate: int) -> None:
        self.rate = min(max(rate, RATES[0]), RATES[-1])
        self.changed.emit()

    def nudge_rate(self, notches: int) -> None:
        place = int(np.searchsorted(RATES, self.rate)) + notches
        self.set_rate(RATES[min(max(place, 0), len(RATES) - 1)])

    def set_per_screen(self, count: int) -> None:
        self.per_screen = count
        self._move(self.current.index if self.current and self.settled else self.index)
        self.changed.emit()

    def set_order(self, order: Array) -> None:
        self.order = order
        if len(self._asked) <= self.per_screen:  # a spread stays as it is
            self._move(self.index)
        self.changed.emit()

    def choose(self, picture: DecodedFrame) -> None:
        self.current = picture
        self.showing.emit()

    def neighbours(self, each_side: int) -> tuple[list[int], list[int]]:
        """The frames of the order just before and just after the present one."""
        before, after = self._place("left"), self._place("right")
        return (
            self.order[max(before - each_side, 0) : before].tolist(),
            self.order[after : after + each_side].tolist(),
        )

    def painted(self, indices: Sequence[int], whole: Sequence[int]) -> None:
        """The viewer has drawn these frames of ``screen``. Only the ``whole`` count as viewed."""
        self._painted_current = self.current
        if self._scrubbed_to is not None:
            QTimer.singleShot(0, self, self._follow_drag)
        if (indices, whole) == (self._painted, self._whole):
            return
        self._painted, self._whole = indices, whole
        self.viewed.emit(whole, not self.direction or self.rate > SKIM_RATE)
        if not self.direction:
            self._start_dwell()
        elif not self._tick.isActive():
            # Timed from the last deadline, so that the rate holds; but lost time is not made up.
            now, period = time.perf_counter(), len(self.screen) / self.rate
            self._due = max(self._due + period, now + period / 4)
            self._tick.start(int(1000 * (self._due - now)))

    def _follow_drag(self) -> None:
        if self._scrubbed_to is not None:
            self._stop_at(self._scrubbed_to)

    def _start_dwell(self) -> None:
        self._dwell.start(round(1000 * len(self.screen) / SKIM_RATE))

    def _play_on(self) -> None:
        if not self.settled:
            return
        index = self._after(self.direction)
        if index is None or any(picture.problem for picture in self.screen):
            self.pause()
            if index is None:
                self.ran_out.emit()
        else:
            self._move(index)

    def _place(self, side: str) -> int:
        return int(self.order.searchsorted(self.index, "left" if side == "left" else "right"))

    def _after(self, screens: int) -> int | None:
        """The first frame of the screen that many further on, or None at the end."""
        frames = screens * self.per_screen
        if screens < 0:
            place = self._place("left")
            return int(self.order[max(place + frames, 0)]) if place else None
        place = self._place("right") - 1
        if place + self.per_screen >= len(self.order):
            return None
        return int(self.order[min(place + frames, len(self.order) - 1)])

    def _stop_at(self, index: int) -> None:
        self.pause()
        self._scrubbed_to = None
        self._move(index)

    def _set_jumping(self, jumping: bool) -> None:
        self._jumping = jumping
        self._thumbnails.hold_back(jumping)

    def _nearing(self, request: Request, key_frame: DecodedFrame) -> None:
        if self._jumping and request == Request(self.index) and self.stand_in is None:
            self._set_stand_in(key_frame)

    def _set_stand_in(self, picture: DecodedFrame | None) -> None:
        if picture is not self.stand_in:
            self.stand_in, self._painted = picture, None
            self._dwell.stop()
            self.stand_in_changed.emit()

    def _move(self, index: int) -> None:
        self.index = min(max(int(index), 0), self.frame_count - 1)
        self._ask([self.index, *self.neighbours(self.per_screen - 1)[1]])

    def _ask(self, indices: list[int]) -> None:
        self.index, self._asked = indices[0], indices
        self._set_jumping(False)
        self._set_stand_in(None)
        self._show_if_ready()
        self._read_ahead()
        self.moved.emit()

    def _read_ahead(self) -> None:
        block, here = self._block, self._place("left")
        start = here - here % block
        rest, passed = (here, start + block), (start, here)
        following, previous = (start + block, start + 2 * block), (start - block, start)
        if self._heading > 0:
            spans = [rest, passed, following, previous, (start + 2 * block, start + 3 * block)]
        else:
            spans = [passed, previous, (start - 2 * block, start - block), rest, following]
        ahead = np.concatenate([self.order[max(a, 0) : max(b, 0)] for a, b in spans]).tolist()
        before, after = self.neighbours(min(block, 4))
        self._pictures.want(self, map(Request, [*self._asked, *after, *ahead, *before]))

    def _decoded(self, request: Request) -> None:
        if request.frame in self._asked and request == Request(request.frame):
            self._show_if_ready()
            self._read_ahead()

    def _show_if_ready(self) -> None:
        found = (self._pictures.get(Request(index)) for index in self._asked)
        screen = tuple(filter(None, found))
        if len(screen) == len(self._asked) and screen != self.screen:
            self.screen, self.current = screen, screen[0]
            self.stand_in = None
            self._set_jumping(False)
            self._painted = None
            self._dwell.stop()
            if size := screen[0].bytes:
                self._block = min(max(self._pictures.budget // (5 * size), 1), LONGEST_BLOCK)
            self.showing.emit()
