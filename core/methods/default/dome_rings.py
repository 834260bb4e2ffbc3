"""Takes the edge of the capsule's dome out of one view, so that it cannot pass for a worm.

It shows near the rim as thin rings about the middle. A worm at the rim does not keep so exactly to
one circle. No other frame is needed, so this serves for unrelated stills too.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.analysis.camera_marks import local_contrast, without_contrast
from core.arrays import Array, Mask, Pixels, Points

_INNERMOST = 0.75
"""Rings lie at least this far from the middle, in halves of the view's side."""
_ANGLES = 180
_ARC = 15
"""A ring's contrast is the median over this many ``_ANGLES``, 30°. At 22° some worms are lost."""
_FLAGS = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS


def may_be_ring(point: Points, size: int) -> bool:
    """Whether a point of a view is near enough to the rim to lie on a ring."""
    return bool(np.hypot(*(point - (size - 1) / 2)) >= _INNERMOST * size / 2)


def without_rings(view: Pixels, field: Mask) -> Pixels:
    # A wide ring shifts the median that it is measured against, so some of it is left at first.
    for _ in range(2):
        view = (
            without_contrast(view, _ring_contrast(local_contrast(view, field))) * field[..., None]
        )
    return view


def _ring_contrast(contrast: Array) -> Array:
    """The part of a view's contrast that lasts along a circle about the middle, near the rim."""
    size = len(contrast)
    middle, to_corner = ((size - 1) / 2,) * 2, round(size / np.sqrt(2))
    circles = cv2.warpPolar(contrast, (to_corner, _ANGLES), middle, to_corner, _FLAGS)
    circles[:, : round(_INNERMOST * size / 2)] = 0
    arcs = sliding_window_view(np.pad(circles, ((_ARC // 2,), (0,)), "wrap"), _ARC, axis=0)
    back = _FLAGS | cv2.WARP_INVERSE_MAP
    return cv2.warpPolar(np.median(arcs, axis=2), (size, size), middle, to_corner, back)
