"""From the network's channels to labels."""

import numpy as np

from core.arrays import Array, Points
from core.calibration import log_odds_of, logistic
from core.labels import CONTENTS, WORMS, Label, columns
from core.methods.default.network.outputs import CHANNELS, SIZE
from core.methods.default.network.runtime import Reading

BREAKS = (Label.EROSION, Label.ULCER)
_CHANNEL_COLUMNS = columns(CHANNELS)
_WORM_COLUMNS = columns(WORMS)
_BREAKS = columns(BREAKS)
_NOWHERE = columns((*CONTENTS, Label.NORMAL))


def label_logits(reading: Reading) -> Array:
    """One logit for each label, which means what its name says."""
    logits = np.empty(len(Label), np.float32)
    logits[_CHANNEL_COLUMNS] = reading.channels[: len(CHANNELS)]
    logits[_WORM_COLUMNS] = reading.worms
    logits[Label.NORMAL.column] *= -1
    # Few hospitals' labels tell an ulcer from an erosion, so the kind may only halve a break.
    broken, deep = logistic(logits[_BREAKS].astype(np.float64))
    logits[_BREAKS] = log_odds_of(broken * np.array([2 - deep, 1 + deep]) / 2)
    return logits


def label_places(reading: Reading) -> Points:
    """Where in the view each label's score comes from; NaN for those of the whole view."""
    places = np.empty((len(Label), 2))
    places[_CHANNEL_COLUMNS] = _peaks(reading.patches[: len(CHANNELS)])
    places[_WORM_COLUMNS] = _peaks(reading.maps)
    places[Label.ULCER.column] = places[Label.EROSION.column]
    places[_NOWHERE] = np.nan
    return places


def _peaks(grids: Array) -> Points:
    """The middle of each grid's highest cell, in pixels of the view."""
    side = grids.shape[-1]
    y, x = np.divmod(grids.reshape(len(grids), -1).argmax(axis=1), side)
    return (np.column_stack([x, y]) + 0.5) * (SIZE / side) - 0.5
