"""The network's description of a frame, from which a unit's own labels are learnt."""

import numpy as np

from core.arrays import Array

FEATURES = np.dtype(("u1", 256))
"""A byte for each, which keeps it to about 1%. None is negative.

All are zero where the method gives none.
"""
_SMALL = 0.05
"""Below this a feature is kept in equal steps, and above it in equal ratios."""
_STEPS = 40


def packed_features(features: Array) -> Array:
    return np.rint(_STEPS * np.arcsinh(features / _SMALL)).clip(0, 255).astype(np.uint8)


def unpacked_features(packed: Array) -> Array:
    return np.asarray(_SMALL * np.sinh(packed.astype(np.float32) / _STEPS))
