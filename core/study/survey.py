"""What a few frames from all through a source say about the rest."""

import threading
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from core.arrays import Pixels
from core.spans import spread
from core.study.field import FieldOfView, PixelBox
from core.study.field_search import FEWEST_PIXELS
from core.study.layout import CameraLayout, drawn_field, find_layout, is_filled, layout_of_panes
from core.study.rim import SAMPLES, find_field, find_shared_field
from core.study.source import Source

WIDE_SAMPLES = 24
"""How many frames are looked at where one field does not plainly fill them."""
MOST_BYTES = 200 << 20
FURTHEST_DECODED = 1000

type FrameShape = tuple[int, ...]


class Survey:
    """Works out each answer once, from the same frames whoever asks. Safe to share by threads."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._answers: dict[Hashable, Any] = {}
        self._answering = threading.RLock()

    def once[T](self, question: Hashable, answer: Callable[[], T]) -> T:
        """The answer that was given to this question before, or else a new one."""
        if question not in self._answers:
            with self._answering:
                if question not in self._answers:
                    self._answers[question] = answer()
        return self._answers[question]

    def layouts(self) -> list[CameraLayout]:
        """One for each size of frame among the first samples."""
        return [self._layout(shape) for shape in self.once("shapes", self._shapes)]

    def fields_of(
        self, pixels: Pixels, drawn: tuple[PixelBox, ...] = ()
    ) -> tuple[FieldOfView, ...]:
        """The field of each camera in one of the source's frames."""
        shape = pixels.shape
        fields = self.once((drawn, shape), lambda: self._drawn(drawn, shape)) if drawn else ()
        return fields or self._layout(shape).fields or (find_field(pixels),)

    def pictures(
        self, shape: FrameShape, most: int = WIDE_SAMPLES, furthest: int = FURTHEST_DECODED
    ) -> list[Pixels]:
        """Frames of one size from end to end, which are key frames if there are enough.

        Otherwise none lies more than ``furthest`` past a key frame.
        """
        source = self._source
        indices = spread(source.frame_count, min(most, max(3, MOST_BYTES // _bytes(shape))))
        keys = [source.key_frame_before(index) for index in indices]
        past = 0 if len(set(keys)) > len(indices) / 2 else furthest
        chosen = {min(index, key + past) for index, key in zip(indices, keys, strict=True)}
        return list(self._read(sorted(chosen), shape))

    def _shapes(self) -> list[FrameShape]:
        source = self._source
        pictures = self._read(source.samples())
        first = islice(pictures, SAMPLES if source.is_stills else 1)
        with closing(pictures):
            return list(dict.fromkeys(picture.shape for picture in first))

    def _layout(self, shape: FrameShape) -> CameraLayout:
        return self.once(shape, lambda: self._find_layout(shape))

    def _find_layout(self, shape: FrameShape) -> CameraLayout:
        source = self._source
        if source.is_stills and shape not in self.once("shapes", self._shapes):
            return CameraLayout()
        with closing(self._read(source.samples(), shape)) as sampled:
            first = list(islice(sampled, min(SAMPLES, max(3, MOST_BYTES // _bytes(shape)))))
            if not first:
                return CameraLayout()
            if source.panes:
                return layout_of_panes(self.pictures(shape) or first, source.panes)
            filled = is_filled(first)
            if filled and source.is_stills:
                return CameraLayout()
            ordinary = find_shared_field(chain(first, sampled))
        layout = None if filled else find_layout(self.pictures(shape) or first, ordinary)
        # Stills may come from several makes, so each has its own field.
        return layout or CameraLayout(() if source.is_stills or not ordinary else (ordinary,))

    def _drawn(self, boxes: Sequence[PixelBox], shape: FrameShape) -> tuple[FieldOfView, ...]:
        """The fields in the boxes that a reader drew; none if a box lies outside such frames."""
        height, width = shape[:2]
        boxes = [(max(x, 0), max(y, 0), min(r, width), min(b, height)) for x, y, r, b in boxes]
        if any(min(r - x, b - y) < FEWEST_PIXELS for x, y, r, b in boxes):
            return ()
        pictures = self.pictures(shape)
        return tuple(drawn_field(pictures, box) for box in boxes) if pictures else ()

    def _read(self, indices: Iterable[int], shape: FrameShape | None = None) -> Generator[Pixels]:
        with closing(self._source.cursor()) as cursor:
            for pixels in map(cursor.read, indices):
                if pixels is not None and shape in (None, pixels.shape):
                    yield pixels


def _bytes(shape: FrameShape) -> int:
    return shape[0] * shape[1] * 3
