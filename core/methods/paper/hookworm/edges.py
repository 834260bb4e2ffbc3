"""Edges, linked into curves, and their straight pieces (Wu 2016, section V-A)."""

from collections.abc import Iterator
from itertools import chain, product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Array, Mask
from core.methods.paper.hookworm.matched_filter import LENGTH

STRAIGHTNESS = 0.9
"""The paper's limit on Pearson's r (equation 7), which `straightness` equals on a diagonal."""
SMOOTHING = 1.0
CANNY = (0.08, 0.16)
"""The hysteresis thresholds, as Sobel gradients of intensities from 0 to 1."""
_GRADIENT_UNIT = 1024
_LONGEST_GAP = 2
_NEARBY = product(range(-_LONGEST_GAP, _LONGEST_GAP + 1), repeat=2)
_STEPS: Array = np.array(sorted(_NEARBY, key=lambda step: step[0] ** 2 + step[1] ** 2)[1:])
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


def straightness(x: Array, y: Array) -> tuple[Array, Array]:
    """How nearly points lie on a line, 0 to 1, and the line's angle in radians.

    Each is (points,), or (points, lines) for many lines at once. Pearson's r is near 0
    for a level or upright line. The eigenvalues of the same covariance (equation 6) give a measure
    that is the same at every angle.
    """
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    xx, yy, xy = (x * x).sum(axis=0), (y * y).sum(axis=0), (x * y).sum(axis=0)
    eigenvalue_difference = np.sqrt((xx - yy) ** 2 + 4 * xy * xy)
    return eigenvalue_difference / (xx + yy), np.arctan2(2 * xy, xx - yy) / 2


def straight_normals(edges: Mask, gradient: Array) -> Array:
    """At each straight piece of edge, the unit normal towards the brighter side; elsewhere zero.

    Edges are linked over small gaps, and a window of L points slides along each curve. Curves
    shorter than the window are noise. The result is (height, width, 2).
    """
    normals = np.zeros((*edges.shape, 2), np.float32)
    curves = [curve for curve in _link(edges, gradient) if len(curve) >= LENGTH]
    if not curves:
        return normals
    y, x = np.divmod(np.fromiter(chain(*curves), int), edges.shape[1] + _LONGEST_GAP)
    lengths = np.array([len(curve) for curve in curves])
    ends = lengths.cumsum()
    # Each point's window is centred on it, as far as the ends of its curve allow.
    centred = np.arange(len(x)) - LENGTH // 2
    firsts = centred.clip((ends - lengths).repeat(lengths), (ends - LENGTH).repeat(lengths))
    straight, angle = straightness(*(sliding_window_view(axis, LENGTH).T for axis in (x, y)))
    kept = straight[firsts] >= STRAIGHTNESS
    x, y, angle = x[kept], y[kept], angle[firsts[kept]]
    across: Array = np.array([-np.sin(angle), np.cos(angle)])
    uphill: Array = (across * gradient[:, y, x]).sum(axis=0)
    normals[y, x] = (across * np.sign(uphill)).T
    return normals


def _link(edges: Mask, gradient: Array) -> Iterator[list[int]]:
    """Each curve, which grows at both ends by the nearest edge pixel that is in no curve yet.

    Pixels are numbered row by row, with a margin to the right and below that no step can cross.
    """
    margin = (0, _LONGEST_GAP + 1), (0, _LONGEST_GAP)
    padded = np.pad(edges, margin)
    pixels, offsets = np.flatnonzero(padded), _STEPS @ (1, padded.shape[1])
    uphill = [(np.pad(axis, margin) * padded).ravel().astype(np.int32) for axis in gradient]
    ways = [memoryview(allowed) for allowed in _allowed_steps(pixels, offsets, *uphill)]
    free, by_bit = bytearray(padded), {1 << bit: int(step) for bit, step in enumerate(offsets)}

    def follow(pixel: int, allowed: memoryview) -> list[int]:
        path, steps = [], allowed[pixel]
        while steps:
            nearest = steps & -steps  # the lowest bit
            if free[following := pixel + by_bit[nearest]]:
                free[following] = False
                path.append(pixel := following)
                steps = allowed[pixel]
            else:
                steps ^= nearest
        return path

    for seed in pixels.tolist():
        if free[seed]:
            free[seed] = False
            ahead, behind = follow(seed, ways[0]), follow(seed, ways[1])
            yield [*reversed(behind), seed, *ahead]


def _allowed_steps(pixels: Array, offsets: Array, up_x: Array, up_y: Array) -> Array:
    """For each way along an edge and each pixel, a bit for each of `_STEPS` that stays on it."""
    here_x, here_y = up_x[pixels], up_y[pixels]
    ahead, behind = np.zeros((2, len(pixels)), np.int32)
    for bit, (x, y) in enumerate(_STEPS.tolist()):
        there = pixels + offsets[bit]
        # The far side of a thin tube is close, but its gradient points the other way.
        same_edge = (here_x * up_x[there] + here_y * up_y[there] > 0) * np.int32(1 << bit)
        along = x * here_y - y * here_x
        ahead |= same_edge * (along > 0)
        behind |= same_edge * (along < 0)
    allowed = np.zeros((2, len(up_x)), np.int32)
    allowed[:, pixels] = ahead, behind
    return allowed
