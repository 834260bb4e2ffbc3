"""From the networks' channels to labels, and to the places that they point at."""

from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Points
from core.calibration import log_odds_of, logistic
from core.labels import CONTENTS, WORMS, Label, columns
from core.methods.default.network.outputs import BREAK, DEEP, DISEASE, Layout
from core.methods.default.network.runtime import Reading

BREAKS = (Label.EROSION, Label.ULCER)
_SOURCES = {**dict.fromkeys(BREAKS, BREAK), Label.NORMAL: DISEASE}
"""The labels that have no channel of their own name, and the channel that each is drawn from."""
_WORMS = columns(WORMS)
_BREAKS = columns(BREAKS)
_NOWHERE = columns((*CONTENTS, Label.NORMAL))
_BELOW_PEAK = 2.5
"""A lesion takes in the neighbouring patches whose logits are this close to its highest."""


def channel(layout: Layout, reading: Reading, name: str) -> float:
    """One channel's logit, or NaN if the networks lack it."""
    return (
        float(reading.channels[layout.channels.index(name)]) if name in layout.channels else np.nan
    )


def label_logits(layout: Layout, reading: Reading, *, break_trust: float) -> Array:
    """One logit for each label; NaN for a label that the networks lack.

    ``break_trust`` is the most by which the depth of a break lowers its score as the other kind.
    """
    logits = _by_label(layout, reading.channels).astype(np.float32)
    logits[_WORMS] = reading.worms
    logits[Label.NORMAL.column] *= -1
    broken, deep = logistic(np.array([channel(layout, reading, name) for name in (BREAK, DEEP)]))
    logits[_BREAKS] = log_odds_of(broken * (1 - break_trust * np.array([deep, 1 - deep])))
    return logits


def label_places(layout: Layout, reading: Reading) -> Points:
    """Where in the view each label's score comes from; NaN for those of the whole view."""
    places = _by_label(layout, peaks(reading.patches, layout.size))
    places[_WORMS] = peaks(reading.maps, layout.size)
    places[_NOWHERE] = np.nan
    return places


def disease_patches(layout: Layout, reading: Reading) -> Array:
    return reading.patches[layout.channels.index(DISEASE)]


def lesion_patches(logits: Array) -> tuple[Points, float]:
    """Two opposite corners, from 0 to 1, of the box round the highest patch and those like it.

    The second value is the share of all the evidence that lies in those patches.
    """
    _, parts = cv2.connectedComponents((logits > logits.max() - _BELOW_PEAK).astype(np.uint8))
    lesion = parts == parts.flat[logits.argmax()]
    left, top, width, height = cv2.boundingRect(lesion.view(np.uint8))
    corners = np.array([[left - 0.25, top - 0.25], [left + width + 0.25, top + height + 0.25]])
    weights = np.exp(logits - logits.max())
    return corners.clip(0, len(logits)) / len(logits), float(weights[lesion].sum() / weights.sum())


def _by_label(layout: Layout, values: Array) -> Array:
    """One value a channel, rearranged as one a label."""
    lacking = np.full((1, *values.shape[1:]), np.nan)
    return np.concatenate([values, lacking])[_positions(layout)]


@cache
def _positions(layout: Layout) -> list[int]:
    names = (_SOURCES.get(label, label) for label in Label)
    return [layout.channels.index(name) if name in layout.channels else -1 for name in names]


def peaks(grids: Array, size: int) -> Points:
    """The middle of each grid's highest cell, in pixels of the view."""
    side = grids.shape[-1]
    y, x = np.divmod(grids.reshape(len(grids), -1).argmax(axis=1), side)
    return (np.column_stack([x, y]) + 0.5) * (size / side) - 0.5
