"""One class of the synopsis: its three SVMs and its HMM (Zhao 2014, figure 3)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, Calibration
from core.labels import CONTENTS, Label
from core.methods.model_files import ModelFiles
from core.methods.paper.synopsis.descriptors import DESCRIPTORS
from core.methods.paper.synopsis.hmm import Hmm, encode
from core.methods.paper.synopsis.svm import Svm

CLASSES = (Label.BLEEDING, Label.POLYP, Label.LESION, *CONTENTS, Label.NORMAL)
SYMBOLS = 2 ** len(DESCRIPTORS)


@dataclass(frozen=True, eq=False)
class Classifier:
    """Zhao et al. 2014, doi:10.1016/j.compmedimag.2014.05.011."""

    svms: tuple[Svm, ...]
    """One for each of the `DESCRIPTORS`."""
    calibration: Calibration
    hmm: Hmm

    def examine(self, descriptors: Array) -> tuple[Array, Array]:
        """The score and the symbol of each row that `describe` gave."""
        decisions = svm_decisions(self.svms, descriptors)
        return self.calibration.score(decisions), encode(decisions > 0)

    def track(
        self, scores: Array, symbols: Array, *, ordered: bool, sensitivity: float = 0.0
    ) -> Mask:
        """Which frames show the class: by Viterbi, or by its own score for an unrelated still."""
        if ordered:
            return self.hmm.decode(symbols, SENSITIVITY_REACH * sensitivity)
        return self.calibration.flags(scores, sensitivity)

    def parts(self, label: Label) -> dict[str, Any]:
        """What `write_model` stores of this classifier."""
        parts = dict(zip(DESCRIPTORS, self.svms, strict=True))
        named = {**parts, "calibration": self.calibration, "hmm": self.hmm}
        return {f"{label}.{name}": part for name, part in named.items()}

    @classmethod
    def load(cls, files: ModelFiles, label: Label) -> Self:
        return cls(
            tuple(files.part(f"{label}.{name}", Svm) for name in DESCRIPTORS),
            files.part(f"{label}.calibration", Calibration),
            files.part(f"{label}.hmm", Hmm),
        )


def svm_decisions(svms: tuple[Svm, ...], descriptors: Array) -> Array:
    """Each SVM's decision on its own descriptor, as (frames, 3)."""
    return np.column_stack(
        [
            svm.decide(descriptors[:, values])
            for svm, values in zip(svms, DESCRIPTORS.values(), strict=True)
        ]
    )
