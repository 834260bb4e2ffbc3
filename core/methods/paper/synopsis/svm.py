"""A support vector machine with an RBF kernel, as plain arrays (Zhao 2014, equation 1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array
from core.compiled import compiled


@dataclass(frozen=True, eq=False)
class Svm:
    mean: Array
    scale: Array
    """(value − mean) × scale standardises a value and multiplies it by the root of gamma."""
    vectors: Array
    """The support vectors, scaled so, in half precision to keep the model's file small."""
    weights: Array
    bias: float

    def __post_init__(self) -> None:
        if self.vectors.shape != (*self.weights.shape, *self.mean.shape):
            raise ValueError("the support vectors do not fit their weights")

    def decide(self, features: Array) -> Array:
        """The decision function of each row, above 0 for the positive class.

        Rows are worked out one by one, since a matrix product rounds differently by batch size.
        """
        rows = np.ascontiguousarray((features - self.mean) * self.scale, np.float32)
        return _kernel_sums(rows, self._columns, self.weights) + self.bias

    @cached_property
    def _columns(self) -> Array:
        return np.ascontiguousarray(self.vectors.T, np.float32)


@compiled
def _kernel_sums(rows: Array, columns: Array, weights: Array) -> Array:
    sums = np.zeros(len(rows))
    distances = np.empty(len(weights), np.float32)
    for row in range(len(rows)):
        distances[:] = 0
        for axis in range(len(columns)):
            value, column = rows[row, axis], columns[axis]
            for vector in range(len(distances)):
                distances[vector] += (column[vector] - value) ** 2
        total = 0.0
        for vector in range(len(distances)):
            total += weights[vector] * np.exp(-distances[vector])
        sums[row] = total
    return sums
