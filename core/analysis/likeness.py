"""How alike two frames look, at their findings and as a whole."""

import numpy as np

from core.arrays import Array

HALF = 48
LIKENESS = np.dtype(("i1", (2, HALF)))
"""One direction for the frame's strongest finding, and one for its whole view. Zero if unknown."""
FINDING, VIEW = range(2)


def packed_likeness(halves: Array) -> Array:
    """Round two vectors of ``HALF`` numbers to ``LIKENESS``. Only their directions are kept."""
    longest = np.abs(halves).max(axis=-1, keepdims=True)
    return np.rint(127 * halves / np.maximum(longest, 1e-12)).astype(np.int8)


def directions(likeness: Array, half: int | None = None) -> Array:
    """A row for each of (frames, 2, HALF), such that the dot product of two is their likeness.

    That runs from -1 to 1, and is 0 where either is unknown. Both halves count unless one is named.
    """
    halves = (likeness if half is None else likeness[:, [half]]).astype(np.float32)
    lengths = np.sqrt(np.einsum("fha,fha->fh", halves, halves) * halves.shape[1])
    return (halves / np.maximum(lengths, 1e-6)[..., None]).reshape(-1, halves.shape[1] * HALF)
