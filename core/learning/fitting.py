"""Fits one linear head by logistic regression, with NumPy alone."""

import numpy as np

from core.arrays import Array, Mask
from core.calibration import logistic
from core.methods.default.learnt import Head

_ROUNDS = 30
_FAINT = 0.3
"""An input that varies by less than this share of the usual variance is not scaled up in full."""
_BIAS_PENALTY = 0.01


def fit_head(inputs: Array, truth: Mask, weights: Array, offset: Array, *, penalty: float) -> Head:
    """What to add to each case's ``offset`` for its log odds, with both classes weighing alike.

    ``penalty`` is the precision of a prior at zero, so that with little evidence little is added.
    """
    totals = np.array([weights[~truth].sum(), weights[truth].sum()])
    weights = weights * 2 * totals.prod() / totals.sum() / totals[truth.astype(int)]
    means = np.average(inputs, axis=0, weights=weights)
    variances = np.average((inputs - means) ** 2, axis=0, weights=weights)
    spreads = np.sqrt(variances + _FAINT * variances.mean() + 1e-12)
    scaled = np.column_stack([(inputs - means) / spreads, np.ones(len(inputs))]).astype(np.float32)
    penalties = np.append(np.full(len(means), penalty), _BIAS_PENALTY)

    def loss(at: Array) -> float:
        margins = np.where(truth, 1, -1) * (offset + scaled @ at.astype(np.float32))
        return float(weights @ np.logaddexp(0, -margins) + penalties @ at**2 / 2)

    found = np.zeros(len(penalties))
    for _ in range(_ROUNDS):  # of Newton's method
        chances = logistic(offset + scaled @ found.astype(np.float32))
        slope = (weights * (chances - truth)).astype(np.float32) @ scaled + penalties * found
        bent = scaled * np.sqrt(weights * chances * (1 - chances)).astype(np.float32)[:, None]
        step = np.linalg.solve(bent.T @ bent + np.diag(penalties), slope)
        if slope @ step < 0.01:
            break
        before, ever_shorter = loss(found), (step / 2**halvings for halvings in range(20))
        found -= next((one for one in ever_shorter if loss(found - one) < before), 0)
    on_inputs = found[:-1] / spreads
    return Head(on_inputs.astype(np.float32), float(found[-1] - means @ on_inputs))
