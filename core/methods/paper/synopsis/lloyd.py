"""Clustering colours by the generalised Lloyd algorithm, which needs no random start."""

import numpy as np

from core.arrays import Array

COLOURS = 6
_LLOYD_ROUNDS = 4


def cluster_colours(pixels: Array) -> Array:
    """Six colours that stand for float32 (3, pixels), each with its share, as (6, 4).

    The cluster with most distortion is split along its widest axis until there are six.
    """
    centres = np.zeros((COLOURS, 3), np.float32)
    counts, sums, squares = _cluster_moments(pixels, centres[:1])
    centres[0] = sums[0] / counts[0]
    for clusters in range(2, COLOURS + 1):
        distortion = squares - sums**2 / np.maximum(counts, 1).reshape(-1, 1)
        worst = distortion.sum(axis=1).argmax()
        axis = distortion[worst].argmax()
        nudge = np.sqrt(max(distortion[worst, axis], 0) / max(counts[worst], 1))
        centres[clusters - 1] = centres[worst]
        centres[clusters - 1, axis] += nudge
        centres[worst, axis] -= nudge
        for _ in range(_LLOYD_ROUNDS if clusters == COLOURS else 2):
            counts, sums, squares = _cluster_moments(pixels, centres[:clusters])
            for cluster in range(clusters):
                if counts[cluster]:
                    centres[cluster] = sums[cluster] / counts[cluster]
    colours = np.empty((COLOURS, 4))
    colours[:, :3], colours[:, 3] = centres, counts / pixels.shape[1]
    return colours


def _cluster_moments(pixels: Array, centres: Array) -> tuple[Array, Array, Array]:
    """The count, sum and sum of squares of the pixels that are nearest to each centre."""
    nearest = np.square(pixels - centres[..., None]).sum(axis=1).argmin(axis=0)
    members = nearest == np.arange(len(centres))[:, None]
    values = pixels.astype(np.float64)
    return members.sum(axis=1), members @ values.T, members @ np.square(values).T
