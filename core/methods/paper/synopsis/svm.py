"""A support vector machine with an RBF kernel, as plain arrays (Zhao 2014, equation 1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array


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
        return np.array([self._kernel_sum(row) for row in rows]) + self.bias

    def _kernel_sum(self, row: Array) -> float:
        apart = self._columns - row[:, None]
        distances = np.einsum("av,av->v", apart, apart)
        return float((self.weights * np.exp(-distances)).sum(dtype=np.float64))

    @cached_property
    def _columns(self) -> Array:
        return np.ascontiguousarray(self.vectors.T, np.float32)
