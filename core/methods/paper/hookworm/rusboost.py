"""A RUSBoost ensemble as plain arrays (Wu 2016, section VI-B)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array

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
        # A model may come from anywhere, and a walk through a circle of nodes would never end.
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
        rows = np.asarray(features, np.float32)
        # One walker for each tree and row, all of which go down a level together.
        nodes = self.roots.repeat(len(rows))
        walking = np.arange(len(nodes))
        while len(walking := walking[self.features[nodes[walking]] >= 0]):
            at = nodes[walking]
            above = rows[walking % len(rows), self.features[at]] > self.values[at]
            nodes[walking] = self.children[at, above.view(np.uint8)]
        return self.values[nodes].reshape(len(self.roots), len(rows)).sum(axis=0, dtype=np.float64)
