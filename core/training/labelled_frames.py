"""What is known of a list of frames, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array, Mask
from core.labels import Label
from core.manifests.manifest import Sample, sequences


@dataclass(frozen=True, eq=False)
class Labelled:
    samples: Sequence[Sample]

    @cached_property
    def folds(self) -> Array:
        return np.array([sample.fold for sample in self.samples])

    @cached_property
    def groups(self) -> Array:
        return np.array([sample.group for sample in self.samples])

    @cached_property
    def sources(self) -> Array:
        return np.array([sample.source for sample in self.samples])

    @cached_property
    def sequences(self) -> list[list[int]]:
        return sequences(self.samples)

    def truth(self, label: Label) -> tuple[Mask, Mask]:
        """Which frames show a label, and of which that is known."""
        answers = [sample.truth(label) for sample in self.samples]
        return np.array(answers, bool), np.array([answer is not None for answer in answers], bool)

    def showing(self, label: Label) -> Mask:
        return self.truth(label)[0]
