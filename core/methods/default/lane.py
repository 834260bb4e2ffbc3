"""One label's HMM, which observes the network's logit beside the SVMs' symbol."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, log_odds_of, logistic
from core.labels import Label
from core.methods.files import ModelFiles
from core.methods.paper.synopsis.descriptors import DESCRIPTORS
from core.methods.paper.synopsis.hmm import Hmm, viterbi
from core.methods.paper.synopsis.svm import Svm

_FAINT = 0.5
"""How far below the threshold, in log odds, a frame still speaks for the label."""
_WEIGHT = 2.0
"""What a frame's evidence counts for against the cost of starting or ending a run."""
_CERTAIN = 50.0
"""More than any transition costs, so that the path goes through every confident frame."""


@dataclass(frozen=True)
class Threshold:
    """The evidence at which a frame scores 0.5, and is flagged whatever its neighbours show."""

    logit: float


@dataclass(frozen=True, eq=False)
class Lane:
    hmm: Hmm
    threshold: Threshold
    svms: tuple[Svm, ...] = ()
    """Empty where they were measured not to help. Every frame's symbol is then 0."""

    def score(self, logits: Array, symbols: Array) -> Array:
        return logistic(logits + self.hmm.evidence(symbols) - self.threshold.logit)

    def track(self, scores: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        """Which frames show the label.

        The HMM joins the views of one lesion and finds a faint one that lasts. It never erases a
        frame that passes the threshold, since one lesion in seven is on a single frame.
        """
        margins = log_odds_of(scores) + SENSITIVITY_REACH * sensitivity
        confident: Mask = margins >= 0
        if not ordered:
            return confident
        evidence = np.where(confident, _CERTAIN, _WEIGHT * (margins + _FAINT))
        return viterbi(evidence, self.hmm.transitions, self.hmm.start)

    def parts(self, label: Label) -> dict[str, Any]:
        """What `write_model` stores of this lane."""
        svms = dict(zip(DESCRIPTORS, self.svms, strict=False))
        named = {**svms, "hmm": self.hmm, "threshold": self.threshold}
        return {f"{label}.{name}": part for name, part in named.items()}

    @classmethod
    def load(cls, files: ModelFiles, label: Label, *, with_svms: bool) -> Self:
        return cls(
            files.part(f"{label}.hmm", Hmm),
            files.part(f"{label}.threshold", Threshold),
            tuple(files.part(f"{label}.{name}", Svm) for name in DESCRIPTORS if with_svms),
        )
