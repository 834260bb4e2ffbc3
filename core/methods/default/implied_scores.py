"""What the labels' scores imply for each other."""

import numpy as np

from core.arrays import Array
from core.calibration import SENSITIVITY_REACH, log_odds_of, logistic
from core.labels import WORMS, Label, columns

_VETO = 4.0
"""How steeply a worm's score lowers ``normal``."""


def settle_scores(scores: Array, faintest_worm: float = -SENSITIVITY_REACH) -> None:
    """Count a foreign body as debris, and a worm against ``normal``, in (frames, labels).

    A worm counts from ``faintest_worm`` on, in log odds from its threshold.
    """
    debris = scores[:, Label.EXTRANEOUS.column]
    np.fmax(debris, scores[:, Label.FOREIGN_BODY.column], out=debris)
    worms = log_odds_of(np.nan_to_num(scores[:, columns(WORMS)]))
    vetoes = np.where(worms >= faintest_worm, logistic(-_VETO * worms), 1)
    scores[:, Label.NORMAL.column] *= vetoes.prod(axis=1)
