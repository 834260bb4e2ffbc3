"""What the labels' scores imply for each other."""

import numpy as np

from core.arrays import Array
from core.calibration import log_odds_of, logistic
from core.labels import WORMS, Label, columns

_VETO = 4.0
"""How steeply a worm's score lowers ``normal``. Far below its threshold it is only noise."""


def settle_scores(scores: Array) -> None:
    """Count a foreign body as debris, and a worm against ``normal``, in (frames, labels)."""
    debris = scores[:, Label.EXTRANEOUS.column]
    np.fmax(debris, scores[:, Label.FOREIGN_BODY.column], out=debris)
    worms = np.nan_to_num(scores[:, columns(WORMS)])
    scores[:, Label.NORMAL.column] *= logistic(-_VETO * log_odds_of(worms)).prod(axis=1)
