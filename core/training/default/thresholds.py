"""Where each label's threshold lies, from the networks' logits on frames they did not learn."""

from collections.abc import Collection

import numpy as np

from core.arrays import Array, Mask
from core.labels import CONTENTS, WORMS, Label
from core.training.calibration import fit_calibration
from core.training.labelled_frames import Labelled

FALSE_FRAMES = {
    Label.NORMAL: 0.04,
    Label.HOOKWORM: 0.002,
    Label.LARGE_WORM: 0.0005,
    Label.FOREIGN_BODY: 0.01,
}
"""The share of clear frames that may be flagged, with each hospital counting alike.

That of ``normal`` is for any bleeding, polyp or lesion.
"""
LOWEST_WORM = -3.0
"""No worm's threshold is below this logit. There the maps show noise, which any new sight stirs."""


def thresholds(labels: Collection[Label], tuning: Labelled, logits: Array) -> dict[Label, float]:
    """Each label's threshold, from the tuning frames' logits as (frames, labels).

    The diseases share one, so that the highest of their scores is the likeliest name.
    """
    normal = tuning.showing(Label.NORMAL)
    # So few frames may pass as worms that every worm-free one is needed to place the threshold.
    worm_free = ~np.any([tuning.showing(worm) for worm in WORMS], axis=0)
    disease = _flagging(-logits[:, Label.NORMAL.column], normal, tuning, Label.NORMAL)

    def threshold(label: Label) -> float:
        own = logits[:, label.column]
        if label in CONTENTS:
            return _even_odds(own, *tuning.truth(label))
        if label in WORMS:
            return max(_flagging(own, worm_free, tuning, label), LOWEST_WORM)
        if label is Label.FOREIGN_BODY:
            return _flagging(own, normal & ~tuning.showing(label), tuning, label)
        return -disease if label is Label.NORMAL else disease

    return {label: round(threshold(label), 3) for label in labels}


def _flagging(logits: Array, clear: Mask, tuning: Labelled, label: Label) -> float:
    _, source, sizes = np.unique(tuning.sources[clear], return_inverse=True, return_counts=True)
    share, weights = 1 - FALSE_FRAMES[label], 1 / sizes[source]
    return float(np.quantile(logits[clear], share, weights=weights, method="inverted_cdf"))


def _even_odds(logits: Array, truth: Mask, known: Mask) -> float:
    if truth[known].all() or not truth[known].any():
        return 0.0
    curve = fit_calibration(logits[known, None], truth[known])
    return float(-curve.bias / curve.weights[0])
