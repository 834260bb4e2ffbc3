"""Finds lines of lettering, and cuts each out as a strip of a fixed height."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels
from core.spans import spans_of
from core.study.field import PixelBox, crop

STRIP_HEIGHT = 16
DIGIT_HEIGHT = 12
"""Of a digit in a strip."""
WIDENING = 4 / 3
"""A strip is widened by this much, which keeps narrow characters apart."""
SHORTEST = 6
"""Digits of fewer pixels than this cannot be read."""


class Ink(Enum):
    """How lettering stands out from its ground."""

    LIGHT = auto()
    DARK = auto()
    OVER_GUT = auto()
    """White, green or yellow over mucosa, which may be as light but is less green."""

    def grey(self, pixels: Pixels) -> Array:
        """A grey picture in which such lettering is light."""
        if pixels.ndim == 2:
            return pixels
        if self is Ink.OVER_GUT:
            return cv2.extractChannel(pixels, 1)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return cv2.bitwise_not(grey) if self is Ink.DARK else grey


@dataclass(frozen=True)
class Line:
    """A line of lettering in a frame."""

    box: PixelBox
    """From the top of its digits to their foot, with some room at both ends."""
    ink: Ink = Ink.LIGHT

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def scale(self) -> float:
        """How many columns of the strip one of the frame's makes."""
        return WIDENING * DIGIT_HEIGHT / self.height

    def strip(self, pixels: Pixels) -> Array:
        """The line as light on dark, in grey, (STRIP_HEIGHT, width)."""
        left, top, right, bottom = self.box
        room = round(self.height * (STRIP_HEIGHT / DIGIT_HEIGHT - 1) / 2)
        top, bottom = top - room, bottom + room
        grey = self.ink.grey(crop(pixels, (max(left, 0), max(top, 0), right, bottom)))
        beyond = (-top, bottom - pixels.shape[0], -left, right - pixels.shape[1])
        if max(beyond) > 0:
            above, below, before, after = (max(0, pixels_out) for pixels_out in beyond)
            grey = cv2.copyMakeBorder(
                grey, above, below, before, after, cv2.BORDER_CONSTANT, value=int(grey.min())
            )
        how = cv2.INTER_AREA if self.scale < 0.6 else cv2.INTER_LINEAR
        size = (round((right - left) * self.scale), STRIP_HEIGHT)
        return cv2.resize(grey, size, interpolation=how)


def find_lines(
    pixels: Pixels, where: Mask, ink: Ink, *, size: int, faintest: int
) -> Iterator[Line]:
    """Rows of thin strokes that are long enough to hold a clock.

    ``size`` is that of the camera's picture, to which lettering is in proportion. A stroke stands
    out from its ground by ``faintest`` grey levels or more.
    """
    wider_than_a_stroke = np.ones((max(5, size // 36) | 1,) * 2, np.uint8)
    light = ink.grey(pixels)
    # Most rows of a margin are empty, and are not filtered.
    for top, bottom in spans_of(((light > faintest) & where).any(axis=1)):
        if bottom - top >= SHORTEST:
            above = max(0, top - len(wider_than_a_stroke))
            band = light[above : bottom + len(wider_than_a_stroke)]
            strokes = cv2.morphologyEx(band, cv2.MORPH_TOPHAT, wider_than_a_stroke)
            strokes = strokes[top - above : bottom - above] * where[top:bottom]
            for left, head, right, foot in _rows_of(strokes, size, faintest):
                yield Line((left, top + head, right, top + foot), ink)


def _rows_of(strokes: Array, size: int, faintest: int) -> Iterator[PixelBox]:
    # A stroke ends at half its own height, so that blur does not join two lines.
    half = cv2.dilate(strokes, np.ones((5, 5), np.uint8)) // 2
    inked = (strokes > np.maximum(half, faintest)).view(np.uint8)
    widest_gap = max(12, size // 16) | 1
    joined = cv2.dilate(inked, np.ones((1, widest_gap), np.uint8))
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for x, y, width, height in sorted(map(cv2.boundingRect, outlines), key=lambda r: (r[1], r[0])):
        if height < SHORTEST:
            continue
        block = inked[y : y + height, x : x + width]
        across = block.sum(axis=1)
        for top, bottom in spans_of(across > 0.12 * across.max()):
            columns = np.flatnonzero(block[top:bottom].any(axis=0))
            left, right, tall = x + int(columns[0]), x + int(columns[-1]) + 1, bottom - top
            if SHORTEST <= tall <= size / 8 and right - left > 3 * tall:
                yield left - tall, y + top, right + tall, y + bottom
