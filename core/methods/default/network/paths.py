"""Shortest paths through a small graph. SciPy has them, but would add 58 MiB to the bundle."""

from heapq import heappop, heappush
from math import inf

import numpy as np

from core.arrays import Array


def shortest_paths(costs: Array, start: int) -> tuple[Array, list[int]]:
    """Each node's distance from ``start``, and the node before it on the way (Dijkstra).

    ``costs[a, b]`` is the cost of the step from a to b, or 0 where there is no such step.
    """
    steps: list[list[tuple[int, float]]] = [[] for _ in costs]
    origins, targets = np.divmod(np.flatnonzero(costs), len(costs))
    for origin, target, cost in zip(
        origins.tolist(), targets.tolist(), costs[origins, targets].tolist(), strict=True
    ):
        steps[origin].append((target, cost))
    distances, previous = [inf] * len(costs), [start] * len(costs)
    distances[start], waiting = 0.0, [(0.0, start)]
    while waiting:
        distance, node = heappop(waiting)
        if distance == distances[node]:
            for target, cost in steps[node]:
                if distance + cost < distances[target]:
                    distances[target], previous[target] = distance + cost, node
                    heappush(waiting, (distance + cost, target))
    return np.array(distances), previous
