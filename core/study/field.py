"""The part of a frame that holds the camera's picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels, Points

PixelBox = tuple[int, int, int, int]
"""Left, top, right and bottom in a frame's own pixels; right and bottom lie just outside."""


@dataclass(frozen=True)
class FieldOfView:
    """A box with its corners cut off by a circle and by a diamond, both about its centre.

    That covers every make: a circle, a circle clipped flat, an octagon and a plain rectangle. A
    *view* is the box scaled to a square.
    """

    box: PixelBox
    radius: float = 2.0
    """Of the circle, in halves of the box's longer side."""
    diagonal: float = 2.0
    """The greatest |x| + |y| inside the diamond, where the box runs from -1 to 1."""
    pane: PixelBox | None = None
    """The part of the frame that belongs to this camera: its half of a two-camera export, or just
    the box in a screen recording. None where it is the whole frame."""
    found: bool = True
    """False if the picture showed no rim, so that the field is a guess."""

    def mask(self, size: int) -> Mask:
        """Which pixels of a view hold picture, (size, size). Shared, so it cannot be written."""
        return _inside(self, size, size)

    def mask_in_box(self) -> Mask:
        """Which of the frame's own pixels in the box hold picture. Shared, like ``mask``."""
        left, top, right, bottom = self.box
        return _inside(self, right - left, bottom - top)

    def view(self, pixels: Pixels, size: int) -> Pixels:
        """The box scaled to (size, size, 3), black outside the field."""
        left, top, right, bottom = self.box
        picture = pixels[top:bottom, left:right]
        # Masked first, so that no lettering is blended into the rim.
        picture = cv2.bitwise_and(picture, _stencil(self, right - left, bottom - top))
        return cv2.bitwise_and(_scale(picture, size), _stencil(self, size, size))

    def blank_margin(self, pixels: Pixels) -> Pixels:
        """A copy of the frame with the margin, and any lettering in it, black."""
        left, top, right, bottom = self.box
        blanked = np.zeros_like(pixels)
        stencil = _stencil(self, right - left, bottom - top)
        blanked[top:bottom, left:right] = pixels[top:bottom, left:right] & stencil
        return blanked

    def to_frame(self, points: Points, size: int) -> Points:
        """Where points of a view lie in the frame's own pixels."""
        return (np.asarray(points) + 0.5) * self._step(size) - 0.5 + self.box[:2]

    def from_frame(self, points: Points, size: int) -> Points:
        """Where points in the frame's own pixels lie in a view."""
        return (np.asarray(points) + 0.5 - self.box[:2]) / self._step(size) - 0.5

    def _step(self, size: int) -> Array:
        return np.subtract(self.box[2:], self.box[:2]) / size


def around(boxes: Iterable[PixelBox]) -> PixelBox:
    """The smallest box that holds all of them."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def crop(pixels: Pixels, box: PixelBox) -> Pixels:
    """The pixels in a box, not copied."""
    left, top, right, bottom = box
    return pixels[top:bottom, left:right]


def reach(x: Array, y: Array, box: PixelBox) -> tuple[Array, Array]:
    """The radius and the diagonal that just take in points, where the box runs from -1 to 1."""
    width, height = box[2] - box[0], box[3] - box[1]
    longer = max(width, height)
    return np.hypot(x * (width / longer), y * (height / longer)), np.abs(x) + np.abs(y)


def _scale(picture: Pixels, size: int) -> Pixels:
    """Resize without aliasing. OpenCV's area filter is quick only when it halves."""
    while min(picture.shape[:2]) >= 2 * size:
        half = (picture.shape[1] // 2, picture.shape[0] // 2)
        picture = cv2.resize(picture, half, interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_LINEAR)


@lru_cache(maxsize=16)
def _inside(field: FieldOfView, width: int, height: int) -> Mask:
    x = (np.arange(width, dtype=np.float32) + 0.5) * (2 / width) - 1
    y = (np.arange(height, dtype=np.float32) + 0.5) * (2 / height) - 1
    radius, diagonal = reach(x[None, :], y[:, None], field.box)
    inside = (radius <= field.radius) & (diagonal <= field.diagonal)
    inside.flags.writeable = False
    return inside


@lru_cache(maxsize=16)
def _stencil(field: FieldOfView, width: int, height: int) -> Pixels:
    return cv2.cvtColor(_inside(field, width, height).view(np.uint8) * 255, cv2.COLOR_GRAY2RGB)
