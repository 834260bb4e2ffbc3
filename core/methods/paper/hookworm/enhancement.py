"""Enhancement with the guided filter of He, Sun and Tang (Wu 2016, section III-B)."""

import cv2
import numpy as np

from core.arrays import Array, Pixels

RADIUS = 8
EDGE_VARIANCE = 0.01
"""Changes of intensity with more variance than this are edges, which the filter leaves alone."""
DETAIL_GAIN = 3.0


def intensity(pixels: Pixels) -> Array:
    """The grey level of each pixel, as float32 from 0 to 1."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255


def guided_filter(grey: Array, *, radius: int = RADIUS, variance: float = EDGE_VARIANCE) -> Array:
    """Smooth a float32 picture, guided by itself, so that strong edges stay sharp."""
    window = (2 * radius + 1, 2 * radius + 1)
    mean = cv2.blur(grey, window)
    spread = cv2.blur(grey * grey, window) - mean * mean
    slope = spread / (spread + variance)
    return cv2.blur(slope, window) * grey + cv2.blur(mean - slope * mean, window)


def enhance(grey: Array) -> Array:
    """Strengthen faint detail, such as a translucent worm, more than the edges of folds."""
    base = guided_filter(grey)
    return base + DETAIL_GAIN * (grey - base)
