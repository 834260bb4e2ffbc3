"""Brings samples of any depth to 8 bits."""

import numpy as np

from core.arrays import Array, Pixels

_USUAL_BITS = (8, 10, 12, 16, 32)
"""14 is left out, since a dim picture of 16 bits would pass for it."""


def bits_in_use(values: Array) -> int:
    """The least usual depth that holds the values. Many programs store 12 bits in 16 unscaled."""
    largest = int(values.max())
    return next((bits for bits in _USUAL_BITS if largest < 1 << bits), _USUAL_BITS[-1])


def to_rgb(values: Array, bits: int) -> Pixels:
    """8-bit RGB from grey or RGB samples of so many bits."""
    if bits < 8:
        values = values.astype(np.uint16) * 255 // ((1 << bits) - 1)
    elif bits > 8:
        values = values >> (bits - 8)
    if values.dtype != np.uint8:
        values = values.astype(np.int64).clip(0, 255).astype(np.uint8)
    return np.dstack([values] * 3) if values.ndim == 2 else np.ascontiguousarray(values)
