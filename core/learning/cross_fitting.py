"""A head fitted to all the examples, and again without each fold so that it can be tested."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Array, Mask
from core.learning.examples import FOLDS
from core.learning.fitting import fit_head
from core.methods.default.learnt import Head

type PlaceThreshold = Callable[[Array, Mask], float]
"""Given each example's log odds from a head that did not learn it, and which of them to heed."""


@dataclass(frozen=True, eq=False)
class CrossFitted:
    whole: Head
    without: dict[int, Head]
    """By the fold that was left out. It lacks a fold that took all of one class with it."""
    margins: Array
    """Each example's log odds above the threshold without its fold; its offset where none is."""


def cross_fit(
    inputs: Array,
    folds: Array,
    classes: tuple[Mask, Mask],
    weights: Array,
    *,
    penalty: float,
    offset: Array | None = None,
    place: PlaceThreshold = lambda _logits, _heeded: 0.0,
) -> CrossFitted:
    """Fit a head to all the examples, and again without each fold.

    ``classes`` marks the false examples and the true ones. A fold's threshold is placed on the
    other folds.
    """
    false, true = classes
    offset = np.zeros(len(inputs)) if offset is None else offset

    def has_both(chosen: Mask) -> bool:
        return bool((chosen & false).any() and (chosen & true).any())

    def fitted(chosen: Mask) -> Head:
        used = chosen & (false | true)
        return fit_head(inputs[used], true[used], weights[used], offset[used], penalty=penalty)

    whole = fitted(np.ones(len(inputs), bool))
    others = {fold: folds != fold for fold in range(FOLDS) if fold in folds}
    without = {fold: fitted(rest) for fold, rest in others.items() if has_both(rest)}
    logits = offset + whole.logits(inputs)
    for fold, head in without.items():
        logits[folds == fold] = (offset + head.logits(inputs))[folds == fold]
    margins = offset.copy()
    for fold, head in without.items():
        threshold = place(logits, others[fold])
        without[fold] = replace(head, bias=head.bias - threshold)
        margins[folds == fold] = logits[folds == fold] - threshold
    threshold = place(logits, np.ones(len(inputs), bool))
    return CrossFitted(replace(whole, bias=whole.bias - threshold), without, margins)
