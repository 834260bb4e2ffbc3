"""What a unit's labels have added to a model: linear heads on each frame's stored evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from core.analysis.features import FEATURES
from core.analysis.likeness import HALF, directions
from core.arrays import Array
from core.calibration import SENSITIVITY_REACH, log_odds_of, logistic
from core.labels import LESION_KINDS, LESIONS, WORMS, Label, columns
from core.methods.default.implied_scores import settle_scores
from core.methods.default.lanes import CLEAR
from core.methods.default.network.outputs import DISEASE
from core.methods.model_files import ModelFiles

SHIFTED = (DISEASE, *WORMS)
"""The scores that raise events, in the order of a frame's ``shifts``."""
NAMES = (*LESIONS, *LESION_KINDS)
"""The labels that name a frame which the score for any disease has flagged."""
INPUTS = FEATURES.itemsize + 2 * HALF
BENEFIT_OF_DOUBT = 1.0
"""A flagged frame is lowered by this much less, in log odds, than a head would lower it."""
MAY_BE = 4.0
"""A frame may show any label whose log odds are this close to those of its likeliest."""
_NAMES, _WORMS = columns(NAMES), columns(WORMS)
_LIKENESS_SCALE = 400
"""Makes a frame's likeness vary about as much as its features."""


@dataclass(frozen=True, eq=False)
class Head:
    weights: Array
    bias: float

    def __post_init__(self) -> None:
        if self.weights.shape != (INPUTS,) or not np.isfinite([*self.weights, self.bias]).all():
            raise ValueError("a head needs a finite weight for each input")

    def logits(self, inputs: Array) -> Array:
        return inputs @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class Learnt:
    start: str = ""
    """The version of the model that it adds to."""
    shifts: Mapping[str, Head] = field(default_factory=dict)
    """What is added to the log odds of each of ``SHIFTED``, where anything is."""
    lacking: tuple[Label, ...] = ()
    """The ``NAMES`` of which the labels held too few. What may show one stays flagged."""
    types: Mapping[str, Head] = field(default_factory=dict)
    """For each further type of finding, its log odds above its threshold."""
    landmarks: Mapping[str, Head] = field(default_factory=dict)
    """For each landmark, the log odds that a frame lies past it."""

    @classmethod
    def of(cls, files: ModelFiles) -> Self:
        said = files.description["learnt"]
        shifts, types, landmarks = (
            {name: files.part(f"{kind}.{name}", Head) for name in said[kind]} for kind in _KINDS
        )
        return cls(said["start"], shifts, tuple(map(Label, said["lacking"])), types, landmarks)

    @property
    def parts(self) -> dict[str, Head]:
        return {f"{k}.{name}": head for k in _KINDS for name, head in getattr(self, k).items()}

    @property
    def description(self) -> dict[str, Any]:
        names = {kind: list(getattr(self, kind)) for kind in _KINDS}
        return {"start": self.start, "lacking": self.lacking, **names}

    def applied(self, rows: Array) -> Array:
        """A copy of some evidence, with the scores that the unit's labels make of it.

        ``normal`` is the plain estimate. The other scores, which raise events, fall with caution.
        """
        inputs, before, rows = inputs_of(rows), margins_of(rows), rows.copy()
        plain = np.zeros_like(before)
        for at, name in enumerate(SHIFTED):
            if name in self.shifts:
                plain[:, at] = self.shifts[name].logits(inputs)
        if self.types:
            own = np.array([head.logits(inputs) for head in self.types.values()])
            best = own.max(axis=0)
            lifted = best > np.maximum(before[:, 0] + plain[:, 0], -SENSITIVITY_REACH)
            plain[lifted, 0] = (best - before[:, 0])[lifted]
            rows["type"] = np.where(lifted | (best >= 0), np.take([*self.types], own.argmax(0)), "")
        shifts = np.maximum(plain, np.minimum(plain + BENEFIT_OF_DOUBT * (before >= 0), 0))
        shifts[:, 0] = np.maximum(shifts[:, 0], self._least_shift(rows, before[:, 0]))
        return _shifted(rows, shifts, before[:, 0] + plain[:, 0])

    def _least_shift(self, rows: Array, margins: Array) -> Array:
        """The lowest shift that each frame's score for any disease may get.

        A flagged frame that may show a label of which the unit had too few must stay flagged.
        """
        names = log_odds_of(np.nan_to_num(rows["scores"][:, _NAMES]))
        lacking = np.isin(NAMES, self.lacking)
        likeliest = names[:, lacking].max(axis=1, initial=-np.inf)
        kept = (margins >= 0) & (likeliest >= names.max(axis=1) - MAY_BE)
        room = np.minimum(margins - CLEAR, likeliest) - 0.01
        return np.where(kept, -room.clip(0), -np.inf)


_KINDS = ("shifts", "types", "landmarks")


def inputs_of(rows: Array) -> Array:
    """What a head weighs, as (frames, INPUTS)."""
    likeness = _LIKENESS_SCALE * directions(rows["likeness"])
    return np.hstack([rows["features"], likeness], dtype=np.float32)


def margins_of(rows: Array) -> Array:
    """How far each of ``SHIFTED`` is above its threshold, in log odds, as (frames, 3)."""
    return log_odds_of(np.column_stack([rows["disease"], rows["scores"][:, _WORMS]]))


def unlearnt(rows: Array) -> Array:
    """Some evidence as it is without any unit's learning."""
    if not rows["shifts"].any():
        return rows
    rows = _shifted(rows.copy(), rows["shifts"], margins_of(rows)[:, 0] - rows["shifts"][:, 0], -1)
    rows["type"] = ""
    return rows


def _shifted(rows: Array, shifts: Array, diseased: Array, sign: int = 1) -> Array:
    """Add the shifts to the scores in ``rows``, or with a ``sign`` of -1 take them away.

    ``diseased`` is the log odds against ``normal``.

    The names move with the score for any disease, so that the likeliest stays so. The kinds of
    lesion only fall: raised, they would all near 1, and none would stand out.
    """
    scores = rows["scores"]
    with np.errstate(invalid="ignore"):
        margins = margins_of(rows) + sign * shifts
        names = np.minimum(shifts[:, :1], [0 if name in LESION_KINDS else np.inf for name in NAMES])
        scores[:, _NAMES] = logistic(log_odds_of(scores[:, _NAMES]) + sign * names)
        scores[:, _WORMS] = logistic(margins[:, 1:])
        scores[:, Label.NORMAL.column] = logistic(-diseased)
        rows["disease"] = logistic(margins[:, 0])
        settle_scores(scores)
    rows["shifts"] += sign * shifts
    return rows
