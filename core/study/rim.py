"""Finds the field of view from the rim, where the picture meets the vendor's margin.

Darkness in the gut looks like margin, but it fades in where the rim is a step, and it is lopsided
where every field is symmetric. So only sharp sides are believed, and one lit corner serves for all.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.study.field import FieldOfView, PixelBox, reach

LIT = 10
"""How many grey levels from the margin's own a pixel must lie to count as picture."""
STROKE = 0.025
"""Anything thinner than this share of the frame is lettering."""
SLACK = 0.02
"""Lengths that differ by less than this share of the frame are the same length."""
SMALLEST = 0.4
"""A field is at least this share of the frame's shorter side."""
SAMPLES = 7
"""How many lit frames settle a video's field."""

_CIRCLE = (1.0, 1.42)
"""The radius and diagonal of the circle that touches a box's sides. No field cuts off more."""


def find_field(pixels: Pixels) -> FieldOfView:
    """The field of view of one picture."""
    return _fit(pixels) or _unlit(pixels)


def find_shared_field(pictures: Iterable[Pixels]) -> FieldOfView | None:
    """The field of view of frames from one camera, or None if all are dark.

    Takes pictures only until it has seen enough. One odd frame, such as a title, is outvoted.
    """
    fields = list(islice(filter(None, map(_fit, pictures)), SAMPLES))
    if not fields:
        return None
    fields.sort(key=lambda field: area_of(field.box))
    widest = -2 if len(fields) > 2 else -1
    return replace(
        fields[len(fields) // 2],
        radius=sorted(field.radius for field in fields)[widest],
        diagonal=sorted(field.diagonal for field in fields)[widest],
    )


def _unlit(pixels: Pixels) -> FieldOfView:
    return FieldOfView((0, 0, pixels.shape[1], pixels.shape[0]), *_CIRCLE, found=False)


def area_of(box: PixelBox) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def field_within(box: PixelBox, outline: Array) -> FieldOfView:
    """The field in a box whose corners are cut as far as an outline, (n, 2), allows."""
    centre = (np.add(box[:2], box[2:]) - 1) / 2
    half = np.subtract(box[2:], box[:2]) / 2
    x, y = ((outline - centre) / half).clip(-1, 1).T
    radius, diagonal = reach(x, y, box)
    # Rounded, so that the frames of one camera share their masks.
    return FieldOfView(
        box,
        max(round(float(radius.max()) + 0.004, 2), _CIRCLE[0]),
        max(round(float(diagonal.max()) + 0.004, 2), _CIRCLE[1]),
    )


def symmetry(outline: Array, box: PixelBox) -> float:
    """1 if an outline's hull is the same when turned half round its box's centre, else less."""
    opposite = np.add(box[:2], box[2:]) - 1 - outline
    both = cv2.convexHull(np.vstack([outline, opposite]).astype(np.int32))
    return cv2.contourArea(cv2.convexHull(outline)) / cv2.contourArea(both)


def _fit(pixels: Pixels) -> FieldOfView | None:
    height, width = pixels.shape[:2]
    contrast = contrast_with_margin(pixels)
    outline = max(lit_outlines(contrast), key=cv2.contourArea, default=None)
    if outline is None or cv2.contourArea(outline) < 0.04 * min(height, width) ** 2:
        return None
    field = field_within(_rounded_out(_box(contrast, outline), width, height), outline)
    # A frame that is lit from corner to corner shows no rim, and may hold anything.
    whole = field.box == (0, 0, width, height)
    rimless = field.diagonal >= 1.9 or max(width, height) > 1.4 * min(width, height)
    return replace(field, found=not (whole and rimless))


def contrast_with_margin(pixels: Pixels) -> Array:
    """How far each pixel is from the margin's grey: black, unless the corners agree on another."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    side = max(1, min(grey.shape) // 32)
    ends = (slice(None, side), slice(-side, None))
    corners = np.sort([grey[rows, columns] for rows in ends for columns in ends], axis=None)
    level = int(corners[len(corners) // 2])
    flat = np.count_nonzero(cv2.absdiff(corners, np.full_like(corners, level)) <= 1)
    if level > 2 and flat > 0.6 * len(corners) and not 48 < level < 240:
        return cv2.absdiff(grey, np.full_like(grey, level))
    return grey


def lit_outlines(contrast: Array) -> list[Array]:
    """The outline, as (n, 2), of each region that is left when lettering is rubbed out."""
    # Compression leaves a faint echo of a bright rim in the margin, up to a block away.
    echo = cv2.dilate(contrast, np.ones((11, 11), np.uint8)) // 5
    lit = cv2.compare(contrast, np.maximum(echo, LIT), cv2.CMP_GT)
    stroke = int(min(lit.shape) * STROKE) | 1
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((stroke, stroke), np.uint8))
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [outline.reshape(-1, 2) for outline in outlines]


def _box(contrast: Array, outline: Array) -> PixelBox:
    """The field's box, which is centred on the frame unless a whole field lies off centre."""
    height, width = contrast.shape
    shorter = min(height, width)
    slack = SLACK * shorter
    x, y, w, h = cv2.boundingRect(outline)
    lit = contrast[y : y + h, x : x + w]
    gaps = (x, y, width - x - w, height - y - h)
    # The margin on the left, top, right and bottom, or None where darkness hides the rim.
    left, top, right, bottom = margins = [
        0 if gap <= slack else _margin(gap, side)
        for gap, side in zip(gaps, (lit.T, lit, lit.T[::-1], lit[::-1]), strict=True)
    ]
    if left is not None and top is not None and right is not None and bottom is not None:
        box = (left, top, width - right, height - bottom)
        off_centre = max(abs(left - right), abs(top - bottom)) > slack
        if off_centre and _is_whole_field(box, outline, shorter):
            return box
    w, h = _between(width, left, right), _between(height, top, bottom)
    if None in margins or abs(w - h) <= slack or not _is_usual_shape(w, h):
        w, h = min(max(w, h), width), min(max(w, h), height)
    lit_beyond = max(_between(width, *gaps[0::2]) - w, _between(height, *gaps[1::2]) - h)
    if min(w, h) < SMALLEST * shorter or lit_beyond > 2 * slack:
        return (0, 0, width, height)
    across, down = (width - w) // 2, (height - h) // 2
    return (across, down, width - across, height - down)


def _between(length: int, *margins: int | None) -> int:
    """What is left of a length when the narrower known margin is taken from both ends."""
    known = [margin for margin in margins if margin is not None]
    return length - 2 * min(known) if known else 0


def _rounded_out(box: PixelBox, width: int, height: int) -> PixelBox:
    """The box widened over a picture's own thin black border, to a multiple of 16 pixels.

    Cameras' pictures have such sizes. A picture then has the same box in any margin.
    """
    left, top, right, bottom = box
    across, down = (
        -side % 16 // 2 if -side % 16 <= max(2, side / 80) else 0
        for side in (right - left, bottom - top)
    )
    across, down = min(across, left, width - right), min(down, top, height - bottom)
    return (left - across, top - down, right + across, bottom + down)


def _margin(gap: int, lit: Array) -> int | None:
    """The margin above some lit rows, or None if the picture only fades in.

    Compression smears the rim outwards, so the start is where it reaches half its height.
    """
    depth = max(4, len(lit) // 50)
    rows = lit[: depth + 1]
    touching = rows[:, rows[min(2, len(rows) - 1)] > LIT]
    if not touching.size:
        return None
    profile = touching.mean(axis=1)
    start = int(np.argmax(profile >= profile[-1] / 2))
    risen = profile[min(start + 1, len(profile) - 1)]
    return gap + start if risen > 2.5 * LIT and risen > 0.7 * profile[-1] else None


def _is_usual_shape(width: int, height: int) -> bool:
    ratio = max(width, height) / max(1, min(width, height))
    return any(abs(ratio / usual - 1) < 2 * SLACK for usual in (1, 5 / 4, 4 / 3, 16 / 9))


def _is_whole_field(box: PixelBox, outline: Array, shorter_side: int) -> bool:
    """Whether a region away from the frame's centre is a field, and not a lit patch of one."""
    width, height = box[2] - box[0], box[3] - box[1]
    if min(width, height) < SMALLEST * shorter_side or not _is_usual_shape(width, height):
        return False
    return symmetry(outline, box) > 0.97
