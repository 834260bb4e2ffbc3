"""Turns a stored picture into the one that a player shows: square pixels, the right way round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from core.arrays import Pixels
from core.study.released import Point

_LEAST_STRETCH = 1.01
_MOST_STRETCH = 4
"""No camera has pixels further from square, so a tag that says so is wrong."""


@dataclass(frozen=True)
class Geometry:
    """What is done to a stored picture, in this order."""

    size: tuple[int, int]
    """The stored width and height."""
    aspect: float = 1.0
    """A stored pixel's width over its height. The picture is stretched, never squeezed."""
    transposed: bool = False
    mirrored: bool = False
    upside_down: bool = False

    def turned_by(self, matrix: Sequence[int]) -> Self:
        """With the rotation and mirroring of a video's display matrix, to the nearest quarter."""
        a, b, _, c, d, *_ = matrix
        if abs(b) > abs(a):
            return replace(self, transposed=True, mirrored=c < 0, upside_down=b < 0)
        return replace(self, mirrored=a < 0, upside_down=d < 0)

    def turned_by_exif(self, orientation: int | None) -> Self:
        """With the rotation and mirroring of a still's Orientation tag."""
        return replace(
            self,
            transposed=orientation in (5, 6, 7, 8),
            mirrored=orientation in (2, 3, 6, 7),
            upside_down=orientation in (3, 4, 7, 8),
        )

    @property
    def shown_size(self) -> tuple[int, int]:
        width, height = self._stretched_size
        return (height, width) if self.transposed else (width, height)

    def show(self, pixels: Pixels) -> Pixels:
        """The picture as a player shows it.

        One of another size than the first is from another export, so is turned but not stretched.
        """
        if self._stretched_size != self.size and pixels.shape[1::-1] == self.size:
            pixels = np.asarray(
                cv2.resize(pixels, self._stretched_size, None, 0, 0, cv2.INTER_CUBIC)
            )
        if self.transposed:
            pixels = pixels.swapaxes(0, 1)
        down, across = (-1 if flipped else 1 for flipped in (self.upside_down, self.mirrored))
        return np.ascontiguousarray(pixels[::down, ::across])

    def from_released(self, point: Point) -> Point:
        """Where a point lies that was marked in the first release.

        That release stretched nothing, and took mirroring for a rotation.
        """
        x, y = point
        width, height = self.size
        if self.transposed:
            x = height - x if self.mirrored == self.upside_down else x
        elif self.mirrored != self.upside_down:
            y = height - y
        shown_width, shown_height = self.shown_size
        if self.transposed:
            width, height = height, width
        if (shown_width, shown_height) == (width, height):
            return x, y
        return x * shown_width / max(1, width), y * shown_height / max(1, height)

    @property
    def _stretched_size(self) -> tuple[int, int]:
        width, height = self.size
        if _LEAST_STRETCH < self.aspect <= _MOST_STRETCH:
            return round(width * self.aspect), height
        if 1 / _MOST_STRETCH <= self.aspect < 1 / _LEAST_STRETCH:
            return width, round(height / self.aspect)
        return width, height
