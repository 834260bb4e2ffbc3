"""A RUSBoost ensemble as plain arrays (Wu 2016, section VI-B)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array
from core.compiled import compiled

LEAF = -1


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all the trees, end to end. A node's children come after it."""

    roots: Array
    features: Array
    """The feature that each node tests, or ``LEAF``."""
    values: Array
    """A branch's threshold, or a leaf's share of the vote."""
    children: Array
    """(nodes, 2): where to go at or below the threshold, and above it."""

    def __post_init__(self) -> None:
        # The walk is compiled without bounds checks, and a model may come from anywhere.
        nodes = len(self.features)
        branches = np.flatnonzero(self.features >= 0)
        if not (
            self.features.shape == self.values.shape == (nodes,)
            and self.children.shape == (nodes, 2)
            and np.all((self.roots >= 0) & (self.roots < nodes))
            and np.all(self.children[branches] > branches[:, None])
            and np.all(self.children < nodes)
        ):
            raise ValueError("these arrays are not trees")

    def vote(self, features: Array) -> Array:
        """For each row, the weighted share of the trees that call it positive (equation 15)."""
        if features.shape[1] <= self.features.max():
            raise ValueError("the trees test more features than were given")
        rows = np.ascontiguousarray(features, np.float32)
        return _vote(rows, self.roots, self.features, self.values, self.children)


@compiled
def _vote(rows: Array, roots: Array, features: Array, values: Array, children: Array) -> Array:
    votes = np.zeros(len(rows))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while features[node] >= 0:
                node = children[node, int(rows[row, features[node]] > values[node])]
            votes[row] += values[node]
    return votes
