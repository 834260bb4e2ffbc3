import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from core.methods.default.network.paths import shortest_paths


@pytest.mark.parametrize("nodes", [1, 2, 10, 80])
def test_the_paths_are_those_that_scipy_finds(nodes):
    random = np.random.default_rng(nodes)
    costs = random.random((nodes, nodes)) * (random.random((nodes, nodes)) < 0.2)
    expected, before = dijkstra(costs, indices=0, return_predecessors=True)
    distances, previous = shortest_paths(costs, 0)
    assert np.array_equal(distances, expected)
    assert np.array_equal(previous, np.maximum(before, 0))
