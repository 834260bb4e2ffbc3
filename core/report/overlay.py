"""Draws outlines and marks on a picture, beside what they point at and never over it."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from core.analysis import Analysis, Synopsis, places
from core.arrays import Pixels, Points
from core.labels import Label
from core.review import Mark, Shape
from core.study import Frame

MARK_COLOUR = "#7dff8a"
"""The reader's own arrows and circles: no mucosa is this colour."""
_SHADOW = (0, 0, 0)
_SHIFT = 4  # OpenCV takes fractions of a pixel as integers with this many binary places.


Outlines = Iterable[tuple[Label, Points]]
Places = Iterable[tuple[Label, tuple[float, float]]]
Stroke = tuple[str, list[Points]]
"""A colour, and the lines to draw in it."""


def pointers(analysis: Analysis, synopsis: Synopsis, index: int) -> tuple[Outlines, Places]:
    """The worms that the machine flags on a frame, and where its other flags come from."""
    lanes = synopsis.camera_lanes[:, index]
    shown = (each for each in analysis.candidates(index) if lanes[each.camera, each.label.column])
    outlines = [(each.label, each.outline) for each in shown]
    return outlines, places(analysis, synopsis, index)


def strokes(
    shape: tuple[int, ...],
    *,
    outlines: Outlines = (),
    places: Places = (),
    marks: Iterable[Mark] = (),
) -> list[Stroke]:
    """The lines to draw on a frame of this shape, in its own pixels."""
    unit = min(shape[:2]) / 256
    worms = defaultdict(list)
    for label, outline in outlines:
        worms[label].append(outline)
    return [
        *((label.colour, _halo(lines, 3 * unit)) for label, lines in worms.items()),
        *((label.colour, _brackets(place, 26 * unit)) for label, place in places),
        *((MARK_COLOUR, _mark(mark, 12 * unit)) for mark in marks),
    ]


def overlay(
    pixels: Pixels, drawing: Iterable[Stroke], scale: float = 1, corner: tuple[int, int] = (0, 0)
) -> Pixels:
    """A copy of a picture with strokes on it.

    The picture was cut from the strokes' frame at ``corner``, and then enlarged by ``scale``.
    """
    drawn = pixels.copy()
    width = max(1, round(min(pixels.shape[:2]) / 256))
    for colour, lines in drawing:
        moved = ((line - corner + 0.5) * scale - 0.5 for line in lines)
        fixed = [(line * 2**_SHIFT).astype(np.int32) for line in moved]
        if width > 1:
            cv2.polylines(drawn, fixed, False, _SHADOW, width + 2, cv2.LINE_AA, _SHIFT)
        cv2.polylines(drawn, fixed, False, rgb(colour), width, cv2.LINE_AA, _SHIFT)
    return drawn


def frame_overlay(frame: Frame, analysis: Analysis, synopsis: Synopsis) -> Pixels:
    """One camera's readable picture, with what the machine flags on it."""
    pixels = frame.picture()
    assert pixels is not None
    outlines, places = pointers(analysis, synopsis, frame.index)
    drawing = strokes(pixels.shape, outlines=outlines, places=places)
    return overlay(pixels, drawing, corner=frame.box[:2])


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))


def _halo(outlines: list[Points], gap: float) -> list[Points]:
    """Closed lines that run ``gap`` outside all these outlines, and so never cross a worm."""
    reach = max(1, round(gap))
    corner = np.floor(np.vstack(outlines).min(axis=0)) - reach - 2
    inner = [np.round(outline - corner).astype(np.int32) for outline in outlines]
    region = np.zeros(np.vstack(inner).max(axis=0)[::-1] + reach + 3, np.uint8)
    for outline in inner:  # one at a time, or OpenCV leaves their overlaps empty
        cv2.fillPoly(region, [outline], 1)
    cv2.polylines(region, inner, True, 1, 2 * reach)
    contours, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    rings = (cv2.approxPolyDP(contour, 0.8, True)[:, 0] + corner for contour in contours)
    return [np.vstack([ring, ring[:1]]) for ring in rings]


def _brackets(place: tuple[float, float], reach: float) -> list[Points]:
    """The four corners of a square about a place."""
    corner = np.array([(0.55, 1), (1, 1), (1, 0.55)]) * reach
    return [corner * (x, y) + place for x in (-1, 1) for y in (-1, 1)]


def _mark(mark: Mark, head: float) -> list[Points]:
    """The lines of a circle, or of an arrow whose barbs are ``head`` long."""
    start, end = complex(*mark.start), complex(*mark.end)
    if mark.shape is Shape.CIRCLE:
        lines = [start + (end - start) * np.exp(1j * np.linspace(0, 2 * np.pi, 73))]
    else:
        barbs = end + head * np.exp(1j * (np.angle(start - end) + np.array([-0.45, 0.45])))
        lines = [np.array([start, end]), np.array([barbs[0], end, barbs[1]])]
    return [np.column_stack([line.real, line.imag]) for line in lines]
