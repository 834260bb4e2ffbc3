"""Finds fields of view anywhere in a frame, from what several frames have in common.

The camera's picture moves where a program's window stands still. Failing that, it has the warm
colours of the gut, or is at least lit. Each of these is a *clue*: a grey picture that is bright in
the field. A bright region is believed only if it has a field's shape and a sharp rim.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels
from core.study.field import FieldOfView, PixelBox, crop
from core.study.rim import LIT, contrast_with_margin, field_within, lit_outlines, symmetry

SMALLEST = 0.15
"""A field is at least this share of the frame's shorter side."""
FEWEST_PIXELS = 32


class Clues:
    """What some frames of one size say about where their fields lie."""

    def __init__(self, pictures: Sequence[Pixels]) -> None:
        self.pictures = pictures
        self.height, self.width = pictures[0].shape[:2]
        self.brightest, second_brightest = _two_most(pictures, np.maximum, np.minimum)
        darkest, second_darkest = _two_most(pictures, np.minimum, np.maximum)
        outvoted = len(pictures) > 5
        self.typical = second_brightest if outvoted else self.brightest
        """Each pixel at its brightest, but for one odd frame such as a title."""
        self._ranges = [(second_brightest, second_darkest)] * outvoted + [(self.brightest, darkest)]

    def moving_fields(self) -> list[FieldOfView]:
        """The fields found where the picture moves, the most trusted first. One may repeat."""
        changes = (_strongest_channel(cv2.absdiff(high, low)) for high, low in self._ranges)
        return [field for change in changes for field in self._fields(change)]

    def standing_fields(self) -> list[FieldOfView]:
        """The fields found by colour or light alone, as in a picture that does not move."""
        fields = [*self._fields(self.warmth), *self._fields(contrast_with_margin(self.typical))]
        return [field for field in fields if crop(self.warm, field.box).mean() > 0.25]

    @cached_property
    def warmth(self) -> Array:
        """The brightness of each pixel that is red, yellow or green, and 0 for the rest."""
        red, green, blue = cv2.split(self.typical)
        level = np.maximum(red, green)
        return level * (cv2.subtract(level, blue) > level // 5)

    @cached_property
    def warm(self) -> Mask:
        return self.warmth > 2 * LIT

    def is_divided(self, box: PixelBox, axis: int) -> bool:
        """Whether a seam or a waist runs through the middle of a box. Axis 1 is across."""
        parts = [np.moveaxis(crop(one, box), axis, 0) for one in (self.warm, *self.pictures)]
        warm, length = parts[0].mean(axis=1), len(parts[0])
        middle = length // 2
        widest = min(warm[:middle].max(), warm[middle:].max())
        if warm[middle - 1 : middle + 1].min() < 0.8 * widest:
            return True
        seam, *beside = (
            np.mean([cv2.absdiff(part[at - 2], part[at + 1]).mean() for part in parts[1:]])
            for at in (middle, middle - length // 16, middle + length // 16)
        )
        return bool(seam > 3 * max(beside) + 2)

    def _fields(self, clue: Array) -> list[FieldOfView]:
        """The fields in one clue, the largest first. Two that touch are cut apart."""
        fields: list[FieldOfView] = []
        outlines = lit_outlines(clue)
        boxes = [cv2.boundingRect(outline) for outline in outlines]
        largest = max((min(box[2:]) for box in boxes), default=0)
        # A thumbnail is no field, even where the field itself is not made out.
        shortest = max(FEWEST_PIXELS, SMALLEST * min(clue.shape), 0.8 * largest)
        for outline, (x, y, width, height) in zip(outlines, boxes, strict=True):
            if min(width, height) >= shortest:
                region = np.zeros(clue.shape, np.uint8)
                cv2.fillPoly(region, [outline], 1)
                if self._has_rim(region, clue):
                    for box in self._parts((x, y, x + width, y + height)):
                        fields.extend(_field_in(region, clue, box))
        return sorted(fields, key=lambda field: field.box[1] - field.box[3])

    def _parts(self, box: PixelBox) -> Sequence[PixelBox]:
        for axis in (1, 0):
            pair = halves(box, axis)
            if is_field_shaped(pair[0]) and self.is_divided(box, axis):
                return pair
        return (box,)

    def _has_rim(self, region: Array, clue: Array) -> bool:
        """Whether the clue stops short at the region's edge, with no more gut beyond it."""
        near, far = np.ones((5, 5), np.uint8), np.ones((11, 11), np.uint8)
        inner = cv2.erode(region, near) > cv2.erode(region, far)
        outer = cv2.dilate(region, far) > cv2.dilate(region, near)
        if not outer.any():
            return True
        sharp = inner.any() and np.median(clue[inner]) > 3 * np.median(clue[outer])
        return bool(sharp and self.warm[outer].mean() < 0.4)


def without_other_windows(pictures: Sequence[Pixels]) -> Sequence[Pixels]:
    """The frames of a screen recording, less the few that show another window.

    A recording often begins and ends with the desktop, or with the recorder's own window.
    """
    small = np.stack([cv2.resize(picture, (64, 64)) for picture in pictures])
    usual = np.abs(small - np.median(small, axis=0)).max(axis=3) <= LIT
    standing = usual.mean(axis=0) > 0.7
    if standing.mean() < 0.4:
        return pictures
    return list(compress(pictures, usual[:, standing].mean(axis=1) > 0.85)) or pictures


def halves(box: PixelBox, axis: int) -> tuple[PixelBox, PixelBox]:
    """A box cut in two: side by side for axis 1, and one above the other for axis 0."""
    left, top, right, bottom = box
    x, y = (left + right) // 2, (top + bottom) // 2
    if axis:
        return (left, top, x, bottom), (x, top, right, bottom)
    return (left, top, right, y), (left, y, right, bottom)


def is_field_shaped(box: PixelBox) -> bool:
    """Whether a box is about square, or as wide as 4:3."""
    return 0.92 < (box[2] - box[0]) / max(1, box[3] - box[1]) < 1.4


def _field_in(region: Array, clue: Array, box: PixelBox) -> Iterator[FieldOfView]:
    """The field that a region makes within a box, if it is solid, convex and symmetric."""
    part = crop(region, box)
    hull = cv2.convexHull(cv2.findNonZero(part)).reshape(-1, 2) + np.array(box[:2], np.int32)
    x, y, width, height = cv2.boundingRect(hull)
    box, area = (x, y, x + width, y + height), cv2.contourArea(hull)
    solid = np.count_nonzero(part) > 0.85 * area and area > 0.72 * width * height
    if solid and is_field_shaped(box) and symmetry(hull, box) > 0.95:
        yield field_within(_trimmed(clue, region, box), hull)


def _trimmed(clue: Array, region: Array, box: PixelBox) -> PixelBox:
    """The box without the smear that compression leaves outside a rim."""
    levels, inside = crop(clue, box), crop(region, box).view(bool)
    smears = []
    for turn in (np.s_[:], np.s_[::-1]):
        for rows, held in ((levels.T, inside.T), (levels, inside)):
            profile = rows[turn][: max(7, len(rows) // 20)][:, held[turn][1]].sum(axis=1)
            smears.append(int(np.argmax(profile >= profile[-1] / 2)))
    return box[0] + smears[0], box[1] + smears[1], box[2] - smears[2], box[3] - smears[3]


def _two_most(pictures: Sequence[Pixels], most: np.ufunc, least: np.ufunc) -> tuple[Pixels, Pixels]:
    """The most extreme value of each pixel, and the next to it."""
    first = second = pictures[0]
    for count, picture in enumerate(pictures[1:]):
        runner_up = least(first, picture)
        first, second = most(first, picture), most(second, runner_up) if count else runner_up
    return first, second


def _strongest_channel(pixels: Pixels) -> Array:
    red, green, blue = cv2.split(pixels)
    return np.maximum(np.maximum(red, green), blue)
