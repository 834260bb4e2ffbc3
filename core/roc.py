"""The area under the ROC curve."""

import numpy as np

from core.arrays import Array, Mask


def auc(truth: Mask, scores: Array, weights: Array | float = 1.0) -> float:
    """The chance that a true case outscores a false one; NaN without both, or with a NaN score."""
    if truth.all() or not truth.any() or np.isnan(scores).any():
        return np.nan
    _, level = np.unique(scores, return_inverse=True)
    false, true = (np.bincount(level, weights * side) for side in (~truth, truth))
    return float(true @ (false.cumsum() - false / 2) / true.sum() / false.sum())
