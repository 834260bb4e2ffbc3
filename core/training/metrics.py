"""Measures of accuracy. A measure that the cases cannot give is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from typing import Self

import numpy as np

from core.arrays import Array, Mask

RESAMPLES = 300


@dataclass(frozen=True)
class Confusion:
    found: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, truth: Mask, flagged: Mask) -> Self:
        cells = (truth & flagged, truth & ~flagged, ~truth & flagged, ~truth & ~flagged)
        return cls(*(int(cell.sum()) for cell in cells))

    @property
    def positives(self) -> int:
        return self.found + self.missed

    @property
    def negatives(self) -> int:
        return self.false_alarms + self.cleared

    @property
    def sensitivity(self) -> float:
        """The share of the positives that were found, also called recall."""
        return _ratio(self.found, self.positives)

    @property
    def specificity(self) -> float:
        return _ratio(self.cleared, self.negatives)

    @property
    def precision(self) -> float:
        return _ratio(self.found, self.found + self.false_alarms) if self.positives else nan

    @property
    def accuracy(self) -> float:
        return _ratio(self.found + self.cleared, self.positives + self.negatives)

    @property
    def balanced_accuracy(self) -> float:
        return (self.sensitivity + self.specificity) / 2


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float = nan
    high: float = nan


def threshold_flagging(negatives: Array, share: float) -> float:
    """The lowest threshold that at most this share of the negatives' scores reach."""
    return float(np.nextafter(np.quantile(negatives, 1 - share, method="higher"), np.inf))


def estimate(
    measure: Callable[[Mask, Array], float], truth: Mask, values: Array, groups: Array
) -> Estimate:
    """A measure, with an interval from resampling whole groups, since frames are near copies.

    Groups with positives are drawn apart from the rest, so that a rare label is in every draw.
    With a single such group nothing can be said of the spread, and there is no interval.
    """
    value = measure(truth, values)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    strata = [[rows for rows in members if truth[rows].any() == kind] for kind in (True, False)]
    if np.isnan(value) or len(strata[0] or strata[1]) < 2:
        return Estimate(value)
    rng = np.random.default_rng(0)
    draws = []
    for _ in range(RESAMPLES):
        drawn = np.concatenate(
            [part[pick] for part in strata if part for pick in rng.choice(len(part), len(part))]
        )
        draws.append(measure(truth[drawn], values[drawn]))
    return Estimate(value, *map(float, np.nanquantile(draws, [0.025, 0.975])))


def share(values: Array, groups: Array) -> Estimate:
    """The mean of some values, with its interval."""
    if not len(values):
        return Estimate(nan)
    return estimate(
        lambda _, drawn: float(drawn.mean()), np.ones(len(values), bool), values, groups
    )


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan
