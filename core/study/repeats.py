"""Tells a frame that a recorder repeated from one that the capsule took."""

import cv2
import numpy as np

from core.arrays import Pixels

CELLS = 56
"""Views are compared on a grid this many cells wide, so that the smallest lesion fills a cell."""
MEAN_NOISE = 2
MOST_NOISE = 14
"""Compression moves the cells of a repeated picture by less than these levels, out of 255."""
POINTER = 24
"""A mouse pointer covers no more cells than this, where it was and where it is."""


def repeats(view: Pixels, before: Pixels) -> bool:
    """Whether a view differs from the one before only by compression and a mouse pointer."""
    grids = (
        cv2.resize(one, (CELLS, CELLS), interpolation=cv2.INTER_AREA) for one in (view, before)
    )
    red, green, blue = cv2.split(cv2.absdiff(*grids))
    change = np.maximum(np.maximum(red, green), blue)
    if change.mean() >= MEAN_NOISE:
        return False
    changed = change > MOST_NOISE
    # The gut has little blue, so a white pointer changes that most, and a red spot does not.
    by_pointer = changed & (blue >= change - MOST_NOISE // 2)
    if not (blue[by_pointer] > 3 * MOST_NOISE).any():
        return not changed.any()
    near_pointer = cv2.dilate(by_pointer.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    return bool(np.count_nonzero(changed) <= POINTER and not (changed & ~near_pointer).any())
