"""Edges, linked into curves, and their straight pieces (Wu 2016, section V-A)."""

import cv2
import numpy as np
from numba import njit

from core.arrays import Array, Mask
from core.methods.paper.hookworm.matched_filter import LENGTH

STRAIGHTNESS = 0.9
"""The paper's limit on Pearson's r (equation 7), which `straightness` equals on a diagonal."""
SMOOTHING = 1.0
CANNY = (0.08, 0.16)
"""The hysteresis thresholds, as Sobel gradients of intensities from 0 to 1."""
_GRADIENT_UNIT = 1024
_LONGEST_GAP = 2
_STEPS = np.array(
    sorted(
        (
            (x, y)
            for x in range(-_LONGEST_GAP, _LONGEST_GAP + 1)
            for y in range(-_LONGEST_GAP, _LONGEST_GAP + 1)
            if x or y
        ),
        key=lambda step: np.hypot(*step),
    )
)
"""Where a curve may go on from a pixel, nearest first."""


def find_edges(grey: Array, near: Mask) -> tuple[Mask, Array]:
    """Canny's edges where ``near`` allows, and the gradient, as (2, height, width), x first."""
    smooth = cv2.GaussianBlur(grey, (0, 0), SMOOTHING)
    gradient = np.array(
        [
            cv2.Sobel(smooth, cv2.CV_32F, x, 1 - x, scale=_GRADIENT_UNIT).astype(np.int16)
            for x in (1, 0)
        ]
    )
    low, high = (threshold * _GRADIENT_UNIT for threshold in CANNY)
    return (cv2.Canny(gradient[0], gradient[1], low, high, L2gradient=True) > 0) & near, gradient


@njit(nogil=True, cache=True)
def straightness(points: Array) -> tuple[float, float]:
    """How nearly points lie on a line, 0 to 1, and the line's angle in radians.

    Pearson's r is near 0 for a level or upright line. The eigenvalues of the same covariance
    (equation 6) give a measure that is the same at every angle.
    """
    mean_x, mean_y = points[:, 0].mean(), points[:, 1].mean()
    xx = yy = xy = 0.0
    for point in range(len(points)):
        x, y = points[point, 0] - mean_x, points[point, 1] - mean_y
        xx, yy, xy = xx + x * x, yy + y * y, xy + x * y
    eigenvalue_difference = np.sqrt((xx - yy) ** 2 + 4 * xy * xy)
    return eigenvalue_difference / (xx + yy), np.arctan2(2 * xy, xx - yy) / 2


@njit(nogil=True, cache=True)
def straight_normals(edges: Mask, gradient: Array) -> Array:
    """At each straight piece of edge, the unit normal towards the brighter side; elsewhere zero.

    Edges are linked over small gaps, and a window of L points slides along each curve. Curves
    shorter than the window are noise. The result is (height, width, 2).
    """
    height, width = edges.shape
    normals = np.zeros((height, width, 2), np.float32)
    unlinked = edges.copy()
    middle = int(edges.sum())
    links = np.empty((2 * middle + 1, 2), np.int64)
    for y in range(height):
        for x in range(width):
            if not unlinked[y, x]:
                continue
            unlinked[y, x] = False
            links[middle, 0], links[middle, 1] = x, y
            last = _link(unlinked, gradient, links, middle, 1)
            curve = links[_link(unlinked, gradient, links, middle, -1) : last + 1]
            if len(curve) >= LENGTH:
                _slide_window(curve, gradient, normals)
    return normals


@njit(nogil=True, cache=True)
def _link(unlinked: Mask, gradient: Array, links: Array, end: int, way: int) -> int:
    """Extend the curve in ``links`` from ``end``, one way along the edge. Gives its new end."""
    height, width = unlinked.shape
    while True:
        x, y = links[end, 0], links[end, 1]
        up_x, up_y = float(gradient[0, y, x]), float(gradient[1, y, x])
        for step in range(len(_STEPS)):
            to_x, to_y = x + _STEPS[step, 0], y + _STEPS[step, 1]
            if (
                0 <= to_x < width
                and 0 <= to_y < height
                and unlinked[to_y, to_x]
                and way * (_STEPS[step, 0] * up_y - _STEPS[step, 1] * up_x) > 0
                # The far side of a thin tube is close, but its gradient points the other way.
                and up_x * gradient[0, to_y, to_x] + up_y * gradient[1, to_y, to_x] > 0
            ):
                end += way
                links[end, 0], links[end, 1] = to_x, to_y
                unlinked[to_y, to_x] = False
                break
        else:
            return end


@njit(nogil=True, cache=True)
def _slide_window(curve: Array, gradient: Array, normals: Array) -> None:
    for point in range(len(curve)):
        first = min(max(point - LENGTH // 2, 0), len(curve) - LENGTH)
        straight, angle = straightness(curve[first : first + LENGTH])
        if straight >= STRAIGHTNESS:
            x, y = curve[point, 0], curve[point, 1]
            normal_x, normal_y = -np.sin(angle), np.cos(angle)
            side = np.sign(normal_x * gradient[0, y, x] + normal_y * gradient[1, y, x])
            normals[y, x, 0], normals[y, x, 1] = side * normal_x, side * normal_y
