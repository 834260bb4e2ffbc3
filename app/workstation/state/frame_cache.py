"""Decodes frames for the screen on a thread of its own, so that they never wait behind analysis."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain
from operator import attrgetter, itemgetter
from typing import NamedTuple

import cv2
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from app.jobs import plain_words
from app.workstation.state.display import to_image
from core.analysis.evidence import Box
from core.arrays import Pixels
from core.study import FieldOfView, Frame, FrameReader, Study

STRIDE = 4
_THUMBNAIL_STRIDE = 10


class Urgency(IntEnum):
    NOW = 0
    ASIDE = 1
    """For what is on screen, but beside what the reader is deciding."""
    LATER = 2
    """For what may come on screen next."""


class Request(NamedTuple):
    frame: int
    camera: int | None = None
    """The one camera that is wanted; None for all."""
    box: Box | None = None
    """The part of that camera's picture to enlarge."""
    uncropped: bool = False
    """For all the frame's pixels, with whatever a screen recording shows beside the field."""
    closest: float = 0.25
    """However small the box, at least this share of the picture's width is shown."""


@dataclass(frozen=True, eq=False)
class CameraView:
    """What one camera shows on a frame."""

    pixels: Pixels | None
    corner: tuple[int, int] = (0, 0)
    """Where its top left pixel lies in the frame."""
    fields: tuple[FieldOfView, ...] = ()
    """The fields of view that it holds, in the frame's own pixels."""
    _reduced: dict[int, QImage | None] = field(default_factory=dict, repr=False)

    @property
    def image(self) -> QImage | None:
        """A copy that Qt can draw. It is not kept, since the cache's budget does not count it."""
        return None if self.pixels is None else to_image(self.pixels)

    def scaled(self, side: int) -> QImage | None:
        """A small copy, quickly made."""
        if self.pixels is None:
            return None
        coarse = _scaled(self.pixels, 2 * side, cv2.INTER_LINEAR)
        return to_image(_scaled(coarse, side, cv2.INTER_AREA))

    def reduced(self, side: int) -> QImage | None:
        """The same, but kept, since the filmstrip shows it several times."""
        if side not in self._reduced:
            self._reduced[side] = self.scaled(side)
        return self._reduced[side]


@dataclass(frozen=True, eq=False)
class DecodedFrame:
    """A frame with its own number, so that it cannot be shown under another."""

    index: int
    views: tuple[CameraView, ...]
    """One for each camera that was asked for."""
    problem: str = ""
    """Why the study could not be read, where the fault is not in this frame."""

    @property
    def bytes(self) -> int:
        return sum(view.pixels.nbytes for view in self.views if view.pixels is not None)


class FrameCache(QObject):
    """A cache of frames, filled with whatever its clients want now. Older wishes are dropped."""

    arrived = Signal(object)
    """A ``Request`` can now be answered."""
    nearing = Signal(object, object)
    """A ``Request`` that will take a while, and the ``DecodedFrame`` of the key frame before it."""

    def __init__(self, study: Study, *, budget: int, size: int | None = None) -> None:
        """``budget`` is in bytes. With ``size``, pictures are scaled to that on the longer side."""
        super().__init__()
        self.budget = budget
        self._study = study
        self._cameras = study.cameras
        self._size = size
        self._cache: OrderedDict[Request, DecodedFrame] = OrderedDict()
        self._held = 0
        self._reached = (0, 0)
        """A key frame, and the furthest frame decoded from it."""
        self._wishes: OrderedDict[object, tuple[Urgency, tuple[Request, ...]]] = OrderedDict()
        self._changed = threading.Condition()
        self._closed = self._held_back = False
        self._thread = threading.Thread(target=self._serve, name="pictures", daemon=True)
        self._thread.start()

    def get(self, request: Request) -> DecodedFrame | None:
        return self._cache.get(request)

    def want(
        self, client: object, requests: Iterable[Request], urgency: Urgency = Urgency.NOW
    ) -> None:
        """Replace a client's wishes, given in order. They go before older ones of their urgency."""
        with self._changed:
            self._wishes[client] = urgency, tuple(requests)
            self._wishes.move_to_end(client, last=False)
            self._changed.notify()

    def hold_back(self, held_back: bool) -> None:
        """Begin no further frame for now, to leave the cores to something more urgent."""
        if held_back != self._held_back:
            with self._changed:
                self._held_back = held_back
                self._changed.notify()

    def retry(self) -> None:
        """Ask again for what failed because the study was out of reach."""
        with self._changed:
            for request in [key for key, picture in self._cache.items() if picture.problem]:
                del self._cache[request]
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(timeout=2)  # a read from a drive that has gone may never return
        self._cache.clear()

    def _serve(self) -> None:
        with self._study.reader() as reader:
            while request := self._next_request():
                try:
                    approach = self._approach_thumbnail if self._size else self._approach
                    if approach(reader, request):
                        self._keep(request, self._decode(reader, request))
                except Exception as error:
                    blanks = (CameraView(None),) * self._cameras
                    self._keep(request, DecodedFrame(request.frame, blanks, plain_words(error)))

    def _approach(self, reader: FrameReader, request: Request) -> bool:
        """Decode a stride towards a far frame, and say whether it is near now.

        Between strides a jump can overtake reading ahead.
        """
        key = self._study.key_frame_before(request.frame)
        furthest = self._reached[1] if self._reached[0] == key else key
        if furthest == key and request.frame > key + STRIDE:
            self.nearing.emit(request, self._decode(reader, Request(key)))
        self._reached = key, max(furthest, min(furthest + STRIDE, request.frame))
        if request.frame <= furthest + STRIDE:
            return True
        reader.read(furthest + STRIDE)
        return False

    def _approach_thumbnail(self, reader: FrameReader, request: Request) -> bool:
        """The same for a thumbnail, so that it can be held back. No frame on the way is kept."""
        key, last = self._study.key_frame_before(request.frame), self._reached[1]
        start = last if key <= last <= request.frame else key
        stop = min(start + _THUMBNAIL_STRIDE, request.frame)
        self._reached = key, stop
        if stop < request.frame:
            next(reader.frames(stop, stop + 1))
        return stop == request.frame

    def _wanted(self) -> Iterable[Request]:
        in_order = sorted(self._wishes.values(), key=itemgetter(0))
        return chain.from_iterable(requests for _, requests in in_order)

    def _next_request(self) -> Request | None:
        with self._changed:
            while not self._closed:
                missing = (each for each in self._wanted() if each not in self._cache)
                if not self._held_back and (first := next(missing, None)):
                    return self._on_the_way_to(first, missing) if self._size else first
                self._changed.wait()
        return None

    def _on_the_way_to(self, request: Request, others: Iterable[Request]) -> Request:
        """The earliest of the requests whose frames must be decoded anyway to reach this one."""
        passed = range(self._study.key_frame_before(request.frame), request.frame)
        on_the_way = (each for each in others if each.frame in passed)
        return min(on_the_way, key=attrgetter("frame"), default=request)

    def _decode(self, reader: FrameReader, request: Request) -> DecodedFrame:
        index = request.frame
        # Only ``read`` keeps the frames that it passes, for a quick step back after a jump.
        frame = next(reader.frames(index, index + 1)) if self._size else reader.read(index)
        cameras = (frame,) if request.uncropped else frame.cameras()
        if request.camera is not None:
            cameras = cameras[request.camera : request.camera + 1] or (Frame(index, None),)
        return DecodedFrame(index, tuple(self._view(camera, request) for camera in cameras))

    def _view(self, frame: Frame, request: Request) -> CameraView:
        pixels = frame.pixels if request.uncropped else frame.picture()
        left, top = (0, 0) if request.uncropped else frame.box[:2]
        if pixels is None or not self._size:
            return CameraView(pixels, (left, top), frame.fields)
        if box := request.box:
            own = box[0] - left, box[1] - top, box[2] - left, box[3] - top
            pixels = _square_around(pixels, own, request.closest)
        enlarging = self._size > max(pixels.shape[:2])
        return CameraView(
            _scaled(pixels, self._size, cv2.INTER_CUBIC if enlarging else cv2.INTER_AREA)
        )

    def _keep(self, request: Request, picture: DecodedFrame) -> None:
        with self._changed:
            if self._closed:
                return
            self._cache[request] = picture
            self._held += picture.bytes
            if self._held > self.budget:
                wanted = set(self._wanted())
                for old in [each for each in self._cache if each not in wanted]:
                    self._held -= self._cache.pop(old).bytes
                    if self._held <= self.budget:
                        break
            self.arrived.emit(request)


def _scaled(pixels: Pixels, longer_side: int, interpolation: int) -> Pixels:
    scale = longer_side / max(pixels.shape[:2])
    size = [max(1, round(scale * side)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=interpolation)


def _square_around(pixels: Pixels, box: Box, closest: float) -> Pixels:
    """The box with some mucosa round it, moved inside the frame where it would stick out."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = box
    most = min(height, width)
    wanted = max(1.35 * (right - left), 1.35 * (bottom - top), closest * most)
    side = max(1, round(min(wanted, most)))
    x = min(max(round((left + right - side) / 2), 0), width - side)
    y = min(max(round((top + bottom - side) / 2), 0), height - side)
    return pixels[y : y + side, x : x + side]
