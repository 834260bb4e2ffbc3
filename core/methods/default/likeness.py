"""What a frame and its finding look like, as a short vector that can be compared with another's."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.analysis.likeness import HALF, packed_likeness
from core.arrays import Array


@dataclass(frozen=True, eq=False)
class Whitening:
    """Turns textures into a likeness in which each way that frames differ counts alike."""

    means: Array
    """(2, features), for the finding and for the whole view."""
    axes: Array
    """(2, features, HALF)"""

    @classmethod
    def fit(cls, textures: Array) -> Self:
        """Fit it to the `pooled_textures` of many frames, as (frames, 2, features)."""
        means = textures.mean(axis=0)
        centred = (textures - means).transpose(1, 0, 2)
        variances, axes = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred / len(textures))
        # With few frames the faintest axes are noise, and must not be blown up.
        spreads = np.sqrt(np.maximum(variances, 0) + 1e-3 * variances.max() + 1e-12)
        return cls(means, (axes / spreads[:, None])[..., -HALF:].astype(np.float32))

    def likeness(self, textures: Array) -> Array:
        return packed_likeness(np.einsum("hf,hfa->ha", textures - self.means, self.axes))


def pooled_textures(textures: Array, logits: Array) -> Array:
    """(2, features): the textures where the logits are highest, and over the whole view."""
    weights = np.exp(np.ascontiguousarray(logits - logits.max()))
    weights = cv2.resize(weights, textures.shape[1:], interpolation=cv2.INTER_AREA).ravel()
    patches = textures.reshape(len(textures), -1)
    return np.array([patches @ (weights / weights.sum()), patches.mean(axis=1)])
